//! `[shader]` in a scene: the user's own function in the place of one term.

use std::ops::Range;

use lantern_core::{Scene, Slot};
use lantern_gpu::{Program, Term};
use lantern_scene::SceneCase;
use lantern_shader::Policy;
use lantern_source::{File, PRELUDE, Request, Shader};
use lantern_terms::{CALL, Domain, LinkError, Linked, Part, TermCase, link};

use super::rules::SCENE_TOLERANCE;
use super::toml_value::{Remark, Result, Table, Value};
use super::{Purpose, Reader, sources};
use crate::Error;

impl Reader<'_> {
    pub(super) fn term(
        &mut self,
        root: Table,
        case: &mut SceneCase,
        policy: Policy,
        purpose: Purpose,
    ) -> Result<Option<TermCase>> {
        let Some(value) = root.get("shader") else {
            self.unused(
                root.table("tolerance", SCENE_TOLERANCE)?,
                &["relative", "absolute"],
                "without a [shader]",
            );
            self.unused(root, &["against", "allow"], "without a [shader]");
            return Ok(None);
        };
        let table = value.table(&sources::keys(&["term", "call", "domain"]))?;
        let (named, call) = (table.require("term")?, table.require("call")?);
        let term = named.choice(&Term::NAMED)?;
        if let Some(need) = unmet_need(term, &case.scene) {
            return Err(
                named.remark(format!("this case would never call that term: it needs {need}"))
            );
        }
        let idle: Vec<_> =
            Domain::KEYS.iter().copied().filter(|key| !Domain::applies(key, term)).collect();
        self.unused(table.table("domain", Domain::KEYS)?, &idle, "on this term");
        let domain: Domain = table.optional("domain", Value::deserialize)?.unwrap_or_default();
        if Domain::applies("roughness", term) {
            case.scene.conventions.least_roughness = domain.least_roughness();
        }
        case.scene.conventions.rebuild_z = term == Term::Normal && domain.rebuilds_z == Some(true);
        let against = root.optional("against", |value| match term {
            Term::Sample => Err(value.remark("a `sample` term cannot have a reference of its own")),
            _ => value.table(&sources::keys(&["call"])),
        })?;
        if let Some(against) = against.filter(|it| it.get("files").or(it.get("command")).is_none())
        {
            against.require("call")?;
        }
        if purpose == Purpose::ReferenceOnly {
            return sources::check(table).map(|()| None);
        }

        let request = self.request(table, Request::default())?;
        let function = self.linked(table, term, request.clone(), call)?;
        // What the reference leaves out is as in the function itself.
        let reference = |it: Table| {
            self.linked(it, term, self.request(it, request)?, it.get("call").unwrap_or(call))
        };
        case.program = Program::Own(function.own.clone());
        let theirs = against.map(reference).transpose()?;
        let shaders: Vec<_> = [&function].into_iter().chain(&theirs).map(|it| &it.shader).collect();
        for table in [table].into_iter().chain(against) {
            self.warnings.extend(self.unread_defines(table, &shaders)?);
        }
        Ok(Some(TermCase::new(function, theirs, domain, policy)?))
    }

    fn linked(&self, table: Table, term: Term, request: Request, call: Value) -> Result<Linked> {
        let mut linked =
            link(term, request, call.text()?).map_err(|error| self.blame(table, error))?;
        self.note_sources(Ok(&linked.shader));
        self.point_into_case(&mut linked.shader, table)?;
        Ok(linked)
    }

    fn blame(&self, table: Table, error: LinkError) -> Remark {
        let culprit = match error {
            LinkError::Case { part: Part::Call, .. } => table.get("call"),
            LinkError::Case { part: Part::Prelude, .. } => table.get("prelude"),
            LinkError::Case { part: Part::Sources, .. } => {
                table.get("files").or(table.get("command"))
            }
            LinkError::Source(error) => {
                self.note_sources(Err(&error));
                return Error::from(*error).into();
            }
        };
        culprit.map_or_else(|| table.remark(&error), |value| value.remark(&error))
    }

    /// A hazard in `call` or `prelude` is shown on the case's own line.
    fn point_into_case(&self, shader: &mut Shader, table: Table) -> Result<()> {
        let case = File::new(self.file.path.display().to_string(), self.text.source());
        let byte_order_mark = self.text.source().len() - case.text().len();
        for (key, source) in [("call", CALL), ("prelude", PRELUDE)] {
            let Some(value) = table.get(key) else { continue };
            let Range { start, end } = value.span();
            let within = start - byte_order_mark..end - byte_order_mark;
            shader.relocate(source, value.text()?, &case, within);
        }
        Ok(())
    }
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
