//! A case file, read into a subject and the rules for judging it.

mod defines;
mod draw;
mod geometry;
mod lights;
mod maps;
mod material;
mod reach;
mod repeat;
mod rules;
mod scene;
mod shader;
mod sources;
mod steps;
mod term;
mod text;
mod toml_value;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lantern_core::Arithmetic;
use lantern_verdict::{KnownFailure, Observer};

pub(crate) use scene::{LoadedScene, Purpose};
pub(crate) use shader::names_shader_pass;
pub(crate) use steps::{Plan, step_names};
use text::CaseText;
use toml_value::{Remark, Result, Table};

use crate::{CaseFile, Error, Settings};

/// This also bounds a mesh, to about 75,000 triangles. Parsing can take 250 times its size.
const MAX_CASE_BYTES: u64 = 4 << 20;

/// The longest side of a picture.
const MAX_SIDE: u32 = 16_384;

/// A case that is yet to be read, and how that is to be done.
#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub(crate) file: &'a CaseFile,
    pub(crate) settings: &'a Settings,
    pub(crate) observer: Observer,
    /// The files that the last reading has opened.
    pub(crate) opened: RefCell<Vec<PathBuf>>,
}

/// What a case is about, and what every kind of case has.
pub(crate) struct Loaded<T> {
    pub(crate) case: T,
    pub(crate) known_failures: Vec<KnownFailure>,
    /// The files that it reads.
    pub(crate) files: Vec<PathBuf>,
}

impl<'a> Reading<'a> {
    /// With nobody to hear of the work.
    pub(crate) fn new(file: &'a CaseFile, settings: &'a Settings) -> Self {
        Self { file, settings, observer: Observer::default(), opened: RefCell::default() }
    }

    fn note_opened(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.opened.borrow_mut().extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
    }

    /// Reads an image, a model or an array.
    fn asset(&self, path: &Path) -> Result<Vec<u8>, Error> {
        self.note_opened((!self.file.is_built_in).then_some(path));
        Ok(self.file.read(path, lantern_report::MAX_ASSET_BYTES)?.into_owned())
    }

    /// A shader or a model that is given alone is read as a case that says nothing.
    fn read<T>(
        &self,
        keys: &[&str],
        read: impl FnOnce(&mut Reader, Table) -> Result<T>,
    ) -> Result<Loaded<T>, Error> {
        let file = self.file;
        self.opened.replace(Vec::from_iter((!file.is_built_in).then(|| file.path.clone())));
        let is_alone = file.is_bare_shader() || file.is_model();
        let bytes =
            if is_alone { Default::default() } else { file.read(&file.path, MAX_CASE_BYTES)? };
        if !is_alone && !file.is_toml() {
            let kinds = "a case (.toml), a glTF model or a shader (.wgsl, .glsl, .spv and others)";
            return Err(Error::in_file(&file.path, format!("this is not named as {kinds}")));
        }
        let text = str::from_utf8(&bytes).map_err(|cause| {
            Error::in_file(&file.path, format!("a case must be UTF-8 text: {cause}"))
        })?;
        let text = &CaseText::new(&file.path, text);
        let (document, arithmetic) = (text.parse()?, Arithmetic::Precise);
        let mut reader = Reader { reading: self, file, text, arithmetic, warnings: Vec::new() };
        let both = Table::new(document.get_ref(), 0..0, keys)
            .and_then(|root| Ok((rules::known_failures(root)?, read(&mut reader, root)?)));
        let (known_failures, case) = both.map_err(|remark| text.error(remark))?;
        Ok(Loaded { case, known_failures, files: self.opened.borrow().clone() })
    }
}

/// The files that a case reads, as far as it can be read.
pub fn files_read(file: &CaseFile, settings: &Settings) -> Vec<PathBuf> {
    let reading = Reading::new(file, settings);
    match file.is_shader() {
        true if file.has_steps() => {
            drop(reading.plan().map(|it| it.case.chain.survey(&|name| reading.input_file(name))));
        }
        true => drop(reading.shader()),
        false => drop(reading.scene(Purpose::Adapter)),
    }
    reading.opened.take()
}

/// What every part of a case needs to know, and the warnings that the parts add.
struct Reader<'a> {
    reading: &'a Reading<'a>,
    file: &'a CaseFile,
    text: &'a CaseText<'a>,
    /// Of a scene.
    arithmetic: Arithmetic,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn warn(&mut self, remark: &Remark) {
        self.warnings.push(self.text.warning(remark));
    }

    /// Warns of each of `keys` that is given.
    fn unused(&mut self, table: Table, keys: &[&'static str], when: &str) {
        for (key, value) in keys.iter().filter_map(|key| Some((key, table.get(key)?))) {
            self.warn(&value.remark(format!("`{key}` has no effect {when}")));
        }
    }
}
