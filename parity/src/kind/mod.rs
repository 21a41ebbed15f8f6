//! What can be asked of a case, whatever its kind.

mod scene;
mod shader;
mod steps;

use std::path::{Path, PathBuf};

use lantern_drivers::Adapter;
use lantern_image::Scope;
use lantern_report::{CaseResult, Docket, write_whole};
use lantern_shader::{Closure, Launch, Spot, Submission};
use lantern_verdict::{KnownFailure, Observer};

pub(crate) use self::scene::SceneKind;
use self::shader::ShaderKind;
pub(crate) use self::steps::Shared;
use self::steps::StepKind;
use crate::case::Reading;
use crate::runner::Runner;
use crate::{CaseFile, Error, Settings};

/// A scene, a term, a shader or a step.
pub trait Case {
    /// Its result on one adapter, or with none what the CPU finds, if that is anything.
    fn judge(
        &mut self,
        runner: Option<&mut dyn Runner>,
        docket: Docket,
    ) -> Result<Option<CaseResult>, Error>;

    /// Has `docket` hear what another engine made of it.
    fn check(
        &mut self,
        submission: Submission,
        scope: &Scope,
        docket: &mut Docket,
    ) -> Result<(), Error>;

    /// Writes what it gives: on the adapter, or else in the reference. Gives its warnings.
    fn render(&self, runner: Option<&mut dyn Runner>, out: &Path) -> Result<Vec<String>, Error>;

    /// Every value on the way to `spot`. Unless `is_whole`, the middle turns of loops are left out.
    fn explain(
        &self,
        spot: &Spot,
        is_whole: bool,
        runner: Option<&mut dyn Runner>,
    ) -> Result<String, Error>;

    /// Rewrites its golden, and says how the old one differed; `None` if it did not.
    fn bless(&self) -> Result<Option<String>, Error>;
}

/// Opens a case. `observer` hears of the work that is done in this process.
pub fn open<'a>(
    file: &'a CaseFile,
    settings: &'a Settings,
    observer: &Observer,
) -> Result<Box<dyn Case + 'a>, Error> {
    open_with(Reading { observer: observer.clone(), ..Reading::new(file, settings) }, None)
}

/// With `closure`, the case is a shader's function, which is held to that.
pub(crate) fn open_with<'a>(
    reading: Reading<'a>,
    closure: Option<Closure<'a>>,
) -> Result<Box<dyn Case + 'a>, Error> {
    Ok(match reading.file.is_shader() || closure.is_some() {
        true if closure.is_none() && reading.file.has_steps() => Box::new(StepKind::new(reading)?),
        true => Box::new(ShaderKind::new(reading, closure)?),
        false if reading.settings.is_at_lowest_precision => {
            return Err(Error::bad_input(
                "--precision is for a shader, and this case is a scene or a term",
            ));
        }
        false => Box::new(SceneKind(reading)),
    })
}

/// The launch of a case's entry, or those of its steps.
pub(crate) fn launches(reading: &Reading) -> Result<Vec<Launch>, Error> {
    match reading.file.has_steps() {
        true => StepKind::new(reading.clone())?.first_launches(),
        false => Ok(vec![reading.shader()?.case.launch]),
    }
}

/// Ends a trial on `adapter`.
fn conclude(docket: Docket, declared: &[KnownFailure], adapter: Option<&Adapter>) -> CaseResult {
    let is_named = |name: &str| adapter.is_some_and(|it| it.matches(name.trim()));
    docket.close(declared, |names| names.split(',').any(is_named))
}

/// Writes what a case gives, unless that would replace one of its `inputs`.
fn write_rendered(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<(), Error> {
    let inputs: Vec<_> = inputs.iter().flat_map(|input| input.canonicalize()).collect();
    match files.iter().find(|(path, _)| path.canonicalize().is_ok_and(|it| inputs.contains(&it))) {
        Some((path, _)) => {
            Err(Error::in_file(path, "the case reads this file, so it is not replaced"))
        }
        None => files.iter().try_for_each(|(path, bytes)| write_whole(path, bytes)),
    }
}
