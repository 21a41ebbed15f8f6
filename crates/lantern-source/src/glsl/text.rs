//! The one text that the compiler reads, as tokens that each keep their place.

use crate::Language;
use crate::error::Problem;
use crate::library::Library;
use crate::map::Place;
use crate::spirv::SUFFIX;
use crate::token::{Gap, Token, Tokens, lex, replacement, spelled};

const MAX_TOKENS: usize = 4 << 20;
const MAX_INCLUDE_DEPTH: usize = 64;

/// The tokens of the request's files, with each `#include` replaced by those of its file.
pub(super) fn join(library: &mut Library) -> Result<Vec<Token>, Problem> {
    let mut joiner =
        Joiner { library, tokens: Vec::new(), open: Vec::new(), closed: Vec::new(), conditions: 0 };
    (0..joiner.library.own).try_for_each(|file| joiner.add(file))?;
    Ok(joiner.tokens)
}

struct Joiner<'a, 'b> {
    library: &'a mut Library<'b>,
    tokens: Vec<Token>,
    /// The files that are being included, which their guards would keep out of themselves.
    open: Vec<usize>,
    /// Those that said `#pragma once` outside every condition.
    closed: Vec<usize>,
    /// How many `#if`s are open.
    conditions: usize,
}

impl Joiner<'_, '_> {
    fn add(&mut self, file: usize) -> Result<(), Problem> {
        if self.open.contains(&file) || self.closed.contains(&file) {
            return Ok(());
        }
        self.open.push(file);
        let tokens = lex(self.library.map.files[file].text(), file, Language::Glsl);
        // Only the compiler knows whether an earlier `#include` was on, so it gets a guard.
        let once = tokens.lines().find(|line| is_once(line)).map(|line| line[0].place);
        let guard =
            |directive: &str| once.map(|place| own_line(directive, place)).unwrap_or_default();
        self.tokens.extend(guard(&format!("#ifndef once{file}{SUFFIX}")));
        for line in tokens.lines() {
            match directive(line) {
                _ if is_once(line) => {
                    self.closed.extend((self.conditions == 0).then_some(file));
                    self.tokens.extend(guard(&format!("#define once{file}{SUFFIX}")));
                }
                Some("include") => self.include(line)?,
                _ => self.keep(line),
            }
        }
        self.tokens.extend(guard("#endif"));
        self.open.pop();
        Ok(())
    }

    fn keep(&mut self, line: &[Token]) {
        match directive(line) {
            Some("if" | "ifdef" | "ifndef") => self.conditions += 1,
            Some("endif") => self.conditions = self.conditions.saturating_sub(1),
            _ => {}
        }
        self.tokens.extend_from_slice(line);
    }

    fn include(&mut self, line: &[Token]) -> Result<(), Problem> {
        let place = line[0].place.until(line[line.len() - 1].place);
        if self.tokens.len() > MAX_TOKENS || self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(Problem::at(place, "the includes are too many, or nest too deep"));
        }
        let path: String = line[2..].iter().map(Token::text).collect();
        match self.library.include(path.trim_matches(['"', '<', '>', ';']), place) {
            Ok(file) => self.add(file),
            // It may stand under a condition that is off, which only the compiler knows.
            Err(problem) => {
                let error = format!("#error \"{}\"", problem.message.replace(['"', '\\'], ""));
                self.tokens.extend(own_line(&error, place));
                Ok(())
            }
        }
    }
}

fn is_once(line: &[Token]) -> bool {
    directive(line) == Some("pragma") && line.text(2) == "once"
}

/// The tokens of a line that Lantern adds, which stands for the user's at `place`.
pub(super) fn own_line(text: &str, place: Place) -> Vec<Token> {
    replacement(text, &Token { text: String::new(), place, gap: Gap::Line })
}

/// Whether each token stands outside the directives.
pub(super) fn code(tokens: &[Token]) -> Vec<bool> {
    tokens
        .lines()
        .flat_map(|line| std::iter::repeat_n(directive(line).is_none(), line.len()))
        .collect()
}

/// The name of the directive that a line is.
pub(super) fn directive(line: &[Token]) -> Option<&str> {
    (line.text(0) == "#").then(|| line.text(1))
}

/// GLSL, and for each of its lines a place on the user's, unless Lantern added it.
#[derive(Default)]
pub(super) struct Text {
    pub glsl: String,
    lines: Vec<Option<Place>>,
}

impl Text {
    pub(super) fn add_own(&mut self, glsl: &str) {
        for line in glsl.lines() {
            self.add_line(line, None);
        }
    }

    pub(super) fn add_line(&mut self, glsl: &str, place: Option<Place>) {
        self.glsl.extend([glsl, "\n"]);
        self.lines.push(place);
    }

    pub(super) fn add_tokens(&mut self, tokens: &[Token]) {
        for line in tokens.lines() {
            self.add_line(&spelled(line), Some(line[0].place));
        }
    }

    /// For a line numbered from 1.
    pub(super) fn place(&self, line: u32) -> Option<Place> {
        *self.lines.get((line as usize).checked_sub(1)?)?
    }
}
