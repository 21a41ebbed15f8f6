//! Small cases that several tests start from.

/// A lit sphere.
pub(crate) const BALL: &str = r#"pass = "pbr"
size = [48, 48]

[material]
base_color = [0.8, 0.5, 0.3]
metallic = 0.25
roughness = 0.5

[[light]]
direction = [0.3, 0.4, 0.8]
intensity = 2
"#;

/// One texel to each pixel.
pub(crate) const CHECKER: &str = r#"pass = "filter"
size = [16, 16]

[texture]
pattern = "checker"
size = [16, 16]
cell = 4
filter = "nearest"
"#;

/// The GGX distribution, in the form that does not cancel.
pub(crate) const GGX: &str = "const PI = 3.14159265;

fn ggx(n: vec3f, h: vec3f, alpha: f32) -> f32 {
    let sine = cross(n, h);
    let scaled = alpha * dot(n, h);
    let k = alpha / (dot(sine, sine) + scaled * scaled);
    return k * k / PI;
}
";

/// [`BALL`], with [`GGX`] from `ggx.wgsl`.
pub(crate) fn own_ball() -> String {
    own_ball_from("files = ['ggx.wgsl']")
}

/// [`BALL`], with a function `ggx` from wherever `source`, on line 14, says.
pub(crate) fn own_ball_from(source: &str) -> String {
    format!("{BALL}[shader]\nterm = \"distribution\"\n{source}\ncall = \"ggx(n, h, alpha)\"\n")
}

/// A case that fails: its distribution is π times too large.
pub(crate) fn wrong_ball() -> String {
    own_ball_from(&format!("prelude = '''{}'''", GGX.replace(" / PI", "")))
}

/// Shows a file, one texel to each pixel if it has this size.
pub(crate) fn showing(file: &str, width: u32, height: u32) -> String {
    format!(
        "pass = 'filter'\nsize = [{width}, {height}]\n[texture]\nfile = '{file}'\nfilter = 'nearest'\n"
    )
}
