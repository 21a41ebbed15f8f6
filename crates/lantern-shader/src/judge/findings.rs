//! All that the CPU finds in a shader, whatever adapter runs it later.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lantern_interp::{HazardKind, Values};
use lantern_report::{Assumption, CaseResult, Coverage, Hazard, Mutation, Place, Timing};
use lantern_verdict::{Error, Evidence, Margin};

use super::coverage::coverage;
use super::negatives::Negatives;
use super::score;
use super::show::store_sources;
use super::sizes::Survey;
use super::{evidence, hazards};
use crate::search::{Finding, Grade, Outcome, search};
use crate::spelling::culprit;
use crate::view::number;
use crate::{Comparison, Launch, Oracle, Policy, Prediction, ShaderCase, draw, precision};

/// A shader's ranges, its hazards, its mutants, and how it compares with its references.
pub struct Findings {
    /// The plain values and their ranges.
    pub prediction: Prediction,
    /// One for each reference.
    pub comparisons: Vec<Comparison>,
    /// The prediction's, those at other sizes of subgroup, and those that the search has found.
    pub hazards: Vec<Hazard>,
    /// The same, with their inputs.
    pub(super) found: Vec<Finding>,
    assumptions: Vec<Assumption>,
    /// With the lines that nothing has run.
    coverage: Option<(Coverage, Vec<Place>)>,
    /// What a phone may give, if that is a hazard.
    pub(super) phone: Option<Values>,
    /// For each reference, and for the outputs that have none.
    pub(super) evidence: Vec<Evidence>,
    pub(super) negatives: Negatives,
    /// Why no run of it could prove anything. What was found is still shown.
    pub(super) futility: Option<Error>,
    /// Why it must not run at the adapter's size of subgroup. The findings are then for another.
    pub(super) refusal: Option<String>,
    /// Whether a hazard would fail if no input were made up.
    has_excused_hazard: bool,
    /// False if the stages of a draw disagree. Nothing else is judged then.
    is_linked: bool,
    mutation: Option<Mutation>,
    /// Why the compilers that it is written for do not take it.
    compile_errors: Vec<String>,
    warnings: Vec<String>,
    elapsed: Duration,
}

impl Findings {
    /// `launch` is the case's own at some subgroup size, or with other calls. `oracle` is a
    /// reference beside the case's.
    pub fn new(
        case: &ShaderCase,
        launch: Launch,
        oracle: Option<&dyn Oracle>,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let (mut prediction, listed, refusal) = predict_for_adapter(case, launch)?;
        draw::hazards::blame_the_centre(case, &mut prediction);
        let (of_stages, vertex) = draw::hazards::of_stages(case, &prediction.launch)?;
        let is_linked = of_stages.iter().all(|it| {
            it.hazard.kind != HazardKind::Link
                || it.hazard.advisory
                || hazards::allowance(case, &it.hazard).is_some()
        });
        let (imprecisions, phone) = precision::examine(case, &prediction)?;
        prediction.bounds.hazards.splice(..0, imprecisions);
        let oracles: Vec<_> = case.oracles.iter().map(Box::as_ref).chain(oracle).collect();
        let Survey { hazards: calm, misses_reference } = Survey::new(case, &prediction, &oracles)?;
        // What a broken link hands on is no one's, and neither is what comes of it.
        let mut search =
            if is_linked { search(case, &calm, &prediction.bounds) } else { Outcome::default() };
        search.findings.extend(of_stages);
        draw::hazards::blame_the_vertices(&mut search.findings, &mut prediction.bounds.hazards);
        let vertex = vertex.iter().map(|it| (&it.case, &it.unjudged[..], &it.outcome));
        let stages = [(case, &prediction.bounds.unreached[..], &search)].into_iter().chain(vertex);
        let coverage = (prediction.is_finished() && is_linked).then(|| coverage(stages));
        for it in search
            .findings
            .iter_mut()
            .filter(|it| it.hazard.kind == HazardKind::SubgroupSize && misses_reference)
        {
            it.grade = Grade::Error;
        }
        let idle_allowances = hazards::idle_allowances(case, &search.findings);
        let mut found = search.findings;
        let assumptions = hazards::take_assumptions(case, &mut found);
        let told: Vec<_> =
            found.iter().map(|it| hazards::warning_or_error(case, it, None)).collect();
        let mut findings = Self {
            has_excused_hazard: (found.iter().zip(&told)).any(|(found, told)| {
                !found.hazard.advisory && !told.fails && told.allowed.is_none()
            }),
            hazards: told,
            assumptions,
            found,
            coverage,
            phone,
            refusal,
            warnings: [case.launch.warnings(), &idle_allowances].concat(),
            compile_errors: (case
                .launch
                .vertex
                .iter()
                .filter(|it| it.draw.made_up.is_none())
                .map(|it| &*it.draw.vertex))
            .chain([&case.shader])
            .flat_map(|it| it.portability.refusals.clone())
            .collect(),
            is_linked,
            elapsed: start.elapsed(),
            comparisons: Vec::new(),
            evidence: Vec::new(),
            negatives: Negatives::default(),
            futility: None,
            mutation: None,
            prediction,
        };
        if findings.prediction.is_finished() && is_linked {
            findings.examine(case, &oracles, listed.as_ref())?;
        }
        Ok(findings)
    }

    /// Whether it meets its references, and enough of it could be compared.
    pub fn agrees(&self) -> bool {
        !self.comparisons.is_empty()
            && !self.disagrees()
            && self.comparisons.iter().all(|it| it.evidence.shortfall().is_none())
    }

    fn disagrees(&self) -> bool {
        self.comparisons.iter().any(|it| it.objection.is_some() || it.disorder.is_some())
    }

    /// Puts what is said of any function or entry point into its result.
    pub fn record(&self, result: &mut CaseResult, out: Option<&Path>) -> Result<(), Error> {
        result.hazards.clone_from(&self.hazards);
        for (hazards, shader) in self.comparisons.iter().flat_map(|it| &it.hazards) {
            result.hazards.extend_from_slice(hazards);
            store_sources(shader, result, out)?;
        }
        result.mutation.clone_from(&self.mutation);
        result.warnings.extend_from_slice(&self.warnings);
        Ok(())
    }

    /// What more is said of a whole shader.
    pub(super) fn record_whole(&self, case: &ShaderCase, result: &mut CaseResult) {
        let (prediction, bounds) = (&self.prediction, &self.prediction.bounds);
        if self.has_excused_hazard {
            let advice = "hazards only warn while they need inputs that are not given. To make them fail, add --strict";
            let is_calm = self.found.iter().any(|it| it.is_calm && it.grade == Grade::Warning);
            let remedy =
                if is_calm { &case.policy.remedy } else { "keep the case that repeats each" };
            result.warnings.push(format!("{advice}, or {remedy}"));
        }
        let (coverage, unreached) = self.coverage.clone().unzip();
        (result.coverage, result.unreached) = (coverage, unreached.unwrap_or_default());
        result.assumptions = Some(self.assumptions.clone());
        result.made_up = case.launch.made_up();
        result.tolerance = Some(tolerance(&case.policy));
        if !self.hazards.iter().any(|it| it.fails && it.kind == HazardKind::SubgroupSize.name()) {
            self.comparisons.iter().for_each(|comparison| comparison.record(result));
        }
        result.widened_by = bounds
            .widened_by
            .as_ref()
            .map(|blame| hazards::remark(&case.shader, blame.span, &culprit(&case.shader, blame)));
        result.reference_sha256 =
            prediction.is_finished().then(|| prediction.launch.sha256(&bounds.values, None));
        result.timing.reference_ms = Timing::of(self.elapsed);
    }

    pub(super) fn objections(&self) -> Vec<String> {
        let of_hazards = match self.hazards.iter().filter(|hazard| hazard.fails).count() {
            _ if !self.prediction.is_finished() => {
                vec!["a loop never ends, so nothing was judged".into()]
            }
            _ if !self.is_linked => vec!["the vertex and the fragment shader do not link".into()],
            0 => Vec::new(),
            1 => vec!["a hazard makes the result differ between GPUs".into()],
            count => vec![format!("{count} hazards make the result differ between GPUs")],
        };
        [self.compile_errors.clone(), of_hazards].concat()
    }

    pub(super) fn is_safe_to_run(&self) -> bool {
        let barrier = HazardKind::DivergentBarrier.name();
        // A kernel that is wrong at its own sizes fails, and is not just skipped.
        let is_wrong = || !self.objections().is_empty() || self.disagrees();
        self.prediction.is_finished()
            && self.is_linked
            && !(self.refusal.is_some() && is_wrong())
            && !self
                .found
                .iter()
                .zip(&self.hazards)
                .any(|(found, it)| found.is_calm && it.fails && it.kind == barrier)
    }

    /// The references are held to `listed`, if there is one, in place of the prediction.
    fn examine(
        &mut self,
        case: &ShaderCase,
        oracles: &[&dyn Oracle],
        listed: Option<&Prediction>,
    ) -> Result<(), Error> {
        let (policy, is_wrong) = (&case.policy, !self.objections().is_empty());
        if !is_wrong && self.prediction.writes_nothing() {
            self.futility = Some(Error::proves_nothing(match case.launch.vertex {
                Some(_) => {
                    "the draw covers no pixel with these inputs. Its primitives are out of view, culled or hidden"
                }
                None => "the shader writes nothing with these inputs",
            }));
            return Ok(());
        }
        for &oracle in oracles {
            let mut comparison = Comparison::new(oracle, case, listed.unwrap_or(&self.prediction))?;
            if let Some(more) = comparison.more_ranges.take().filter(|_| listed.is_none()) {
                self.prediction = more;
            }
            self.comparisons.push(comparison);
        }
        let prediction = &self.prediction;
        self.warnings.extend(self.comparisons.iter().flat_map(|it| it.warnings.clone()));
        let is_claimed = |&output: &usize| {
            let comparisons = self.comparisons.iter().filter(|it| it.holds_ranges);
            comparisons.flat_map(|it| &it.meetings).any(|it| it.claim.output == output)
        };
        let unclaimed: Vec<_> =
            (0..prediction.bounds.ranges.len()).filter(|it| !is_claimed(it)).collect();
        self.evidence = self.comparisons.iter().map(|it| it.evidence.clone()).collect();
        self.evidence.push(evidence::alone(case, prediction, &unclaimed));
        let views = prediction.views().into_iter().enumerate();
        let sets = views.filter(|&(output, _)| {
            !self.comparisons.is_empty() && prediction.bounds.is_unordered(output)
        });
        self.warnings.extend(sets.map(|(_, it)| {
            format!(
                "`{}` is filled through an atomic counter, so it was compared in any order",
                it.name
            )
        }));
        self.warnings.extend(prediction.launch.size_constant_warning());
        self.warnings.extend(prediction.launch.unlisted_size().map(|why| {
            format!("the adapter was held only to what the CPU gives at its size, since {why}")
        }));
        // The mutants of a shader that is wrong already say nothing, unless they are asked for.
        if is_wrong && policy.mutants.is_none() {
            return Ok(());
        }

        let (mutation, negatives) = score::try_all(case, prediction);
        if mutation.caught == 0 && mutation.tried > 0 {
            if policy.margin != Margin::default() && policy.mutants.is_none() {
                return Err(Error::proves_nothing(
                    "no mutant takes a value outside its range and the [tolerance]",
                ));
            }
            self.warnings
                .push("no mutant was caught, so these inputs test little of the shader".into());
        }
        (self.mutation, self.negatives) = (Some(mutation), negatives);
        Ok(())
    }
}

/// The prediction that an adapter is held to. If the case leaves out the adapter's size of subgroup,
/// there is either one for a listed size beside it, or the reason why the adapter cannot run the kernel.
fn predict_for_adapter(
    case: &ShaderCase,
    launch: Launch,
) -> Result<(Prediction, Option<Prediction>, Option<String>), Error> {
    let own = case.predict(launch)?;
    let Some(why) = own.launch.unlisted_size() else {
        // A reference speaks of what the CPU has made of the earlier steps, and not of what the adapter has.
        let is_handed =
            case.policy.drift.is_some() && !Arc::ptr_eq(&own.launch.setup, &case.launch.setup);
        let listed = is_handed
            .then(|| case.predict(case.launch.with_subgroup_size(own.launch.subgroup_size())));
        return Ok((own, listed.transpose()?.filter(Prediction::is_finished), None));
    };
    let listed = case.predict(case.launch.clone())?;
    let is_sound = own.bounds.hazards.iter().all(|it| it.advisory) && !own.writes_nothing();
    Ok(match is_sound && listed.is_finished() {
        true => (own, Some(listed), None),
        false => (listed, None, Some(why)),
    })
}

fn tolerance(&Policy { profile, margin, max_error, .. }: &Policy) -> String {
    let given = |size: f64| (size > 0.0).then_some(size);
    let sizes = [("relative", given(margin.relative)), ("absolute", given(margin.absolute))];
    let extra = |(name, size): (&str, Option<f64>)| Some(format!(", {name} {}", number(size?)));
    let extras: String =
        sizes.into_iter().chain([("max_error", max_error)]).filter_map(extra).collect();
    format!("derived for each value ({}){extras}", profile.name())
}
