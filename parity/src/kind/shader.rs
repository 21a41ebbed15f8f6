//! Any shader. What the CPU finds serves every adapter, so only its runs are sent to one.

use std::path::Path;

use lantern_image::Scope;
use lantern_interp::Values;
use lantern_report::{CaseResult, Docket};
use lantern_shader::{
    Closure, Findings, Launch, Launcher, Oracle, ShaderCase, ShaderSubject, Snapshot, Spot, Stage,
    Submission, Witnesses,
};

use super::steps::Place;
use super::{Case, conclude, write_rendered};
use crate::Error;
use crate::case::{Loaded, Reading};
use crate::golden::{Entry, Guard, Record};
use crate::runner::Runner;

pub(super) struct ShaderKind<'a> {
    reading: Reading<'a>,
    pub(super) loaded: Loaded<ShaderCase>,
    closure: Option<Closure<'a>>,
    /// Of a step.
    place: Option<Place>,
    hearings: Vec<Hearing>,
}

/// What the CPU has found for some adapters, which have the same subgroup size and have been handed the same.
struct Hearing {
    launch: Launch,
    size: Option<u32>,
    findings: Result<Findings, Error>,
    witnesses: Witnesses,
}

impl<'a> ShaderKind<'a> {
    pub(super) fn new(reading: Reading<'a>, closure: Option<Closure<'a>>) -> Result<Self, Error> {
        reading.observer.announce("loading", 0.0);
        let loaded = reading.shader()?;
        Ok(Self { closure, ..Self::of_case(reading, loaded, None)? })
    }

    pub(super) fn of_case(
        reading: Reading<'a>,
        mut loaded: Loaded<ShaderCase>,
        place: Option<Place>,
    ) -> Result<Self, Error> {
        if reading.settings.is_at_lowest_precision {
            loaded.case.lower_precision()?;
        }
        Ok(Self { reading, loaded, closure: None, place, hearings: Vec::new() })
    }

    /// `known` are its plain values, if they are at hand.
    fn with_guard<'v, T>(
        &self,
        known: Option<&'v Values>,
        act: impl FnOnce(Guard<Snapshot<'v>>) -> T,
    ) -> T {
        let (Reading { file, settings, .. }, case) = (&self.reading, &self.loaded.case);
        let (name, stage) = (
            self.place.as_ref().map_or(case.launch.name(), Place::name).to_owned(),
            case.launch.stage(),
        );
        let needs_flag = if file.is_bare_shader() {
            stage == Stage::Function
        } else {
            settings.entry.is_some() && self.place.is_none()
        };
        let (entry, launch) =
            (Some(Entry { name, stage, needs_flag }), Some(case.launch.keepsake()));
        let replay = |it: &Record| {
            let (then, open) =
                ((it.resized, it.launch.as_ref()), |name: &str| self.reading.input_file(name));
            match &self.place {
                Some(place) if !case.is_as_kept(then) => {
                    case.snapshot_of(place.replayed(&self.reading, then)?)
                }
                _ => case.snapshot(then, known, &open),
            }
        };
        let guard =
            Guard::new(&self.reading, Record { entry, launch, ..Record::default() }, &replay);
        act(guard.with_made_up_inputs(!case.launch.made_up().is_empty()))
    }

    /// `launch` is the case's own, or the same on what an adapter has made of the steps before it.
    pub(super) fn judge_launch(
        &mut self,
        launch: &Launch,
        runner: Option<&mut (dyn Runner + '_)>,
        mut docket: Docket,
    ) -> Result<CaseResult, Error> {
        self.loaded.case.policy.is_alone =
            self.closure.is_none() && self.loaded.case.oracles.is_empty();
        let (Loaded { case, known_failures, .. }, adapter) =
            (&self.loaded, runner.as_ref().map(|it| it.adapter().clone()));
        if self.closure.is_none() {
            case.require_reference()?;
        }
        let mut launcher = runner.map(|it| it as &mut dyn Launcher);
        let size = launch.subgroup_size_on(launcher.as_deref_mut())?;
        let known = self.hearings.iter().position(|it| it.size == size && it.launch.is(launch));
        let at = known.unwrap_or_else(|| {
            let closure = self.closure.as_ref().map(|it| it as &dyn Oracle);
            let findings = Findings::new(case, launch.with_subgroup_size(size), closure);
            self.hearings.push(Hearing {
                launch: launch.clone(),
                size,
                findings,
                witnesses: Witnesses::default(),
            });
            self.hearings.len() - 1
        });
        let Hearing { findings, witnesses, .. } = &mut self.hearings[at];
        let findings = findings.as_ref().map_err(Error::clone)?;

        docket.result.origin.iter_mut().for_each(|it| it.entry = Some(launch.name().into()));
        let mut subject = ShaderSubject::new(
            findings,
            launcher.as_deref_mut().map(|it| it as _),
            &mut docket.result,
        );
        docket.trial.hear(&mut subject);
        let plain = findings.prediction.bounds.values.clone();
        if let Some((place, actual)) = self.place.as_ref().zip(subject.actual.as_ref()) {
            place.hand_on(adapter.as_ref().map(|it| it.id.as_str()), &plain, actual);
        }
        let is_compared = self.reading.settings.compares_adapters && !findings.hazards.is_empty();
        let actual = subject.actual.as_ref().filter(|_| is_compared).cloned();
        subject.show(case, docket.out)?;
        if let Some((launcher, actual)) = launcher.zip(actual) {
            witnesses.hear((case, findings), (launcher, &actual), &mut docket.result);
        }
        for ((at, witness), out) in findings.warnings(case).filter_map(|it| Some((it, docket.out?)))
        {
            let firsts = self
                .place
                .as_ref()
                .map(|it| it.first_launches(&self.reading, witness))
                .unwrap_or_default();
            let mut launches: Vec<_> = firsts.iter().map(|it| [it, it]).collect();
            launches.push([witness, &case.launch]);
            docket.result.hazards[at].case = self.reading.store_repeat(&launches, out)?;
        }
        if plain.finished && self.place.as_ref().is_none_or(|it| it.is_last_turn) {
            let known = Some(&*plain).filter(|_| launch.is(&case.launch));
            self.with_guard(known, |it| it.hold(&mut docket))?;
        }
        Ok(conclude(docket, known_failures, adapter.as_ref()))
    }
}

impl Case for ShaderKind<'_> {
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        docket: Docket,
    ) -> Result<Option<CaseResult>, Error> {
        self.judge_launch(&self.loaded.case.launch.clone(), runner, docket).map(Some)
    }

    fn check(
        &mut self,
        submission: Submission,
        scope: &Scope,
        docket: &mut Docket,
    ) -> Result<(), Error> {
        self.loaded.case.policy.scope = scope.clone();
        lantern_shader::check(&self.loaded.case, submission, docket)
    }

    fn render(&self, runner: Option<&mut dyn Runner>, out: &Path) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        let files = self.loaded.case.render(runner.map(|it| it as _), out, &mut warnings)?;
        write_rendered(&files, &self.loaded.files).map(|()| warnings)
    }

    fn explain(
        &self,
        spot: &Spot,
        is_whole: bool,
        runner: Option<&mut dyn Runner>,
    ) -> Result<String, Error> {
        lantern_shader::explain(&self.loaded.case, spot, is_whole, runner.map(|it| it as _))
    }

    fn bless(&self) -> Result<Option<String>, Error> {
        self.with_guard(None, |guard| guard.bless())
    }
}
