//! Results of shaders to test with.

use std::path::Path;

use lantern_image::Scope;
use lantern_report::{
    Arrangement, Assumption, CaseResult, Class, Coverage, Grid, Hazard, Mutation, Observed,
    OutputValues, Place, Remark, Verdict, store_case, store_source,
};
use lantern_verdict::Bound;
use serde_json::json;

use crate::sample::{LAVAPIPE, SWIFTSHADER};

const RIM: &str = "\
// A `rim` light. </script><img src=x onerror=\"document.title='ran'\">
@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let /* é */ rim = pow(uv.x - 0.25, 2.5);
    if uv.y > 2.0 {
        return vec4f(1.0);
    }
    return vec4f(rim, 4.0 * uv.y, 0.015625, 1.0);
}
";

pub(crate) fn place(file: &str, line: u32, column: u32) -> Place {
    Place { file: file.into(), line: Some(line), column: Some(column), function: None }
}

pub(crate) fn hazard(fails: bool) -> Hazard {
    Hazard {
        kind: "domain".into(),
        place: place("rim.wgsl", 4, 23),
        count: 1024,
        unit: "pixel".into(),
        fails,
        message: "`pow` of a negative number".into(),
        example: "at pixel 0,0, the base is -0.2421875".into(),
        cure: "clamp the base with `max(x, 0.0)`".into(),
        code: "pow(uv.x - 0.25, 2.5)".into(),
        ..Hazard::default()
    }
}

/// A 64×64 float picture. Red is undefined in the first 16 columns, and green is wide in the last
/// 8 rows.
pub(crate) fn rim(out: &Path) -> CaseResult {
    let value = |index: usize| {
        let [u, v] = [index / 4 % 64, index / 4 / 64].map(|at| (at as f64 + 0.5) / 64.0);
        [(u - 0.25).powf(2.5), 4.0 * v, 0.015625, 1.0][index % 4]
    };
    let reference: Vec<_> = (0..64 * 64 * 4).map(value).collect();
    let allowed = |index: usize| match (index % 4, index / 4 % 64, index / 4 / 64) {
        (0, ..16, _) => around(0.0, f64::INFINITY, Class::Undefined),
        (1, _, 56..) => around(reference[index], 0.5, Class::Wide),
        _ => around(reference[index], 0.0, Class::Narrow),
    };
    let survivor = Remark { place: place("rim.wgsl", 5, 13), message: "`>` becomes `>=`".into() };
    let mut result = CaseResult {
        hazards: vec![hazard(true)],
        mutation: Some(Mutation { tried: 8, caught: 7, survivors: vec![survivor] }),
        unreached: vec![Place { column: None, ..place("rim.wgsl", 6, 0) }],
        sources: vec![store_source(out, "rim.wgsl", RIM).unwrap()],
        reproduce: Some("lantern run rim.wgsl --size 64x64".into()),
        ..CaseResult::new("rim", LAVAPIPE, Verdict::Fail)
    };
    let shape = Arrangement::Picture(Grid { width: 64, height: 64, channels: 4, is_unorm8: false });
    let (reference, allowed) = (&reference.iter().copied().collect(), &allowed);
    let values = OutputValues {
        name: "color",
        shape,
        reference,
        actual: Some(reference),
        phone: None,
        is_ranged: &|_| true,
        weight: &|_| 1,
        allowed,
        outside: &[],
        scope: &Scope::default(),
    };
    result.add_output(values, Some(out)).unwrap();
    result
}

/// Two 8-bit pixels, of which the second is 200 where 127 or 128 is allowed, and one float.
pub(crate) fn fade(out: &Path) -> CaseResult {
    let [reference, actual] = [[51, 128], [51, 200]].map(|it| it.map(|at| f64::from(at) / 255.0));
    let allowed = |index: usize| {
        let high = reference[index];
        Bound { low: high - 1.0 / 255.0, ..Bound::exactly(high) }
    };
    let values = OutputValues {
        name: "color",
        shape: Arrangement::Picture(Grid { width: 2, height: 1, channels: 1, is_unorm8: true }),
        reference: &reference.to_vec().into(),
        actual: Some(&actual.to_vec().into()),
        phone: None,
        is_ranged: &|_| true,
        weight: &|_| 1,
        allowed: &allowed,
        outside: &[1],
        scope: &Scope::default(),
    };
    let weight = [f64::from(0.1_f32)];
    let weights = OutputValues {
        name: "weights",
        shape: Arrangement::List { name: &|index| format!("weights[{index}]"), inputs: &|_| None },
        reference: &weight.to_vec().into(),
        actual: Some(&weight.to_vec().into()),
        phone: None,
        is_ranged: &|_| true,
        weight: &|_| 1,
        allowed: &|_| around(weight[0], 0.0, Class::Narrow),
        outside: &[],
        scope: &Scope::default(),
    };
    let mut result = CaseResult::new("fade", LAVAPIPE, Verdict::Fail);
    result.add_output(values, Some(out)).unwrap();
    result.add_output(weights, Some(out)).unwrap();
    result
}

/// Two buffers from a file of 200 lines. Of 5,000 `sums`, two are wrong: 4,321 more than 17.
pub(crate) fn scan(out: &Path) -> CaseResult {
    let source: String = (1..=200).map(|line| format!("let line_{line} = {line};\n")).collect();
    let store = Remark { place: place("scan.wgsl", 20, 5), message: "it is written here".into() };
    let race = Hazard {
        kind: "race".into(),
        place: place("scan.wgsl", 150, 5),
        message: "this load races with a store".into(),
        related: vec![store],
        ..Hazard::default()
    };
    let mut result = CaseResult {
        hazards: vec![race],
        made_up: vec!["params.count".into()],
        warnings: vec!["hazards only warn while inputs are made up".into()],
        sources: vec![store_source(out, "scan.wgsl", &source).unwrap()],
        reproduce: Some("lantern run scan.wgsl".into()),
        ..CaseResult::new("scan", LAVAPIPE, Verdict::Fail)
    };
    let sums: Vec<_> = (0..5000).map(f64::from).collect();
    let mut wrong = sums.clone();
    (wrong[17], wrong[4321]) = (18.0, 0.0);
    let counter = [f64::from(u32::MAX)];
    let outputs =
        [("counter", &counter[..], &counter[..], &[][..]), ("sums", &sums, &wrong, &[17, 4321])];
    for (name, reference, actual, outside) in outputs {
        let shape =
            Arrangement::List { name: &|index| format!("{name}[{index}]"), inputs: &|_| None };
        let allowed = &|index: usize| around(reference[index], 0.0, Class::Narrow);
        let (actual, scope) = (Some(&actual.to_vec().into()), &Default::default());
        let (reference, is_ranged, weight) = (&reference.to_vec().into(), &|_| true, &|_| 1);
        let values = OutputValues {
            name,
            shape,
            reference,
            actual,
            phone: None,
            allowed,
            is_ranged,
            weight,
            outside,
            scope,
        };
        result.add_output(values, Some(out)).unwrap();
    }
    result
}

pub(crate) const REPEATING_CASE: &str = "pass = 'shader'\ninputs.params.mode = 3\n";

/// A pass in which the search found one hazard and 14 assumptions, and then ran out of budget.
pub(crate) fn searched(out: &Path) -> CaseResult {
    let source: String = (1..=30).map(|line| format!("let z_{line} = far / depth;\n")).collect();
    let adapters = [(SWIFTSHADER, "NaN"), (LAVAPIPE, "0")].map(|(id, it)| (id.into(), it.into()));
    let found = Hazard {
        place: place("fog.wgsl", 2, 11),
        needs: json!({ "params": { "mode": 3 } }).as_object().unwrap().clone(),
        when: "`mode` = 3".into(),
        case: Some(store_case(out, "fog", REPEATING_CASE).unwrap()),
        observed: Some(Observed { value: "color[3,4].r".into(), adapters: adapters.into() }),
        ..hazard(false)
    };
    let assumption = |line| Assumption {
        place: place("fog.wgsl", line, 12),
        kind: "domain".into(),
        message: "not `far` = `near`, which gives a division by zero".into(),
        needs: json!({ "far": 1, "near": 1 }).as_object().unwrap().clone(),
    };
    CaseResult {
        hazards: vec![found],
        assumptions: Some((11..25).map(assumption).collect()),
        coverage: Some(Coverage {
            lines: 140,
            judged: 96,
            reached: 120,
            risks: 35,
            tried: 31,
            trials: 412,
            is_cut_short: true,
        }),
        sources: vec![store_source(out, "fog.wgsl", &source).unwrap()],
        ..CaseResult::new("fog", LAVAPIPE, Verdict::Pass)
    }
}

fn around(value: f64, reach: f64, class: Class) -> Bound {
    Bound { class, ..Bound::around(value, reach) }
}
