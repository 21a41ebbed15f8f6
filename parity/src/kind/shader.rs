//! Any shader. What the CPU finds serves every adapter, so only its runs are sent to one.

use std::collections::BTreeMap;
use std::path::Path;

use lantern_image::Scope;
use lantern_report::{CaseResult, Docket};
use lantern_shader::{
    Closure, Findings, Launcher, Oracle, ShaderCase, ShaderSubject, Snapshot, Spot, Submission,
};

use super::{Case, conclude, write_rendered};
use crate::Error;
use crate::case::{Loaded, Reading};
use crate::golden::{self, ShaderGolden};
use crate::runner::{Order, Runner};

pub(super) struct ShaderKind<'a> {
    reading: Reading<'a>,
    loaded: Loaded<ShaderCase>,
    closure: Option<Closure<'a>>,
    order: Order,
    /// By the subgroup size, if the shader depends on it.
    findings: BTreeMap<Option<u32>, Result<Findings, Error>>,
}

impl<'a> ShaderKind<'a> {
    pub(super) fn new(reading: Reading<'a>, closure: Option<Closure<'a>>) -> Result<Self, Error> {
        reading.observer.announce("loading", 0.0);
        let loaded = reading.shader()?;
        Ok(Self {
            order: Order::new(&loaded.case.shader),
            reading,
            loaded,
            closure,
            findings: BTreeMap::new(),
        })
    }

    fn golden_objection(&self, findings: &Findings) -> Result<Option<String>, Error> {
        let case = &self.loaded.case;
        // A golden cannot depend on an adapter's subgroup size.
        let at_usual_size =
            case.launch.program().uses_subgroups().then(|| case.plain_values()).transpose()?;
        let snapshot = Snapshot::new(
            &case.launch,
            at_usual_size.as_ref().unwrap_or(&findings.prediction.bounds.values),
        );
        golden::objection(&self.reading, &ShaderGolden::new(&self.reading, &case.launch, snapshot))
    }
}

impl Case for ShaderKind<'_> {
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        mut docket: Docket,
    ) -> Result<Option<CaseResult>, Error> {
        let (Loaded { case, known_failures, .. }, adapter) =
            (&self.loaded, runner.as_ref().map(|it| it.adapter().clone()));
        let mut client = runner.map(|runner| self.order.client(&self.reading, runner));
        let mut launcher = client.as_mut().map(|it| it as &mut dyn Launcher);
        let size = case.launch.subgroup_size_on(launcher.as_deref_mut())?;
        let closure = self.closure.as_ref().map(|it| it as &dyn Oracle);
        self.findings
            .entry(size)
            .or_insert_with(|| Findings::new(case, case.launch.with_subgroup_size(size), closure));
        let findings = self.findings[&size].as_ref().map_err(Error::clone)?;

        let mut subject =
            ShaderSubject::new(findings, launcher.map(|it| it as _), &mut docket.result);
        docket.trial.hear(&mut subject);
        subject.show(case, docket.out)?;
        if findings.prediction.is_finished() {
            self.golden_objection(findings)?
                .into_iter()
                .for_each(|objection| docket.trial.object(objection));
        }
        Ok(Some(conclude(docket, known_failures, adapter.as_ref())))
    }

    fn check(
        &self,
        submission: Submission,
        scope: &Scope,
        docket: &mut Docket,
    ) -> Result<(), Error> {
        lantern_shader::check(&self.loaded.case, submission, scope, docket)
    }

    fn render(&self, runner: Option<&mut dyn Runner>, out: &Path) -> Result<Vec<String>, Error> {
        let (mut client, mut warnings) =
            (runner.map(|it| self.order.client(&self.reading, it)), Vec::new());
        let files =
            self.loaded.case.render(client.as_mut().map(|it| it as _), out, &mut warnings)?;
        write_rendered(&files, &self.loaded.files).map(|()| warnings)
    }

    fn explain(
        &self,
        spot: &Spot,
        is_whole: bool,
        runner: Option<&mut dyn Runner>,
    ) -> Result<String, Error> {
        let mut client = runner.map(|it| self.order.client(&self.reading, it));
        lantern_shader::explain(
            &self.loaded.case,
            spot,
            is_whole,
            client.as_mut().map(|it| it as _),
        )
    }

    fn bless(&self) -> Result<Option<String>, Error> {
        let (launch, values) = (&self.loaded.case.launch, self.loaded.case.plain_values()?);
        golden::bless(
            self.reading.file,
            &ShaderGolden::new(&self.reading, launch, Snapshot::new(launch, &values)),
        )
    }
}
