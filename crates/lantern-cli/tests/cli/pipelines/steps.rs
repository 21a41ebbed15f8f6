//! What one step hands to the next, and what holds the end result.

use super::{COVER, TINTED, case, each_row, first_failure, hazards, judge, rendered};
use crate::references::{npy, npy_of};
use crate::support::{Project, adapter};

/// Kernels over four numbers. Those that change `sums` in place do not commute.
pub(super) const KERNELS: &str = "@group(0) @binding(0) var<storage> terms: array<u32, 4>;
    @group(0) @binding(1) var<storage, read_write> sums: array<u32, 4>;
    @group(0) @binding(2) var<uniform> amount: u32;
    @compute @workgroup_size(4) fn double(@builtin(local_invocation_index) i: u32) { sums[i] *= 2; }
    @compute @workgroup_size(4) fn add(@builtin(local_invocation_index) i: u32) { sums[i] += amount; }
    @compute @workgroup_size(4) fn pairs(@builtin(local_invocation_index) i: u32) {
        sums[i] = terms[i] + terms[(i + 1) % 4];
    }";

/// `sums` starts as 1, 2, 3 and 4, and `amount` is 1.
pub(super) fn kernels(steps: &str) -> Project {
    case(
        KERNELS,
        &format!("dispatch = [1, 1, 1]\n[inputs]\nsums = [1, 2, 3, 4]\namount = 1\n{steps}"),
    )
}

/// The CPU must give these numbers in the last step, and so must an adapter.
#[track_caller]
fn assert_gives(project: &Project, wanted: &[f64]) {
    let case = project.text("a.toml");
    assert_eq!(rendered(project, ""), wanted, "{case}");
    assert_eq!(rendered(project, &format!("--adapter {}", adapter())), wanted, "{case}");
    judge(project, "a.toml").exits(0).says_times(0, "made up");
}

#[test]
fn a_buffer_keeps_its_contents_from_step_to_step_and_from_turn_to_turn() {
    let rows = [
        ("entry = 'double'\n[[step]]\nentry = 'add'", [3, 5, 7, 9]),
        ("entry = 'add'\n[[step]]\nentry = 'double'", [4, 6, 8, 10]),
        ("entry = 'double'\nrepeat = 3", [8, 16, 24, 32]),
        ("entry = 'double'\nrepeat = 2\ninputs.sums = [5, 6, 7, 8]", [20, 24, 28, 32]),
        ("entry = 'add'\nrepeat = 3\ninputs.amount.turns = [10, 100]", [121, 122, 123, 124]),
        (
            "entry = 'double'\n[[step]]\nentry = 'add'\nrepeat = { times = 2, from = 'double' }",
            [7, 11, 15, 19],
        ),
        ("entry = 'double'\nrepeat = 2\n[[step]]\nentry = 'add'\nrepeat = 2", [6, 10, 14, 18]),
        ("entry = 'double'\n[[step]]\nentry = 'add'\ninputs.amount = 5", [7, 9, 11, 13]),
        ("entry = 'double'\n[[step]]\nentry = 'add'\ninputs.sums = [0, 0, 0, 7]", [1, 1, 1, 8]),
        (
            "entry = 'add'\n[[step]]\nentry = 'double'\n[[step]]\nentry = 'pairs'\ninputs.terms.from = 'add.sums'",
            [5, 7, 9, 7],
        ),
    ];
    each_row(rows, |(steps, sums)| {
        assert_gives(&kernels(&format!("[[step]]\n{steps}")), &sums.map(f64::from));
    });
}

#[test]
fn buffers_play_ping_pong() {
    let next = |terms: [f64; 4]| [0, 1, 2, 3].map(|at| terms[at] + terms[(at + 1) % 4]);
    let wanted = (0..4).fold([1.0, 0.0, 0.0, 10.0], |terms, _| next(terms));
    let alone = "[[step]]\nentry = 'pairs'\nrepeat = 4
        inputs.terms = { from = 'pairs.sums', first = [1, 0, 0, 10] }";
    let in_two = "[[step]]\nname = 'ping'\nentry = 'pairs'
        inputs.terms = { from = 'pong.sums', first = [1, 0, 0, 10] }
        [[step]]\nname = 'pong'\nentry = 'pairs'\ninputs.terms.from = 'ping.sums'
        repeat = { times = 2, from = 'ping' }";
    each_row([alone, in_two], |steps| assert_gives(&kernels(steps), &wanted));
}

#[test]
fn pictures_play_ping_pong() {
    let shader = "@group(0) @binding(0) var source: texture_2d<f32>;
        @fragment fn seed(@builtin(position) at: vec4f) -> @location(0) vec4f { return floor(at.xyxy); }
        @fragment fn slide(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return 2 * textureLoad(source, (vec2u(at.xy) + vec2(1, 0)) % 8, 0);
        }";
    let steps =
        "format = 'r32float'\n[[step]]\nentry = 'seed'\n[[step]]\nentry = 'slide'\nrepeat = 3
        inputs.source = { from = 'slide.color', first = { from = 'seed.color' } }";
    assert_gives(
        &case(shader, steps),
        &Vec::from_iter((0..64).map(|at| f64::from(8 * ((at + 3) % 8)))),
    );
}

#[test]
fn a_storage_texture_is_kept_by_its_name_and_can_be_read_as_a_texture() {
    let shader = "@group(0) @binding(0) var field: texture_storage_2d<r32float, read_write>;
        @group(0) @binding(1) var source: texture_2d<f32>;
        @compute @workgroup_size(8, 8) fn grow(@builtin(global_invocation_id) id: vec3u) {
            textureStore(field, id.xy, textureLoad(field, id.xy) + f32(id.x + 8 * id.y));
        }
        @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(source, vec2u(at.yx), 0);
        }";
    let steps = "[inputs]\nfield = { pattern = 'blank', size = [8, 8] }
        [[step]]\nname = 'once'\nentry = 'grow'\ndispatch = [1, 1, 1]
        [[step]]\nentry = 'grow'\ndispatch = [1, 1, 1]\nrepeat = 2
        [[step]]\nentry = 'show'\nformat = 'r32float'\ninputs.source.from = 'grow.field'";
    let wanted = Vec::from_iter((0..64).map(|at| f64::from(3 * (at / 8 + 8 * (at % 8)))));
    assert_gives(&case(shader, steps), &wanted);
}

/// `plan` writes `counts`, after one word of something else.
fn indirect(counts: &str, keys: &str) -> Project {
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> counts: array<u32, 6>;
        @group(0) @binding(1) var<storage, read_write> marks: array<u32, 8>;
        @compute @workgroup_size(1) fn plan() {{ counts = array(99, {counts}); }}
        @compute @workgroup_size(1) fn mark(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) all: vec3u) {{
            marks[id.x + 4 * id.y] = all.x;
        }}
        @vertex fn dot(@builtin(vertex_index) x: u32, @builtin(instance_index) y: u32) -> @builtin(position) vec4f {{
            return vec4f((f32(x) + 0.5) / 4 - 1, 1 - (f32(y) + 0.5) / 4, 0, 1);
        }}
        @fragment fn one() -> @location(0) vec4f {{ return vec4f(1); }}"
    );
    case(&shader, &format!("[[step]]\nentry = 'plan'\ndispatch = [1, 1, 1]\n[[step]]\n{keys}"))
}

const COUNTED: &str = "indirect = { from = 'plan.counts', offset = 4 }";

#[test]
fn a_dispatch_takes_its_size_from_a_buffer() {
    let project =
        indirect("3, 2, 1, 0, 0", &format!("entry = 'mark'\ninputs.marks = 0\n{COUNTED}"));
    assert_gives(&project, &[3.0, 3.0, 3.0, 0.0, 3.0, 3.0, 3.0, 0.0]);
}

#[test]
fn a_draw_takes_its_counts_from_a_buffer() {
    let rows = [
        ("3, 2, 4, 0, 0", "", vec![4, 5, 6], 2),
        ("2, 3, 1, 2, 0", "indices = [0, 1, 5, 3]", vec![3, 7], 3),
    ];
    each_row(rows, |(counts, indices, columns, rows)| {
        let keys = "vertex = 'dot'\nentry = 'one'\ntopology = 'point-list'\nformat = 'r32float'";
        let dots = (0..64).map(|at| f64::from(columns.contains(&(at % 8)) && at / 8 < rows));
        assert_gives(
            &indirect(counts, &format!("{keys}\n{indices}\n{COUNTED}")),
            &Vec::from_iter(dots),
        );
    });
}

#[test]
fn an_indirect_dispatch_of_nothing_is_no_error_and_leaves_its_buffer() {
    let keys = format!(
        "entry = 'mark'\n{COUNTED}\n[[step]]\nentry = 'mark'\ndispatch = [2, 1, 1]\n[inputs]\nmarks = 7"
    );
    let project = indirect("0, 1, 1, 0, 0", &keys);
    assert_gives(&project, &[2.0, 2.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0]);
}

#[test]
fn a_kernel_may_write_the_vertices_and_the_indices_of_a_draw() {
    let shader = format!(
        "{TINTED}
        @group(0) @binding(0) var<storage, read_write> places: array<vec4f, 4>;
        @group(0) @binding(1) var<storage, read_write> order: array<u32, 3>;
        @compute @workgroup_size(1) fn build() {{
            places = array(vec4f(9), vec4f(0, 4, 0, 1), vec4f(0, -4, 0, 1), vec4f(4, 0, 0, 1));
            order = array(1, 2, 3);
        }}"
    );
    let steps = "[[step]]\nentry = 'build'\ndispatch = [1, 1, 1]
        [[step]]\nvertex = 'vs'\nentry = 'fs'\nformat = 'r16float'\nindices.from = 'build.order'
        inputs = { position.from = 'build.places', tint = 1 }";
    assert_gives(&case(&shader, steps), &Vec::from_iter((0..64).map(|at| f64::from(at % 8 >= 4))));
}

#[test]
fn a_draw_goes_on_from_the_colours_and_the_depths_of_another() {
    // The first leaves 1 at depth 0.5 on the right. The second covers all at depth 0.75, with 2.
    let rows = [
        ("", [2.0, 2.0]),
        ("depth = 'less'", [2.0, 2.0]),
        ("onto = 'first'\ndepth = 'less'", [2.0, 1.0]),
        ("onto = 'first'\ndepth = 'greater'", [0.0, 2.0]),
        ("onto = 'first'\nblend = 'additive'", [2.0, 3.0]),
        ("onto = 'second'\nblend = 'additive'\nrepeat = 3", [6.0, 6.0]),
    ];
    each_row(rows, |(keys, halves)| {
        let steps = format!(
            "vertex = 'vs'\nentry = 'fs'\nformat = 'r16float'
            [[step]]\nname = 'first'\ndepth = 'less'
            inputs = {{ position = [[0, 4, 0.5, 1], [0, -4, 0.5, 1], [4, 0, 0.5, 1]], tint = 1 }}
            [[step]]\nname = 'second'\n{keys}\ninputs = {{ position = {}, tint = 2 }}",
            COVER.replace("0.5", "0.75")
        );
        assert_gives(&case(TINTED, &steps), &Vec::from_iter((0..64).map(|at| halves[at % 8 / 4])));
    });
}

#[test]
fn each_step_is_a_result_in_the_order_of_the_case() {
    let project = kernels(
        "[[step]]\nentry = 'double'\n[[step]]\nentry = 'add'
        [[step]]\nentry = 'add'\n[[step]]\nname = 'last'\nentry = 'add'",
    );
    judge(&project, "a.toml").exits(0);
    assert_eq!(
        project.each("verdict"),
        ["a-double pass", "a-add pass", "a-add-2 pass", "a-last pass"]
    );
    judge(&project, "a.toml --entry add-2").exits(0);
    assert_eq!(project.each("verdict"), ["a-add-2 pass"]);
}

pub(super) const DOUBLE_AND_ADD: &str = "[[step]]\nentry = 'double'\n[[step]]\nentry = 'add'";

#[test]
fn what_is_expected_is_the_end_result_unless_a_step_is_named() {
    let rows = [
        ("sums", [3.0, 5.0, 7.0, 9.0], None),
        ("sums", [2.0, 4.0, 6.0, 8.0], Some("a-add fail")),
        ("'double.sums'", [2.0, 4.0, 6.0, 8.0], None),
        ("double.sums", [2.0, 4.0, 6.0, 8.0], None),
        ("'double.sums'", [3.0, 5.0, 7.0, 9.0], Some("a-double fail")),
    ];
    each_row(rows, |(output, sums, failure)| {
        let project = kernels(&format!("{DOUBLE_AND_ADD}\n[expect]\n{output} = 'sums.npy'"));
        project.write("sums.npy", npy(&sums));
        judge(&project, "a.toml").exits(failure.is_some().into()).says("sums.npy");
        assert_eq!(first_failure(&project).as_deref(), failure);
    });
}

#[test]
fn what_is_expected_allows_for_the_rounding_of_earlier_steps() {
    let shader = "@group(0) @binding(0) var source: texture_2d<f32>;
        @fragment fn dim(@builtin(position) at: vec4f) -> @location(0) vec4f { return at.xxxx / 80; }
        @fragment fn lift(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return 2 * textureLoad(source, vec2u(at.xy), 0);
        }";
    let steps = "[[step]]\nentry = 'dim'\nformat = 'rgba16float'
        [[step]]\nentry = 'lift'\nformat = 'r32float'\ninputs.source.from = 'dim.color'
        [expect]\ncolor = 'exact.npy'";
    let project = case(shader, steps);
    each_row([(1.0, 0), (1.02, 1)], |(gain, code)| {
        let exact = Vec::from_iter((0..64).map(|at| gain * (f64::from(at % 8) + 0.5) / 40.0));
        project.write("exact.npy", npy_of::<f64>("(8, 8, 1)", &exact));
        judge(&project, "a.toml").exits(code).says("exact.npy");
    });
}

#[test]
fn a_reference_may_take_another_way_to_the_same_end() {
    let project = kernels(&format!("{DOUBLE_AND_ADD}\n[against]\nfiles = ['b.wgsl']"));
    let detour = KERNELS.replace("sums[i] *= 2", "sums[i] = 2 * sums[i] + 5");
    project.write("b.wgsl", detour.replace("+= amount", "+= amount - 5"));
    judge(&project, "a.toml").exits(0).says("agrees with");
    project.write("b.wgsl", detour);
    judge(&project, "a.toml").exits(1);
    assert_eq!(first_failure(&project).unwrap(), "a-double fail");
}

#[test]
fn a_difference_in_an_early_turn_is_put_on_its_step() {
    let project = kernels(
        "[[step]]\nentry = 'add'\ninputs.amount.turns = [7, 1]
        [[step]]\nentry = 'double'\nrepeat = { times = 2, from = 'add' }",
    );
    project.write("right.wgsl", KERNELS);
    project.edit("a.wgsl", "+= amount", "+= amount & 3");
    judge(&project, "a.toml --against right.wgsl").exits(1);
    assert_eq!(first_failure(&project).unwrap(), "a-add fail");
}

#[test]
fn a_hazard_names_the_turn_in_which_it_appears() {
    let project = kernels(
        "[[step]]\nentry = 'add'\nrepeat = 4\ninputs.amount.turns = [2, 1, 4, 3]\ninputs.terms = 1",
    );
    project.edit("a.wgsl", "+= amount", "+= terms[amount]");
    judge(&project, "a.toml").exits(1).says("in turn 3 of 4");
    assert_eq!(hazards(&project), ["a-add out-of-bounds a.wgsl:5"]);
}

#[test]
fn a_step_that_reads_a_struct_otherwise_than_it_was_written_does_not_link() {
    let shader = "struct Written { mass: f32, charge: f32 }
        struct Read { MEMBERS }
        @group(0) @binding(0) var<storage, read_write> made: array<Written>;
        @group(0) @binding(1) var<storage> taken: array<Read>;
        @group(0) @binding(2) var<storage, read_write> sum: f32;
        @compute @workgroup_size(1) fn make() { made[0] = Written(1, 2); made[1] = Written(3, 4); }
        @compute @workgroup_size(1) fn take() { sum = taken[0].mass; }";
    let steps = "dispatch = [1, 1, 1]\n[[step]]\nentry = 'make'\ninputs.made.length = 2
        [[step]]\nentry = 'take'\ninputs.taken.from = 'make.made'";
    let rows =
        [("mass: f32, spin: u32", false), ("charge: f32, mass: f32", true), ("mass: f32", true)];
    each_row(rows, |(members, fails)| {
        let project = case(&shader.replace("MEMBERS", members), steps);
        judge(&project, "a.toml").exits(fails.into());
        assert_eq!(hazards(&project), Vec::from_iter(fails.then_some("a-take link a.wgsl:4")));
    });
}

#[test]
fn another_size_keeps_the_proportions_of_the_steps() {
    let shader = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let project = case(shader, "[[step]]\nname = 'whole'\n[[step]]\nsize = [4, 2]");
    assert_eq!(rendered(&project, "--size 16x16").len(), 8 * 4 * 4);
    assert_eq!(rendered(&project, "--size 16x16 --entry whole").len(), 16 * 16 * 4);
}

#[test]
fn what_an_adapter_makes_of_deferred_shading_passes_check() {
    let shader = "struct Corner { @builtin(position) clip: vec4f, @location(0) normal: vec3f }
        struct Stored { @location(0) albedo: vec4f, @location(1) normal: vec4f }
        @vertex fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Corner {
            return Corner(vec4f(1.5 * position.xy + 0.1, 1.2 - position.z, 2.5 - position.z), normal);
        }
        @fragment fn store(corner: Corner) -> Stored { return Stored(vec4f(0.8, 0.5, 0.3, 1), vec4f(normalize(corner.normal), 0)); }
        @group(0) @binding(0) var albedo: texture_2d<f32>;
        @group(0) @binding(1) var normals: texture_2d<f32>;
        @fragment fn light(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let normal = textureLoad(normals, vec2u(at.xy), 0).xyz;
            let level = max(dot(normal, vec3f(0.48, -0.6, 0.64)), 0) + pow(max(normal.z, 0.01), 40);
            return vec4f(textureLoad(albedo, vec2u(at.xy), 0).rgb * level, 1);
        }";
    let steps = "[[step]]\nvertex = 'place'\nentry = 'store'\nmesh = 'sphere'\ncull = 'back'\nformat = ['rgba8unorm', 'rgba16float']
        [[step]]\nentry = 'light'\ninputs = { albedo.from = 'store.color', normals.from = 'store.color1' }";
    let project = case(shader, steps);
    project.edit("a.toml", "[8, 8]", "[96, 96]");
    project.lantern(&format!("render a.toml --adapter {} --out theirs.png", adapter())).exits(0);
    project.lantern("check a.toml theirs.png --search 0").exits(0);
    project.edit("a.wgsl", "0.48, -0.6", "0.44, -0.6");
    project.lantern("check a.toml theirs.png --search 0").exits(1);
}

#[test]
fn a_sampler_of_glsl_can_be_shared_by_the_steps() {
    let shader = "#version 300 es\nprecision highp float; uniform highp sampler2D image; in vec2 uv; out vec4 color;
        void main() { color = texture(image, uv); }";
    let case = "pass = 'shader'\nsize = [8, 8]\ninputs.image_sampler.wrap = 'clamp'\n[[step]]\nfiles = ['a.frag']";
    judge(&Project::new(&[("a.frag", shader), ("a.toml", case)]), "a.toml").exits(0);
}
