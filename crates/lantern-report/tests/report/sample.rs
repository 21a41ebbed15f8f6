//! Results to test with: pictures of a ball, judged with a tolerance of one level.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use lantern_image::{Diagnosis, Metrics, sha256_hex};
use lantern_report::{
    Adapter, Bias, CaseResult, Centre, Negative, Pixels, Report, Selection, Timing, Unseen,
    Verdict, WorstPixel, store_pictures,
};

pub(crate) const LAVAPIPE: &str = "vulkan-lavapipe-22.3.6";
pub(crate) const SWIFTSHADER: &str = "vulkan-swiftshader-5.0";
pub(crate) const CATALOGUE: [&str; 4] = ["gain", "missing-pi", "no-fresnel", "y-flipped"];

/// Text that means something in HTML, XML, Markdown, a path or a terminal.
pub(crate) const MARKUP: [&str; 7] = [
    "</script><img src=x onerror=document.title='ran'>",
    "<!-- \"a\" & 'b' ]]> &amp;",
    "a | b \\| `c` **d** [e](f) ![g](h) _i_ ~~j~~",
    "</pre></details>\n\n# heading\n```",
    "../../outside\\CON",
    "\u{1b}[2J\u{7}\0\r\u{9b}\u{202e}\u{ffff}",
    "光沢のある球",
];

pub(crate) const SIDE: u32 = 256;
const MIDDLE: u32 = SIDE / 2;
/// The corner of the three by three pixels that [`Flaw::Spot`] darkens by nine levels.
pub(crate) const SPOT: (u32, u32) = (150, 100);

#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    None,
    /// Green is one level up in every other column.
    Rounding,
    /// Green is two up at 100,100 and three up at 120,120: the same colour in a heat map.
    Uneven,
    Spot,
    Gain,
}

pub(crate) fn ball(x: u32, y: u32) -> [u8; 4] {
    let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / SIDE as f32 * 2.2 - 1.1);
    let depth = (1.0 - u * u - v * v).sqrt();
    if depth.is_nan() {
        return [0; 4];
    }
    let light = (0.4 * u - 0.5 * v + 0.76 * depth).max(0.0);
    let shade = |color: f32| (20.0 + color * light + 60.0 * light.powi(40)) as u8;
    [shade(170.0), shade(130.0), shade(50.0), 255]
}

fn flawed(flaw: Flaw, x: u32, y: u32) -> [u8; 4] {
    let [r, g, b, a] = ball(x, y);
    match flaw {
        Flaw::Spot if x.wrapping_sub(SPOT.0) < 3 && y.wrapping_sub(SPOT.1) < 3 => {
            [r - 9, g - 9, b - 9, a]
        }
        Flaw::Rounding | Flaw::Spot if a > 0 && x % 2 == 1 => [r, g + 1, b, a],
        Flaw::Uneven if x == y && x == 100 => [r, g + 2, b, a],
        Flaw::Uneven if x == y && x == 120 => [r, g + 3, b, a],
        Flaw::Gain => [r - r / 4, g - g / 4, b - b / 4, a],
        _ => [r, g, b, a],
    }
}

fn picture(color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<[u8; 4]> {
    (0..SIDE * SIDE).map(|index| color(index % SIDE, index / SIDE)).collect()
}

/// A result with all that the judge gives, and its pictures in `out`.
pub(crate) fn judged(out: &Path, case: &str, adapter: &str, flaw: Flaw) -> CaseResult {
    let (reference, actual) = (picture(ball), picture(|x, y| flawed(flaw, x, y)));
    let low = picture(|x, y| ball(x, y).map(|value| value.saturating_sub(1)));
    let high = picture(|x, y| ball(x, y).map(|value| value.saturating_add(1)));
    let significant: Vec<_> = (0..actual.len()).filter(|&at| actual[at][0] < low[at][0]).collect();
    let metrics = Metrics::of_rgba8(&reference, &actual);
    let worst = significant.iter().rev().max_by_key(|&&at| low[at][0] - actual[at][0]);
    let pixels = Pixels {
        width: SIDE,
        height: SIDE,
        reference: reference.as_flattened(),
        actual: actual.as_flattened(),
        bounds: Some([low.as_flattened(), high.as_flattened()]),
        significant: &significant,
        scope: &Default::default(),
    };
    let gain = Diagnosis {
        fault: "gain".into(),
        detail: Some("×0.75 on the stored values".into()),
        together_with: None,
        mae_before: metrics.mae,
        mae_after: 0.25,
        advice: "Look for an exposure that is applied on one side only.".into(),
    };
    let verdict = if significant.is_empty() { Verdict::Pass } else { Verdict::Fail };
    CaseResult {
        metrics: Some(Metrics { significant_pixels: significant.len() as u64, ..metrics }),
        tolerance: Some("one level".into()),
        worst: worst.map(|&at| WorstPixel {
            x: at as u32 % SIDE,
            y: at as u32 / SIDE,
            actual: actual[at],
            reference: reference[at],
            low: low[at],
            high: high[at],
        }),
        centre: Some(Centre {
            reference: ball(MIDDLE, MIDDLE),
            actual: flawed(flaw, MIDDLE, MIDDLE),
        }),
        bias: Some(Bias { mean: [0.0, 0.25, 0.0], low: [-0.5; 3], high: [0.5; 3] }),
        deterministic: Some(true),
        reference_sha256: Some(sha256_hex(pixels.reference)),
        gpu_sha256: Some(sha256_hex(pixels.actual)),
        negatives: ["gain", "missing-pi", "y-flipped"].map(|fault| negative(fault, true)).into(),
        unseen: Unseen { unchanged: vec![], faint: vec!["no-fresnel".into()] },
        diagnosis: matches!(flaw, Flaw::Gain).then_some(gain).into_iter().collect(),
        timing: Timing {
            reference_ms: Some(3.1),
            gpu_ms: Some(2.4),
            adapter_ms: Some(9.0),
            total_ms: Some(20.0),
        },
        pictures: Some(store_pictures(out, case, pixels).unwrap()),
        reproduce: Some(format!("lantern run --filter {case} --adapter {adapter}")),
        explain: worst.map(|_| format!("lantern explain {case} 150,100 --adapter {adapter}")),
        ..CaseResult::new(case, adapter, verdict)
    }
}

pub(crate) fn negative(fault: &str, rejected: bool) -> Negative {
    Negative {
        fault: fault.into(),
        detail: None,
        rejected,
        mae: 21.4,
        psnr: Some(17.9),
        window: None,
    }
}

pub(crate) fn adapter(id: &str) -> Adapter {
    let (family, version) = id.rsplit_once('-').unwrap_or((id, ""));
    Adapter {
        id: id.into(),
        family: family.into(),
        kind: family.trim_start_matches("vulkan-").into(),
        name: "Test device".into(),
        backend: "Vulkan".into(),
        driver: format!("driver {version}"),
    }
}

pub(crate) fn names(names: &[&str]) -> BTreeSet<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// A whole run, on every adapter, of just these results.
pub(crate) fn run(results: Vec<CaseResult>) -> Report {
    let cases = results.iter().map(|result| result.case.clone()).collect();
    run_of(Selection { cases, every_adapter: true, ..Selection::default() }, results)
}

pub(crate) fn run_of(selection: Selection, results: Vec<CaseResult>) -> Report {
    let adapters = results.iter().map(|result| adapter(&result.adapter)).collect();
    Report::new(adapters, selection, results, CATALOGUE)
}

/// A failure with `text` wherever users' text can go.
pub(crate) fn marked_up(out: &Path, text: &str) -> CaseResult {
    let mut result = judged(out, text, text, Flaw::Gain);
    result.message = Some(text.into());
    result.warnings = vec![text.into()];
    result.diagnosis[0].fault = text.into();
    result
}

pub(crate) fn file_names(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// As a trial leaves a result whose adapter is declared to fail.
pub(crate) fn declare_known_failure(result: &mut CaseResult, reason: &str) {
    result.known_failure = Some(reason.into());
    if result.verdict == Verdict::Fail {
        result.verdict = Verdict::KnownFailure;
    }
}
