//! What GLSL leaves undefined stays so, whatever glslang or the known GPUs make of it.

use lantern_interp::{Options, Profile};
use lantern_source::File;

use crate::glsl::{case, colors, hazards};
use crate::{Case, passing};

/// The value stands on line 4.
fn giving(declarations: &str, value: &str) -> Case {
    case("a.frag", &format!("{declarations}\nout vec4 c; void main() {{\nc = vec4({value}); }}"))
}

#[test]
fn an_expression_of_constants_outside_its_domain_is_a_hazard() {
    let constants = "const float LOW = -2.0; const vec3 NONE = vec3(0); const int TAPS = 0;";
    for (value, message) in [
        ("pow(-2.0, 2.0)", "`pow` of a negative number"),
        ("0.1 * pow(vec2(1, LOW)[1], sign(2.0) + 1.0)", "`pow` of a negative number"),
        ("sqrt(1.0 - 4.0 * 0.5)", "`sqrt` of a negative number"),
        ("normalize(NONE), 1", "`normalize` of a vector of length 0"),
        ("max(log(NONE.y), 0.0)", "`log` of a number that is not positive"),
        ("atan(0.0, 0.0)", "`atan2` of 0 and 0"),
        ("0.0 / float(TAPS)", "division by zero"),
        ("8 / TAPS", "division by zero"),
        ("-1 % 3", "`%` of a negative integer"),
        ("1 << 32", "a shift by 32 or more"),
        ("uint(LOW)", "a float does not fit in `u32`"),
        ("clamp(0.5, 1.0, 0.0)", "`clamp` with its limits reversed"),
        ("smoothstep(1.0, 1.0, 2.0)", "`smoothstep` with equal edges"),
        ("exp(100.0)", "`exp` overflows"),
    ] {
        assert_eq!(hazards(&giving(constants, value)), [format!("4: {message}")], "{value}");
    }
}

#[test]
fn a_named_constant_is_a_hazard_where_it_is_declared_if_it_is_used() {
    let constants = "const float A = sqrt(-1.0), B = 2.0 * A, C = 0.2;";
    assert_eq!(hazards(&giving(constants, "B")), ["2: `sqrt` of a negative number"]);
    assert_eq!(colors(&giving(constants, "C")), [[51.0; 4]]);
    let local = "float f() { const float k = -2.0; const float r = pow(k, 2.0); return r; }";
    assert_eq!(hazards(&giving(local, "f()")), ["2: `pow` of a negative number"]);
}

#[test]
fn a_tie_of_constants_may_be_rounded_either_way() {
    assert_eq!(hazards(&giving("", "round(2.5) - 2.0")).len(), 1);
    assert_eq!(colors(&giving("", "roundEven(2.5) / 10.0")), [[51.0; 4]]);
}

#[test]
fn constants_that_are_defined_or_not_chosen_stay_exact() {
    for value in [
        "abs(acos(-1.0) - 3.14159265) < 1e-6 ? 0.2 : 0.0",
        "int(pow(10.0, 2.0)) == 100 ? 0.2 : 0.0",
        "TAPS > 0 ? 1 / TAPS : 0.2",
        "max(-1.0 / 0.0, 0.2)",
        "float(uint(-1) % 5u) + 0.2",
        "table.length() == 1 ? 0.2 : 0.0",
    ] {
        let constants = "const int TAPS = 0; float table[TAPS > 0 ? 8 / TAPS : 1];";
        let constants = if value.contains("table") { constants } else { "const int TAPS = 0;" };
        assert_eq!(colors(&giving(constants, value)), [[51.0; 4]], "{value}");
    }
}

#[test]
fn a_division_by_zero_is_an_infinity_only_in_the_versions_that_say_so() {
    for (version, is_defined) in [("100", false), ("330", false), ("410", true)] {
        let main = "void main() { gl_FragColor = vec4(min(1.0 / 0.0, 0.5)); }";
        let text = format!("#version {version}\nprecision highp float;\n{main}");
        let case = Case::of(File::new("a.frag", text), None).size([2, 2]);
        assert_eq!(hazards(&case).is_empty(), is_defined, "{version}");
    }
}

#[test]
fn reversed_edges_are_a_hazard_only_for_all_that_glsl_allows() {
    let conformant = |case: &Case| {
        let options = Options { profile: Profile::Conformant, ..Options::default() };
        let found = case.launch().bounds(&options).unwrap().hazards;
        found.into_iter().map(|it| it.message).collect::<Vec<_>>()
    };
    let reversed = giving("", "smoothstep(8.0, 0.0, gl_FragCoord.x)");
    let t = 7.5 / 8.0;
    let first = passing(&reversed.launch()).values.outputs[0].values.at(0);
    assert!((first - t * t * (3.0 - 2.0 * t)).abs() < 1.0 / 255.0);
    assert_eq!(conformant(&reversed), ["`smoothstep` with its edges reversed"]);
    assert_eq!(
        conformant(&giving("", "smoothstep(-gl_FragCoord.y, 8.0, gl_FragCoord.x)")),
        [""; 0]
    );
    let wgsl = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        return vec4f(smoothstep(8.0 + p.y, 0.0, p.x)); }";
    assert_eq!(conformant(&Case::new(wgsl).size([8, 8])), [""; 0]);
}
