//! Reads, measures and judges one pair.

use std::collections::BTreeSet;

use lantern_verdict::Verdict;

use super::comparison::{Comparison, Findings};
use super::pairing::{Found, Member, Pair};
use super::{Limits, PairResult, Previews, Side};
use crate::image::Image;
use crate::read::read_file;
use crate::{Alpha, Scope, srgb_encode};

pub(super) fn judge(
    pair: &Pair,
    limits: Limits,
    scope: &Scope,
    mut previews: Option<&mut Previews>,
) -> PairResult {
    let (mut findings, mut errors, mut notes) = (Findings::default(), Vec::new(), Vec::new());
    let (reference, actual) = rayon::join(|| load(&pair.reference), || load(&pair.actual));
    let [reference, actual] =
        [reference, actual].map(|loaded| loaded.map_err(|error| errors.push(error)).ok().flatten());
    if let Some(previews) = &mut previews {
        let preview = |image: &Option<Image>| image.as_ref()?.to_rgba8(srgb_encode).ok();
        (previews.reference, previews.actual) =
            rayon::join(|| preview(&reference), || preview(&actual));
    }

    if let (Some(reference), Some(actual)) = (&reference, &actual) {
        // An alpha that one file does not store cannot be wrong.
        let lacks_alpha =
            |one: &Image, other: &Image| !one.has_alpha && other.has_alpha && !other.is_opaque();
        let without_alpha =
            [(reference, actual, &pair.reference), (actual, reference, &pair.actual)]
                .into_iter()
                .find_map(|(one, other, side)| lacks_alpha(one, other).then_some(&side.path));
        let mut scope = scope.clone();
        if let Some(path) = without_alpha {
            scope.alpha = Alpha::AbsentFrom(path.display().to_string());
        }
        let scope = &scope;
        notes = [scope.notes(), differences_beside_pixels(reference, actual)].concat();
        match (Comparison { reference, actual, limits, scope, previews }).run() {
            Ok(found) => findings = found,
            Err(error) => errors.push(error.message),
        }
    }

    let missing = match (&pair.reference.found, &pair.actual.found) {
        (Found::Nothing, Found::File) => Some((Side::Actual, &pair.reference, &pair.actual)),
        (Found::File, Found::Nothing) => Some((Side::Reference, &pair.actual, &pair.reference)),
        _ => None,
    };
    let Findings { metrics, worst, diagnosis, mut failures, description } = findings;
    failures.extend(missing.map(|(_, absent, present)| {
        format!("{} is missing: there is only {}", absent.path.display(), present.path.display())
    }));
    let verdict = match (errors.is_empty(), failures.is_empty()) {
        (true, true) => Verdict::Pass,
        (true, false) => Verdict::Fail,
        (false, _) => Verdict::Error,
    };
    let lines =
        Vec::from_iter([[errors, failures].concat().join("; ")].into_iter().chain(description));
    PairResult {
        name: pair.name.clone(),
        verdict,
        metrics,
        worst,
        only_in: missing.map(|(side, ..)| side),
        diagnosis,
        message: (verdict != Verdict::Pass).then(|| lines.join("\n")),
        notes,
    }
}

fn load(side: &Member) -> Result<Option<Image>, String> {
    let loaded = match &side.found {
        Found::File => read_file(&side.path).map(Some).map_err(|error| error.to_string()),
        Found::Nothing => Ok(None),
        Found::Trouble(cause) => Err(cause.clone()),
    };
    loaded.map_err(|cause| format!("cannot read {}: {cause}", side.path.display()))
}

fn differences_beside_pixels(reference: &Image, actual: &Image) -> Vec<String> {
    let mut notes = Vec::new();
    if reference.tags != actual.tags {
        let [a, b] = [reference, actual]
            .map(|image| if image.tags.is_empty() { "none".into() } else { image.tags.join(", ") });
        notes.push(format!("the colour tags differ, and are not applied: {a} against {b}"));
    }
    if reference.depth.is_float() != actual.depth.is_float() {
        notes.push("only one is an EXR: stored values are compared, with no sRGB step".into());
    }
    let unread: BTreeSet<_> = reference.unread.into_iter().chain(actual.unread).collect();
    notes.extend(unread.into_iter().map(|part| format!("{part} are not compared")));
    notes
}
