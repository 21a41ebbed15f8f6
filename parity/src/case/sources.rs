//! The keys that say where a shader's source is, which `[shader]` and `[against]` share.

use std::collections::BTreeMap;
use std::path::Path;

use lantern_core::Pass;
use lantern_gpu::Program;
use lantern_source::{File, MAX_FILES, Request, Shader};

use super::toml_value::{Remark, Result, Table, Value};
use super::{MAX_CASE_BYTES, Reader};
use crate::Error;

/// In the place of a file, it names the source of Lantern's own PBR pass.
const FLOAT_PBR: &str = "lantern:float-pbr";
/// The keys of a table that has a source, and these.
pub(super) fn keys(more: &[&'static str]) -> Vec<&'static str> {
    [&["files", "command", "prelude", "defines", "include"], more].concat()
}

/// What can be found wrong with those keys before any source is read.
pub(super) fn check(table: Table) -> Result<()> {
    match table.get("files").and(table.get("command")) {
        Some(command) => Err(command.remark("a shader has `files` or `command`, not both")),
        None => table.optional("files", |files| files.list(Value::path)).map(drop),
    }
}

impl Reader<'_> {
    /// `request`, with what `table` says in place of its own parts.
    pub(super) fn request(&self, table: Table, mut request: Request) -> Result<Request> {
        let text = |value: Value| Ok(value.text()?.to_owned());
        check(table)?;
        match (table.get("files"), table.get("command")) {
            (_, Some(command)) => {
                let output = File::from_command(&command.list(text)?, self.file.folder());
                let span = Some(command.span());
                request.files = vec![output.map_err(|it| Remark { span, error: it.into() })?];
            }
            (Some(files), None) => {
                request.files = files.at_most(MAX_FILES)?.list(|name| self.named_source(name))?;
            }
            (None, None) => {}
        }
        table.update("prelude", &mut request.prelude, text)?;
        table.update("entry", &mut request.entry, |value| text(value).map(Some))?;
        table.update("defines", &mut request.defines, defines)?;
        table.update("include", &mut request.include, |folders| {
            folders.list(|folder| Ok(self.file.beside(&folder.path()?)))
        })?;
        Ok(request)
    }

    pub(super) fn named_source(&self, name: Value) -> Result<File> {
        if name.text()? == FLOAT_PBR {
            return Ok(File::new("float-pbr.wgsl", Program::Float.source(Pass::Pbr)));
        }
        self.source_file(&self.file.beside(&name.path()?))
            .map_err(|remark| name.remark(remark.error))
    }

    pub(super) fn source_file(&self, path: &Path) -> Result<File> {
        if !self.file.is_built_in {
            return self.file_on_disk(path);
        }
        let bytes = self.file.read(path, MAX_CASE_BYTES)?;
        Ok(File::new(format!("parity/cases/{}", path.display()), String::from_utf8_lossy(&bytes)))
    }

    pub(super) fn file_on_disk(&self, path: &Path) -> Result<File> {
        self.reading.note_opened([path]);
        Ok(File::read(path).map_err(Error::from)?)
    }

    /// Notes the files that a shader was read from, or that could mend it.
    pub(super) fn note_sources(&self, loaded: Result<&Shader, &lantern_source::Error>) {
        match loaded {
            Ok(shader) => self.reading.note_opened(shader.files().iter().flat_map(File::path)),
            Err(error) => self.reading.note_opened(&error.paths),
        }
    }
}

/// Each value as source text.
fn defines(table: Value) -> Result<BTreeMap<String, String>> {
    let define = |(name, value)| match value {
        toml::Value::String(text) => Ok((name, text)),
        toml::Value::Array(_) | toml::Value::Table(_) => {
            Err(table.remark(format!("`{name}` must be a boolean, a number or text in quotes")))
        }
        other => Ok((name, other.to_string())),
    };
    table.deserialize::<BTreeMap<String, toml::Value>>()?.into_iter().map(define).collect()
}
