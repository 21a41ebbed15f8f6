//! The functions whose calls an early version resolves otherwise than the one that is compiled.
//!
//! Before 130 they have only floats, so a shader may define its own for integers, and in 120
//! `abs(-3) / 2` is 1.5. Before 400 an `int` does not become a `uint`, so `max(-1, 2u)` is 2.0.
//! Such calls go to functions of another name, which have the old meanings.

use std::collections::{BTreeSet, HashSet};

use super::integer::literal;
use super::syntax::{Function, Item};
use super::token::{Token, Tokens, is_among};
use super::version::Version;
use crate::spirv::SUFFIX;

/// Each with the number of its parameters. All but the first may be scalars.
const FUNCTIONS: [(&str, usize); 5] =
    [("abs", 1), ("sign", 1), ("min", 2), ("max", 2), ("clamp", 3)];

/// A scalar type, and its vectors.
type Family = [&'static str; 4];
const FLOATS: Family = ["float", "vec2", "vec3", "vec4"];
const SIGNED: Family = ["int", "ivec2", "ivec3", "ivec4"];
const UNSIGNED: Family = ["uint", "uvec2", "uvec3", "uvec4"];

/// Respells the calls whose meaning could change, and gives the functions that they then need.
pub(super) fn keep_old_forms(items: &mut [Item], version: Version) -> String {
    let has_integers = match version.0 {
        100..=120 => false,
        130..=150 | 330 => true,
        _ => return String::new(),
    };
    let integers = Integers { signed: names(items, SIGNED), unsigned: names(items, UNSIGNED) };
    let mut header = String::new();
    for (name, count) in FUNCTIONS {
        let is_own = Function::defined(items).any(|(item, function)| {
            let is_whole = |at: usize| SIGNED.contains(&item.text(at));
            function.name.text == name
                && function.parameters.len() == count
                && function.parameters.iter().all(|it| it.clone().any(is_whole))
        });
        let may_differ = |arguments: &[Token]| match has_integers {
            true => count > 1 && integers.may_fill(arguments) && integers.may_mix(arguments),
            false => is_own || version == Version(120) && integers.may_fill(arguments),
        };
        let mut is_needed = false;
        for item in items.iter_mut() {
            for at in 0..item.len() {
                if (item.text(at), item.text(at + 1)) == (name, "(")
                    && item.list_at(at + 1).len() == count
                    && may_differ(&item[at + 1..item.after(at + 1)])
                    && !is_in_constant(item, at)
                {
                    item[at].text += SUFFIX;
                    is_needed = true;
                }
            }
        }
        if is_needed {
            header.extend(definitions(name, count, has_integers));
        }
    }
    header
}

/// One for floats of each size, and with `has_integers` one for each choice of signs too.
fn definitions(name: &str, count: usize, has_integers: bool) -> BTreeSet<String> {
    let signs = |choice: usize| (0..count).map(|at| [SIGNED, UNSIGNED][choice >> at & 1]).collect();
    let whole = (0..1 << count).filter(|_| has_integers).map(signs);
    let mut all = BTreeSet::new();
    for families in whole.chain([vec![FLOATS; count]]) {
        let result =
            if families.iter().all(|it| *it == families[0]) { families[0] } else { FLOATS };
        for (size, later) in (0..4).flat_map(|size| [(size, size), (size, 0)]) {
            let (parameters, arguments): (Vec<_>, Vec<_>) = (0..count)
                .map(|at| {
                    let size = if at == 0 { size } else { later };
                    (format!("{} p{at}", families[at][size]), format!("{}(p{at})", result[size]))
                })
                .unzip();
            let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
            let result = result[size];
            all.insert(format!(
                "{result} {name}{SUFFIX}({parameters}) {{ return {name}({arguments}); }}\n"
            ));
        }
    }
    all
}

/// The types of a family, and all that is declared as one of them somewhere.
fn names(items: &[Item], family: Family) -> HashSet<String> {
    let statements = items.iter().flat_map(|item| item.split(|it| is_among(&it.text, "; { )")));
    let names = statements.flat_map(|tokens| {
        let types = (0..tokens.len()).filter(move |&at| family.contains(&tokens.text(at)));
        types.flat_map(move |at| {
            let rest = &tokens[at + 1..];
            rest.list().into_iter().filter_map(|it| rest.get(it.start).filter(|it| it.is_word()))
        })
    });
    names.map(|name| &*name.text).chain(family).map(Into::into).collect()
}

/// The names that may be integers. A wrong guess only costs a call that means the same.
struct Integers {
    signed: HashSet<String>,
    unsigned: HashSet<String>,
}

impl Integers {
    fn is_signed(&self, Token { text, .. }: &Token) -> bool {
        self.signed.contains(text) || literal(text).is_some() && !text.ends_with(['u', 'U'])
    }

    fn is_unsigned(&self, Token { text, .. }: &Token) -> bool {
        self.unsigned.contains(text) || literal(text).is_some() && text.ends_with(['u', 'U'])
    }

    /// Whether the arguments of a call, in their brackets, may all be integers.
    fn may_fill(&self, arguments: &[Token]) -> bool {
        arguments.list_at(0).into_iter().all(|argument| {
            let tokens = &arguments[argument];
            let is_float = |at: usize| tokens.text(at).contains('.') && tokens.text(at) != ".";
            tokens.iter().any(|it| self.is_signed(it) || self.is_unsigned(it))
                && !tokens.outer().any(is_float)
        })
    }

    fn may_mix(&self, arguments: &[Token]) -> bool {
        arguments.iter().any(|it| self.is_signed(it))
            && arguments.iter().any(|it| self.is_unsigned(it))
    }
}

/// A constant cannot call a function of the shader's.
fn is_in_constant(item: &[Token], at: usize) -> bool {
    let statement = item[..at].rsplit(|it| is_among(&it.text, "; {")).next().unwrap_or_default();
    statement.text(0) == "const" || statement.text(0) == "uniform"
}
