//! What a user gets wrong in a draw or in steps. Each error says what, and points at its key.

use super::{COVER, TINTED, case, each_row, judge};
use crate::references::npy;

const REST: &str = "
    @group(0) @binding(0) var source: texture_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> sums: array<u32, 4>;
    @group(0) @binding(2) var<storage> terms: array<vec4u, 4>;
    @group(0) @binding(3) var<uniform> amount: u32;
    @fragment fn copy() -> @location(0) vec4f { return textureLoad(source, vec2(1), 0); }
    @compute @workgroup_size(1) fn count() { sums = array(amount, 1, 1, 1); }
    @compute @workgroup_size(1) fn take() { sums[0] = terms[0].x; }";

const QUAD: &str = "[[step]]\nvertex = 'vs'\nentry = 'fs'\nmesh = 'quad'";
const COPY: &str = "[[step]]\nentry = 'copy'";
const COUNT: &str = "[[step]]\nentry = 'count'";

/// Each row is a line that is wrong and the words of its error. The line takes the place of `HERE` in `keys`.
#[track_caller]
fn assert_refused(keys: &str, rows: &[(&str, &str)]) {
    let line = 5 + keys.lines().position(|it| it.trim() == "HERE").expect("a place");
    each_row(rows, |(wrong, words)| {
        let project = case(&format!("{TINTED}{REST}"), &keys.replace("HERE", wrong));
        project.write("sums.npy", npy(&[1.0; 4]));
        judge(&project, "a.toml").exits(2).says(words).says(&format!("a.toml:{line}:"));
    });
}

fn of_a_draw(rows: &[(&str, &str)]) {
    assert_refused(
        &format!("vertex = 'vs'\nentry = 'fs'\nHERE\n[inputs]\nposition = {COVER}"),
        rows,
    );
}

#[test]
fn indices_and_counts_must_fit_the_vertices() {
    of_a_draw(&[
        ("indices = [0, 1, 3]", "the index 3 lies past the last of the 3 vertices"),
        ("indices = [0, 1, -1]", "-1 is not a whole number"),
        ("indices = [0, 1]", "too few vertices"),
        ("indices = 'lost.bin'", "lost.bin"),
        ("vertices = 6", "past the last of the 3 vertices"),
        ("instances = 0", "`instances` takes a number from 1"),
        ("instances = 4000000000", "too many"),
    ]);
}

#[test]
fn the_state_of_a_draw_must_be_one_that_a_gpu_has() {
    of_a_draw(&[
        ("samples = 2", "1 or 4 samples, not 2"),
        ("topology = 'triangles'", "did you mean `triangle-list`?"),
        ("cull = 'both'", "none, front, back"),
        ("cullMode = 'back'", "did you mean `cull`?"),
        ("front_face = 'left'", "ccw, cw"),
        ("depth = 'nearer'", "less-equal"),
        ("depth = { compare = 'less', clear = 2 }", "from 0 to 1"),
        ("blend = 'add'", "did you mean `additive`?"),
        ("blend = { color = { src_factor = 'alpha' } }", "`src-alpha`"),
        ("clear = [0, 0, 0]", "4 numbers"),
        ("format = 'rgba8uint'", "`rgba8uint`"),
        ("per_instance = ['tin']", "did you mean `tint`?"),
        ("mesh = 'teapot'", "quad, sphere, cube, or a glTF file"),
        ("mesh = 'lost.glb'", "lost.glb"),
        ("mesh = 'a.wgsl'", "broken glTF"),
    ]);
}

#[test]
fn attributes_must_have_one_value_for_each_vertex_or_instance() {
    let keys = format!("vertex = 'vs'\nentry = 'fs'\n[inputs]\nposition = {COVER}\nHERE");
    let two = "tint = [[1, 1, 1, 1], [1, 1, 1, 1]]";
    assert_refused(
        &keys,
        &[
            (two, "`tint`: it has 2 values, and the draw has 3 vertices"),
            ("tint = [[1, 1], [1, 1], [1, 1]]", "4 numbers"),
            ("tnit = 1", "did you mean `tint`?"),
            ("corner.tint = 1", "it comes from the vertex shader"),
        ],
    );
    let instanced = format!("instances = 5\nper_instance = ['tint']\n{keys}");
    assert_refused(&instanced, &[(two, "the draw has 5 instances")]);
}

#[test]
fn a_draw_needs_one_shader_of_each_stage() {
    assert_refused(
        "entry = 'fs'\nHERE",
        &[
            ("cull = 'back'", "`cull` is for a draw, which needs `vertex`"),
            ("mesh = 'quad'", "`mesh` is for a draw, which needs `vertex`"),
            ("vertex = 'fs'", "`fs` is a fragment shader"),
            ("vertex = 'lost.vert'", "lost.vert"),
        ],
    );
    assert_refused("vertex = 'vs'\nHERE", &[("entry = 'count'", "a draw needs a fragment shader")]);
    assert_refused("HERE", &[("vertex = 'vs'", "with `entry`: one of fs, copy")]);
}

#[test]
fn an_entry_that_is_misspelt_or_missing_is_pointed_at() {
    let rows = [
        ("entry = 'fs'\nHERE".to_owned(), "vertex = 'vz'", "`vz`"),
        (format!("{COUNT}\n[[step]]\nHERE"), "entry = 'cuont'", "`cuont`"),
        (format!("{COUNT}\nHERE"), "[[step]]", "name one of the entry points"),
    ];
    each_row(rows, |(keys, wrong, words)| assert_refused(&keys, &[(wrong, words)]));
}

#[test]
fn an_input_must_be_what_an_earlier_step_has_written() {
    assert_refused(
        &format!(
            "{QUAD}\n{COPY}\nHERE\n[[step]]\nname = 'later'\nentry = 'copy'\ninputs.source.from = 'copy.color'"
        ),
        &[
            (
                "inputs.source.from = 'copy.color'",
                "`copy` takes its own output, and that makes a cycle",
            ),
            ("inputs.source.from = 'later.color'", "which comes after it, and that makes a cycle"),
            ("inputs.source.from = 'fs.colour'", "unknown output `colour`: did you mean `color`?"),
            ("inputs.source.from = 'fs.depth'", "the step `fs` does not write it"),
            ("inputs.source.from = 'sf.color'", "unknown step `sf`: did you mean `fs`?"),
            ("inputs.source.from = 'fs'", "`STEP.OUTPUT`"),
            ("inputs.sorce.from = 'fs.color'", "did you mean `source`?"),
        ],
    );
    let too_short = ("inputs.terms.from = 'count.sums'", "it has 16 bytes");
    assert_refused(&format!("{COUNT}\n[[step]]\nentry = 'take'\nHERE"), &[too_short]);
    assert_refused(
        &format!("[inputs]\nHERE\n{COUNT}"),
        &[("amuont = 1", "did you mean `amount`?")],
    );
}

#[test]
fn a_key_of_steps_in_the_wrong_place_is_told_what_it_needs() {
    let rows = [
        (format!("{COUNT}\n{COPY}\nHERE"), "inputs.source.from = 'count.sums'", "buffer"),
        (format!("{COUNT}\nHERE"), "inputs.amount.turns = [1, 2]", "`repeat`"),
        ("entry = 'copy'\n[inputs]\nHERE".into(), "source.from = 'fs.color'", "[[step]]"),
        ("HERE\nentry = 'count'".into(), "[step]", "[[step]]"),
        (format!("{COUNT}\nHERE\n{COPY}"), "repeat = { times = 2, from = 'copy' }", "comes after"),
    ];
    each_row(rows, |(keys, wrong, words)| assert_refused(&keys, &[(wrong, words)]));
}

#[test]
fn a_key_that_would_do_nothing_is_refused() {
    let rows = [
        (format!("{QUAD}\nHERE"), "dispatch = [1, 1, 1]", "`dispatch`"),
        (format!("{QUAD}\n{QUAD}\nonto = 'fs'\nHERE"), "clear = [1, 1, 1, 1]", "`onto`"),
        (format!("{COUNT}\n{COPY}\nHERE"), "indirect.from = 'count.sums'", "`indirect`"),
    ];
    each_row(rows, |(keys, wrong, words)| assert_refused(&keys, &[(wrong, words)]));
}

#[test]
fn names_and_loops_must_be_plain() {
    assert_refused(
        &format!("{COUNT}\nrepeat = 2\n{COPY}\nHERE"),
        &[
            ("name = 'count'", "a name of its own"),
            ("name = '../up'", "letters, digits"),
            ("repeat = 0", "`repeat` takes a number from 1"),
            ("repeat = 1000000", "too many"),
            ("repeat = { from = 'copy' }", "`times` is missing"),
            ("repeat = { times = 2, from = 'cuont' }", "did you mean `count`?"),
            ("repeat = { times = 2, from = 'count' }", "one cannot lie in another"),
        ],
    );
}

#[test]
fn a_draw_goes_on_only_from_targets_like_its_own() {
    assert_refused(
        &format!("{COUNT}\n{QUAD}\n{QUAD}\nHERE\n{QUAD}\nname = 'later'"),
        &[
            ("onto = 'sf'", "unknown step `sf`"),
            ("onto = 'later'", "cycle"),
            ("onto = 'count'", "no target to draw onto"),
            ("onto = 'fs'\nsize = [4, 4]", "its targets are 8×8, and this draw's 4×4"),
            ("onto = 'fs'\nformat = 'rgba16float'", "rgba8unorm, and this draw's rgba16float"),
            ("samples = 4\nonto = 'fs'", "several samples"),
            ("depth = 'equal'", "needs the depths of an earlier draw"),
        ],
    );
}

#[test]
fn indirect_counts_must_lie_in_a_buffer() {
    assert_refused(
        &format!("{COUNT}\ninputs.amount = 1\n{COUNT}\nHERE"),
        &[
            ("indirect = { from = 'count.sums', offset = 8 }", "has 16 bytes"),
            ("indirect.from = 'count.sum'", "did you mean `sums`?"),
            ("indirect = 'count.sums'", "`indirect` takes"),
            ("dispatch = [1, 1, 1]\nindirect.from = 'count.sums'", "not both"),
        ],
    );
}

#[test]
fn indirect_counts_must_be_aligned_and_within_the_limits() {
    assert_refused(
        &format!("{COUNT}\ninputs.amount = 4000000000\n{COUNT}\nHERE"),
        &[
            ("indirect = { from = 'count.sums', offset = -4 }", "`offset`"),
            ("indirect = { from = 'count.sums', offset = 2 }", "multiple of 4"),
            ("indirect.from = 'count.sums'", "too many"),
        ],
    );
}

#[test]
fn what_is_expected_must_be_an_output() {
    assert_refused(
        &format!("{COUNT}\n[expect]\nHERE"),
        &[
            ("sums = 'lost.npy'", "lost.npy"),
            ("sum = 'sums.npy'", "did you mean `sums`?"),
            ("'count.sum' = 'sums.npy'", "did you mean `sums`?"),
        ],
    );
}
