//! Any shader. What the CPU finds serves every adapter, so only its runs are sent to one.

use std::collections::BTreeMap;
use std::path::Path;

use lantern_image::Scope;
use lantern_interp::Values;
use lantern_report::{CaseResult, Docket};
use lantern_shader::{
    Closure, Findings, Launcher, Oracle, ShaderCase, ShaderSubject, Snapshot, Spot, Stage,
    Submission, Witnesses,
};

use super::{Case, conclude, write_rendered};
use crate::Error;
use crate::case::{Loaded, Reading};
use crate::golden::{Entry, Guard, Record};
use crate::runner::Runner;

pub(super) struct ShaderKind<'a> {
    reading: Reading<'a>,
    loaded: Loaded<ShaderCase>,
    closure: Option<Closure<'a>>,
    /// By the subgroup size, if the shader depends on it.
    findings: BTreeMap<Option<u32>, Result<Findings, Error>>,
    /// Likewise.
    witnesses: BTreeMap<Option<u32>, Witnesses>,
}

impl<'a> ShaderKind<'a> {
    pub(super) fn new(reading: Reading<'a>, closure: Option<Closure<'a>>) -> Result<Self, Error> {
        reading.observer.announce("loading", 0.0);
        let mut loaded = reading.shader()?;
        if reading.settings.is_at_lowest_precision {
            loaded.case.lower_precision()?;
        }
        Ok(Self { reading, loaded, closure, findings: BTreeMap::new(), witnesses: BTreeMap::new() })
    }

    /// `known` are its plain values, if they are at hand.
    fn with_guard<'v, T>(
        &self,
        known: Option<&'v Values>,
        act: impl FnOnce(Guard<Snapshot<'v>>) -> T,
    ) -> T {
        let (Reading { file, settings, .. }, case) = (&self.reading, &self.loaded.case);
        let (name, stage) = (case.launch.name().to_owned(), case.launch.stage());
        let needs_flag =
            if file.is_bare_shader() { stage == Stage::Function } else { settings.entry.is_some() };
        let (entry, launch) =
            (Some(Entry { name, stage, needs_flag }), Some(case.launch.keepsake()));
        let replay = |it: &Record| {
            case.snapshot((it.resized, it.launch.as_ref()), known, &|name| {
                self.reading.input_file(name)
            })
        };
        let guard =
            Guard::new(&self.reading, Record { entry, launch, ..Record::default() }, &replay);
        act(guard.with_made_up_inputs(!case.launch.made_up().is_empty()))
    }
}

impl Case for ShaderKind<'_> {
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        mut docket: Docket,
    ) -> Result<Option<CaseResult>, Error> {
        self.loaded.case.policy.is_alone =
            self.closure.is_none() && self.loaded.case.oracles.is_empty();
        let (Loaded { case, known_failures, .. }, adapter) =
            (&self.loaded, runner.as_ref().map(|it| it.adapter().clone()));
        if self.closure.is_none() {
            case.require_reference()?;
        }
        let mut launcher = runner.map(|it| it as &mut dyn Launcher);
        let size = case.launch.subgroup_size_on(launcher.as_deref_mut())?;
        let closure = self.closure.as_ref().map(|it| it as &dyn Oracle);
        self.findings
            .entry(size)
            .or_insert_with(|| Findings::new(case, case.launch.with_subgroup_size(size), closure));
        let findings = self.findings[&size].as_ref().map_err(Error::clone)?;

        docket.result.origin.iter_mut().for_each(|it| it.entry = Some(case.launch.name().into()));
        let mut subject = ShaderSubject::new(
            findings,
            launcher.as_deref_mut().map(|it| it as _),
            &mut docket.result,
        );
        docket.trial.hear(&mut subject);
        let actual = subject
            .actual
            .as_ref()
            .filter(|_| self.reading.settings.compares_adapters && !findings.hazards.is_empty())
            .cloned();
        subject.show(case, docket.out)?;
        if let Some((launcher, actual)) = launcher.zip(actual) {
            self.witnesses.entry(size).or_default().hear(
                (case, findings),
                (launcher, &actual),
                &mut docket.result,
            );
        }
        if let Some(out) = docket.out {
            for (at, launch) in findings.warnings(case) {
                docket.result.hazards[at].case = self.reading.store_repeat(launch, out)?;
            }
        }
        if findings.prediction.is_finished() {
            self.with_guard(Some(&findings.prediction.bounds.values), |it| it.hold(&mut docket))?;
        }
        Ok(Some(conclude(docket, known_failures, adapter.as_ref())))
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
