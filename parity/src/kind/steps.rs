//! One step of a case. It is a shader like any other, on what the steps before it have written.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use lantern_image::Scope;
use lantern_interp::Values;
use lantern_report::{CaseResult, Docket, Verdict};
use lantern_shader::{
    Actual, Against, Chain, Expected, Findings, Keepsake, Launch, Launcher, MutantCount, Oracle,
    Policy, ShaderCase, Spot, Submission, Trouble, Turn, unknown_name,
};
use lantern_verdict::{Halt, Ruling};

use super::Case;
use super::shader::ShaderKind;
use crate::Error;
use crate::case::{Loaded, Plan, Reading};
use crate::runner::Runner;

/// What the steps of one case share while they are judged, so that none is read or run again for the next.
#[derive(Default)]
pub(crate) struct Shared {
    plan: OnceLock<Result<Loaded<Plan>, Error>>,
    reference: OnceLock<Option<Chain>>,
    misses_reference: OnceLock<bool>,
}

/// A turn of a case whose plan has been read.
#[derive(Clone)]
pub(super) struct Place {
    shared: Arc<Shared>,
    turn: Turn,
}

pub(super) struct StepKind<'a> {
    reading: Reading<'a>,
    /// Of its last turn.
    place: Place,
    /// By turn, those that have been judged.
    turns: Vec<Option<ShaderKind<'a>>>,
}

impl Place {
    fn loaded(&self) -> &Loaded<Plan> {
        self.shared
            .plan
            .get()
            .and_then(|it| it.as_ref().ok())
            .expect("a place is made only of a plan")
    }

    fn chain(&self) -> &Chain {
        &self.loaded().case.chain
    }

    pub(super) fn name(&self) -> &str {
        &self.chain().steps()[self.turn.step].name
    }

    pub(super) fn is_last_turn(&self) -> bool {
        self.turn.number + 1 == self.turn.count
    }

    pub(super) fn hand_on(&self, adapter: Option<&str>, plain: &Values, actual: &Actual) {
        self.chain().advance(self.turn, adapter, plain, actual);
    }

    /// Of each step before it, on the CPU.
    pub(super) fn first_launches(&self, reading: &Reading) -> Vec<Launch> {
        let firsts =
            self.chain().turns().iter().filter(|it| it.number == 0 && it.step < self.turn.step);
        firsts
            .map_while(|&turn| {
                self.chain().launch(turn, None, &|name| reading.input_file(name)).ok()
            })
            .collect()
    }

    /// Its launch at the size of a golden, and on the inputs that were made up for that.
    pub(super) fn replayed(
        &self,
        reading: &Reading,
        (resized, kept): (Option<[u32; 2]>, Option<&Keepsake>),
    ) -> Result<Launch, Error> {
        let chain =
            self.chain().changed(kept.map(Keepsake::settled).unwrap_or_default(), |_, step| {
                step.description.resized = resized
            });
        chain
            .launch(self.turn, None, &|name| reading.input_file(name))
            .map_err(|it| failure(self.halt(reading, it)))
    }

    /// Another step's fault is that step's to report.
    fn halt(&self, reading: &Reading, trouble: Trouble) -> Halt {
        match trouble {
            Trouble::Case(step, _) if step != self.turn.step && reading.file.step.is_some() => {
                Halt::Refused(format!(
                    "the step `{}` comes before it, and cannot be run",
                    self.chain().steps()[step].name
                ))
            }
            trouble => reading.halt(self.chain().steps(), trouble),
        }
    }

    fn launch(
        &self,
        reading: &Reading,
        launcher: Option<&mut (dyn Launcher + '_)>,
    ) -> Result<Launch, Halt> {
        self.chain()
            .launch(self.turn, launcher, &|name| reading.input_file(name))
            .map_err(|it| self.halt(reading, it))
    }

    /// With no references.
    fn case(&self, reading: &Reading, launch: Launch) -> ShaderCase {
        let (plan, step) = (&self.loaded().case, self.turn.step);
        let policy = Policy { observer: reading.observer.clone(), ..plan.policies[step].clone() };
        let launch =
            launch.with_warnings(plan.warnings.iter().filter(|_| step == 0).cloned().collect());
        ShaderCase {
            shader: plan.chain.steps()[step].shader.clone(),
            launch,
            oracles: Vec::new(),
            policy,
        }
    }

    /// With all that holds its result, on the CPU's line.
    fn held_case(&self, reading: &Reading) -> Result<ShaderCase, Halt> {
        let mut case = self.case(reading, self.launch(reading, None)?);
        let (plan, open) = (&self.loaded().case, |name: &str| reading.input_file(name));
        let has_references =
            self.is_last_turn() && (plan.against.is_some() || !plan.expected.is_empty());
        // Until every step can be run, there is no end result.
        if let Some(launches) = has_references.then(|| plan.chain.survey(&open).ok()).flatten() {
            let (expected, is_an_end) =
                (self.expected(&launches)?, plan.chain.is_an_end(self.turn.step, &launches));
            let drifts = expected.is_some() || is_an_end && plan.against.is_some();
            let against = (is_an_end || self.misses_reference(reading, &launches))
                .then(|| self.against(reading, &launches, is_an_end));
            case.oracles
                .extend(against.transpose()?.flatten().map(|it| Box::new(it) as Box<dyn Oracle>));
            case.oracles.extend(expected.map(|it| Box::new(it) as Box<dyn Oracle>));
            let drift = drifts
                .then(|| plan.chain.drift(self.turn, &case.policy, &open))
                .transpose()
                .map_err(|it| self.halt(reading, it))?;
            case.policy.drift =
                (!case.oracles.is_empty()).then(|| Arc::new(drift.unwrap_or_default()));
        }
        // It bounds the distance from a reference, so only a step that has one is held to it.
        case.policy.max_error.take_if(|_| {
            case.oracles.is_empty()
                && (has_references || self.turn.index + 1 < plan.chain.turns().len())
        });
        Ok(case)
    }

    /// The files for the outputs that no later step writes, and for those that are named with this step.
    fn expected(&self, launches: &[Launch]) -> Result<Option<Expected>, Error> {
        let (plan, mut own) = (&self.loaded().case, Vec::new());
        let outputs: Vec<_> = (0..plan.policies.len())
            .map(|it| launches[plan.chain.last_turn(it).index].output_names())
            .collect();
        for (name, file) in &plan.expected {
            let named = name.split_once('.').and_then(|(step, output)| {
                Some((plan.chain.steps().iter().position(|it| it.name == step)?, output))
            });
            let last =
                outputs.iter().rposition(|it| it.contains(name)).map(|step| (step, name.as_str()));
            match named.or(last) {
                Some((step, output)) => {
                    own.extend((step == self.turn.step).then(|| (output.to_owned(), file.clone())))
                }
                None if self.turn.step + 1 == outputs.len() => {
                    let known = std::collections::BTreeSet::from_iter(
                        outputs.iter().flatten().map(String::as_str),
                    );
                    return Err(Error::bad_input(format!(
                        "[expect]: {}",
                        unknown_name("output", name, &Vec::from_iter(known))
                    )));
                }
                None => {}
            }
        }
        Ok((!own.is_empty()).then_some(Expected(own)))
    }

    /// The reference's step: after its own earlier ones if this is an end, and else on this one's very inputs.
    fn against(
        &self,
        reading: &Reading,
        launches: &[Launch],
        is_an_end: bool,
    ) -> Result<Option<Against>, Halt> {
        let (plan, open) = (&self.loaded().case, |name: &str| reading.input_file(name));
        let reference = self.shared.reference.get_or_init(|| {
            let (settled, steps) =
                (launches.iter().flat_map(Launch::settled).collect(), &plan.against.as_ref()?.1);
            Some(plan.chain.changed(settled, |index, step| step.clone_from(&steps[index])))
        });
        let Some((reference, (name, _))) = reference.as_ref().zip(plan.against.as_ref()) else {
            return Ok(None);
        };
        let launch = match is_an_end {
            true => reference.launch_beside(self.turn, &open),
            false => reference.launch_after(self.turn, &plan.chain, &open),
        };
        let launch = launch.map_err(|trouble| {
            let error = failure(reading.halt(reference.steps(), trouble));
            Error { message: format!("in the reference {name}: {}", error.message), ..error }
        })?;
        Ok(Some(Against {
            name: name.clone(),
            shader: reference.steps()[self.turn.step].shader.clone(),
            launch,
        }))
    }

    /// Whether the end result differs from `[against]`. Only then is each step compared, to tell where that begins.
    fn misses_reference(&self, reading: &Reading, launches: &[Launch]) -> bool {
        let (plan, chain) = (&self.loaded().case, self.chain());
        let misses = |step: usize| {
            let end = Self { turn: chain.last_turn(step), shared: self.shared.clone() };
            end.held_case(reading).is_ok_and(|mut case| {
                make_brief(&mut case.policy);
                Findings::new(&case, case.launch.clone(), None).is_ok_and(|it| it.disagrees())
            })
        };
        let mut ends = (0..plan.policies.len()).filter(|&step| chain.is_an_end(step, launches));
        plan.against.is_some() && *self.shared.misses_reference.get_or_init(|| ends.any(misses))
    }
}

/// The search and the mutants are left to a step's last turn.
fn make_brief(policy: &mut Policy) {
    (policy.search, policy.mutants) = (0.0, Some(MutantCount::Count(0)));
}

fn failure(halt: Halt) -> Error {
    match halt {
        Halt::Failed(error) => error,
        Halt::Refused(why) => Error::bad_input(why),
    }
}

impl<'a> StepKind<'a> {
    /// The step that its file names, or else the last.
    pub(super) fn new(reading: Reading<'a>) -> Result<Self, Error> {
        reading.observer.announce("loading", 0.0);
        let shared = reading.file.shared.0.clone();
        let chain =
            &shared.plan.get_or_init(|| reading.plan()).as_ref().map_err(Error::clone)?.case.chain;
        let names: Vec<_> = chain.steps().iter().map(|it| it.name.as_str()).collect();
        let step = match &reading.file.entry {
            Some(name) => names
                .iter()
                .position(|it| it == name)
                .ok_or_else(|| Error::bad_input(unknown_name("step", name, &names)))?,
            None => names.len() - 1,
        };
        let turn = chain.last_turn(step);
        Ok(Self {
            turns: (0..turn.count).map(|_| None).collect(),
            place: Place { shared, turn },
            reading,
        })
    }

    /// The launches of all its case's steps, each of its first turn.
    pub(super) fn first_launches(&self) -> Result<Vec<Launch>, Error> {
        let chain = self.place.chain();
        let all = chain
            .survey(&|name| self.reading.input_file(name))
            .map_err(|it| failure(self.reading.halt(chain.steps(), it)))?;
        Ok(chain.turns().iter().zip(all).filter(|it| it.0.number == 0).map(|it| it.1).collect())
    }

    fn kind(&self, place: &Place, case: ShaderCase) -> Result<ShaderKind<'a>, Error> {
        let Loaded { known_failures, files, .. } = place.loaded();
        let files = [files.clone(), self.reading.opened.borrow().clone()].concat();
        ShaderKind::of_case(
            self.reading.clone(),
            Loaded { case, known_failures: known_failures.clone(), files },
            Some(place.clone()),
        )
    }

    /// Its last turn, on what `runner` has made of the steps before, or else the CPU.
    fn on(&self, runner: Option<&mut (dyn Runner + '_)>) -> Result<ShaderKind<'a>, Error> {
        let launch = self.place.launch(&self.reading, runner.map(|it| it as _)).map_err(failure)?;
        self.kind(&self.place, self.place.case(&self.reading, launch))
    }

    fn judge_turn(
        &mut self,
        turn: Turn,
        mut runner: Option<&mut (dyn Runner + '_)>,
        docket: Docket,
    ) -> Result<CaseResult, Halt> {
        let place = Place { turn, shared: self.place.shared.clone() };
        let launch = place.launch(&self.reading, runner.as_deref_mut().map(|it| it as _))?;
        let mut kind = match self.turns[turn.number as usize].take() {
            Some(kind) => kind,
            None => {
                let mut case = place.held_case(&self.reading)?;
                if !place.is_last_turn() {
                    make_brief(&mut case.policy);
                }
                self.kind(&place, case)?
            }
        };
        let launch = if launch.is(&kind.loaded.case.launch) {
            kind.loaded.case.launch.clone()
        } else {
            launch
        };
        let result = kind.judge_launch(&launch, runner, docket);
        self.turns[turn.number as usize] = Some(kind);
        Ok(result?)
    }

    /// Of the first turn that fails, or else of the last, with the warnings of those before it.
    fn judge_turns(
        &mut self,
        mut runner: Option<&mut (dyn Runner + '_)>,
        docket: Docket,
    ) -> Result<CaseResult, Halt> {
        let (last, mut hazards) = (self.place.turn, Vec::new());
        let mut shown = last;
        let earlier: Vec<_> = self.place.chain().turns()[..last.index]
            .iter()
            .copied()
            .filter(|it| it.step == last.step)
            .collect();
        for turn in earlier {
            let result = self.judge_turn(
                turn,
                runner.as_deref_mut(),
                Docket::new(docket.result.clone(), None),
            )?;
            // With no adapter, what the CPU has found is all there is.
            if result.verdict == Verdict::Fail || result.hazards.iter().any(|it| it.fails) {
                shown = turn;
                break;
            }
            hazards.extend(result.hazards);
        }
        let mut result = self.judge_turn(shown, runner, docket)?;
        for hazard in hazards {
            let is_new = result
                .hazards
                .iter()
                .all(|it| (&it.kind, &it.place) != (&hazard.kind, &hazard.place));
            result.hazards.extend(is_new.then_some(hazard));
        }
        if shown.count > 1 && result.verdict == Verdict::Fail {
            result.message = result
                .message
                .map(|it| format!("in turn {} of {}: {it}", shown.number + 1, shown.count));
        }
        Ok(result)
    }
}

impl Drop for StepKind<'_> {
    fn drop(&mut self) {
        if self.place.turn.step + 1 == self.place.chain().steps().len() {
            [self.place.chain()]
                .into_iter()
                .chain(self.place.shared.reference.get().into_iter().flatten())
                .for_each(Chain::forget);
        }
    }
}

impl Case for StepKind<'_> {
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        docket: Docket,
    ) -> Result<Option<CaseResult>, Error> {
        let blank = docket.result.clone();
        match self.judge_turns(runner, docket) {
            Ok(result) => Ok(Some(result)),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::Refused(why)) => Ok(Some(blank.ruled(Ruling {
                verdict: Verdict::Skipped,
                message: Some(why),
                ..Ruling::default()
            }))),
        }
    }

    fn check(
        &mut self,
        submission: Submission,
        scope: &Scope,
        docket: &mut Docket,
    ) -> Result<(), Error> {
        let mut case = self.place.held_case(&self.reading).map_err(failure)?;
        // The engine has had its own values in between.
        let drift = self
            .place
            .chain()
            .drift(self.place.turn, &case.policy, &|name| self.reading.input_file(name));
        case.policy.drift =
            Some(Arc::new(drift.map_err(|it| failure(self.place.halt(&self.reading, it)))?));
        self.kind(&self.place, case)?.check(submission, scope, docket)
    }

    fn render(
        &self,
        mut runner: Option<&mut dyn Runner>,
        out: &Path,
    ) -> Result<Vec<String>, Error> {
        self.on(runner.as_deref_mut())?.render(runner, out)
    }

    fn explain(
        &self,
        spot: &Spot,
        is_whole: bool,
        mut runner: Option<&mut dyn Runner>,
    ) -> Result<String, Error> {
        self.on(runner.as_deref_mut())?.explain(spot, is_whole, runner)
    }

    fn bless(&self) -> Result<Option<String>, Error> {
        self.on(None)?.bless()
    }
}
