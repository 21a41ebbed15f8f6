//! Where naga_oil has rules of its own.
//!
//! Its `#define` holds in the whole shader, wherever it stands, even in a branch that is off. It also
//! ignores the parts of a condition that it does not know. Lantern follows the first rule. The second
//! is never what the writer meant, so it is an error where it would change the branch.

use std::collections::HashSet;
use std::ops::Range;

use super::Defines;
use super::condition::holds;
use super::declaration::{Declaration, declared_name};
use super::modules::Module;
use super::scope::{paths, segments};
use crate::error::Problem;
use crate::map::Place;
use crate::token::{Gap, Token, Tokens, spelled};

/// Whether a file has something that only naga_oil reads, and nothing that only C does.
pub(super) fn is_written_for_it(tokens: &[Token]) -> bool {
    if !tokens.iter().any(|token| token.text == "#") {
        return false;
    }
    let has = |names: &[&str]| {
        tokens.lines().any(|line| line.text(0) == "#" && names.contains(&line.text(1)))
    };
    let spells = |words: &[&str]| {
        tokens.windows(words.len()).any(|it| it.iter().map(Token::text).eq(words.iter().copied()))
    };
    let has_own = has(&["import", "define_import_path"])
        || spells(&["#", "{"])
        || tokens.lines().any(|line| is_directive(line, "else") && line.text(2).starts_with("if"));
    // Where `#import` pastes a file in, a macro may be for that file alone.
    let pastes_macros = || {
        definitions(tokens).any(|line| value(line).is_none())
            && !spells(&["::"])
            && !spells(&["#", "{"])
    };
    has_own && !has(&["include", "undef"]) && !uses_a_macro(tokens) && !pastes_macros()
}

fn is_directive(line: &[Token], name: &str) -> bool {
    line.text(0) == "#" && line.text(1) == name
}

fn definitions(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.lines().filter(|line| is_directive(line, "define") && line.len() > 2)
}

/// Whether the code has the plain name of a `#define`, and declares no such name.
fn uses_a_macro(tokens: &[Token]) -> bool {
    let mut macros: HashSet<_> = definitions(tokens).map(|line| line.text(2)).collect();
    for name in (0..tokens.len()).filter_map(|at| declared_name(tokens, at)) {
        macros.remove(tokens.text(name));
    }
    tokens.lines().filter(|line| line.text(0) != "#").any(|line| {
        let before = |at: usize, count| line.text(at.wrapping_sub(count));
        let is_plain = |at| !matches!((before(at, 2), before(at, 1)), (_, "#" | "::") | ("#", "{"));
        (0..line.len()).any(|at| macros.contains(line.text(at)) && is_plain(at))
    })
}

/// The value of a `#define`, if it is one that naga_oil has a type for.
fn value(definition: &[Token]) -> Option<String> {
    match spelled(&definition[3..]).trim().trim_end_matches(';') {
        "" | "true" => Some("true".into()),
        "false" => Some("false".into()),
        number => (number.parse().map(|it: u32| it.to_string()))
            .or_else(|_| number.parse().map(|it: i32| it.to_string()))
            .ok(),
    }
}

/// Sets every define of a file, before any of it is read.
pub(super) fn define_all(tokens: &[Token], defines: &mut Defines) -> Result<(), Problem> {
    for line in definitions(tokens) {
        let Some(value) = value(line) else {
            let place = line[3].place.until(line[line.len() - 1].place);
            return Err(Problem::at(place, "naga_oil would misread this value")
                .note("its `#define` takes `true`, `false` or a whole number with no suffix"));
        };
        defines.set(line.text(2), Some(value));
    }
    Ok(())
}

/// Fails if naga_oil would not agree that the branch that `line` begins `is_on`.
pub(super) fn check_branch(
    line: &[Token],
    is_on: bool,
    defines: &Defines,
    start: Place,
) -> Result<(), Problem> {
    let (taken, reason) = match (line.text(1), line.text(2)) {
        ("elif" | "elifdef" | "elifndef", _) => (false, "it knows `#else if`, but not `#elif`"),
        ("elseif", _) => (true, "it reads `#elseif` as `#else`; write `#else if`"),
        ("if", _) | ("else", "if") => {
            let condition = &line[if line.text(1) == "if" { 2 } else { 3 }..];
            match first_comparison(condition) {
                Some(first) if first.len() < condition.len() => {
                    (holds(first, defines, start)?, "it reads only the first comparison")
                }
                None if line.text(1) == "else"
                    && !condition.first().is_some_and(Token::is_name) =>
                {
                    (true, "it reads this as `#else`, since no name follows the `if`")
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    if taken == is_on {
        return Ok(());
    }
    let message = format!("naga_oil would {} this branch", if taken { "take" } else { "skip" });
    Err(Problem::at(start.until(line[line.len() - 1].place), message).note(reason))
}

/// The `NAME <= -1` that a condition begins with.
fn first_comparison(condition: &[Token]) -> Option<&[Token]> {
    let (name, rest) = condition.split_first()?;
    let operator = rest.iter().take_while(|it| matches!(it.text(), "=" | "!" | "<" | ">")).count();
    let is_negative = rest.text(operator) == "-" && rest.get(operator + 1)?.gap == Gap::None;
    condition
        .get(..operator + usize::from(is_negative) + 2)
        .filter(|_| name.is_name() && operator > 0)
}

/// Edits that give one name to all that a function calls an imported item, if one of its local values
/// has such a name too. naga_oil renames by the word, so after `#import a::b` a local `b` hides `a::b`.
pub(super) fn merge_names(
    function: &Declaration,
    module: &Module,
) -> Vec<(Range<usize>, Vec<Token>)> {
    let (tokens, start) = (&function.tokens[..], function.keyword + 2);
    let is_local = |name: &str| {
        let declared =
            |at| declared_name(tokens, at).or((tokens.text(at + 1) == ":").then_some(at));
        (start..tokens.len()).filter_map(declared).any(|at| tokens.text(at) == name)
    };
    let hidden: Vec<_> = (module.imports.iter())
        .filter(|it| {
            it.is_directive && it.path.len() > 1 && function.kind() == "fn" && is_local(&it.name)
        })
        .collect();
    if hidden.is_empty() {
        return Vec::new();
    }
    let edit = |range: Range<usize>| {
        let (path, place) = segments(&tokens[range.clone()]);
        let (path, _) = module.spelled_out(&path, place);
        let import = hidden.iter().find(|it| it.path == path && it.holds_at(place))?;
        let name = Token { text: import.name.clone(), place, gap: tokens[range.start].gap };
        Some((range, vec![name]))
    };
    paths(tokens).filter(|range| range.start >= start).filter_map(edit).collect()
}
