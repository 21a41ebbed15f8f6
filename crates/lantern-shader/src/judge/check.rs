//! Judging what another engine made of a shader.

use std::path::Path;

use itertools::Itertools;
use lantern_core::{Picture, Size};
use lantern_image::{Alpha, ONLY_ALPHA, Scope, describe, diagnose_picture};
use lantern_interp::HazardKind;
use lantern_report::{CaseResult, Docket, Hazard};
use lantern_verdict::Error;

use super::show::Given;
use super::subject::outside_words;
use super::{Findings, ShaderSubject};
use crate::arrays::{Container, DataFile, Filed, output_for};
use crate::hold::left_words;
use crate::view::View;
use crate::{Actual, Comparison, File, Oracle, Policy, Prediction, ShaderCase, Testimony};

/// What an engine made.
#[derive(Clone, Copy)]
pub enum Submission<'a> {
    /// A file, or a folder as `lantern render` writes it.
    Path(&'a Path),
    /// A picture in memory.
    Picture(&'a Picture),
}

/// Has `docket` hear the part of `submission` that the policy's scope takes in.
pub fn check(case: &ShaderCase, submission: Submission, docket: &mut Docket) -> Result<(), Error> {
    let (trial, result, out) = (&mut docket.trial, &mut docket.result, docket.out);
    let mut findings = Findings::new(case, case.launch.clone(), None)?;
    if let Some(of_phone) = findings_for_a_phone(case, &findings, submission)? {
        findings = of_phone;
        result
            .warnings
            .push("it is right only at the lower precision that a phone may have".into());
    }
    findings.futility.take().map_or(Ok(()), Err)?;
    let prediction = &findings.prediction;
    let views = prediction.views();
    let mut given: Vec<_> = views.iter().map(|_| None).collect();
    if !prediction.is_finished() {
        trial.hear(&mut ShaderSubject::new(&findings, None, result));
        return findings.show(case, (prediction, &given), result, out);
    }
    let (parts, objections) = Parts::read(submission, &views, &case.policy.scope)?;
    objections.into_iter().for_each(|it| trial.object(it));

    let comparison = Comparison::new(&parts, case, prediction)?;
    let mut remarks =
        Vec::from_iter(comparison.excess().into_iter().chain(comparison.disorder.clone()));
    comparison.record(result);
    for (part, meeting) in parts.0.iter().zip(comparison.meetings) {
        let (view, mut values) = (&views[part.output], views[part.output].output.values.clone());
        for (at, bound) in
            meeting.claim.bounds.iter().enumerate().filter(|(at, _)| part.judges(*at))
        {
            values.set(at, bound.expected);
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
    outside_words(outside, " and these inputs")
        .into_iter()
        .chain(left_words(comparison.left))
        .chain(remarks)
        .for_each(|it| trial.object(it));
    let compared = findings.comparisons.iter().map(|it| it.evidence.clone());
    findings.evidence =
        compared.chain((!parts.0.is_empty()).then_some(comparison.evidence)).collect();

    // The CPU stands in for the engine, with the mutants that show in what was given.
    let is_given =
        |(output, index)| parts.0.iter().any(|it| it.output == output && it.judges(index));
    let mut subject = ShaderSubject::new(&findings, None, result);
    subject.stand_in = Some(&is_given);
    trial.hear_given(&mut subject, Actual::plain(&findings.prediction.bounds.values).into());
    let own = comparison.more_ranges.as_ref().unwrap_or(&findings.prediction);
    findings.show(case, (own, &given), result, out)
}

/// Those at the lowest precision, if `submission` lies within their ranges and not within the `desktop`'s.
/// Where that precision has hazards of its own, its ranges would let anything pass.
fn findings_for_a_phone(
    case: &ShaderCase,
    desktop: &Findings,
    submission: Submission,
) -> Result<Option<Findings>, Error> {
    let is_outside = |prediction: &Prediction| {
        let (parts, _) = Parts::read(submission, &prediction.views(), &case.policy.scope)?;
        let comparison = Comparison::new(&parts, case, prediction)?;
        Ok::<_, Error>(comparison.meetings.iter().any(|meeting| !meeting.outside.is_empty()))
    };
    let lowest = case.launch.at_lowest_precision(&case.shader, case.policy.profile)?;
    let is_imprecise =
        |it: &Hazard| it.kind == HazardKind::Precision.name() && it.allowed.is_none();
    let is_sound = desktop.prediction.is_finished() && !desktop.hazards.iter().any(is_imprecise);
    let Some(lowest) = lowest.filter(|_| is_sound) else { return Ok(None) };
    if !is_outside(&desktop.prediction)? {
        return Ok(None);
    }
    let phone = Findings::new(case, lowest, None)?;
    let grave =
        |it: &Findings| it.prediction.bounds.hazards.iter().filter(|it| !it.advisory).count();
    let is_fit = phone.prediction.is_finished() && grave(&phone) <= grave(desktop);
    Ok((is_fit && !is_outside(&phone.prediction)?).then_some(phone))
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

struct Parts(Vec<Part>);

impl Parts {
    /// With an objection for each file that has a wrong size, and is left out.
    fn read(
        submission: Submission,
        views: &[View],
        scope: &Scope,
    ) -> Result<(Self, Vec<String>), Error> {
        let (mut parts, mut objections) = (Vec::new(), Vec::new());
        for (output, file) in files(submission, views)? {
            match file.size_objection(&views[output]) {
                Some(objection) => objections.push(objection),
                None => parts.push(Part::new(output, &views[output], file, scope)?),
            }
        }
        Ok((Self(parts), objections))
    }
}

impl Oracle for Parts {
    fn name(&self) -> String {
        self.0.iter().map(|part| part.file.path.display()).join(", ")
    }

    fn testify(&self, own: &Prediction, _: &Policy) -> Result<Testimony<'_>, Error> {
        let files: Vec<_> = self
            .0
            .iter()
            .map(|part| Filed { output: part.output, member: "", file: &part.file })
            .collect();
        let claims = self.0.iter().zip(DataFile::testimony(own, &files)?.claims);
        let claims = claims.map(|(part, claim)| claim.only(|at| part.judges(at))).collect();
        Ok(Testimony { claims, source: None })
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
        if matches!(&file.content, File::Image(image) if !image.has_alpha) && scope.judges_alpha() {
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
        let picture =
            |values| Picture::from_bytes(size, view.rgba8(values).into_owned().into_flattened());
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
