//! One step of a case. It is a shader like any other, on what the steps before it have written.

mod place;
mod references;

use std::path::Path;
use std::sync::Arc;

use lantern_image::Scope;
use lantern_report::{CaseResult, Docket, Verdict};
use lantern_shader::{Chain, Launch, ShaderCase, Spot, Submission, Turn, unknown_name};
use lantern_verdict::{Halt, Ruling};

pub(crate) use self::place::{Place, Shared};
use self::references::make_brief;
use super::Case;
use super::shader::ShaderKind;
use crate::Error;
use crate::case::{Loaded, Reading};
use crate::runner::Runner;

const IDLE: &str = "its indirect counts are 0, so it does nothing";

pub(super) struct StepKind<'a> {
    reading: Reading<'a>,
    /// Of its last turn that does anything.
    place: Place,
    /// By turn, those that have been judged.
    turns: Vec<Option<ShaderKind<'a>>>,
}

fn skipped(blank: CaseResult, why: String) -> CaseResult {
    blank.ruled(Ruling { verdict: Verdict::Skipped, message: Some(why), ..Ruling::default() })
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
        let is_indirect = chain.steps()[step].indirect.is_some();
        let launches =
            is_indirect.then(|| chain.survey(&|name| reading.input_file(name)).ok()).flatten();
        let turn = launches
            .and_then(|it| chain.last_busy_turn(step, &it))
            .unwrap_or(chain.last_turn(step));
        Ok(Self {
            turns: (0..turn.count).map(|_| None).collect(),
            place: Place { shared, turn, is_last_turn: true },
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
        match launch.is_idle() {
            true => Err(Error::bad_input(format!("the step `{}`: {IDLE}", self.place.name()))),
            false => self.kind(&self.place, self.place.case(&self.reading, launch)),
        }
    }

    fn judge_turn(
        &mut self,
        turn: Turn,
        mut runner: Option<&mut (dyn Runner + '_)>,
        docket: Docket,
    ) -> Result<CaseResult, Halt> {
        let place = Place { turn, is_last_turn: turn == self.place.turn, ..self.place.clone() };
        let launch = place.launch(&self.reading, runner.as_deref_mut().map(|it| it as _))?;
        if launch.is_idle() {
            let mut result = skipped(docket.result, IDLE.into());
            result.step.iter_mut().for_each(|it| it.is_idle = true);
            return Ok(result);
        }
        let mut kind = match self.turns[turn.number as usize].take() {
            Some(kind) => kind,
            None => {
                let mut case = place.held_case(&self.reading)?;
                if !place.is_last_turn {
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
                .chain(self.place.shared.reference.get())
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
            Err(Halt::Refused(why)) => Ok(Some(skipped(blank, why))),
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
        let is_idle = self.place.launch(&self.reading, None).is_ok_and(|it| it.is_idle());
        if is_idle { Ok(None) } else { self.on(None)?.bless() }
    }
}
