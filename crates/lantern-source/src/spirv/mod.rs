//! SPIR-V for Vulkan, from any compiler.
//!
//! Lantern has its own [`reader`], since naga's drops in silence much of what its IR has no word for.
//! Each opcode, operand, decoration and mode is either named here, or refused by its name.
//!
//! <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html>

mod binary;
mod constants;
mod debug;
mod flatten;
mod index;
mod layout;
mod lower;
mod precision;
mod reader;
mod refusal;
mod support;
mod textures;
mod types;
mod variables;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lantern_ir::Precisions;
use spirv::{Op, Word};

use self::binary::{Instruction, Line};
pub(crate) use self::flatten::Slots;
pub use self::flatten::{COLUMN, COMPONENT, Slot};
use self::index::Index;
pub(crate) use self::precision::{Owner, Qualifiers};
pub(crate) use self::reader::Buffer;
use self::reader::Reading;
use crate::error::Problem;
use crate::library::Library;
use crate::map::{Origin, SourceMap};
use crate::{Error, File, Language, Request, Shader, with_deep_stack};

/// The variable, never written, that a function returns if it ends without a `return`.
pub const MISSING_RESULT: &str = "return";
/// The name of a workgroup size that only the host knows, and what it is made up as: the most that every
/// Vulkan device allows.
pub const OPEN_WORKGROUP_SIZE: (&str, u32) = ("local_size_x", 128);
/// Follows a name that would clash with one of GLSL's own, or with the user's.
pub(crate) const SUFFIX: &str = "_lantern_renamed";
/// Follows a uniform's name in that of the variable that holds its initialiser.
pub(crate) const INITIAL: &str = "_lantern_initial";
/// Ends the name of a variable whose store says that the variable before it is declared there.
pub(crate) const UNSET: &str = "_lantern_unset";
/// Where `gl_FragData[0]` is declared, out of the way of the shader's own outputs.
pub(crate) const FIRST_COLOR: Word = 16;

/// The names of the inputs that a case gives, each with its value if that is one number.
pub type Given = BTreeMap<String, Option<f64>>;

/// A binary and its entry, which can be read again with other inputs [`Given`].
#[derive(Debug)]
pub(crate) struct Binary {
    instructions: Vec<Instruction>,
    entry: Option<String>,
    name: String,
    pub language: Language,
    pub precisions: Precisions,
}

pub(crate) fn load(request: &Request, words: &[Word]) -> Result<Shader, Error> {
    let library = Library::new(request)?;
    let mut binary = Binary::new(words, request.entry.as_deref(), library.name(), &library.map)?;
    let (sources, mut embedded) = (debug::take(&mut binary.instructions), HashMap::new());
    binary.load(library.map, None, |map, (file, line)| {
        let source = sources.get(&file)?;
        let known = (!source.text.is_empty()).then(|| {
            *embedded.entry(file).or_insert_with(|| {
                map.files.push(File::new(&source.name, &source.text));
                map.files.len() - 1
            })
        });
        let place = known.and_then(|file| map.line(file, line));
        Some(place.map_or_else(|| Origin::Line { file: source.name.clone(), line }, Origin::Text))
    })
}

/// Loads what glslang made of one text. `origin` tells where each line of that came from.
pub(crate) fn load_compiled(
    words: &[Word],
    entry: Option<&str>,
    name: &str,
    map: SourceMap,
    qualifiers: &dyn Qualifiers,
    origin: impl Fn(&SourceMap, u32) -> Option<Origin>,
) -> Result<Shader, Error> {
    let mut binary = Binary { language: Language::Glsl, ..Binary::new(words, entry, name, &map)? };
    debug::take(&mut binary.instructions);
    binary.load(map, Some(qualifiers), |map, (_, line)| origin(map, line))
}

pub(crate) fn entry_points(request: &Request, words: &[Word]) -> Result<Vec<String>, Error> {
    let library = Library::new(request)?;
    let Binary { instructions, .. } = Binary::new(words, None, library.name(), &library.map)?;
    Ok(instructions.iter().filter(|it| it.op == Op::EntryPoint).map(|it| it.text(2)).collect())
}

impl Binary {
    fn new(
        words: &[Word],
        entry: Option<&str>,
        name: &str,
        map: &SourceMap,
    ) -> Result<Self, Error> {
        let instructions = binary::read(words)
            .map_err(|cause| map.error(&Problem::new(format!("cannot read {name}: {cause}"))))?;
        Ok(Self {
            instructions,
            entry: entry.map(Into::into),
            name: name.into(),
            language: Language::Spirv,
            precisions: Precisions::default(),
        })
    }

    /// Makes each instruction a piece of `map`, and reads the binary with its own constants.
    fn load(
        self,
        mut map: SourceMap,
        qualifiers: Option<&dyn Qualifiers>,
        mut origin: impl FnMut(&mut SourceMap, Line) -> Option<Origin>,
    ) -> Result<Shader, Error> {
        for it in &self.instructions {
            let known = it.line.and_then(|line| origin(&mut map, line));
            let origin = known.unwrap_or_else(|| Origin::Line { file: self.name.clone(), line: 0 });
            map.pieces.extend(it.span.to_range().map(|range| (range, origin)));
        }
        let index = Index::new(&self.instructions);
        for function in &index.functions {
            let id = function[0].at(1);
            let name = index.name((id, None)).unwrap_or_else(|| format!("%{id}"));
            let whole = naga::Span::total_span(function.iter().map(|it| it.span));
            map.functions.extend(whole.to_range().map(|range| (range, name)));
        }
        let has_constants = !constants::settable(&index).is_empty();
        let precisions = precision::find(&index, qualifiers, &mut map);
        let binary = Arc::new(Self { precisions, ..self });
        match binary.clone().read(&Given::new(), map.clone()) {
            // What its own constants lead to need not be there with a case's.
            Err(error) if has_constants && error.span.is_defined() => Shader::unread(binary, map),
            read => read,
        }
    }

    pub(crate) fn read(self: Arc<Self>, given: &Given, map: SourceMap) -> Result<Shader, Error> {
        const BYTES_PER_INSTRUCTION: usize = 16;
        with_deep_stack(BYTES_PER_INSTRUCTION * self.instructions.len(), move || {
            let read = reader::read(&self.instructions, self.entry.as_deref(), &self.name, given);
            let Reading { mut module, buffers, tables } = read.map_err(|refusal| {
                let span = refusal.labels.first().map(|&(span, _)| span).unwrap_or_default();
                Error { span, ..map.error(&map.trace(refusal)) }
            })?;
            let slots = flatten::flatten(&mut module).map_err(|problem| map.error(&problem))?;
            Ok(Shader::new(module, self.language, map)?
                .of_binary(self, buffers, tables)
                .with_slots(slots))
        })?
    }
}
