//! The directives that begin with `#`: naga_oil's, and those of C that engines borrow.
//!
//! A file is taken line by line. A line is kept if every conditional around it is on, and each
//! placeholder in it becomes its define's value.

use super::condition::holds;
use super::import::{Import, imports};
use super::{Defines, oil};
use crate::error::Problem;
use crate::library::Library;
use crate::map::Place;
use crate::template::BRACKETS;
use crate::token::{Gap, Token, Tokens, join_words, lex, replacement, spelled};

/// The ways to write a placeholder, naga_oil's too: the characters before its name, and after it.
const PLACEHOLDERS: [(&str, &str); 4] = [("#{", "}"), BRACKETS[0], BRACKETS[1], ("#", "")];
const MAX_INCLUDE_DEPTH: usize = 64;

/// What is left of one module's files.
#[derive(Default)]
pub(super) struct Preprocessed {
    pub tokens: Vec<Token>,
    pub imports: Vec<Import>,
    /// What `#define_import_path` calls it.
    pub import_paths: Vec<String>,
    /// Directives that only the user's engine knows.
    pub skipped: Vec<Place>,
    /// The files that it is made of. WGSL declares a name once, so none is included twice.
    pub files: Vec<usize>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    start: Place,
    is_on: bool,
    /// Whether no later branch may be on.
    is_settled: bool,
}

pub(super) struct Preprocessor<'a, 'b> {
    pub library: &'a mut Library<'b>,
    pub defines: &'a mut Defines,
    pub output: Preprocessed,
}

impl Preprocessor<'_, '_> {
    pub(super) fn add(&mut self, file: usize, depth: usize) -> Result<(), Problem> {
        if self.output.files.contains(&file) {
            return Ok(());
        }
        self.output.files.push(file);
        let tokens = lex(self.library.map.files[file].text(), file);
        let is_oil = oil::is_written_for_it(&tokens);
        // naga_oil allows no `#define` in a module that is imported.
        let has_defined_all = is_oil && file < self.library.own;
        if has_defined_all {
            oil::define_all(&tokens, self.defines)?;
        }
        let (mut open, mut rest) = (Vec::<Conditional>::new(), &tokens[..]);
        while !rest.is_empty() {
            let line;
            (line, rest) = rest.split_at(line_length(rest));
            self.defines.reach(line[0].place);
            let is_directive = line[0].text == "#"
                && line.get(1).is_some_and(|it| it.is_name() || it.text.parse::<u32>().is_ok())
                && self.defines.latest(line.text(1)).is_none();
            if is_directive && self.conditional(line, &mut open, is_oil)? {
                continue;
            }
            match open.last().is_none_or(|conditional| conditional.is_on) {
                true if is_directive && has_defined_all && line.text(1) == "define" => {}
                true if is_directive => self.directive(line, depth)?,
                true => self.output.tokens.extend(substitute(line, self.defines)),
                false => {}
            }
        }
        open.pop().map_or(Ok(()), |open| Err(Problem::at(open.start, "this has no `#endif`")))
    }

    /// Follows the line if it is a part of a conditional, and tells whether it was.
    fn conditional(
        &self,
        line: &[Token],
        open: &mut Vec<Conditional>,
        is_oil: bool,
    ) -> Result<bool, Problem> {
        let start = line[0].place.until(line[1].place);
        let (test, operand) = match (line.text(1), line.text(2)) {
            ("else", test @ ("if" | "ifdef" | "ifndef")) => (test, &line[3..]),
            ("elseif", _) => ("if", &line[2..]),
            (word @ ("elif" | "elifdef" | "elifndef"), _) => (&word[2..], &line[2..]),
            (word @ ("if" | "ifdef" | "ifndef" | "else" | "endif"), _) => (word, &line[2..]),
            _ => return Ok(false),
        };
        let is_settled = match line.text(1).starts_with("if") {
            true => open.last().is_some_and(|outer| !outer.is_on),
            false => open.pop().ok_or_else(|| Problem::at(start, "this has no `#if`"))?.is_settled,
        };
        let is_on = match test {
            "endif" => return Ok(true),
            _ if is_settled => false,
            "else" => true,
            "if" => holds(&substitute(operand, self.defines), self.defines, start)?,
            _ if operand.is_empty() => return Err(Problem::at(start, "this needs a name")),
            _ => self.defines.is_on(operand.text(0), start) == (test == "ifdef"),
        };
        if is_oil && !is_settled {
            oil::check_branch(line, is_on, self.defines, start)?;
        }
        open.push(Conditional { start, is_on, is_settled: is_settled || is_on });
        Ok(true)
    }

    fn directive(&mut self, line: &[Token], depth: usize) -> Result<(), Problem> {
        let (place, operand) = (line[0].place.until(line[line.len() - 1].place), &line[2..]);
        match line.text(1) {
            "import" => self.output.imports.extend(imports(operand, place, true)?),
            "define_import_path" => self.output.import_paths.push(joined(operand)),
            "define" if operand.text(1) == "(" && operand[1].gap == Gap::None => {
                let advice = "a case's `command` can run your own preprocessor";
                return Err(
                    Problem::at(place, "a macro cannot have parameters in WGSL").note(advice)
                );
            }
            "define" if !operand.is_empty() => {
                let value = joined(&substitute(&operand[1..], self.defines));
                let value = if value.is_empty() { "true".into() } else { value };
                self.defines.set(operand.text(0), Some(value));
            }
            "undef" => self.defines.set(operand.text(0), None),
            "include" if depth == MAX_INCLUDE_DEPTH => {
                return Err(Problem::at(place, format!("includes nest more than {depth} deep")));
            }
            "include" => {
                let path = joined(operand);
                let file =
                    self.library.include(path.trim_matches(['"', '\'', '<', '>', ';']), place)?;
                self.add(file, depth + 1)?;
            }
            "error" => return Err(Problem::at(place, format!("#error {}", joined(operand)))),
            word => {
                // A C preprocessor's marker is a `#line` without that word.
                let numbered = if word == "line" { operand } else { &line[1..] };
                let source = numbered.get(1).map(Token::text);
                match numbered.text(0).parse() {
                    Ok(first) => self.library.map.renumber(place, first, source),
                    Err(_) => self.output.skipped.push(place),
                }
            }
        }
        Ok(())
    }
}

/// How many tokens the first line has. An import goes on until its braces close.
fn line_length(tokens: &[Token]) -> usize {
    let is_import = tokens.text(0) == "#" && tokens.text(1) == "import";
    let mut length = 1;
    while tokens.get(length).is_some_and(|token| token.gap != Gap::Line) {
        length = match is_import && tokens.text(length) == "{" {
            true => tokens.after_group(length),
            false => length + 1,
        };
    }
    length
}

fn joined(tokens: &[Token]) -> String {
    spelled(tokens).trim().into()
}

/// Fills in placeholders. One with no value becomes the single token `#NAME`, which is an error
/// only where it is reached.
fn substitute(line: &[Token], defines: &Defines) -> Vec<Token> {
    let (mut output, mut at) = (Vec::new(), 0);
    while at < line.len() {
        let spells =
            |from, marks: &str| (0..marks.len()).all(|at| line.text(from + at) == &marks[at..=at]);
        let placeholder = PLACEHOLDERS.iter().find(|(before, after)| {
            let name = at + before.len();
            spells(at, before)
                && line.get(name).is_some_and(Token::is_name)
                && spells(name + 1, after)
        });
        let Some((before, after)) = placeholder else {
            output.push(line[at].clone());
            at += 1;
            continue;
        };
        let (name, end) = (line.text(at + before.len()), at + before.len() + 1 + after.len());
        let place = line[at].place.until(line[end - 1].place);
        let whole = Token { text: format!("#{name}"), place, gap: line[at].gap };
        match defines.latest(name) {
            Some(value) => output.extend(replacement(value, &whole)),
            None => output.push(whole),
        }
        at = end;
    }
    join_words(&mut output);
    output
}
