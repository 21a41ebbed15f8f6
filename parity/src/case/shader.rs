//! `[shader]`: the user's own WGSL in the place of one term.

use lantern_core::{Pass, Scene, Slot};
use lantern_gpu::{Program, Term};
use lantern_report::Cause;
use lantern_wgsl::{Domain, Part, Request, Sources, link};

use super::toml_value::{Remark, Result, Table, Value};
use super::{Case, Purpose, Reader};

const MAX_FILES: usize = 1024;

impl Reader<'_> {
    pub(super) fn shader(&mut self, root: Table, case: &mut Case) -> Result<()> {
        let Some(value) = root.get("shader") else { return Ok(()) };
        let table = value.table(&["term", "files", "command", "prelude", "call", "domain"])?;
        let (term, call) = (table.require("term")?, table.require("call")?);
        let request = Request {
            term: term.choice(&Term::NAMED)?,
            sources: self.sources(table)?,
            prelude: table.optional("prelude", Value::text)?.unwrap_or_default().to_owned(),
            call: call.text()?.to_owned(),
        };
        if let Some(need) = unmet_need(request.term, &case.scene) {
            return Err(
                term.remark(format!("this case would never call that term: it needs {need}"))
            );
        }
        let idle: Vec<_> = Domain::KEYS
            .iter()
            .copied()
            .filter(|key| !Domain::applies(key, request.term))
            .collect();
        self.unused(table.table("domain", Domain::KEYS)?, &idle, "on this term");
        table.update("domain", &mut case.domain, Value::deserialize)?;
        if Domain::applies("roughness", request.term) {
            case.scene.conventions.least_roughness = case.domain.least_roughness();
        }
        case.scene.conventions.rebuild_z =
            request.term == Term::Normal && case.domain.rebuilds_z == Some(true);
        if self.purpose == Purpose::Adapter {
            case.program = Program::Own(link(&request).map_err(|error| blame(table, error))?);
        }
        Ok(())
    }

    fn sources(&self, table: Table) -> Result<Sources> {
        let folder = self.file.folder();
        match (table.get("files"), table.get("command")) {
            (Some(_), Some(command)) => {
                Err(command.remark("a shader has `files` or `command`, not both"))
            }
            (None, Some(command)) => {
                let arguments = command.list(|argument| Ok(argument.text()?.to_owned()))?;
                Ok(Sources::Command { arguments, folder: folder.to_owned() })
            }
            (Some(files), None) => files
                .at_most(MAX_FILES)?
                .list(|file| Ok(folder.join(file.path()?)))
                .map(Sources::Files),
            (None, None) => Ok(Sources::Files(Vec::new())),
        }
    }
}

/// What `scene` lacks, if its picture would be the same whatever the term did.
fn unmet_need(term: Term, scene: &Scene) -> Option<&'static str> {
    let has_normal_map =
        scene.materials.iter().any(|material| material.map(Slot::Normal).is_some());
    let (is_met, need) = match term {
        Term::Sample => (scene.maps().next().is_some(), "a map"),
        Term::Normal => (scene.pass != Pass::Filter && has_normal_map, "a normal map"),
        _ => (scene.pass == Pass::Pbr && !scene.lights.is_empty(), "the pbr pass and a light"),
    };
    (!is_met).then_some(need)
}

fn blame(table: Table, error: lantern_wgsl::Error) -> Remark {
    let culprit = match error {
        lantern_wgsl::Error::Case { part: Part::Call, .. } => table.get("call"),
        lantern_wgsl::Error::Case { part: Part::Prelude, .. } => table.get("prelude"),
        // It points at a line of the user's own file already.
        lantern_wgsl::Error::Wgsl(message) => return Remark::new(None, message),
        lantern_wgsl::Error::TimedOut { .. } => {
            return Remark { cause: Cause::CouldNotRun, ..table.remark(error) };
        }
        _ => table.get("files").or(table.get("command")),
    };
    culprit.map_or_else(|| table.remark(&error), |value| value.remark(&error))
}
