//! Judging what another engine made of a shader.

use std::path::Path;

use lantern_core::{Picture, Size};
use lantern_image::{Alpha, ONLY_ALPHA, Scope, describe, diagnose_picture};
use lantern_report::{CaseResult, Docket};
use lantern_verdict::{Bound, Class, Error, Evidence, Halt, Subject};

use super::show::Given;
use super::subject::outside_words;
use super::{Findings, ShaderSubject};
use crate::arrays::{Container, DataFile, output_for};
use crate::view::View;
use crate::{Actual, Claim, Comparison, Oracle, Policy, Prediction, ShaderCase, Testimony};

/// What an engine made.
#[derive(Clone, Copy)]
pub enum Submission<'a> {
    /// A file, or a folder as `lantern render` writes it.
    Path(&'a Path),
    /// A picture in memory.
    Picture(&'a Picture),
}

/// Has `docket` hear the part of `submission` that `scope` judges.
pub fn check(
    case: &ShaderCase,
    submission: Submission,
    scope: &Scope,
    docket: &mut Docket,
) -> Result<(), Error> {
    let (trial, result, out) = (&mut docket.trial, &mut docket.result, docket.out);
    let findings = Findings::new(case, case.launch.clone(), None)?;
    let (prediction, mut parts) = (&findings.prediction, Parts(Vec::new()));
    let views = prediction.views();
    let mut given: Vec<_> = views.iter().map(|_| None).collect();
    if !prediction.is_finished() {
        trial.hear(&mut ShaderSubject::new(&findings, None, result));
        return findings.show(case, &given, result, out);
    }
    for (output, file) in files(submission, &views)? {
        match file.size_objection(&views[output]) {
            Some(objection) => trial.object(objection),
            None => parts.0.push(Part::new(output, &views[output], file, scope)?),
        }
    }

    let comparison = Comparison::new(&parts, case, prediction)?;
    let mut remarks = Vec::from_iter(comparison.disorder);
    for (part, meeting) in parts.0.iter().zip(comparison.meetings) {
        let (view, mut values) = (&views[part.output], views[part.output].output.values.clone());
        for (at, bound) in
            meeting.claim.bounds.iter().enumerate().filter(|(at, _)| part.judges(*at))
        {
            values[at] = bound.expected;
        }
        let found = Given { values, outside: meeting.outside, scope: part.scope.clone() };
        remarks.extend(part.explain(view, &found, result));
        result.warnings.extend(part.scope.notes());
        given[part.output] = Some(found);
    }
    let unjudged =
        views.iter().zip(&given).filter(|(_, given)| given.is_none() && !parts.0.is_empty());
    result.warnings.extend(unjudged.map(|(view, _)| format!("`{}` was not judged", view.name)));

    let outside = given.iter().flatten().map(|it: &Given| it.outside.len()).sum();
    let objections =
        outside_words(outside, " and these inputs").into_iter().chain(remarks).collect();
    let evidence = Vec::from_iter((!parts.0.is_empty()).then_some(comparison.evidence));
    let shader = ShaderSubject::new(&findings, None, result);
    trial.hear_given(
        &mut Submitted { shader, policy: &case.policy, parts, objections, evidence },
        (),
    );
    findings.show(case, &given, result, out)
}

/// Each file, with the output that it stands for.
fn files(submission: Submission, views: &[View]) -> Result<Vec<(usize, DataFile)>, Error> {
    let folder = match submission {
        Submission::Path(folder) if folder.is_dir() => folder,
        Submission::Path(path) => {
            return Ok(vec![(output_for(views, path)?, DataFile::read(path)?)]);
        }
        Submission::Picture(picture) => {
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

/// A shader whose run has been made already. For its mutants, the CPU stands in for the engine.
struct Submitted<'a> {
    shader: ShaderSubject<'a>,
    policy: &'a Policy,
    parts: Parts,
    objections: Vec<String>,
    evidence: Vec<Evidence>,
}

impl Subject for Submitted<'_> {
    type Output = ();

    fn objections(&self) -> Vec<String> {
        self.shader.objections()
    }

    fn run(&mut self) -> Result<(), Halt> {
        Ok(())
    }

    fn rejects(&self, (): &()) -> bool {
        !self.objections.is_empty()
    }

    fn hold(&mut self, (): &()) -> Result<Vec<String>, Error> {
        Ok(self.objections.clone())
    }

    fn negatives(&self) -> Vec<String> {
        self.shader.negatives()
    }

    fn rejects_negative(&mut self, index: usize, (): &()) -> Result<bool, Halt> {
        let Findings { prediction, negatives, .. } = self.shader.findings;
        let run = negatives[index].launch.values(&self.policy.options());
        let actual = Actual::plain(&run.map_err(|error| Halt::Refused(error.message))?);
        let is_seen = |part: &Part| {
            let outside = prediction.gate(part.output).outside(&actual.0[part.output]);
            outside.into_iter().any(|at| part.judges(at))
        };
        if !self.parts.0.iter().any(is_seen) {
            return Err(Halt::Refused("it changes only what was not given".into()));
        }
        self.shader.add_negative(index, &actual, true);
        Ok(true)
    }

    fn disagreements(&self) -> Vec<String> {
        self.shader.disagreements()
    }

    fn evidence(&self) -> Vec<Evidence> {
        let compared = self.shader.findings.comparisons.iter().map(|it| &it.evidence);
        self.evidence.iter().chain(compared).cloned().collect()
    }
}

struct Parts(Vec<Part>);

impl Oracle for Parts {
    fn name(&self) -> String {
        self.0
            .iter()
            .map(|part| part.file.path.display().to_string())
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn testify(&self, own: &Prediction, _: &Policy) -> Result<Testimony<'_>, Error> {
        let files: Vec<_> = self.0.iter().map(|part| (part.output, &part.file)).collect();
        let mut testimony = DataFile::testimony(own, &files)?;
        for (part, Claim { bounds, .. }) in self.0.iter().zip(&mut testimony.claims) {
            for (_, bound) in bounds.iter_mut().enumerate().filter(|&(at, _)| !part.judges(at)) {
                *bound = Bound { class: Class::Untouched, ..Bound::undefined(bound.expected) };
            }
        }
        Ok(testimony)
    }
}

/// The values that were given for one output.
struct Part {
    output: usize,
    file: DataFile,
    /// If the output is a picture.
    channels: Option<usize>,
    scope: Scope,
}

impl Part {
    fn new(output: usize, view: &View, file: DataFile, scope: &Scope) -> Result<Self, Error> {
        let mut scope = scope.clone();
        if file.lacks_alpha && scope.judges_alpha() {
            scope.alpha = Alpha::AbsentFrom(file.path.display().to_string());
        }
        let sizes = view.picture().map(|grid| scope.check_size(Size::new(grid.width, grid.height)));
        sizes.transpose()?;
        Ok(Self { output, file, channels: view.picture().map(|grid| grid.channels), scope })
    }

    /// Names the fault of a wrong picture, such as a flip, or else says how it differs.
    fn explain(
        &self,
        view: &View,
        Given { values, outside, .. }: &Given,
        result: &mut CaseResult,
    ) -> Option<String> {
        let grid = view.picture().filter(|_| !outside.is_empty())?;
        let colors = outside.iter().filter(|&&index| index % grid.channels != 3);
        let mut wrong: Vec<_> = colors.map(|index| index / grid.channels).collect();
        wrong.dedup();
        if wrong.is_empty() {
            return Some(ONLY_ALPHA.into());
        }
        let size = view.is_8_bit().then(|| Size::new(grid.width, grid.height))?;
        let picture = |values| Picture::from_bytes(size, view.rgba8(values).into_flattened());
        let (right, actual) = picture(&view.output.values).zip(picture(values))?;
        let diagnosis = diagnose_picture(&right, &actual, &self.scope);
        let is_diagnosed = !diagnosis.is_empty();
        result.diagnosis.extend(diagnosis);
        (!is_diagnosed).then(|| describe(&right, &actual, &self.scope, wrong.into_iter()))?
    }

    fn judges(&self, index: usize) -> bool {
        self.channels.is_none_or(|channels| {
            self.scope.judges(index / channels)
                && (self.scope.judges_alpha() || index % channels != 3)
        })
    }
}
