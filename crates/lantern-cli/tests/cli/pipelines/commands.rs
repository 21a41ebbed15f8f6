//! `render`, `explain`, `check`, `bless` and `init`, on a draw and on steps.

use super::steps::{DOUBLE_AND_ADD, KERNELS, kernels};
use super::{TINTED, case, each_row, first_failure, judge, numbers, rendered};
use crate::references::npy;
use crate::support::image::Image;
use crate::support::{Project, adapter, text};

/// Red rises from left to right, in the lower left half.
fn wedge() -> Project {
    let keys = "vertex = 'vs'\n[inputs]
        position = [[-1, -1, 0.5, 1], [1, -1, 0.5, 1], [-1, 0.875, 0.5, 1]]
        tint = [[0, 0.2, 0, 1], [1, 0.2, 0, 1], [0, 0.2, 0, 1]]";
    case(TINTED, keys)
}

#[test]
fn render_gives_the_last_step_or_the_one_that_is_named() {
    let project = kernels(DOUBLE_AND_ADD);
    assert_eq!(rendered(&project, ""), [3.0, 5.0, 7.0, 9.0]);
    assert_eq!(rendered(&project, "--entry double"), [2.0, 4.0, 6.0, 8.0]);
    project.lantern("render a.toml --out all").exits(0);
    assert_eq!(numbers(&project, "all/sums.npy"), [3.0, 5.0, 7.0, 9.0]);
    project.lantern("render a.toml --entry dobule --out a.npy").exits(2).says("`double`");
}

#[test]
fn explain_follows_a_pixel_of_a_draw() {
    let project = wedge();
    let inside = project.lantern("explain a.toml 2,7").exits(0).says("a.wgsl:5");
    assert!(inside.after("color.r at 2,7").starts_with("80/255"), "{}", inside.printed);
    project.lantern("explain a.toml 7,0").exits(0).says("untouched").says_times(0, "a.wgsl:5");
    project.lantern(&format!("explain a.toml 2,7 --adapter {}", adapter())).exits(0);
}

#[test]
fn explain_tells_what_became_of_each_fragment() {
    let shader = TINTED
        .replace("{ return corner.tint", "{ if corner.tint.a == 0 { discard; } return corner.tint");
    let sheets =
        [0.5, 0.25, 0.75].map(|z| [[-1.0, -1.0, z, 1.0], [3.0, -1.0, z, 1.0], [-1.0, 3.0, z, 1.0]]);
    let keys = format!(
        "vertex = 'vs'\ndepth = 'less'\n[inputs]\nposition = {:?}\ntint = {:?}",
        sheets.concat(),
        [[[1; 4]; 3], [[0; 4]; 3], [[1; 4]; 3]].concat()
    );
    let outcome = case(&shader, &keys).lantern("explain a.toml 3,3").exits(0);
    let headings = Vec::from_iter(outcome.stdout.lines().filter(|it| it.starts_with("Primitive")));
    let wanted =
        ["Primitive 0 is drawn.", "Primitive 1 is discarded.", "Primitive 2 fails the depth test."];
    assert_eq!(headings, wanted);
}

#[test]
fn explain_follows_a_value_of_any_step() {
    let project = kernels(DOUBLE_AND_ADD);
    let rows = [("", "a.wgsl:5", "7 "), ("--entry double", "a.wgsl:4", "6 ")];
    each_row(rows, |(step, line, value)| {
        let outcome =
            project.lantern(&format!("explain a.toml sums[2] {step}")).exits(0).says(line);
        let row = outcome.stdout.lines().rfind(|it| it.starts_with("sums[2]")).expect("a row");
        assert!(row["sums[2]".len()..].trim_start().starts_with(value), "{row}");
    });
}

#[test]
fn check_judges_what_another_engine_drew() {
    let project = wedge();
    let right = Image::new(8, 8, |x, y| {
        let is_inside = (f64::from(x) + 0.5) / 8.0 + (7.5 - f64::from(y)) / 7.5 < 1.0;
        if is_inside {
            [((f64::from(x) + 0.5) / 8.0 * 255.0).round() as u8, 51, 0, 255]
        } else {
            [0; 4]
        }
    });
    let rows = [
        (right.clone(), 0),
        (right.map(|x, y, _| right.at(x, 7 - y)), 1),
        (right.map(|x, y, pixel| if (x, y) == (7, 0) { right.at(0, 7) } else { pixel }), 1),
        (right.map(|x, y, pixel| if (x, y) == (1, 6) { [0; 4] } else { pixel }), 1),
    ];
    each_row(rows, |(picture, code)| {
        project.write("theirs.png", picture.png());
        project.lantern("check a.toml theirs.png --search 0").exits(code);
    });
}

#[test]
fn check_judges_the_last_step_or_the_one_that_is_named() {
    let project = kernels(DOUBLE_AND_ADD);
    project.write("doubled.npy", npy(&[2.0, 4.0, 6.0, 8.0]));
    project.write("end.npy", npy(&[3.0, 5.0, 7.0, 9.0]));
    let rows = [
        ("end.npy", 0),
        ("doubled.npy", 1),
        ("doubled.npy --entry double", 0),
        ("end.npy --entry double", 1),
    ];
    each_row(rows, |(arguments, code)| {
        project.lantern(&format!("check a.toml {arguments}")).exits(code);
    });
}

#[test]
fn a_blessed_draw_notices_a_change_in_either_stage_or_in_the_case() {
    let edits = [
        ("a.wgsl", "(position, tint)", "(position.yxzw, tint)"),
        ("a.wgsl", "return corner.tint", "return corner.tint.grba"),
        ("a.toml", "0.875", "0.5"),
    ];
    each_row(edits, |(file, old, new)| {
        let project = wedge();
        project.lantern("bless a.toml").exits(0).says("1 blessed");
        judge(&project, "a.toml").exits(0);
        project.edit(file, old, new);
        judge(&project, "a.toml").exits(1).says("lantern bless");
        project.lantern("bless a.toml").exits(0).says("1 blessed");
        judge(&project, "a.toml").exits(0);
    });
}

#[test]
fn a_changed_step_is_the_first_to_differ_from_its_golden() {
    let edits = [("*= 2", "*= 3", "a-double fail"), ("+= amount", "+= 2 * amount", "a-add fail")];
    each_row(edits, |(old, new, failure)| {
        let project = kernels(DOUBLE_AND_ADD);
        project.lantern("bless a.toml").exits(0).says("2 blessed");
        project.lantern("bless a.toml").exits(0).says("2 unchanged");
        judge(&project, "a.toml").exits(0);
        project.edit("a.wgsl", old, new);
        judge(&project, "a.toml").exits(1).says("golden");
        assert_eq!(first_failure(&project).unwrap(), failure);
    });
}

#[test]
fn a_golden_of_a_later_step_holds_on_every_adapter() {
    let project = Project::copy_of("parity/cases/pipelines");
    project.edit("bloom.toml", "[256, 256]", "[64, 64]");
    project.edit("bloom.toml", "[128, 128]", "[32, 32]");
    project.lantern("bless bloom.toml").exits(0).says("4 blessed");
    project.lantern("run bloom.toml --search 0 --mutants 0").exits(0);
}

#[test]
fn the_command_that_a_failing_step_prints_repeats_it_alone() {
    let project = kernels(&format!("{DOUBLE_AND_ADD}\n[expect]\n'double.sums' = 'wrong.npy'"));
    project.write("wrong.npy", npy(&[0.0; 4]));
    let outcome = judge(&project, "a.toml").exits(1);
    project.paste(&outcome.after("explain")).exits(0).says("`double`");
    project.paste(text(&project.results()[0]["reproduce"])).exits(1).says_times(0, "a-add");
}

/// `init` must write a case that makes nothing up, and gives what `a.toml` does.
#[track_caller]
fn assert_spells_out(project: &Project) {
    judge(project, "a.toml").exits(0).says("made up");
    let before = project.each("reference_sha256");
    project.lantern("init a.toml").exits(0).says("a-given.toml");
    judge(project, "a-given.toml").exits(0).says_times(0, "made up");
    let after = project.each("reference_sha256");
    assert_eq!(Vec::from_iter(after.iter().map(|it| it.replace("-given", ""))), before);
}

#[test]
fn init_spells_out_the_attributes_of_a_draw() {
    assert_spells_out(&case(TINTED, "vertex = 'vs'\nmesh = 'quad'\nblend = 'alpha'"));
}

#[test]
fn init_spells_out_the_inputs_of_steps_and_keeps_what_they_hand_on() {
    let steps =
        "dispatch = [1, 1, 1]\n[[step]]\nentry = 'double'\n[[step]]\nentry = 'add'\nrepeat = 2
        [[step]]\nentry = 'pairs'\ninputs.terms.from = 'add.sums'";
    assert_spells_out(&case(KERNELS, steps));
}

#[test]
fn init_makes_a_draw_of_two_stages_in_one_file() {
    let project = Project::new(&[("a.wgsl", TINTED)]);
    project.lantern("init a.wgsl --size 16x16").exits(0);
    assert!(project.text("a-fs.toml").contains("vertex = \"vs\""));
    judge(&project, "a-fs.toml").exits(0).says_times(0, "made up");
}
