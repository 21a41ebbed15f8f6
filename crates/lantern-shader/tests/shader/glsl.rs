//! GLSL's own constructs give the values that its specification says, on the CPU and on adapters.

use lantern_source::File;

use crate::{Case, bounds, passing};

pub(crate) fn case(name: &str, text: &str) -> Case {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    Case::of(File::new(name, format!("#version 450\n{text}")), None).size([8, 8])
}

/// Eight invocations, each of which stores `f` of its index.
pub(crate) fn kernel(text: &str) -> Case {
    let main = "layout(local_size_x = 8) in; buffer Out { int results[8]; };
        void main() { int i = int(gl_LocalInvocationIndex); results[i] = f(i); }";
    case("a.comp", &format!("{text}\n{main}")).dispatch([1; 3])
}

#[track_caller]
pub(crate) fn assert_gives(case: &Case, expected: [i32; 8]) {
    assert_eq!(passing(&case.launch()).values.outputs[0].values, expected.map(f64::from));
}

/// The first pixel of each target, in 255ths.
pub(crate) fn colors(case: &Case) -> Vec<Vec<f64>> {
    let outputs = &passing(&case.launch()).values.outputs;
    outputs
        .iter()
        .map(|it| it.values.to_vec()[..4].iter().map(|it| (it * 255.0).round()).collect())
        .collect()
}

pub(crate) fn hazards(case: &Case) -> Vec<String> {
    let hazards = bounds(&case.launch()).hazards;
    hazards.iter().map(|it| format!("{}: {}", case.line(it.span), it.message)).collect()
}

#[test]
fn a_signed_remainder_is_exact() {
    let large = kernel("int f(int i) { return (1103515245 + i) % 10; }");
    assert_gives(&large, [5, 6, 7, 8, 9, 0, 1, 2]);
    let vector = kernel(
        "int f(int i) { ivec2 r = ivec2(i, 2147483640) % ivec2(3, 2147483647); return r.y - r.x; }",
    );
    assert_gives(&vector, [0, 1, 2, 0, 1, 2, 0, 1].map(|rest| 2_147_483_640 - rest));
}

#[test]
fn what_only_glsl_leaves_undefined_in_integers_is_a_hazard() {
    let field = "a bit field lies past the end of its word";
    for (wrong, message) in [
        ("((i - 4) % 3 + 3) % 3", "`%` of a negative integer"),
        ("i % (i - 9)", "`%` of a negative integer"),
        ("7 % i", "division by zero"),
        ("clamp(2, i, 4)", "`clamp` with its limits reversed"),
        ("clamp(i, 5, 4)", "`clamp` with its limits reversed"),
        ("int(clamp(float(i), 5.0, 4.0))", "`clamp` with its limits reversed"),
        ("bitfieldExtract(-1, 26, i)", field),
        ("bitfieldExtract(255, i - 1, 2)", field),
        ("bitfieldInsert(0, 1, 4 * i, 5)", field),
    ] {
        let found = hazards(&kernel(&format!("int f(int i) {{ return {wrong}; }}")));
        assert_eq!(found, [format!("2: {message}")], "{wrong}");
    }
    for (right, expected) in [
        ("(i - 4 + 6) % 3", [2, 0, 1, 2, 0, 1, 2, 0]),
        ("i - 4 - 3 * ((i - 4) / 3)", [-1, 0, -2, -1, 0, 1, 2, 0]),
        ("i < 4 ? 9 : (i - 4) % 3", [9, 9, 9, 9, 0, 1, 2, 0]),
        ("clamp(2, i, 7)", [2, 2, 2, 3, 4, 5, 6, 7]),
        ("bitfieldExtract(0x76543210, 4 * i, 4)", [0, 1, 2, 3, 4, 5, 6, 7]),
        ("bitfieldInsert(0, 1, 4 * i, 4)", std::array::from_fn(|i| 1 << (4 * i))),
    ] {
        assert_gives(&kernel(&format!("int f(int i) {{ return {right}; }}")), expected);
    }
}

#[test]
fn a_switch_falls_through_in_the_order_of_its_text() {
    for (cases, expected) in [
        (
            "case 0: case 1: case 2: s += 1; break; case 3: s += 2; case 4: s += 4; break; default: s = 9;",
            [1, 1, 1, 6, 4, 9, 9, 9],
        ),
        (
            "case 0: s += 1; default: s += 2; case 1: s += 4; break; case 2: s += 8;",
            [7, 4, 8, 6, 6, 6, 6, 6],
        ),
        ("case 0: default: s += 1; break; case 1: case 2: s += 2;", [1, 2, 2, 1, 1, 1, 1, 1]),
        (
            "default: s += 1; case 5: case 3: if (i == 3) break; s += 2; case 0: return s + 4;",
            [4, 7, 7, 0, 7, 6, 7, 7],
        ),
        (
            "case 0: case 1: s += 1; case 2: switch (i) { default: s += 2; case 1: s += 4; } case 3: s += 8;",
            [15, 13, 14, 8, 0, 0, 0, 0],
        ),
    ] {
        let text = format!("int f(int i) {{ int s = 0; switch (i) {{ {cases} }} return s; }}");
        assert_gives(&kernel(&text), expected);
    }
}

#[test]
fn specialisation_constants_give_sizes_and_values() {
    let text = "layout(constant_id = 0) const int HALF = 2; layout(constant_id = 1) const int GAIN = 3;
        const int LENGTH = HALF > 1 ? HALF * 2 + 1 : 1; const ivec2 PAIR = ivec2(GAIN % 4, GAIN * 10);
        int f(int i) { int a[LENGTH]; return a.length() + PAIR[i % 2]; }";
    assert_gives(&kernel(text), [8, 35, 8, 35, 8, 35, 8, 35]);
    assert_gives(&kernel(text).inputs("GAIN = 5"), [6, 55, 6, 55, 6, 55, 6, 55]);
    let sized = "layout(local_size_x = 8, local_size_x_id = 0) in; buffer Out { int results[8]; };
        shared int own[gl_WorkGroupSize.x];
        void main() { uint i = gl_LocalInvocationIndex; own[i] = int(own.length()); results[i] = own[i]; }";
    assert_gives(&case("a.comp", sized).dispatch([1; 3]), [8; 8]);
}

#[test]
fn a_uniform_keeps_its_initialiser_unless_the_case_sets_it() {
    let text = "struct Step { int by; bool is_on; };
        uniform int start = 2 * 5, unused; uniform Step stride = Step(3, true);
        uniform mat3 turn = mat3(0, 1, 2, 3, 4, 5, 6, 7, 8); uniform int ends[2] = int[](100, 200);
        int f(int i) { return start + (stride.is_on ? stride.by * i : 0) + int(turn[1][0]) + ends[1]; }";
    assert_gives(&kernel(text), std::array::from_fn(|i| 213 + 3 * i as i32));
    assert_gives(&kernel(text).inputs("start = 0"), std::array::from_fn(|i| 203 + 3 * i as i32));
    assert_eq!(kernel(text).launch().made_up(), [""; 0]);
}

#[test]
fn a_matrix_or_an_array_is_an_input_for_each_location() {
    let text =
        "in mat2 turn; in Corner { float taps[2]; flat int layer; } corner; out vec4 colors[2];
        void main() {
            colors[0] = vec4(turn * vec2(1, 0), turn[1]);
            colors[1] = vec4(corner.taps[corner.layer], corner.taps[0], 0, 1);
        }";
    let inputs = "turn_column0 = [0.2, 0.4]\nturn_column1 = [0.6, 0.8]
        corner = { taps_0 = 0.2, taps_1 = 0.8, layer = 1 }";
    let expected = [[51.0, 102.0, 153.0, 204.0], [204.0, 51.0, 0.0, 255.0]];
    assert_eq!(colors(&case("a.frag", text).inputs(inputs)), expected);
}

#[test]
fn a_made_up_matrix_has_an_inverse() {
    let fragment =
        "in mat3 frame; out vec4 c; void main() { c = vec4(inverse(frame)[0], gl_PointCoord.x); }";
    passing(&case("a.frag", fragment).launch());
    let vertex = "in vec3 position; in mat4 model; out mat3 frame; out Taps { vec2 taps[2]; };
        void main() {
            frame = inverse(mat3(model)); taps = vec2[](position.xy, position.yz);
            gl_Position = model * vec4(position, 1);
        }";
    passing(&case("a.vert", vertex).launch());
}

#[test]
fn a_missing_return_is_a_hazard_only_where_it_is_reached() {
    assert_gives(
        &kernel("int f(int i) { if (i < 4) return 1; if (i >= 4) return 2; }"),
        [1, 1, 1, 1, 2, 2, 2, 2],
    );
    assert_eq!(
        hazards(&kernel("int f(int i) { if (i < 4) return 1; }")),
        ["2: `f` ends without a `return`"]
    );
}

#[test]
fn a_variable_of_a_loop_is_undefined_again_in_each_turn() {
    let looping = |body| {
        kernel(&format!(
            "void first(int n, out int given) {{ if (n == 0) given = 1; }}
            int f(int i) {{ int s = 0; for (int n = 0; n < 3; n++) {{\n{body}\n}} return s; }}"
        ))
    };
    for (body, name) in [
        ("int t; if (n == 0) t = i; s += t;", "t"),
        ("if (i > 0) { ivec2 a = ivec2(0), b[2]; if (n == 0) b[1] = a; s += b[1].x; }", "b"),
        ("int t = 1; first(n, t); s += t;", "given"),
        ("ivec2 v; v.x = 1; if (n == 0) v.y = 2; s += v.x + v.y;", "v"),
    ] {
        assert_eq!(hazards(&looping(body)), [format!("4: `{name}` is read before it is written")]);
    }
    for body in [
        "int t; if (n == 0) t = 3; else t = 0; s += t;",
        "int t; if (n == 1) t = 3; if (n == 1) s += t;",
        "int a[2]; for (int k = 0; k < 2; k++) a[k] = k; s += a[1];",
        "int t; first(n, t); if (n == 0) s += 3 * t;",
    ] {
        assert_gives(&looping(body), [3; 8]);
    }
}

#[test]
fn what_is_left_unwritten_has_its_own_name_and_a_line() {
    let output = "out vec4 color;\nvoid main() {\nif (gl_FragCoord.x > 4.0)\ncolor = vec4(1);\n}";
    assert_eq!(hazards(&case("a.frag", output)), ["5: the output `color` is not always written"]);
    let parameter = "void hit(int i, out int depth) { if (i > 4) depth = 1; }
        int f(int i) { int t = 0; hit(i, t); return t; }";
    assert_eq!(hazards(&kernel(parameter)), ["3: `depth` is read before it is written"]);
}

#[test]
fn a_varying_that_is_unwritten_only_out_of_view_never_fails() {
    for (position, is_advisory) in [("vec4(-2, -2, -2, 1)", true), ("vec4(0, 0, 0, 1)", false)] {
        let text = format!(
            "in float opacity; out vec2 uv; void main() {{
                gl_Position = {position};
                if (opacity < 0.5) return;
                uv = vec2(opacity); gl_Position = vec4(uv, 0, 1);
            }}"
        );
        let found = bounds(&case("a.vert", &text).launch()).hazards;
        assert_eq!(found.iter().map(|it| it.advisory).collect::<Vec<_>>(), [is_advisory]);
    }
}
