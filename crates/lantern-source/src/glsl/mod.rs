//! GLSL of every version, and Shadertoy's form of it.
//!
//! 1. Each [`unit`] is [`preprocess`]ed as its own compiler would, and split by its [`syntax`].
//! 2. The units are [`link`]ed, and cut down to what the entry can [`reach`].
//! 3. That is rewritten in Vulkan's [`dialect`], as a [`text`] that [`glslang`] compiles to SPIR-V.
//! 4. The instructions get the [`places`] of the [`expressions`] that they were made from.

mod advice;
mod colors;
mod dialect;
mod expressions;
mod glslang;
mod integer;
mod link;
mod loops;
mod overloads;
mod places;
mod plain;
mod preprocess;
mod reach;
mod samplers;
mod shadertoy;
mod stage;
mod syntax;
mod text;
mod token;
mod uniforms;
mod unit;
mod version;

pub use self::glslang::fetch_glslang;
pub(crate) use self::stage::is_stage_extension;

use self::expressions::Expressions;
use self::stage::Stage;
use self::syntax::{Function, Item};
use self::text::Text;
use self::token::Token;
use self::unit::Unit;
use self::version::Version;
use crate::error::Problem;
use crate::map::{Origin, SourceMap};
use crate::shader::no_such_entry;
use crate::spirv::{self, SUFFIX};
use crate::{Error, Request, Shader};

const MAIN: &str = "main";

pub(crate) fn entry_points(request: &Request) -> Result<Vec<String>, Error> {
    let names = function_names(&unit::units(request)?.1);
    let has_main = names.iter().any(|name| name == MAIN || name == shadertoy::ENTRY);
    Ok(Vec::from_iter(has_main.then(|| MAIN.into())))
}

pub(crate) fn load(request: &Request) -> Result<Shader, Error> {
    let (library, units) = unit::units(request)?;
    let (name, stage) = (library.name().to_owned(), Stage::of(&library, &units)?);
    let map = library.map;
    let error = |problem| advice::error(problem, &map, &request.defines);
    let entry = Entry::find(request.entry.as_deref(), &units, &name, &map).map_err(error)?;
    let program = Program::new(units, stage, entry).map_err(error)?;
    let (text, words) = program.compile()?.map_err(error)?;
    let expressions = Expressions::of(&text.tokens);
    let words = places::by_expression(&words, &text, &expressions);
    let origin = |map: &SourceMap, line: u32| {
        Some(Origin::Text(expressions.place(line.checked_sub(1)? as usize, &text.tokens, map)))
    };
    let name_in_module = if let Entry::Plain(function) = entry { function } else { MAIN };
    spirv::load_compiled(&words, Some(name_in_module), &name, map, origin)
}

fn function_names(units: &[Unit]) -> Vec<String> {
    let functions = units.iter().flat_map(|unit| Function::defined(&unit.items));
    let mut names: Vec<_> = functions.map(|(_, function)| function.name.text.clone()).collect();
    names.dedup();
    names
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry<'a> {
    Main,
    /// A `mainImage` with no `main`.
    Shadertoy,
    Plain(&'a str),
}

impl<'a> Entry<'a> {
    fn find(
        wanted: Option<&'a str>,
        units: &[Unit],
        shader: &str,
        map: &SourceMap,
    ) -> Result<Self, Problem> {
        let names = function_names(units);
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        match wanted.unwrap_or(MAIN) {
            MAIN if has(MAIN) => Ok(Self::Main),
            MAIN | shadertoy::ENTRY if has(shadertoy::ENTRY) && !has(MAIN) => Ok(Self::Shadertoy),
            function if has(function) => Ok(Self::Plain(function)),
            function => {
                let mut problem = no_such_entry(wanted, shader, &names);
                let is_written = |text: &str| text.contains(&format!(" {function}("));
                if map.files.iter().any(|file| is_written(file.text())) {
                    let advice =
                        "stands under a condition that is off, a case's `defines` can turn it on";
                    problem = problem.note(format!("if `{function}` {advice}"));
                }
                Err(problem)
            }
        }
    }
}

/// The linked units, in Vulkan's GLSL.
struct Program {
    version: Version,
    stage: Stage,
    directives: Vec<Vec<Token>>,
    header: String,
    items: Vec<Item>,
    footer: String,
    /// The function that all else is reached from, as it is now spelled.
    root: String,
    is_plain: bool,
}

impl Program {
    fn new(units: Vec<Unit>, stage: Stage, entry: Entry) -> Result<Self, Problem> {
        let versions = units.iter().map(|unit| unit.version.unwrap_or(Version::UNSAID));
        let earliest = versions.clone().min().unwrap_or(Version::UNSAID);
        let version = versions.fold(Version::COMPILED, Version::max);
        let has_image = function_names(&units).iter().any(|name| name == shadertoy::ENTRY);
        let (directives, mut units): (Vec<_>, Vec<_>) =
            units.into_iter().map(|unit| (unit.directives, unit.items)).unzip();
        for items in &mut units {
            dialect::drop_precision(items);
            dialect::respell_storage(items, stage);
        }
        let mut items = link::link(units)?;
        let root = match entry {
            Entry::Main => MAIN,
            Entry::Shadertoy => shadertoy::ENTRY,
            Entry::Plain(function) => function,
        };
        reach::drop_functions(&mut items, root);
        reach::check_bodies(&items)?;

        dialect::respell_names(&mut items, earliest);
        let mut header = overloads::keep_old_forms(&mut items, earliest);
        header += &(colors::declare(&mut items)? + &dialect::depth_range(&items));
        if has_image {
            header += &shadertoy::inputs(&items);
        }
        uniforms::bind_blocks(&mut items);
        let items = samplers::hoist(items)?;
        let is_root = |it: &Function| it.name.text.trim_end_matches(SUFFIX) == root;
        let found = Function::defined(&items).find(|(_, function)| is_root(function));
        let root = found.as_ref().map_or(root, |(_, function)| &function.name.text).to_owned();
        let footer = match (entry, found) {
            (Entry::Shadertoy, _) => shadertoy::main(),
            (Entry::Plain(_), Some((item, function))) => plain::wrapper(item, &function),
            _ => String::new(),
        };
        let (directives, is_plain) = (directives.concat(), matches!(entry, Entry::Plain(_)));
        Ok(Self { version, stage, directives, header, items, footer, root, is_plain })
    }

    /// The text and its SPIR-V. As long as an error may lie in unused code, it goes on without that.
    fn compile(mut self) -> Result<Result<(Text, Vec<u32>), Problem>, Error> {
        let mut in_overload = None;
        loop {
            let marked = self.items.iter().map(|item| {
                [loops::with_resets(item), uniforms::twin(item).unwrap_or_default()].concat()
            });
            let marked: Vec<_> = marked.collect();
            let text =
                Text::new(self.version, &self.directives, &self.header, &marked, &self.footer);
            let complaint = match glslang::compile(&text.glsl, self.stage, self.is_plain)? {
                Ok(words) => return Ok(Ok((text, words))),
                Err(complaint) => complaint,
            };
            let at = complaint.line.and_then(|line| text.token(line));
            let problem = text.problem(complaint);
            let Some((item, token)) = at.and_then(|at| position(&marked, at)) else {
                // With no line, it misses the body of an overload that was called after all.
                return Ok(Err(in_overload.unwrap_or(problem)));
            };
            if reach::drop_declarations(&mut self.items, &self.root) {
                continue;
            }
            // glslang misses no body that `main` does not call.
            if !reach::drop_overload(&mut self.items, item, token, !self.is_plain) {
                return Ok(Err(problem));
            }
            in_overload = Some(problem);
        }
    }
}

/// The item that holds a token of all the items, and the index of the token in it.
fn position(items: &[Item], mut token: usize) -> Option<(usize, usize)> {
    let item =
        items.iter().position(|item| token.checked_sub(item.len()).map(|it| token = it).is_none());
    Some((item?, token))
}
