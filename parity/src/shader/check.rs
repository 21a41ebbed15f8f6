//! Judging what another engine made of a shader.

use std::path::Path;

use lantern_core::{Picture, Size};
use lantern_image::{Alpha, ONLY_ALPHA, Scope, describe, diagnose_picture};
use lantern_report::CaseResult;
use lantern_verdict::{Bound, Counts};

use super::arrays::{Container, DataFile, output_for};
use super::findings::{Findings, Loaded};
use super::reference::{Actual, options};
use super::trial::{Held, Trial};
use super::view::View;
use crate::check::{Evidence, FOREIGN};
use crate::device::Observer;
use crate::{CaseFile, Error, Settings};

pub(crate) fn check(
    file: &CaseFile,
    settings: &Settings,
    evidence: Evidence,
    scope: &Scope,
    out: Option<&Path>,
    observer: &Observer,
) -> Result<CaseResult, Error> {
    let loaded = Loaded::new(file, settings, observer)?;
    let findings = Findings::new(&loaded, loaded.case.launch.clone())?;
    let mut trial = Trial::new(&loaded, &findings, FOREIGN);
    trial.scope = scope.clone();
    if !findings.reference.is_finished() {
        return trial.finish(None, out);
    }

    let (reference, views) = (&findings.reference, findings.reference.views());
    let mut held: Vec<_> = views.iter().map(|_| None).collect();
    let mut given = Vec::new();
    for (output, file) in files(evidence, &views)? {
        let mut scope = scope.clone();
        if file.lacks_alpha && scope.judges_alpha() {
            scope.alpha = Alpha::AbsentFrom(file.path.display().to_string());
        }
        let part = Part::new(output, &views[output], &scope)?;
        if let Some(objection) = file.size_objection(&views[output]) {
            trial.object(objection);
            continue;
        }
        let bounds = part.only(file.bounds(reference, output)?);
        let judgement = reference.gate(output).compare(&bounds);
        let outside: Vec<_> = judgement.outside.iter().map(|it| it.index).collect();
        let plain = &views[output].output.values;
        let value =
            |(at, it): (usize, &Bound)| if part.judges(at) { it.expected } else { plain[at] };
        let found = Held { values: bounds.iter().enumerate().map(value).collect(), outside };
        part.explain(&views[output], &found, &mut trial);
        held[output] = Some(found);
        trial.result.warnings.extend(scope.notes());
        given.push((part, judgement.counts));
    }

    let counts: Counts = given.iter().map(|&(_, counts)| counts).sum();
    if counts.narrow == 0 && !given.is_empty() {
        trial.object("none of the values that were given has a narrow range".into());
    }
    let unjudged = views.iter().zip(&held).filter(|(_, held)| held.is_none() && !given.is_empty());
    trial
        .result
        .warnings
        .extend(unjudged.map(|(view, _)| format!("`{}` was not judged", view.name)));

    // The CPU stands in for the engine. A mutant that changes only what was not given is left out.
    for negative in &findings.negatives {
        let Ok(run) = negative.launch.values(&options(&loaded.case)) else { continue };
        let actual: Actual = run.outputs.into_iter().map(|output| output.values).collect();
        let is_seen = |(part, _): &(Part, _)| {
            let (gate, values) = (reference.gate(part.output), &actual[part.output]);
            (0..values.len()).any(|at| part.judges(at) && !gate.allows(at, values[at]))
        };
        if given.iter().any(is_seen) {
            trial.add_negative(negative, &actual, true);
        }
    }
    trial.record(held, " and these inputs");
    trial.finish(None, out)
}

/// Each file, with the output that it stands for. A folder is as `lantern render` writes it.
fn files(evidence: Evidence, views: &[View]) -> Result<Vec<(usize, DataFile)>, Error> {
    let folder = match evidence {
        Evidence::Path(folder) if folder.is_dir() => folder,
        Evidence::Path(path) => return Ok(vec![(output_for(views, path)?, DataFile::read(path)?)]),
        Evidence::Picture(picture) => {
            let file = DataFile::of_picture(picture);
            return Ok(vec![(output_for(views, &file.path)?, file)]);
        }
    };
    let file = |(output, view): (usize, &View)| {
        let mut paths = Container::ALL.into_iter().map(|it| folder.join(view.file_name(it)));
        let missing = || folder.join(view.file_name(Container::best_for(view)));
        Ok((output, DataFile::read(&paths.find(|path| path.exists()).unwrap_or_else(missing))?))
    };
    views.iter().enumerate().map(file).collect()
}

/// The values of one output that are judged.
struct Part {
    output: usize,
    /// If the output is a picture, its channels and what of it is judged.
    picture: Option<(usize, Scope)>,
}

impl Part {
    fn new(output: usize, view: &View, scope: &Scope) -> Result<Self, Error> {
        let Some(grid) = view.picture() else { return Ok(Self { output, picture: None }) };
        scope.check_size(Size::new(grid.width, grid.height)).map_err(Error::bad_input)?;
        Ok(Self { output, picture: Some((grid.channels, scope.clone())) })
    }

    /// Names the fault of a wrong picture, such as a flip, or else says how it differs.
    fn explain(&self, view: &View, Held { values, outside }: &Held, trial: &mut Trial) {
        let Some((channels, scope)) = self.picture.as_ref().filter(|_| !outside.is_empty()) else {
            return;
        };
        let colors = outside.iter().filter(|&&index| !self.is_alpha(index));
        let mut wrong: Vec<_> = colors.map(|index| index / channels).collect();
        wrong.dedup();
        if wrong.is_empty() {
            return trial.object(ONLY_ALPHA.into());
        }
        let picture = |values| {
            let grid = view.picture().filter(|_| view.is_8_bit())?;
            Picture::from_bytes(
                Size::new(grid.width, grid.height),
                view.rgba8(values).into_flattened(),
            )
        };
        let Some((right, actual)) = picture(&view.output.values).zip(picture(values)) else {
            return;
        };
        let diagnosis = diagnose_picture(&right, &actual, scope);
        if diagnosis.is_empty()
            && let Some(words) = describe(&right, &actual, scope, wrong.into_iter())
        {
            trial.object(words);
        }
        trial.result.diagnosis.extend(diagnosis);
    }

    fn is_alpha(&self, index: usize) -> bool {
        self.picture.as_ref().is_some_and(|(channels, _)| index % channels == 3)
    }

    fn judges(&self, index: usize) -> bool {
        self.picture.as_ref().is_none_or(|(channels, scope)| {
            scope.judges(index / channels) && (scope.judges_alpha() || !self.is_alpha(index))
        })
    }

    fn only(&self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        for (_, bound) in bounds.iter_mut().enumerate().filter(|&(at, _)| !self.judges(at)) {
            *bound = Bound::undefined(bound.expected);
        }
        bounds
    }
}
