//! GLSL's preprocessor, which keeps the place of every token.
//!
//! `glslangValidator -E` prints no places, refuses `__FILE__`, and knows neither `#pragma once` nor
//! an engine's search for includes. It is this one's witness in the tests.

pub(super) mod lex;
mod macros;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use self::macros::{Macros, as_number};
use super::integer;
use super::token::{Token, Tokens};
use super::version::Version;
use crate::error::Problem;
use crate::library::Library;
use crate::map::Place;
use crate::template::placeholders;

const MAX_INCLUDE_DEPTH: usize = 64;
/// What an `#include` costs, in tokens: a search takes far longer than its few.
const INCLUDE_COST: usize = 256;

/// What is left of some files.
#[derive(Default)]
pub(super) struct Preprocessed {
    pub tokens: Vec<Token>,
    /// That of the first `#version` that is on.
    pub version: Option<Version>,
    /// The lines of `#extension` and `#pragma`, which are the compiler's to follow.
    pub directives: Vec<Vec<Token>>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    start: Place,
    is_on: bool,
    /// Whether no later branch may be on.
    is_settled: bool,
    has_else: bool,
}

pub(super) struct Preprocessor<'a, 'b> {
    library: &'a mut Library<'b>,
    version: Version,
    defines: &'a BTreeMap<String, String>,
    macros: Macros,
    /// Text that waits until the macros change, since the use of one may run over many lines.
    waiting: Vec<Token>,
    /// The files that have said `#pragma once`.
    closed: BTreeSet<usize>,
    /// The value of `__FILE__`.
    source: i32,
    output: Preprocessed,
}

impl<'a, 'b> Preprocessor<'a, 'b> {
    /// `predefined` are the compiler's own macros, beside those that every compiler has.
    pub(super) fn new(
        library: &'a mut Library<'b>,
        version: Version,
        predefined: &BTreeMap<String, String>,
        defines: &'a BTreeMap<String, String>,
    ) -> Self {
        let mut macros = Macros::default();
        macros.set("__VERSION__", &version.0.to_string());
        if version.is_es() {
            macros.set("GL_ES", "1");
        }
        for (name, value) in predefined.iter().chain(defines) {
            match value.as_str() {
                "false" => macros.remove(name),
                value => macros.set(name, as_number(value)),
            }
        }
        let (waiting, closed, output) = Default::default();
        Self { library, version, defines, macros, waiting, closed, source: 0, output }
    }

    /// What is left of `files`, and the names that were looked up and that a compiler may define.
    pub(super) fn run(
        mut self,
        files: &[usize],
    ) -> (Result<Preprocessed, Problem>, BTreeSet<String>) {
        let result = files.iter().try_for_each(|&file| self.add(file, 0));
        self.macros.missed.remove("GL_ES");
        (result.map(|()| self.output), self.macros.missed)
    }

    fn add(&mut self, file: usize, depth: usize) -> Result<(), Problem> {
        if self.closed.contains(&file) {
            return Ok(());
        }
        let text = self.library.map.files[file].text();
        let lines = lex::lines(text, file, self.version, self.defines);
        // In `const int N = ${N};`, the value is meant for the placeholder alone.
        let filled: BTreeSet<_> = placeholders(text).collect();
        for pair in lines.iter().flat_map(|line| line.windows(2)) {
            if pair[1].text == "=" && filled.contains(pair.text(0)) {
                self.macros.remove(pair.text(0));
            }
        }
        let (mut open, outer_source) = (Vec::<Conditional>::new(), self.source);
        self.set_source(0)?;
        for line in lines {
            self.macros.spend(line.len(), line[0].place)?;
            let is_directive = line.text(0) == "#";
            if is_directive && self.conditional(&line, &mut open)? {
                continue;
            }
            match open.last().is_none_or(|conditional| conditional.is_on) {
                true if is_directive => self.directive(line, depth)?,
                true => self.waiting.extend(line),
                false => {}
            }
        }
        match open.pop() {
            Some(open) => Err(Problem::at(open.start, "this has no `#endif`")),
            None => self.set_source(outer_source),
        }
    }

    fn set_source(&mut self, source: i32) -> Result<(), Problem> {
        self.flush()?;
        self.source = source;
        self.macros.set("__FILE__", &source.to_string());
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Problem> {
        let waiting = std::mem::take(&mut self.waiting);
        self.output.tokens.extend(self.macros.expand(waiting, false, &self.library.map)?);
        Ok(())
    }

    /// Follows the line if it is a part of a conditional, and tells whether it was.
    fn conditional(
        &mut self,
        line: &[Token],
        open: &mut Vec<Conditional>,
    ) -> Result<bool, Problem> {
        let (word, start) = (line.text(1), whole(line));
        let is_settled = match word {
            "if" | "ifdef" | "ifndef" => open.last().is_some_and(|outer| !outer.is_on),
            "elif" | "else" | "endif" => {
                let last = open.pop().filter(|last| word == "endif" || !last.has_else);
                last.ok_or_else(|| Problem::at(start, "this has no `#if`"))?.is_settled
            }
            _ => return Ok(false),
        };
        let is_on = match word {
            "endif" => return Ok(true),
            _ if is_settled => false,
            "else" => true,
            "if" | "elif" => {
                let condition = self.macros.expand(line[2..].into(), true, &self.library.map)?;
                let wrong = || format!("`{}` has no value as an integer", condition.spelled());
                let value = integer::whole(&condition, |_| Some(0));
                value.ok_or_else(|| Problem::at(start, wrong()))? != 0
            }
            _ => self.macros.is_defined(&name(line)?.text) == (word == "ifdef"),
        };
        let (is_settled, has_else) = (is_settled || is_on, word == "else");
        open.push(Conditional { start, is_on, is_settled, has_else });
        Ok(true)
    }

    fn directive(&mut self, line: Vec<Token>, depth: usize) -> Result<(), Problem> {
        let place = whole(&line);
        if let Some(version) = Version::of(&line) {
            self.output.version = self.output.version.or(Some(version?));
            return Ok(());
        }
        match line.text(1) {
            "" => {}
            "define" => self.flush().and_then(|()| self.macros.define(name(&line)?, &line[3..]))?,
            "undef" => self.flush().and(name(&line)).map(|name| self.macros.remove(&name.text))?,
            "include" => self.include(&line, depth)?,
            "line" => self.renumber(place, &line[2..], self.version.line_offset())?,
            // A C preprocessor's marker, whose flags after the name say nothing of lines.
            number if integer::literal(number).is_some() => {
                self.renumber(place, &line[1..line.len().min(3)], 0)?;
            }
            "pragma" if line.text(2) == "once" => _ = self.closed.insert(place.file),
            "pragma" | "extension" => self.output.directives.push(line),
            "error" => return Err(Problem::at(place, as_written(&line))),
            _ => return Err(Problem::at(place, "GLSL has no such directive")),
        }
        Ok(())
    }

    fn include(&mut self, line: &[Token], depth: usize) -> Result<(), Problem> {
        let (place, mut path) = (whole(line), line[2..].to_vec());
        if depth == MAX_INCLUDE_DEPTH {
            return Err(Problem::at(place, format!("includes nest more than {depth} deep"))
                .note("a file that includes itself needs a guard, or `#pragma once`"));
        }
        self.macros.spend(INCLUDE_COST, place)?;
        if path.first().is_some_and(Token::is_word) {
            path = self.macros.expand(path, false, &self.library.map)?;
        }
        let path = as_written(&path);
        let path = path.trim_matches(['"', '\'', '<', '>', ';', ' ']);
        let file = self.library.include(path, place)?;
        self.add(file, depth + 1)
    }

    fn renumber(&mut self, place: Place, operands: &[Token], offset: u32) -> Result<(), Problem> {
        let operands = self.macros.expand(operands.into(), false, &self.library.map)?;
        let wrong = || Problem::at(place, "`#line` needs a number, and may have a source after it");
        let (number, source) = integer::leading(&operands, |_| None).ok_or_else(wrong)?;
        let first = u32::try_from(number).map_err(|_| wrong())? + offset;
        let source = match source {
            [] => None,
            [name] if name.text.starts_with('"') => Some(name.text.clone()),
            number => {
                self.set_source(integer::whole(number, |_| None).ok_or_else(wrong)?)?;
                Some(self.source.to_string())
            }
        };
        self.library.map.renumber(place, first, source.as_deref());
        Ok(())
    }
}

/// The place of all of a line.
pub(super) fn whole(line: &[Token]) -> Place {
    line[0].place.until(line[line.len() - 1].place)
}

/// The name that follows a directive's own.
fn name(line: &[Token]) -> Result<&Token, Problem> {
    let name = line.get(2).filter(|name| name.is_word());
    name.ok_or_else(|| Problem::at(whole(line), "this needs a name"))
}

fn as_written(tokens: &[Token]) -> String {
    let parts = tokens.iter().flat_map(|it| [if it.is_spaced { " " } else { "" }, &it.text]);
    parts.collect::<String>().trim().into()
}
