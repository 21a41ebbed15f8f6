//! An operation leads back to its own expression, and an error to its token.

use lantern_source::Shader;
use naga::{BinaryOperator, Expression, MathFunction, Span};

use crate::glsl::project;

const HEAD: &str = "#version 450
#define HALF_ROOT(v) (sqrt(v) * 0.5)
#define SATURATE(v) clamp(v, 0.0, 1.0)
uniform float a, b, list[4]; uniform int i, j; uniform mat2 m; out vec4 color;
float twice(float v) { return v + v; }
";

fn load(body: &str) -> Shader {
    let text = format!("{HEAD}void main() {{ float x = a, y = b;\n{body}\ncolor = vec4(x); }}");
    project(&[("a.frag", &text)]).load()
}

fn spans(shader: &Shader, is_wanted: impl Fn(&Expression) -> bool) -> Vec<Span> {
    let points = shader.module.entry_points.iter().map(|point| &point.function);
    let functions = shader.module.functions.iter().map(|(_, it)| it).chain(points);
    let all = functions.flat_map(|it| it.expressions.iter().map(move |one| (it, one)));
    all.filter(|(_, (_, it))| is_wanted(it))
        .map(|(it, (at, _))| it.expressions.get_span(at))
        .collect()
}

fn texts(shader: &Shader, is_wanted: impl Fn(&Expression) -> bool) -> Vec<&str> {
    spans(shader, is_wanted).into_iter().filter_map(|span| shader.text(span)).collect()
}

fn is_call(expression: &Expression) -> bool {
    use MathFunction::{Log, Pow, Sqrt};
    matches!(expression, Expression::Math { fun: Log | Pow | Sqrt, .. })
}

fn is_division(expression: &Expression) -> bool {
    matches!(expression, Expression::Binary { op: BinaryOperator::Divide, .. })
}

#[test]
fn a_call_is_its_name_and_its_arguments() {
    for (body, wanted) in [
        ("x = 1.0 + sqrt(x - y) * 2.0;", &["sqrt(x - y)"][..]),
        ("x = log(pow(x, y + x));", &["pow(x, y + x)", "log(pow(x, y + x))"]),
        ("x = sqrt(sqrt(x)) + sqrt(y);", &["sqrt(x)", "sqrt(sqrt(x))", "sqrt(y)"]),
        ("x = pow(y, float(x)) + log(twice(y));", &["pow(y, float(x))", "log(twice(y))"]),
        (
            "x = sqrt(intBitsToFloat(i)) + log(vec2(x, y)).y;",
            &["sqrt(intBitsToFloat(i))", "log(vec2(x, y))"],
        ),
        ("if (x > y && sqrt(list[i]) > y) x = y;", &["sqrt(list[i])"]),
        ("x = sqrt(((m + m) * vec2(x)).x);", &["sqrt(((m + m) * vec2(x)).x)"]),
        ("x = 1.0 + HALF_ROOT(x - y);", &["HALF_ROOT(x - y)"]),
        ("x = SATURATE(1.0 - pow(x, y));", &["pow(x, y)"]),
    ] {
        assert_eq!(texts(&load(body), is_call), wanted);
    }
}

#[test]
fn an_operator_has_both_its_operands() {
    for (body, wanted) in [
        ("x = 1.0 + x * y / sqrt(y) - 2.0;", &["x * y / sqrt(y)"][..]),
        ("x = x / (y / -list[i + 1]);", &["y / -list[i + 1]", "x / (y / -list[i + 1])"]),
        ("if (x > y) x /= y + 1.0;", &["x /= y + 1.0"]),
        ("float z = x > y ? x / y : y / x++;", &["x / y", "y / x++"]),
        ("switch (i) { case 1: x /= y; }", &["x /= y"]),
    ] {
        assert_eq!(texts(&load(body), is_division), wanted);
    }
}

#[test]
fn an_index_has_what_it_indexes() {
    let shader = load("float own[2]; own[i] = x * y; x = 2.0 * list[j + 1] + own[1 - i];");
    let mut found = texts(&shader, |it| matches!(it, Expression::Access { .. }));
    found.retain(|text| text.contains('['));
    found.dedup();
    assert_eq!(found, ["own[i]", "list[j + 1]", "own[1 - i]"]);
}

#[test]
fn an_expression_over_several_lines_is_on_that_of_its_operator() {
    let shader = load("x = (x +\n  y) / pow(\nx,\ny);");
    let place = |span| shader.locate(span).map(|it| (it.line.unwrap(), it.column.unwrap()));
    assert_eq!(place(spans(&shader, is_division)[0]), Some((8, 3)));
    assert_eq!(place(spans(&shader, is_call)[0]), Some((8, 8)));
}

#[test]
fn an_error_points_at_its_token() {
    for (body, token) in [
        ("x = 1.0 + gone * 2.0;", "gone"),
        ("x = 1.0 + pow(x, y, x) * 2.0;", "pow"),
        ("x = 1.0 + * 2.0;", "*"),
        ("x = 1.0 + HALF_ROOT(m);", "HALF_ROOT(m)"),
        ("x = (1.0 + 2.0;", "("),
        ("x = 1.0 # 2.0;", "#"),
        ("x = 1.0 − 2.0;", "−"),
    ] {
        let text = format!("{HEAD}void main() {{ float x = a, y = b;\n{body}\n}}");
        let (place, quoted) = project(&[("a.frag", &text)]).error().quotes.swap_remove(0);
        assert_eq!((place.line, &*quoted), (Some(7), token));
    }
}
