//! `[shader]`: the user's own WGSL in the place of one term.

use std::collections::BTreeMap;
use std::ops::Range;

use lantern_core::{Scene, Slot};
use lantern_gpu::{Program, Term};
use lantern_source::{File, PRELUDE, Shader};
use lantern_terms::{CALL, Domain, Linked, Part, Request, Sources, load};

use super::rules::TOLERANCE_KEYS;
use super::toml_value::{Remark, Result, Table, Value};
use super::{Case, Purpose, Reader};

pub(super) const MAX_FILES: usize = 1024;

impl Reader<'_> {
    pub(super) fn shader(&mut self, root: Table, case: &mut Case) -> Result<()> {
        let Some(value) = root.get("shader") else {
            let tolerance = root.table("tolerance", TOLERANCE_KEYS)?;
            self.unused(tolerance, &["relative", "absolute"], "without a [shader]");
            self.unused(root, &["against"], "without a [shader]");
            return Ok(());
        };
        let table = value.table(&[
            "term", "files", "command", "prelude", "defines", "include", "call", "domain",
        ])?;
        let (term, call) = (table.require("term")?, table.require("call")?);
        let request = Request {
            term: term.choice(&Term::NAMED)?,
            sources: self.sources(table)?,
            prelude: table.optional("prelude", Value::text)?.unwrap_or_default().to_owned(),
            defines: table.optional("defines", defines)?.unwrap_or_default(),
            include: table
                .optional("include", |it| {
                    it.list(|folder| Ok(self.file.folder().join(folder.path()?)))
                })?
                .unwrap_or_default(),
            call: call.text()?.to_owned(),
        };
        if let Sources::Files(files) = &request.sources {
            self.images.extend_from_slice(files);
        }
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
        table.update("domain", &mut case.term.domain, Value::deserialize)?;
        if Domain::applies("roughness", request.term) {
            case.scene.conventions.least_roughness = case.term.domain.least_roughness();
        }
        case.scene.conventions.rebuild_z =
            request.term == Term::Normal && case.term.domain.rebuilds_z == Some(true);
        let against = root.get("against").map(|it| self.against(it, &request)).transpose()?;
        if self.purpose == Purpose::Adapter {
            let (function, program) = self.linked(table, &request)?;
            (case.term.function, case.program) = (Some(function), program);
            case.term.against =
                against.map(|(table, request)| self.linked(table, &request)).transpose()?;
        }
        Ok(())
    }

    /// A function, and the passes with it in its term's place.
    fn linked(&mut self, table: Table, request: &Request) -> Result<(Linked, Program)> {
        let both = load(request).and_then(|function| Ok((function.own_term()?, function)));
        match &both {
            Ok((_, Linked { shader, .. })) => {
                self.images.extend(shader.files().iter().flat_map(|it| it.path()).map(Into::into));
            }
            Err(lantern_terms::Error::Wgsl(error)) => self.images.extend_from_slice(error.paths()),
            Err(_) => {}
        }
        let (own, mut function) = both.map_err(|it| blame(table, it))?;
        self.point_into_case(&mut function.shader, table)?;
        Ok((function, Program::Own(own)))
    }

    /// A hazard in `call` or `prelude` is shown on the case's own line.
    fn point_into_case(&self, shader: &mut Shader, table: Table) -> Result<()> {
        let case = File::new(self.file.path.display().to_string(), self.text);
        let byte_order_mark = self.text.len() - case.text().len();
        for (key, source) in [("call", CALL), ("prelude", PRELUDE)] {
            let Some(value) = table.get(key) else { continue };
            let Range { start, end } = value.span();
            let within = start - byte_order_mark..end - byte_order_mark;
            shader.relocate(source, value.text()?, &case, within);
        }
        Ok(())
    }

    /// The user's own reference. What it leaves out is as in `own`.
    fn against<'t>(&self, value: Value<'t>, own: &Request) -> Result<(Table<'t>, Request)> {
        if own.term == Term::Sample {
            return Err(value.remark("a `sample` term cannot have a reference of its own"));
        }
        let (table, mut request) =
            (value.table(&["files", "command", "prelude", "call"])?, own.clone());
        if table.get("files").or(table.get("command")).is_some() {
            request.sources = self.sources(table)?;
        } else {
            table.require("call")?;
        }
        table.update("prelude", &mut request.prelude, |it| Ok(it.text()?.to_owned()))?;
        table.update("call", &mut request.call, |it| Ok(it.text()?.to_owned()))?;
        Ok((table, request))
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

/// Each value as source text.
pub(super) fn defines(table: Value) -> Result<BTreeMap<String, String>> {
    let define = |(name, value)| match value {
        toml::Value::String(text) => Ok((name, text)),
        toml::Value::Array(_) | toml::Value::Table(_) => {
            Err(table.remark(format!("`{name}` must be a boolean, a number or text in quotes")))
        }
        other => Ok((name, other.to_string())),
    };
    table.deserialize::<BTreeMap<String, toml::Value>>()?.into_iter().map(define).collect()
}

/// What `scene` lacks, if its picture would be the same whatever the term did.
fn unmet_need(term: Term, scene: &Scene) -> Option<&'static str> {
    let has_normal_map =
        scene.materials.iter().any(|material| material.map(Slot::Normal).is_some());
    let (is_met, need) = match term {
        Term::Sample => (scene.maps().next().is_some(), "a map"),
        Term::Normal => (scene.pass.uses_normals() && has_normal_map, "a normal map"),
        _ => (scene.pass.is_lit() && !scene.lights.is_empty(), "the pbr pass and a light"),
    };
    (!is_met).then_some(need)
}

fn blame(table: Table, error: lantern_terms::Error) -> Remark {
    let culprit = match error {
        lantern_terms::Error::Case { part: Part::Call, .. } => table.get("call"),
        lantern_terms::Error::Case { part: Part::Prelude, .. } => table.get("prelude"),
        // It points at a line of the user's own file already.
        lantern_terms::Error::Wgsl(error) => return crate::Error::from(*error).into(),
        lantern_terms::Error::CouldNotRun(_) => {
            return Remark { error: crate::Error::could_not_run(error), ..table.remark("") };
        }
        _ => table.get("files").or(table.get("command")),
    };
    culprit.map_or_else(|| table.remark(&error), |value| value.remark(&error))
}
