//! All that the CPU finds in a shader, whatever adapter runs it later.

use std::time::Instant;

use lantern_interp::HazardKind;
use lantern_report::{CaseResult, Verdict};
use lantern_shader::Launch;
use lantern_verdict::Margin;

use super::expected::{self, Closure, Comparison};
use super::mutants::{self, Negative};
use super::reference::{Reference, options};
use super::view::number;
use super::{golden, hazards};
use crate::case::ShaderCase;
use crate::device::Observer;
use crate::trial::milliseconds;
use crate::{CaseFile, Error, Settings, command};

/// A case that has been read, and how it is to be judged.
pub(super) struct Loaded<'a> {
    pub(super) file: &'a CaseFile,
    pub(super) settings: &'a Settings,
    pub(super) case: ShaderCase,
    pub(super) closure: Option<Closure<'a>>,
    pub(super) observer: Observer,
}

pub(super) struct Findings {
    pub(super) reference: Reference,
    /// What every adapter's result starts from.
    pub(super) result: CaseResult,
    /// Reasons to fail that no known failure excuses, since they are no adapter's fault.
    pub(super) objections: Vec<String>,
    /// With each of the user's own references.
    pub(super) comparisons: Vec<Comparison>,
    pub(super) negatives: Vec<Negative>,
}

impl<'a> Loaded<'a> {
    pub(super) fn new(
        file: &'a CaseFile,
        settings: &'a Settings,
        observer: &Observer,
    ) -> Result<Self, Error> {
        observer.announce("loading", 0.0);
        let case = ShaderCase::load(file, settings)?;
        Ok(Self { file, settings, case, closure: None, observer: observer.clone() })
    }

    pub(super) fn reference(&self, launch: Launch) -> Result<Reference, Error> {
        let observer = &self.observer;
        let progress = |share| observer.announce("deriving the ranges", 0.6 * share as f32);
        Reference::new(&self.case, &self.case.shader, launch, &progress)
    }

    /// A hazard that only made-up inputs cause may be one that the real program never meets.
    pub(super) fn hazards_may_fail(&self) -> bool {
        self.settings.strict || self.case.launch.made_up().is_empty()
    }
}

impl Findings {
    /// `launch` is the case's own, at some subgroup size.
    pub(super) fn new(loaded: &Loaded, launch: Launch) -> Result<Self, Error> {
        let start = Instant::now();
        let reference = loaded.reference(launch)?;
        let mut result = describe(loaded, &reference);
        result.timing.reference_ms = Some(milliseconds(start.elapsed()));

        let failing = result.hazards.iter().filter(|hazard| hazard.fails).count();
        let objections = match failing {
            _ if !reference.is_finished() => {
                vec!["a loop never ends, so nothing was judged".into()]
            }
            0 => Vec::new(),
            1 => vec!["a hazard makes the result differ between GPUs".into()],
            _ => vec![format!("{failing} hazards make the result differ between GPUs")],
        };
        let (comparisons, negatives) = (Vec::new(), Vec::new());
        let mut findings = Self { reference, result, objections, comparisons, negatives };
        if findings.reference.is_finished() {
            findings.examine(loaded)?;
        }
        Ok(findings)
    }

    /// False if the shader has failed already for something that could hang an adapter.
    pub(super) fn is_safe_to_run(&self) -> bool {
        let barrier = HazardKind::DivergentBarrier.name();
        self.reference.is_finished()
            && !self.result.hazards.iter().any(|hazard| hazard.fails && hazard.kind == barrier)
    }

    fn examine(&mut self, loaded: &Loaded) -> Result<(), Error> {
        let Loaded { case, settings, .. } = loaded;
        self.comparisons = expected::compare(loaded, &self.reference)?;
        let subgroups = self.reference.launch.subgroup_warning(&options(case));
        self.result.warnings.extend(subgroups.map_err(|it| Error::in_shader(&case.shader, it))?);
        // The mutants of a shader that is wrong already say nothing, unless they are asked for.
        let is_wrong = !self.objections.is_empty();
        self.objections.extend(golden::objection(loaded, &self.reference)?);
        if is_wrong && settings.mutants.is_none() {
            return Ok(());
        }

        let (mutation, negatives) = mutants::try_all(loaded, &self.reference);
        if mutation.caught == 0 && mutation.tried > 0 {
            if case.margin != Margin::default() && settings.mutants.is_none() {
                let why = "no mutant takes a value outside its range and the [tolerance]";
                return Err(Error::proves_nothing(why));
            }
            let warning = "no mutant was caught, so these inputs test little of the shader";
            self.result.warnings.push(warning.to_owned());
        }
        (self.result.mutation, self.negatives) = (Some(mutation), negatives);
        Ok(())
    }
}

fn describe(loaded: &Loaded, reference: &Reference) -> CaseResult {
    let (Loaded { file, case, .. }, bounds) = (loaded, &reference.bounds);
    let report = |hazard| hazards::of_case(loaded, hazard);
    let mut unreached: Vec<_> = bounds.unreached.iter().map(|&it| line_of(case, it)).collect();
    unreached.dedup();
    let mut result = CaseResult {
        hazards: bounds.hazards.iter().map(report).collect(),
        made_up: case.launch.made_up(),
        unreached,
        warnings: case.launch.warnings().to_vec(),
        tolerance: Some(tolerance(case)),
        reference_sha256: reference.is_finished().then(|| reference.sha256(&reference.plain())),
        ..CaseResult::new(&file.name, "", Verdict::Pass)
    };
    result.warnings.extend(hazards::idle_allowances(case, &bounds.hazards));
    let mut found = bounds.hazards.iter().zip(&result.hazards);
    if found.any(|(found, told)| !found.advisory && !told.fails && told.allowed.is_none()) {
        let remedy = match file.is_bare_shader() {
            true => {
                format!("write them down with `{}`", command::line(&["init", &file.argument()]))
            }
            false => "give them under [inputs]".to_owned(),
        };
        result.warnings.push(format!(
            "hazards only warn while inputs are made up. To make them fail, add --strict, or {remedy}"
        ));
    }
    result
}

fn line_of(case: &ShaderCase, span: naga::Span) -> lantern_report::Place {
    lantern_report::Place { column: None, ..hazards::place(&case.shader, span) }
}

fn tolerance(case: &ShaderCase) -> String {
    let Margin { relative, absolute } = case.margin;
    let extra =
        |(name, size): (&str, f64)| (size > 0.0).then(|| format!(", {name} {}", number(size)));
    let extras: String =
        [("relative", relative), ("absolute", absolute)].into_iter().filter_map(extra).collect();
    format!("derived for each value ({}){extras}", case.profile_name())
}
