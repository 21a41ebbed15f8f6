//! Chains of steps to test with.

use std::path::Path;

use lantern_report::{CaseResult, Output, Report, Step, Verdict};
use lantern_verdict::Error;

use crate::sample::{Flaw, LAVAPIPE, MARKUP, SWIFTSHADER, judged, run};
use crate::shader_sample::{fade, rim, scan};

/// Makes the results the steps of `name`, each under its own name.
pub(crate) fn chain(name: &str, steps: Vec<(&str, CaseResult)>) -> Vec<CaseResult> {
    let count = steps.len() as u32;
    let step = |((step, result), index): ((&str, CaseResult), u32)| CaseResult {
        case: format!("{name}-{step}"),
        step: Some(Step { chain: name.into(), name: step.into(), index, count, is_idle: false }),
        ..result
    };
    steps.into_iter().zip(0..).map(step).collect()
}

pub(crate) fn bare(verdict: Verdict) -> CaseResult {
    CaseResult::new("", LAVAPIPE, verdict)
}

/// `bloom` has every kind of tile. Its third step fails as in the baseline, its fourth has
/// regressed, one is only on SwiftShader, and its last is on no adapter. `pair` has two steps.
pub(crate) fn of_every_kind(out: &Path) -> Report {
    let ball = |adapter, flaw| judged(out, "ball", adapter, flaw);
    let buffers = CaseResult { verdict: Verdict::Pass, hazards: Vec::new(), ..scan(out) };
    let bloom = |fourth| {
        let steps = vec![
            ("scene", ball(LAVAPIPE, Flaw::None)),
            ("luminance", buffers.clone()),
            ("threshold", rim(out)),
            ("blur", ball(LAVAPIPE, fourth)),
            ("fade", fade(out)),
            ("upsample-and-combine", CaseResult::error("", LAVAPIPE, Error::bad_input("no entry"))),
            ("tonemap", bare(Verdict::Skipped)),
            ("grain", ball(SWIFTSHADER, Flaw::None)),
            ("present", bare(Verdict::Pass)),
        ];
        chain("bloom", steps).into_iter().take(8)
    };
    let named = |name: &str| Output { name: name.into(), ..buffers.outputs[0].clone() };
    let outputs = ["positions_and_velocities", "ages", "free", "count"].map(named).into();
    let (write, read) = (CaseResult { outputs, ..buffers.clone() }, ball(LAVAPIPE, Flaw::None));
    let pair = [("write", write), ("gone", bare(Verdict::Pass)), ("read", read)];
    let earlier = run(bloom(Flaw::None).chain(chain("pair", pair.to_vec())).collect());
    let [write, _, read] = pair;
    let others = chain("pair", vec![write, read]).into_iter().chain([ball(LAVAPIPE, Flaw::None)]);
    let mut report = run(bloom(Flaw::Gain).chain(others).collect());
    report.compare_with(&earlier);
    report
}

/// 200 steps, of which the 150th and the 180th fail, and a chain of two.
pub(crate) fn long(out: &Path) -> Report {
    let [passed, failed] = [Flaw::None, Flaw::Gain].map(|it| judged(out, "ball", LAVAPIPE, it));
    let names: Vec<_> = (1..=200).map(|number| format!("pass{number}")).collect();
    let result = |name| if ["pass150", "pass180"].contains(&name) { &failed } else { &passed };
    let steps = names.iter().map(|name| (name.as_str(), result(name.as_str()).clone())).collect();
    let short = chain("short", vec![("draw", passed.clone()), ("blur", passed.clone())]);
    run([chain("fluid", steps), short].concat())
}

/// Its steps, and their buffers, are named with [`MARKUP`].
pub(crate) fn marked_up(out: &Path) -> Report {
    let buffer = scan(out).outputs.remove(0);
    let step = |text: &'static str| {
        let outputs = vec![Output { name: text.into(), ..buffer.clone() }];
        (text, CaseResult { outputs, ..bare(Verdict::Pass) })
    };
    run(chain(MARKUP[0], MARKUP.map(step).into()))
}
