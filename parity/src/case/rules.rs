//! How a case is judged: `gpu`, `[tolerance]`, `[[allow]]` and `[[known_failure]]`.

use lantern_core::Arithmetic;
use lantern_gpu::Program;
use lantern_image::Scope;
use lantern_interp::HazardKind;
use lantern_scene::{SceneCase, Tolerance};
use lantern_shader::{Allowance, Policy};
use lantern_verdict::{KnownFailure, Margin, Profile};

use super::toml_value::{Result, Table, Value};
use super::{Reader, Reading};
use crate::command;

pub(super) const SHADER_TOLERANCE: &[&str] =
    &["profile", "relative", "absolute", "narrow", "max_error"];
pub(super) const SCENE_TOLERANCE: &[&str] =
    &["max", "mae", "profile", "relative", "absolute", "narrow"];

impl Reader<'_> {
    /// `keys` are those that `[tolerance]` may have.
    pub(super) fn policy(&self, root: Table, keys: &[&str]) -> Result<Policy> {
        let tolerance = root.table("tolerance", keys)?;
        let size = |key| tolerance.optional(key, |value| value.real(0.0..=f32::MAX.into()));
        let profile = tolerance.choice("profile", &Profile::NAMED, Profile::default())?;
        let Reading { settings, observer, .. } = self.reading;
        let init = command::line(&["init", &self.file.argument()]);
        Ok(Policy {
            scope: Scope::default(),
            profile: settings.profile.unwrap_or(profile),
            margin: Margin {
                relative: size("relative")?.unwrap_or(0.0),
                absolute: size("absolute")?.unwrap_or(0.0),
            },
            narrow: tolerance.optional("narrow", |value| value.real(0.0..=1.0))?,
            max_error: size("max_error")?,
            is_alone: false,
            judges_sampler: false,
            allowances: allowances(root)?,
            strict: settings.strict,
            is_exhaustive: settings.is_exhaustive,
            search: settings.search.unwrap_or(1.0),
            mutants: settings.mutants,
            work_limit: settings.work_limit,
            remedy: match self.file.is_bare_shader() {
                true => format!("write them down with `{init}`"),
                false => "give them under [inputs]".to_owned(),
            },
            drift: None,
            observer: observer.clone(),
        })
    }
}

pub(super) fn integer_twin(root: Table, case: &mut SceneCase) -> Result<()> {
    let objection = match &case.scene {
        scene if scene.arithmetic != Arithmetic::Classic => {
            "is a twin of `arithmetic = \"classic\"` only"
        }
        scene if scene.geometry.mesh().is_some() => "draws only the shapes `screen` and `sphere`",
        _ if root.get("shader").is_some() => "cannot take a [shader]",
        _ => {
            (case.program, case.tolerance) = (Program::Integer, Tolerance::Exact);
            return Ok(());
        }
    };
    Err(root.require("gpu")?.remark(format!("the integer twin {objection}")))
}

pub(super) fn tolerance(root: Table, case: &mut SceneCase) -> Result<()> {
    let table = root.table("tolerance", SCENE_TOLERANCE)?;
    let max = table.optional("max", |value| value.real(0.0..=255.0))?.map(|levels| levels as u8);
    let mae = table.optional("mae", |value| value.real(0.0..=255.0))?;
    if max.is_some() || mae.is_some() {
        if let Some(profile) = table.get("profile") {
            return Err(profile.remark(
                "a profile belongs to the derived tolerance, which `max` and `mae` replace",
            ));
        }
        case.tolerance = Tolerance::Fixed { max, mae };
    }
    Ok(())
}

pub(super) fn known_failures(root: Table) -> Result<Vec<KnownFailure>> {
    let read = |table: Table| {
        let adapter = table.require("adapter")?.text()?.to_owned();
        Ok(KnownFailure { adapter, reason: reason(table, "a known failure")? })
    };
    root.tables("known_failure", &["adapter", "reason"])?.into_iter().map(read).collect()
}

fn allowances(root: Table) -> Result<Vec<Allowance>> {
    let kinds = HazardKind::ALL.map(|kind| (kind.name(), kind));
    let read = |table: Table| {
        Ok(Allowance {
            kind: table.require("hazard")?.choice(&kinds)?,
            reason: reason(table, "an allowed hazard")?,
            is_shared: false,
            function: table.optional("function", Value::text)?.map(str::to_owned),
            line: table.optional("line", |value| value.whole(1..=u32::MAX))?,
        })
    };
    root.tables("allow", &["hazard", "function", "line", "reason"])?.into_iter().map(read).collect()
}

fn reason(table: Table, what: &str) -> Result<String> {
    let value = table.require("reason")?;
    match value.text()?.trim() {
        "" => Err(value.remark(format!("{what} needs a reason"))),
        reason => Ok(reason.to_owned()),
    }
}
