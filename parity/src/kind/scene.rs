//! A scene, or a term in one. Its ranges are derived where its picture needs them, so whatever
//! involves an adapter is done beside the device.

use std::borrow::Cow;
use std::path::Path;

use lantern_core::{Picture, Pixel, render};
use lantern_gpu::Device;
use lantern_image::{Alpha, Scope, encode_png};
use lantern_report::{CaseResult, Docket, Timing};
use lantern_scene::SceneSubject;
use lantern_shader::{Spot, Submission};

use super::{Case, conclude, write_rendered};
use crate::case::{Loaded, LoadedScene, Purpose, Reading};
use crate::files::read_screenshot;
use crate::golden::{Guard, Record};
use crate::runner::{Runner, Task};
use crate::{Error, Settings};

pub(crate) struct SceneKind<'a>(pub(crate) Reading<'a>);

impl SceneKind<'_> {
    pub(crate) fn judge_on(
        &self,
        device: &mut Device,
        mut docket: Docket,
    ) -> Result<CaseResult, Error> {
        device.take_busy_time();
        device.announce("loading", 0.0);
        let Loaded { case: LoadedScene { scene, term }, known_failures, .. } =
            self.0.scene(Purpose::Adapter)?;
        let reference = match term {
            Some(term) => {
                term.hear(&scene, device, &mut docket)?;
                // A golden is of the case as it is written, whatever the sweep has found.
                None
            }
            None => {
                device.announce("shading the reference", 0.1);
                let mut subject = SceneSubject::new(
                    &scene,
                    &Scope::default(),
                    Some(device),
                    &mut docket.result,
                    docket.out,
                )?;
                docket.trial.hear(&mut subject);
                Some(subject.reference().clone())
            }
        };
        let replay = |record: &Record| match record.resized == self.0.settings.size {
            true => Ok(reference
                .as_ref()
                .map_or_else(|| Cow::Owned(render(&scene.scene)), Cow::Borrowed)),
            false => self.reference_as(record),
        };
        Guard::new(&self.0, Record::default(), &replay).hold(&mut docket)?;
        docket.result.timing.adapter_ms = Timing::of(device.take_busy_time());
        let mut result = conclude(docket, &known_failures, Some(device.adapter()));
        let differs = result.deterministic == Some(false);
        result
            .warnings
            .extend(differs.then(|| "a second run on the adapter gave other bytes".into()));
        Ok(result)
    }

    fn reference_as(&self, record: &Record) -> Result<Cow<'static, Picture>, Error> {
        let settings = Settings { size: record.resized, ..self.0.settings.clone() };
        let loaded = Reading::new(self.0.file, &settings).scene(Purpose::ReferenceOnly)?;
        Ok(Cow::Owned(render(&loaded.case.scene.scene)))
    }

    pub(crate) fn render_on(
        &self,
        device: Option<&mut Device>,
        out: &Path,
    ) -> Result<Vec<String>, Error> {
        let Loaded { case: LoadedScene { scene: case, .. }, files, .. } =
            self.0.scene(Purpose::of(&device))?;
        if out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
            return Err(Error::in_file(
                out,
                "a scene's picture is a PNG, so its name must end in .png",
            ));
        }
        let picture = match device {
            Some(device) => {
                device.run("drawing", |gpu| gpu.draw(&case.scene, &case.program))?.picture
            }
            None => render(&case.scene),
        };
        let png = encode_png(case.scene.size.width, case.scene.size.height, picture.bytes());
        write_rendered(&[(out.to_owned(), png)], &files).map(|()| case.warnings)
    }

    pub(crate) fn explain_on(
        &self,
        device: Option<&mut Device>,
        pixel: Pixel,
    ) -> Result<String, Error> {
        let LoadedScene { scene, term } = self.0.scene(Purpose::of(&device))?.case;
        let fitted = term.map(|term| term.fitted(&scene)).transpose()?;
        fitted.unwrap_or(scene).explain(&self.0.file.name, pixel, device)
    }
}

impl Case for SceneKind<'_> {
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        docket: Docket,
    ) -> Result<Option<CaseResult>, Error> {
        let task = Task::Judge { result: docket.result.into(), out: docket.out.map(Into::into) };
        runner.map(|runner| runner.ask(&self.0, task)).transpose()
    }

    fn check(
        &mut self,
        submission: Submission,
        scope: &Scope,
        docket: &mut Docket,
    ) -> Result<(), Error> {
        let (case, mut scope) = (self.0.scene(Purpose::ReferenceOnly)?.case.scene, scope.clone());
        let picture = match submission {
            Submission::Picture(picture) => picture.clone(),
            Submission::Path(path) => {
                let screenshot = read_screenshot(path)?;
                if !screenshot.has_alpha {
                    scope.alpha = Alpha::AbsentFrom(path.display().to_string());
                }
                screenshot.picture
            }
        };
        case.check(picture, &scope, docket)
    }

    fn render(&self, runner: Option<&mut dyn Runner>, out: &Path) -> Result<Vec<String>, Error> {
        match runner {
            Some(runner) => runner.ask(&self.0, Task::Draw { out: out.to_owned() }),
            None => self.render_on(None, out),
        }
    }

    fn explain(
        &self,
        spot: &Spot,
        _: bool,
        runner: Option<&mut dyn Runner>,
    ) -> Result<String, Error> {
        match (spot, runner) {
            (&Spot::Pixel(Pixel { x, y }), Some(runner)) => {
                runner.ask(&self.0, Task::Explain { x, y })
            }
            (&Spot::Pixel(pixel), None) => self.explain_on(None, pixel),
            (Spot::Named(name), _) => {
                // A shader's case that cannot be read comes here too.
                self.0.scene(Purpose::ReferenceOnly)?;
                Err(Error::bad_input(format!(
                    "`{name}` is no pixel: expected two whole numbers, as in 64,32"
                )))
            }
        }
    }

    fn bless(&self) -> Result<Option<String>, Error> {
        Guard::new(&self.0, Record::default(), &|record| self.reference_as(record)).bless()
    }
}
