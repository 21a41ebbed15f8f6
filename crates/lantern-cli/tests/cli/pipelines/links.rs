//! A vertex and a fragment shader that do not fit each other, with a case and with none.

use super::{each_row, hazards, judge};
use crate::support::Project;

const WGSL: &str = "struct Given {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) shift: vec2f,
}
struct Taken {
    @location(0) uv : vec2f,
    @location(1) shift : vec2f,
}
@vertex fn vs(@location(0) position: vec2f) -> Given {
    return Given(vec4f(position, 0.5, 1), position * 0.25 + 0.5, position.yx * 0.125 + 0.25);
}
@fragment fn fs(taken: Taken) -> @location(0) vec4f { return vec4f(taken.uv.xy, taken.shift.xy); }";

const VULKAN: [&str; 2] = [
    "#version 450
    layout(location = 0) in vec2 position;
    layout(location = 0) out vec2 uv;
    layout(location = 1) out vec2 shift;
    void main() { gl_Position = vec4(position, 0.5, 1.0); uv = position * 0.25 + 0.5; shift = uv * 0.5; }",
    "#version 450
    layout(location = 0) in vec2 uv;
    layout(location = 1) in vec2 shift;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(uv.xy, shift.xy); }",
];

const ES: [&str; 2] = [
    "#version 300 es
    in vec2 position;
    out vec2 uv;
    out vec2 shift;
    void main() { gl_Position = vec4(position, 0.5, 1.0); uv = position * 0.25 + 0.5; shift = uv * 0.5; }",
    "#version 300 es
    precision highp float;
    in vec2 uv;
    in vec2 shift;
    out vec4 color;
    void main() { color = vec4(uv.xy, shift.xy); }",
];

const WEBGL: [&str; 2] = [
    "attribute vec2 position;
    varying vec2 uv;
    varying vec2 shift;
    void main() { gl_Position = vec4(position, 0.5, 1.0); uv = position * 0.25 + 0.5; shift = uv * 0.5; }",
    "precision highp float;
    varying vec2 uv;
    varying vec2 shift;
    void main() { gl_FragColor = vec4(uv.xy, shift.xy); }",
];

/// Two stages, which `a.toml` draws.
struct Pair {
    project: Project,
    /// The file of the fragment shader.
    file: &'static str,
}

impl Pair {
    fn wgsl() -> Self {
        Self { project: super::case(WGSL, "vertex = 'vs'\nmesh = 'quad'"), file: "a.wgsl" }
    }

    fn glsl([vertex, fragment]: [&str; 2]) -> Self {
        let case =
            "pass = 'shader'\nshader = { files = ['a.frag'], vertex = 'a.vert', mesh = 'quad' }";
        let files = [("a.vert", vertex), ("a.frag", fragment), ("a.toml", case)];
        Self { project: Project::new(&files), file: "a.frag" }
    }

    fn with(self, old: &str, new: &str) -> Self {
        self.project.edit(self.file, old, new);
        self
    }

    /// The same edit in both stages of GLSL.
    fn with_in_both(self, old: &str, new: &str) -> Self {
        self.project.edit("a.vert", old, new);
        self.with(old, new)
    }

    /// Each stage of GLSL declares something before its `main`, and adds a number to what it gives.
    fn declaring(self, [vertex, fragment]: [(&str, &str); 2]) -> Self {
        let main = |declaration| format!("{declaration} void main");
        self.project.edit("a.vert", "void main", &main(vertex.0));
        self.project.edit("a.vert", "uv * 0.5", &format!("uv * 0.5 + {}", vertex.1));
        self.with("void main", &main(fragment.0))
            .with("shift.xy)", &format!("shift.xy + {})", fragment.1))
    }

    #[track_caller]
    fn assert_links(&self) {
        for path in ["a.toml", self.file] {
            judge(&self.project, &format!("{path} --size 8x8")).exits(0).says_times(0, "hazard");
        }
    }

    #[track_caller]
    fn assert_fails(&self, lines: &[u32], words: &str) {
        let places = Vec::from_iter(lines.iter().map(|line| format!("link {}:{line}", self.file)));
        for path in ["a.toml", self.file] {
            judge(&self.project, &format!("{path} --size 8x8")).exits(1).says(words);
            let found = hazards(&self.project);
            let found = Vec::from_iter(found.iter().map(|it| it.split_once(' ').unwrap().1));
            assert_eq!(found, places, "{path}");
        }
    }
}

#[test]
fn stages_that_fit_link_in_every_language() {
    let pairs = [Pair::wgsl(), Pair::glsl(VULKAN), Pair::glsl(ES), Pair::glsl(WEBGL)];
    each_row(pairs, |pair| pair.assert_links());
}

#[test]
fn wgsl_needs_the_same_location_type_and_interpolation() {
    let rows = [
        ("@location(2) shift : vec2f", "nothing at location 2"),
        ("@location(1) shift : vec3f", "a vec3<f32> here, and a vec2<f32> in the vertex shader"),
        ("@location(1) @interpolate(flat) shift : vec2f", "`flat` here, and as `perspective`"),
        ("@location(1) @interpolate(linear) shift : vec2f", "`linear` here"),
        ("@location(1) @interpolate(perspective, centroid) shift : vec2f", "centroid` here"),
    ];
    each_row(rows, |(taken, words)| {
        Pair::wgsl().with("@location(1) shift : vec2f", taken).assert_fails(&[8], words);
    });
}

#[test]
fn vulkan_needs_the_same_location_and_type() {
    let rows = [
        ("location = 2) in vec2", "nothing at location 2"),
        ("location = 1) in vec3", "in the vertex shader"),
        ("location = 1) flat in ivec2", "in the vertex shader"),
    ];
    each_row(rows, |(taken, words)| {
        Pair::glsl(VULKAN).with("location = 1) in vec2", taken).assert_fails(&[3], words);
    });
}

#[test]
fn opengl_needs_the_same_name_type_and_interpolation() {
    let rows = [
        (ES, "shift", "offset", 4, "no output `offset`"),
        (ES, "vec2 shift", "vec3 shift", 4, "in the vertex shader"),
        (ES, "in vec2 shift", "flat in vec2 shift", 4, "`flat` here"),
        (WEBGL, "shift", "Shift", 3, "no output `Shift`"),
        (WEBGL, "vec2 shift", "vec4 shift", 3, "in the vertex shader"),
    ];
    each_row(rows, |(stages, old, new, line, words)| {
        Pair::glsl(stages).with(old, new).assert_fails(&[line], words);
    });
}

#[test]
fn a_type_is_spelled_as_the_shaders_language_does() {
    let pair = Pair::glsl(ES).with("vec2 shift", "vec3 shift");
    pair.assert_fails(&[4], "`shift` is a vec3 here, and a vec2 in the vertex shader");
}

#[test]
fn two_varyings_that_have_changed_places_are_told_by_their_names() {
    let words = "`uv` gets the vertex shader's `shift`";
    let wgsl = Pair::wgsl().with("(0) uv :", "(1) uv :").with("(1) shift :", "(0) shift :");
    wgsl.assert_fails(&[7, 8], words);
    let vulkan = Pair::glsl(VULKAN).with("0) in vec2 uv", "1) in vec2 uv");
    vulkan.with("1) in vec2 shift", "0) in vec2 shift").assert_fails(&[2, 3], words);
}

#[test]
fn names_that_differ_only_in_a_digit_or_a_side_have_changed_places_too() {
    each_row([["uv0", "uv1"], ["color", "vertex_color"]], |[first, second]| {
        let pair = Pair::wgsl().with("(0) uv :", "(1) uv :").with("(1) shift :", "(0) shift :");
        pair.with("uv", first)
            .with("shift", second)
            .assert_fails(&[7, 8], "which has its location");
    });
}

#[test]
fn a_matrix_a_block_and_a_component_keep_their_locations() {
    let rows = [
        ("layout(location = 2) @ mat2 frame;", "frame = mat2(uv, uv);", "frame[1]"),
        (
            "layout(location = 2) @ Both { mat2 frame; vec2 more; };",
            "frame = mat2(0.0); more = uv;",
            "more",
        ),
        (
            "layout(location = 2) @ vec2 low; layout(location = 2, component = 2) @ vec2 high;",
            "low = vec2(0.0); high = uv;",
            "high",
        ),
    ];
    each_row(rows, |(declaration, writing, reading)| {
        let [given, taken] = ["out", "in"].map(|it| declaration.replace('@', it));
        let pair = Pair::glsl(VULKAN).declaring([(&given, "0.0"), (&taken, reading)]);
        pair.project.edit(
            "a.vert",
            "shift = uv * 0.5 + 0.0;",
            &format!("shift = vec2(0.0); {writing}"),
        );
        pair.assert_links();
        let picture = pair.project.reference("a.toml --size 8x8");
        let [red, green, blue, alpha] = picture.at(1, 6);
        assert_eq!([blue, alpha], [red, green]);
        let moved = pair.with("location = 2", "location = 5");
        judge(&moved.project, "a.toml").exits(1).says("gives nothing at location");
    });
}

#[test]
fn arrays_of_varyings_need_one_length() {
    let pair = |taken| {
        let pair = Pair::glsl(ES).declaring([("out vec2 taps[2];", "0.0"), (taken, "taps[0]")]);
        pair.project.edit("a.vert", "shift =", "taps = vec2[2](uv, uv); shift =");
        pair
    };
    pair("in vec2 taps[2];").assert_links();
    pair("in vec2 taps[1];").assert_fails(&[6], "`taps` is a longer array");
}

#[test]
fn opengl_needs_a_uniform_to_have_one_type_and_one_precision() {
    let pair = |own| Pair::glsl(ES).declaring([("uniform float gain;", "gain"), (own, "gain")]);
    pair("uniform float gain;").assert_links();
    pair("uniform vec2 gain;").assert_fails(&[6], "`gain` has another type");
    pair("uniform mediump float gain;")
        .assert_fails(&[6], "`mediump` here, and `highp` in the vertex");
    pair("uniform float gain;")
        .with_in_both("uniform float", "uniform mediump float")
        .assert_links();
}

#[test]
fn the_members_of_one_buffer_need_the_same_places() {
    let block =
        |layout: &str, members: &str| format!("layout({layout}) uniform Look {{ {members} }};");
    let rows = [(VULKAN, "binding = 0", 5), (ES, "std140", 6)];
    each_row(rows, |(stages, layout, line)| {
        let theirs = block(layout, "float gain; float lift;");
        let pair = |members| {
            Pair::glsl(stages).declaring([(&theirs, "gain"), (&block(layout, members), "lift")])
        };
        pair("float gain; float lift;").assert_links();
        pair("float lift; float gain;").assert_fails(&[line], "`lift` lies at other bytes");
    });
}

#[test]
fn one_binding_of_wgsl_is_one_resource() {
    let pair = |declaration: &str, reading: &str| {
        let declarations = format!(
            "struct Look {{ gain: f32, lift: f32 }} struct Head {{ gain: f32 }} struct Other {{ lift: f32, gain: f32 }}
            @group(0) @binding(0) var<uniform> look: Look; @group(0) @binding(0) {declaration}; struct Given"
        );
        let pair = Pair::wgsl().with("struct Given", &declarations).with("* 0.125", "* look.gain");
        pair.with("taken.shift.xy", &format!("taken.shift * {reading}"))
    };
    pair("var<uniform> own: Head", "own.gain").assert_links();
    pair("var<uniform> own: Other", "own.gain").assert_fails(&[2], "`lift` lies at other bytes");
    pair("var own: texture_2d<f32>", "textureLoad(own, vec2(0), 0).r")
        .assert_fails(&[2], "another kind of resource");
}

#[test]
fn with_no_case_a_reference_is_drawn_with_its_own_vertex_shader() {
    let pair = Pair::wgsl();
    pair.project
        .write("flat.wgsl", WGSL.replace("@location(1)", "@location(1) @interpolate(flat)"));
    judge(&pair.project, "a.wgsl --entry fs --against flat.wgsl --size 8x8")
        .exits(1)
        .says("values differ");
}

#[test]
fn a_vertex_shader_is_no_reference_for_a_draw() {
    judge(&Pair::glsl(ES).project, "a.toml --against a.vert")
        .exits(2)
        .says("`vertex` under [against]");
}

#[test]
fn what_a_language_does_not_link_by_may_differ() {
    let pairs = [
        Pair::wgsl().with("shift :", "offset :").with("taken.shift", "taken.offset"),
        Pair::wgsl().with("@location(0) uv : vec2f,", "").with("taken.uv", "taken.shift"),
        Pair::glsl(VULKAN).with("shift", "offset"),
        Pair::glsl(ES).with("in vec2 uv;", "").with("out vec4", "in vec2 uv; out vec4"),
        Pair::glsl(WEBGL).with("varying vec2 uv;", "varying vec2 uv; varying vec3 unread;"),
    ];
    each_row(pairs, |pair| pair.assert_links());
}

#[test]
fn with_no_case_the_varyings_come_from_the_vertex_shader() {
    let pair = Pair::wgsl().with("taken.uv.xy", "sqrt(taken.uv - 0.25)");
    judge(&pair.project, "a.wgsl --size 8x8 --strict").exits(0).says_times(0, "hazard");
    assert_eq!(pair.project.each("verdict"), ["a-fs pass", "a-vs pass"]);

    let pair = pair.with("position * 0.25 + 0.5", "position * 0.25");
    judge(&pair.project, "a.wgsl --size 8x8 --strict").exits(1);
    assert_eq!(hazards(&pair.project), ["a-fs domain a.wgsl:13"]);
}

#[test]
fn a_vertex_shader_with_no_varyings_is_a_partner_only_if_a_case_says_so() {
    let shader = "@vertex fn vs(@location(0) position: vec4f) -> @builtin(position) vec4f { return position; }
        @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, uv); }";
    let project = super::case(shader, "vertex = 'vs'\nmesh = 'quad'");
    judge(&project, "a.wgsl --size 8x8").exits(0).says("does not link with its vertex shader");
    judge(&project, "a.toml").exits(1);
    assert_eq!(hazards(&project), ["a link a.wgsl:2"]);
}

#[test]
fn a_step_that_does_not_link_fails_and_the_next_says_why_it_is_not_run() {
    let shader = format!(
        "{WGSL}\n@group(0) @binding(0) var source: texture_2d<f32>;
        @fragment fn copy() -> @location(0) vec4f {{ return textureLoad(source, vec2(1), 0); }}"
    );
    let project = super::case(
        &shader.replace("(1) shift :", "(2) shift :"),
        "[[step]]\nvertex = 'vs'\nentry = 'fs'\nmesh = 'quad'
        [[step]]\nentry = 'copy'\ninputs.source.from = 'fs.color'",
    );
    judge(&project, "a.toml").exits(1).says("the step `fs` comes before it, and does not link");
    assert_eq!(hazards(&project), ["a-fs link a.wgsl:8"]);
}
