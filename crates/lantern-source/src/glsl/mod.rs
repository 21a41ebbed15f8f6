//! GLSL of every version, and Shadertoy's form of it.
//!
//! 1. Each [`unit`] is [`preprocess`]ed as its own compiler would, and split by its [`syntax`].
//! 2. The units are [`link`]ed, and cut down to what the entry can [`reach`].
//! 3. That is rewritten in Vulkan's [`dialect`], as a [`text`] that [`glslang`] compiles to SPIR-V.
//! 4. The instructions get the [`places`] of the [`expressions`] that they were made from.
//! 5. They get their [`precision`] from the declarations that they read.
//!
//! What the rewriting would hide is told beforehand, as the text's [`portability`].

mod advice;
mod api;
mod blocks;
mod call_graph;
mod claims;
mod colors;
mod dialect;
mod expressions;
mod fold;
mod glslang;
mod integer;
mod interface;
mod link;
mod loops;
mod names;
mod overloads;
mod own_version;
mod places;
mod plain;
mod portability;
mod precision;
mod preprocess;
mod program;
mod reach;
mod samplers;
mod shadertoy;
mod stage;
mod syntax;
mod text;
mod token;
mod unfold;
mod uniforms;
mod unit;
mod version;

pub use self::glslang::fetch_glslang;
pub(crate) use self::interface::Declared;
pub use self::portability::Portability;
pub(crate) use self::stage::is_stage_extension;

use self::expressions::Expressions;
use self::precision::Scopes;
use self::program::Program;
use self::stage::Stage;
use self::syntax::Function;
use self::unit::Unit;
use crate::error::Problem;
use crate::map::{Origin, SourceMap};
use crate::shader::no_such_entry;
use crate::{Error, Request, Shader, spirv};

const MAIN: &str = "main";

pub(crate) fn entry_points(request: &Request) -> Result<Vec<String>, Error> {
    let names = function_names(&unit::units(request)?.1);
    let has_main = names.iter().any(|name| name == MAIN || name == shadertoy::ENTRY);
    Ok(Vec::from_iter(has_main.then(|| MAIN.into())))
}

pub(crate) fn load(request: &Request) -> Result<Shader, Error> {
    let (library, mut units) = unit::units(request)?;
    let name = library.name().to_owned();
    let error = |problem| advice::error(problem, &library.map, &request.defines);
    let entry =
        Entry::find(request.entry.as_deref(), &units, &name, &library.map).map_err(error)?;
    call_graph::check(&units, entry.root()).map_err(error)?;
    let stage = Stage::of(&library, &units, entry.root())?;
    let portability = Portability::of(&units, (entry, stage), &request.defines, &library.map)?;
    let names = precision::take(&mut units, stage);
    let declared = interface::declared(&units, &names);
    let program = Program::new(units, stage, entry).map_err(error)?;
    let (text, words) = program.compile()?.map_err(error)?;
    let expressions = Expressions::of(&text.tokens);
    let words = places::by_expression(&words, &text, &expressions);
    let origin = |map: &SourceMap, line: u32| {
        Some(Origin::Text(expressions.place(line.checked_sub(1)? as usize, &text.tokens, map)))
    };
    let name_in_module = if let Entry::Plain(function) = entry { function } else { MAIN };
    let scopes = Scopes::new(&names, &text.tokens, &expressions);
    let shader =
        spirv::load_compiled(&words, Some(name_in_module), &name, library.map, &scopes, origin)?;
    refuse_invented_textures(&shader, &text.glsl)?;
    Ok(shader.of_glsl(portability, declared))
}

/// Newer versions of glslang take an element of a parameter's array for a uniform of its own.
fn refuse_invented_textures(shader: &Shader, glsl: &str) -> Result<(), Error> {
    let (module, glsl) = (&shader.module, glsl.replace(spirv::SUFFIX, ""));
    let is_written = |name: &str| {
        glsl.split(|c: char| c != '_' && !c.is_alphanumeric()).any(|word| word == name)
    };
    let invented = module.global_variables.iter().find(|(_, global)| {
        matches!(module.types[global.ty].inner, naga::TypeInner::Image { .. })
            && global.name.as_deref().is_some_and(|name| !is_written(name))
    });
    invented.map_or(Ok(()), |(global, _)| {
        Err(shader.error(
            "this version of glslang mistranslates an array of samplers that is a parameter",
            &[(module.global_variables.get_span(global), String::new())],
            &["pass the element itself, or use glslang 12".into()],
        ))
    })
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
    /// The function that all else is reached from.
    fn root(self) -> &'a str {
        match self {
            Self::Main => MAIN,
            Self::Shadertoy => shadertoy::ENTRY,
            Self::Plain(function) => function,
        }
    }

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
