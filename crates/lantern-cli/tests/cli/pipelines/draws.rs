//! Draws, held to pictures that are worked out here.

use itertools::iproduct;

use super::{COVER, TINTED, case, each_row, judge, rendered};
use crate::models::triangle;
use crate::references::npy_of;
use crate::support::Project;

type Color = [f64; 4];

const CLEAR: Color = [0.0; 4];
const RED: Color = [1.0, 0.0, 0.0, 1.0];
const GREEN: Color = [0.0, 1.0, 0.0, 1.0];
const BLUE: Color = [0.0, 0.0, 1.0, 1.0];

/// A triangle that goes anticlockwise. No pixel's centre lies on an edge.
const CORNER: [[f64; 4]; 3] =
    [[-1.0, -1.0, 0.5, 1.0], [0.875, -1.0, 0.5, 1.0], [-1.0, 0.875, 0.5, 1.0]];

/// How much of each vertex of [`CORNER`] a point has, if it lies inside.
fn weights(x: f64, y: f64) -> Option<[f64; 3]> {
    let [second, third] = [x, y].map(|it| (it + 1.0) / 1.875);
    (second + third < 1.0).then_some([1.0 - second - third, second, third])
}

fn in_corner(color: Color) -> impl Fn(f64, f64) -> Color {
    move |x, y| weights(x, y).map_or(CLEAR, |_| color)
}

/// `vs` and `fs`, into floats that can be blended.
fn draw(shader: &str, keys: &str, inputs: &str) -> Project {
    case(shader, &format!("vertex = 'vs'\nformat = 'rgba16float'\n{keys}\n[inputs]\n{inputs}"))
}

/// `pixel` gets each centre in clip space, where y points up.
fn picture<const N: usize>(pixel: impl Fn(f64, f64) -> [f64; N]) -> Vec<f64> {
    let centres = || (0..8).map(|at| (f64::from(at) + 0.5) / 4.0 - 1.0);
    iproduct!(centres().rev(), centres()).flat_map(|(y, x)| pixel(x, y)).collect()
}

/// The CPU must draw this, and an adapter must agree with it.
#[track_caller]
fn assert_draws(project: &Project, pixel: impl Fn(f64, f64) -> Color) {
    let (drawn, wanted) = (rendered(project, ""), picture(pixel));
    assert_eq!(drawn.len(), wanted.len());
    for (at, (drawn, wanted)) in drawn.chunks(4).zip(wanted.chunks(4)).enumerate() {
        let is_near = drawn.iter().zip(wanted).all(|(one, other)| (one - other).abs() < 2e-3);
        assert!(
            is_near,
            "{drawn:?} at {},{} is not {wanted:?}\n{}",
            at % 8,
            at / 8,
            project.text("a.toml")
        );
    }
    judge(project, "a.toml").exits(0).says_times(0, "hazard");
}

/// A picture of `r`, `g`, `b` and `.`, with a word for each row.
fn sketch(rows: &str) -> impl Fn(f64, f64) -> Color {
    let letters: Vec<_> = rows.split_whitespace().flat_map(str::chars).collect();
    move |x, y| match letters[((1.0 - y) * 4.0) as usize * 8 + ((x + 1.0) * 4.0) as usize] {
        'r' => RED,
        'g' => GREEN,
        'b' => BLUE,
        _ => CLEAR,
    }
}

/// The positions of the centres of some pixels.
fn centres(pixels: &[[f64; 2]]) -> Vec<[f64; 4]> {
    pixels.iter().map(|[x, y]| [(x + 0.5) / 4.0 - 1.0, 1.0 - (y + 0.5) / 4.0, 0.5, 1.0]).collect()
}

#[test]
fn winding_decides_which_side_shows_and_which_is_culled() {
    let shader = TINTED.replace("(corner: Corner)", "(@builtin(front_facing) is_front: bool)");
    let shader =
        shader.replace("corner.tint", "select(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1), is_front)");
    let rows = [
        ("indices = [0, 1, 2]", GREEN),
        ("indices = [0, 2, 1]", RED),
        ("indices = [0, 1, 2]\nfront_face = 'cw'", RED),
        ("indices = [0, 2, 1]\nfront_face = 'cw'\ncull = 'back'", GREEN),
        ("indices = [0, 1, 2, 0, 2, 1]\ncull = 'back'", GREEN),
        ("indices = [0, 2, 1, 0, 1, 2]\ncull = 'front'", RED),
    ];
    each_row(rows, |(keys, color)| {
        assert_draws(
            &draw(&shader, keys, &format!("position = {CORNER:?}\ntint = 1")),
            in_corner(color),
        );
    });
}

#[test]
fn a_draw_that_shows_nothing_proves_nothing() {
    let project = draw(TINTED, "cull = 'front'", &format!("position = {CORNER:?}\ntint = 1"));
    assert_eq!(rendered(&project, ""), picture(|_, _| CLEAR));
    judge(&project, "a.toml").exits(2).says("the draw covers no pixel");
}

#[test]
fn what_lies_before_the_near_plane_or_past_the_far_one_is_clipped() {
    // The depth is x + 0.5.
    let inputs = "position = [[-1, -1, -0.5, 1], [3, -1, 3.5, 1], [-1, 3, -0.5, 1]]
        tint = [[0, 0, 0, 1], [2, 0, 0, 1], [0, 2, 0, 1]]";
    assert_draws(&draw(TINTED, "", inputs), |x, y| match x.abs() < 0.5 {
        true => [(x + 1.0) / 2.0, (y + 1.0) / 2.0, 0.0, 1.0],
        false => CLEAR,
    });
}

#[test]
fn a_floor_that_runs_behind_the_eye_is_clipped_and_not_mirrored() {
    // It lies 1 below the eye, and ends 4 in front. Its red is a quarter of the distance.
    let inputs = "position = [[-8, -1, 3.5, 4], [8, -1, 3.5, 4], [0, -1, -4.5, -4]]
        tint = [[1, 0, 0, 1], [1, 0, 0, 1], [-1, 0, 0, 1]]";
    assert_draws(&draw(TINTED, "", inputs), |_, y| match y < -0.25 {
        true => [-0.25 / y, 0.0, 0.0, 1.0],
        false => CLEAR,
    });
}

#[test]
fn a_varying_is_interpolated_as_it_is_declared() {
    const W: [f64; 3] = [1.0, 2.0, 4.0];
    let perspective: fn([f64; 3]) -> [f64; 3] = |on_screen| {
        let divided = [0, 1, 2].map(|at| on_screen[at] / W[at]);
        divided.map(|it| it / divided.iter().sum::<f64>())
    };
    let positions = [0, 1, 2].map(|at| CORNER[at].map(|it| it * W[at]));
    let inputs = format!("position = {positions:?}\ntint = {:?}", [RED, GREEN, BLUE]);
    let rows = [("perspective", perspective), ("linear", |it| it), ("flat", |_| [1.0, 0.0, 0.0])];
    each_row(rows, |(kind, shares)| {
        let shader = TINTED.replace("(0) tint", &format!("(0) @interpolate({kind}) tint"));
        assert_draws(&draw(&shader, "", &inputs), |x, y| {
            weights(x, y).map(shares).map_or(CLEAR, |[red, green, blue]| [red, green, blue, 1.0])
        });
    });
}

#[test]
fn each_instance_has_its_index_and_its_own_attributes() {
    let shader = TINTED.replace("vs(", "vs(@builtin(instance_index) index: u32, ");
    let shader = shader
        .replace("(position, tint)", "(position + vec4f(0.75, -0.5, 0, 0) * f32(index), tint)");
    let inputs = format!(
        "position = [[-1, 1, 0, 1], [-1, 0.5, 0, 1], [-0.5, 1, 0, 1], [-0.5, 0.5, 0, 1]]\ntint = {:?}",
        [RED, GREEN, BLUE]
    );
    let keys = "topology = 'triangle-strip'\ncull = 'back'\ninstances = 3\nper_instance = ['tint']";
    let wanted = "rr......
                  rr......
                  ...gg...
                  ...gg...
                  ......bb
                  ......bb
                  ........
                  ........";
    assert_draws(&draw(&shader, keys, &inputs), sketch(wanted));
}

#[test]
fn a_point_is_one_pixel() {
    let positions = centres(&[[1.0, 0.0], [6.25, 2.25], [2.75, 6.75]]);
    let inputs = format!("position = {positions:?}\ntint = {:?}", [RED, GREEN, BLUE]);
    let wanted = ".r......
                  ........
                  ......g.
                  ........
                  ........
                  ........
                  ........
                  ...b....";
    assert_draws(&draw(TINTED, "topology = 'point-list'", &inputs), sketch(wanted));
}

#[test]
fn a_strip_of_lines_joins_what_a_list_leaves_apart() {
    let shader = TINTED.replace("(0) tint", "(0) @interpolate(flat) tint");
    // Each line ends outside the picture.
    let positions = centres(&[[-3.0, 1.0], [10.0, 1.0], [2.0, 9.0], [2.0, -2.0]]);
    let inputs = format!("position = {positions:?}\ntint = {:?}", [RED, GREEN, BLUE, BLUE]);
    let strip = "..b.....
                 rrbrrrrr
                 ..b.....
                 ..b.....
                 ..b....g
                 ..b...g.
                 ..b..g..
                 ..b.g...";
    assert_draws(&draw(&shader, "topology = 'line-strip'", &inputs), sketch(strip));
    assert_draws(
        &draw(&shader, "topology = 'line-list'", &inputs),
        sketch(&strip.replace('g', ".")),
    );
}

/// A red sheet at depth 0.5, and then a green one at 0.5 + x/8, which is nearer on the left.
fn crossing_sheets(keys: &str) -> Project {
    let inputs = format!(
        "position = [[-1, -1, 0.5, 1], [3, -1, 0.5, 1], [-1, 3, 0.5, 1],
            [-1, -1, 0.375, 1], [3, -1, 0.875, 1], [-1, 3, 0.375, 1]]\ntint = {:?}",
        [[RED; 3], [GREEN; 3]].concat()
    );
    draw(TINTED, keys, &inputs)
}

#[test]
fn the_depth_test_chooses_between_sheets_that_cross() {
    let rows = [
        ("", GREEN, GREEN),
        ("depth = 'less'", GREEN, RED),
        ("depth = 'greater'", RED, GREEN),
        ("depth = 'always'", GREEN, GREEN),
        ("depth = { compare = 'less', write = false }", GREEN, GREEN),
        ("depth = { compare = 'less', clear = 0.499 }", GREEN, CLEAR),
    ];
    each_row(rows, |(keys, left, right)| {
        assert_draws(&crossing_sheets(keys), |x, _| if x < 0.0 { left } else { right });
    });
}

#[test]
fn a_depth_bias_moves_the_line_where_sheets_cross() {
    // The green sheet's depth rises by 1/32 from pixel to pixel, and the red one has no slope.
    each_row([(2.0, -0.5), (-1.0, 0.25)], |(slope, crossing)| {
        let project =
            crossing_sheets(&format!("depth = {{ compare = 'less', slope_bias = {slope} }}"));
        assert_eq!(rendered(&project, ""), picture(|x, _| if x < crossing { GREEN } else { RED }));
        judge(&project, "a.toml").exits(0);
    });
}

#[test]
fn a_unit_of_depth_bias_is_the_last_place_of_the_furthest_corner() {
    // From 0.5 on that is 2⁻²⁴, so 2¹⁶ of them are 1/256.
    let keys = "depth = { compare = 'less', bias = 65536 }\n[expect]\ndepth = 'depth.npy'";
    let corners = CORNER.map(|[x, y, ..]| [x, y, 0.75, 1.0]);
    let project = draw(TINTED, keys, &format!("position = {corners:?}\ntint = 1"));
    each_row([(0.75 + 1.0 / 256.0, 0), (0.75, 1)], |(depth, code)| {
        let depths = picture(|x, y| [weights(x, y).map_or(1.0, |_| depth)]);
        project.write("depth.npy", npy_of::<f32>("(8, 8, 1)", &depths));
        judge(&project, "a.toml").exits(code);
    });
}

#[test]
fn the_depths_that_are_left_can_be_expected() {
    let project = crossing_sheets("depth = 'less'\n[expect]\ndepth = 'depth.npy'");
    let depths = |of: fn(f64, f64) -> f64| {
        npy_of::<f32>("(8, 8, 1)", &picture(|x, _| [of(0.5, 0.5 + x / 8.0)]))
    };
    project.write("depth.npy", depths(f64::min));
    judge(&project, "a.toml").exits(0).says("agrees with");
    project.write("depth.npy", depths(f64::max));
    judge(&project, "a.toml").exits(1).says("depth.npy");
}

#[test]
fn a_fragment_is_blended_with_what_the_target_holds() {
    let inputs = format!("position = {COVER}\ntint = [0.5, 0.25, 1, 0.25]");
    let rows = [
        ("'alpha'", [0.3125, 0.4375, 0.34375, 0.625]),
        ("'premultiplied'", [0.6875, 0.625, 1.09375, 0.625]),
        ("'additive'", [0.75, 0.75, 1.125, 0.75]),
        ("'additive'\ninstances = 2", [1.25, 1.0, 2.125, 1.0]),
        ("{ color = { src_factor = 'dst', dst_factor = 'zero' } }", [0.125, 0.125, 0.125, 0.25]),
        (
            "{ color = { srcFactor = 'constant', dstFactor = 'one-minus-constant' }, constant = [1, 0.5, 0, 0] }",
            [0.5, 0.375, 0.125, 0.25],
        ),
        ("{ color = { operation = 'subtract', dstFactor = 'one' } }", [0.25, -0.25, 0.875, 0.25]),
        (
            "{ color = { operation = 'min' }, alpha = { operation = 'max' } }",
            [0.25, 0.25, 0.125, 0.5],
        ),
    ];
    each_row(rows, |(blend, color)| {
        let keys = format!("clear = [0.25, 0.5, 0.125, 0.5]\nblend = {blend}");
        assert_draws(&draw(TINTED, &keys, &inputs), |_, _| color);
    });
}

#[test]
fn a_pixel_of_four_samples_is_their_mean() {
    // The edge runs down the middle of the fifth column.
    let inputs = "position = [[0.125, -4, 0, 1], [0.125, 4, 0, 1], [-6, 0, 0, 1]]\ntint = 1";
    assert_draws(&draw(TINTED, "samples = 4", inputs), |x, _| [(1.0 - 4.0 * x).clamp(0.0, 1.0); 4]);
}

#[test]
fn each_target_gets_its_own_output() {
    let shader = TINTED.replace(
        "@location(0) vec4f { return corner.tint; }",
        "Both { return Both(corner.tint, corner.tint.bgra); }
        struct Both { @location(0) plain: vec4f, @location(1) swapped: vec4f }",
    );
    let keys = "[expect]\ncolor = 'plain.npy'\ncolor1 = 'swapped.npy'";
    let project = draw(&shader, keys, &format!("position = {CORNER:?}\ntint = {RED:?}"));
    let expect =
        |file, color| project.write(file, npy_of::<f32>("(8, 8, 4)", &picture(in_corner(color))));
    expect("plain.npy", RED);
    expect("swapped.npy", BLUE);
    judge(&project, "a.toml").exits(0).says("agrees with");
    expect("swapped.npy", RED);
    judge(&project, "a.toml").exits(1).says("color1.");
}

fn blend_of_corners(x: f64, y: f64) -> Color {
    weights(x, y).map_or(CLEAR, |[red, green, blue]| [red, green, blue, 1.0])
}

#[test]
fn attributes_and_indices_may_come_from_files() {
    let project =
        draw(TINTED, "indices = 'indices.bin'", "position = 'places.npy'\ntint = 'tints.bin'");
    project.write("indices.bin", [3u32, 1, 2].map(u32::to_le_bytes).concat());
    project.write(
        "places.npy",
        npy_of::<f32>("(4, 4)", &[CLEAR, CORNER[1], CORNER[2], CORNER[0]].concat()),
    );
    project.write("tints.bin", raw(&[CLEAR, GREEN, BLUE, RED].concat()));
    assert_draws(&project, blend_of_corners);
}

fn raw(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|&it| (it as f32).to_le_bytes()).collect()
}

#[test]
fn attributes_may_lie_interleaved_in_a_raw_file() {
    let shader = "struct Vertex { @location(0) position: vec2f, @location(1) tint: vec3f }
        struct Corner { @builtin(position) clip: vec4f, @location(0) tint: vec3f }
        @vertex fn vs(vertex: Vertex) -> Corner { return Corner(vec4f(vertex.position, 0, 1), vertex.tint); }
        @fragment fn fs(corner: Corner) -> @location(0) vec4f { return vec4f(corner.tint, 1); }";
    let inputs = "position = { file = 'vertices.bin', stride = 20 }
        tint = { file = 'vertices.bin', stride = 20, offset = 8 }";
    let project = draw(shader, "", inputs);
    let vertices = CORNER
        .iter()
        .zip([RED, GREEN, BLUE])
        .flat_map(|(at, tint)| [&at[..2], &tint[..3]].concat());
    project.write("vertices.bin", raw(&Vec::from_iter(vertices)));
    assert_draws(&project, blend_of_corners);
}

#[test]
fn a_gltf_mesh_gives_its_positions_and_normals() {
    let shader = "struct Corner { @builtin(position) clip: vec4f, @location(0) tint: vec3f }
        @vertex fn vs(@location(0) normal: vec3f, @location(1) position: vec3f) -> Corner {
            return Corner(vec4f(position.xy * 1.875 - 1, 0.5, 1), position + normal);
        }
        @fragment fn fs(corner: Corner) -> @location(0) vec4f { return vec4f(corner.tint, 1); }";
    let (model, project) =
        (triangle(|_| {}), draw(shader, "mesh = 'model.gltf'\ncull = 'back'", ""));
    ["model.gltf", "my mesh.bin"]
        .into_iter()
        .for_each(|name| project.write(name, model.read(name)));
    assert_draws(&project, |x, y| weights(x, y).map_or(CLEAR, |[_, x, y]| [x, y, 1.0, 1.0]));
}

#[test]
fn the_quad_fills_the_target_and_has_its_first_texel_at_the_top_left() {
    let shader = TINTED.replace("(1) tint: vec4f", "(1) uv: vec2f");
    let shader = shader.replace("(position, tint)", "(position, vec4f(uv, 0, 1))");
    let project = draw(&shader, "mesh = 'quad'\ncull = 'back'", "");
    assert_draws(&project, |x, y| [(x + 1.0) / 2.0, (1.0 - y) / 2.0, 0.0, 1.0]);
}

#[test]
fn glsl_is_drawn_by_the_rules_of_its_api() {
    // Both have their first row at y = -1. They differ in the front, the near plane and the corner that is flat.
    let rows = [("300 es", "cull = 'back'", -0.5, BLUE), ("450", "cull = 'front'", 0.5, RED)];
    each_row(rows, |(version, cull, depth, color)| {
        let at = |location: u32| match version {
            "450" => format!("layout(location = {location})"),
            _ => String::new(),
        };
        let (first, second) = (at(0), at(1));
        let vertex = format!(
            "#version {version}\n{first} in vec2 position; {second} in vec4 tint; {first} flat out vec4 shade;
            void main() {{ gl_Position = vec4(position, {depth}, 1.0); shade = tint; }}"
        );
        let fragment = format!(
            "#version {version}\nprecision highp float; {first} flat in vec4 shade; {first} out vec4 color;
            void main() {{ color = shade; }}"
        );
        let case = format!(
            "pass = 'shader'\nsize = [8, 8]\n[shader]\nfiles = ['a.frag']\nvertex = 'a.vert'\n{cull}
            [inputs]\nposition = {:?}\ntint = {:?}",
            CORNER.map(|[x, y, ..]| [x, y]),
            [RED, GREEN, BLUE]
        );
        let project =
            Project::new(&[("a.vert", &vertex), ("a.frag", &fragment), ("a.toml", &case)]);
        assert_draws(&project, |x, y| in_corner(color)(x, -y));
    });
}

#[test]
fn a_points_coordinates_count_from_its_top() {
    // The first row lies at y = -1, which is the top in Vulkan and the bottom in OpenGL.
    each_row(
        [("450", "layout(location = 0)", 1.0), ("300 es", "", -1.0)],
        |(version, at, downward)| {
            let vertex = format!(
                "#version {version}\nvoid main() {{ gl_PointSize = 4.0; gl_Position = vec4(0, 0, 0.5, 1); }}"
            );
            let fragment = format!(
                "#version {version}\nprecision highp float; {at} out vec4 color;
            void main() {{ color = vec4(gl_PointCoord, 0, 1); }}"
            );
            let case = "pass = 'shader'\nsize = [8, 8]\ntolerance.narrow = 0
            [shader]\nfiles = ['a.frag']\nvertex = 'a.vert'\nvertices = 1\nformat = 'rgba16float'\ntopology = 'point-list'";
            let project =
                Project::new(&[("a.vert", &vertex), ("a.frag", &fragment), ("a.toml", case)]);
            assert_draws(&project, |x, y| match x.abs().max(y.abs()) < 0.5 {
                true => [0.5 + x, 0.5 - downward * y, 0.0, 1.0],
                false => CLEAR,
            });
            judge(&project, "a.frag --size 8x8").exits(0).says_times(0, "hazard");
            project.edit("a.toml", "point-list", "triangle-list");
            judge(&project, "a.toml").exits(2).says("only in points");
        },
    );
}
