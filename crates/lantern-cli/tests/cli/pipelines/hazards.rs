//! The hazards that only a whole draw shows, and those that it rules out.

use super::{COVER, TINTED, case, each_row, hazards, judge};
use crate::support::{Project, text};

/// A triangle with slanted edges, on each of which one channel is 0.
const SLANTED: &str = "[inputs]
    position = [[-0.83, -0.71, 0.5, 1], [0.77, -0.43, 0.5, 1], [-0.11, 0.87, 0.5, 1]]
    tint = [[1, 0.001, 0.001, 1], [0.001, 1, 0.001, 1], [0.001, 0.001, 1, 1]]";

/// [`TINTED`], whose line 5 gives this colour.
fn giving(color: &str) -> String {
    TINTED.replace("return corner.tint", &format!("return {color}"))
}

#[test]
fn with_several_samples_a_colour_under_pow_needs_centroid() {
    let shader = giving("pow(corner.tint, vec4f(2.2))");
    let drawn = |shader: &str, samples| {
        case(shader, &format!("vertex = 'vs'\nsamples = {samples}\n{SLANTED}"))
    };
    judge(&drawn(&shader, 1), "a.toml").exits(0).says_times(0, "hazard");
    let project = drawn(&shader, 4);
    judge(&project, "a.toml").exits(1).says("`@interpolate(perspective, centroid)`");
    assert_eq!(hazards(&project), ["a domain a.wgsl:5"]);
    let cured = shader.replace("(0) tint", "(0) @interpolate(perspective, centroid) tint");
    judge(&drawn(&cured, 4), "a.toml").exits(0).says_times(0, "hazard");
}

#[test]
fn glsl_needs_centroid_too() {
    let drawn = |site: &str| {
        let vertex = format!(
            "#version 300 es\nin vec4 position; in vec4 tint; {site} out vec4 shade;
            void main() {{ gl_Position = position; shade = tint; }}"
        );
        let fragment = format!(
            "#version 300 es\nprecision highp float; {site} in vec4 shade; out vec4 color;
            void main() {{ color = pow(shade, vec4(2.2)); }}"
        );
        let case = format!(
            "pass = 'shader'\nsize = [8, 8]
            shader = {{ files = ['a.frag'], vertex = 'a.vert', samples = 4 }}\n{SLANTED}"
        );
        Project::new(&[("a.vert", &vertex), ("a.frag", &fragment), ("a.toml", &case)])
    };
    let project = drawn("");
    judge(&project, "a.toml").exits(1).says("`centroid`");
    assert_eq!(hazards(&project), ["a domain a.frag:3"]);
    judge(&drawn("centroid"), "a.toml").exits(0).says_times(0, "hazard");
}

#[test]
fn centroid_is_not_advised_where_it_would_not_help() {
    let shader = giving("pow(corner.tint - 2, vec4f(2.2))");
    let project = case(&shader, &format!("vertex = 'vs'\nsamples = 4\n{SLANTED}"));
    judge(&project, "a.toml").exits(1).says("domain").says_times(0, "centroid");
}

/// A pass for depth alone, and then one for colour that tests for the same depths.
fn prepass([early, late]: [&str; 2], late_position: &str, test: &str) -> Project {
    let shader = format!(
        "@group(0) @binding(0) var<uniform> scale: f32;
        @vertex fn early(@location(0) position: vec3f) -> {early} @builtin(position) vec4f {{
            return vec4f(position * scale * 0.7 + vec3f(0, 0, 0.5), 1); }}
        @vertex fn late(@location(0) position: vec3f) -> {late} @builtin(position) vec4f {{
            return vec4f({late_position} + vec3f(0, 0, 0.5), 1); }}
        @fragment fn paint() -> @location(0) vec4f {{ return vec4f(1, 0.5, 0.25, 1); }}"
    );
    let keys = format!(
        "mesh = 'sphere'\n[inputs]\nscale = 0.6
        [[step]]\nvertex = 'early'\ndepth = 'less'
        [[step]]\nvertex = 'late'\nentry = 'paint'\ndepth = {test}"
    );
    case(&shader, &keys)
}

const SAME: &str = "position * scale * 0.7";

#[test]
fn a_test_for_equal_depths_needs_invariant_in_both_draws() {
    let rows = [
        (["", ""], SAME, "'equal'", "its position is not `@invariant`"),
        (["@invariant", ""], SAME, "'equal'", "its position is not `@invariant`"),
        (["", "@invariant"], SAME, "'equal'", "the position of `early` is not `@invariant`"),
        (["", ""], SAME, "{ compare = 'less-equal', write = false }", "`less-equal`"),
        (["@invariant"; 2], "position * (scale * 0.7)", "'equal'", "in different ways"),
    ];
    each_row(rows, |(marks, position, test, words)| {
        let project = prepass(marks, position, test);
        judge(&project, "a.toml --size 32x32").exits(1).says(words);
        assert_eq!(hazards(&project), ["a-paint invariance a.wgsl:5"]);
        assert_eq!(project.each("verdict"), ["a-early pass", "a-paint fail"]);
    });
}

#[test]
fn invariant_draws_meet_at_equal_depths() {
    let project = prepass(["@invariant"; 2], SAME, "'equal'");
    judge(&project, "a.toml --size 32x32").exits(0).says_times(0, "hazard");
    let picture = project.reference("a.toml --size 32x32");
    assert_eq!([picture.at(16, 16)[0], picture.at(1, 1)[0]], [255, 0]);
}

#[test]
fn a_slight_bias_parts_invariant_draws() {
    let rows = [("less-equal", -16, 255), ("less-equal", 16, 0), ("equal", 16, 0)];
    each_row(rows, |(compare, bias, red)| {
        let test = format!("{{ compare = '{compare}', write = false, bias = {bias} }}");
        let project = prepass(["@invariant"; 2], SAME, &test);
        assert_eq!(project.reference("a.toml --size 32x32").at(16, 16)[0], red);
        judge(&project, "a.toml --size 32x32").says_times(0, "outside what");
    });
}

#[test]
fn a_draw_that_lies_clearly_in_front_needs_no_invariant() {
    let nearer = format!("{SAME} - vec3f(0, 0, 0.05)");
    let project = prepass(["", ""], &nearer, "{ compare = 'less-equal', write = false }");
    judge(&project, "a.toml --size 32x32").exits(0).says_times(0, "hazard");
}

#[test]
fn two_surfaces_at_one_depth_fight() {
    let keys = "vertex = 'vs'\ndepth = 'less'\n[inputs]\ntint = [[1, 0, 0, 1], [1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1]]
        position = [[-1, -1, 0.4, 1], [3, -1, 0.8, 1], [-1, 3, 0.4, 1], [-2, -1, 0.3, 1], [4, -1, 0.9, 1], [-1, 4, 0.4, 1]]";
    judge(&case(TINTED, keys), "a.toml").says("two surfaces lie at nearly one depth");
}

#[test]
fn an_integer_in_a_varying_needs_flat_or_rounding() {
    let drawn = |interpolation: &str, index: &str| {
        let shader = format!(
            "struct Corner {{ @builtin(position) clip: vec4f, @location(0) {interpolation} layer: f32 }}
            @vertex fn vs(@location(0) position: vec4f, @location(1) layer: u32) -> Corner {{
                return Corner(position, f32(layer)); }}
            @fragment fn fs(corner: Corner) -> @location(0) vec4f {{
                return vec4f(array(0.2, 0.4, 0.6, 0.8)[{index}]); }}"
        );
        let keys = "vertex = 'vs'\n[inputs]\nlayer = [3, 3, 3]
            position = [[-1, -1, 0.5, 1], [5, -2, 0.5, 1.7], [-3, 7, 0.5, 2.3]]";
        case(&shader, keys)
    };
    let project = drawn("", "u32(corner.layer)");
    judge(&project, "a.toml").exits(1).says("flat").says("a.wgsl:5");
    let cures = [("@interpolate(flat)", "u32(corner.layer)"), ("", "u32(round(corner.layer))")];
    each_row(cures, |(interpolation, index)| {
        judge(&drawn(interpolation, index), "a.toml").exits(0).says_times(0, "hazard");
    });
}

#[test]
fn a_hazard_counts_only_in_a_fragment_that_shows() {
    let cover =
        |depth: f64| format!("[-1, -1, {depth}, 1], [3, -1, {depth}, 1], [-1, 3, {depth}, 1]");
    // The first triangle takes the root of -1, and the second lies at depth 0.5.
    let rows = [
        (0.75, "depth = 'less'", false),
        (0.25, "depth = 'less'", true),
        (0.25, "", false),
        (0.25, "blend = 'alpha'", true),
        (-0.5, "blend = 'alpha'", false),
    ];
    each_row(rows, |(depth, keys, shows)| {
        let (first, second) = (cover(depth), cover(0.5));
        let keys = format!(
            "vertex = 'vs'\n{keys}\n[inputs]\nposition = [{first}, {second}]\ntint = {:?}",
            [[-1.0; 4], [-1.0; 4], [-1.0; 4], [0.3; 4], [0.3; 4], [0.3; 4]]
        );
        let project = case(&giving("sqrt(corner.tint)"), &keys);
        judge(&project, "a.toml").exits(shows.into());
        assert_eq!(
            hazards(&project),
            Vec::from_iter(shows.then_some("a domain a.wgsl:5")),
            "{keys}"
        );
    });
}

#[test]
fn a_hazard_in_a_helper_pixel_counts_if_it_reaches_a_derivative() {
    let drawn = |color: &str| case(&giving(color), &format!("vertex = 'vs'\n{SLANTED}"));
    judge(&drawn("sqrt(corner.tint)"), "a.toml").exits(0).says_times(0, "hazard");
    judge(&drawn("sqrt(corner.tint) + fwidth(corner.tint)"), "a.toml")
        .exits(0)
        .says_times(0, "hazard");
    let project = drawn("fwidth(sqrt(corner.tint))");
    judge(&project, "a.toml").exits(1);
    assert_eq!(hazards(&project), ["a domain a.wgsl:5"]);
}

#[test]
fn a_hazard_in_the_vertex_shader_is_put_on_its_line() {
    let shader = TINTED.replace("(position, tint)", "(position, normalize(tint))");
    let project = case(&shader, &format!("vertex = 'vs'\n[inputs]\nposition = {COVER}\ntint = 0"));
    judge(&project, "a.toml").exits(1).says("normalize");
    assert_eq!(hazards(&project), ["a domain a.wgsl:3"]);
}

#[test]
fn a_corner_that_may_lie_anywhere_is_put_on_the_position() {
    let shader = TINTED.replace(
        "(position, tint)",
        "(position + vec4f(sin(tint.x) * 1e6 - 479425.5, 0, 0, 0), tint)",
    );
    let project =
        case(&shader, &format!("vertex = 'vs'\n[inputs]\nposition = {COVER}\ntint = 0.5"));
    judge(&project, "a.toml").exits(1).says("unstable");
    assert!(hazards(&project).iter().all(|it| !it.ends_with(":5")), "{:?}", hazards(&project));
}

#[test]
fn a_known_defect_of_an_adapter_fails_no_right_shader_and_hides_no_wrong_one() {
    let keys = "vertex = 'vs'\nsamples = 4\n[inputs]\ntint = 0.5
        position = [[-0.83, -0.71, 0.5, 1], [3.08, -1.72, 0.5, 4], [-0.22, 1.74, 0.5, 2]]";
    let verdict = |color: &str| {
        let shader =
            giving(color).replace("(0) tint", "(0) @interpolate(perspective, centroid) tint");
        let project = case(&shader, keys);
        project.lantern("run a.toml --adapter lavapipe --search 0 --mutants 0");
        project.results().remove(0)
    };
    let right = verdict("corner.tint");
    let is_excused =
        right["verdict"] == "skipped" && text(&right["message"]).contains("`centroid`");
    assert!(is_excused || right["verdict"] == "pass", "{right}");
    assert_eq!(verdict("vec4f(corner.tint.rgb, sqrt(-corner.tint.a))")["verdict"], "fail");
}

#[test]
fn a_hazard_is_found_with_no_adapter() {
    let shader = giving("pow(corner.tint, vec4f(2.2))");
    let project = case(&shader, &format!("vertex = 'vs'\nsamples = 4\n{SLANTED}"));
    project.lantern("run a.toml --adapter none --search 0").says("centroid");
    assert_eq!(hazards(&project), ["a domain a.wgsl:5"]);
}
