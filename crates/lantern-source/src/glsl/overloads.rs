//! The functions that the earliest versions have only for floats, and later ones for integers too.
//!
//! There, a shader may define its own for integers, and in 120 `abs(-3) / 2` is 1.5. Such calls go
//! to functions of another name, which have only the old forms.

use std::collections::HashSet;

use super::integer::literal;
use super::syntax::{Function, Item, follows_type};
use super::token::{Token, Tokens, is_among};
use super::version::Version;
use crate::spirv::SUFFIX;

/// The parameters of each form, where `T` is a float or a vector of them.
const FORMS: [(&str, &[&str]); 5] = [
    ("abs", &["T a"]),
    ("sign", &["T a"]),
    ("min", &["T a, T b", "T a, float b"]),
    ("max", &["T a, T b", "T a, float b"]),
    ("clamp", &["T a, T b, T c", "T a, float b, float c"]),
];
const INTEGERS: &str = "int ivec2 ivec3 ivec4";
/// The one version that turns an integer into a float for these.
const CONVERTS: Version = Version(120);
const FIRST_WITH_INTEGERS: u32 = 130;

/// Respells the calls whose meaning could change, and gives the functions that they then need.
pub(super) fn keep_old_forms(items: &mut [Item], version: Version) -> String {
    if version.0 >= FIRST_WITH_INTEGERS {
        return String::new();
    }
    let integers = integer_names(items);
    let mut header = String::new();
    for (name, forms) in FORMS {
        let is_own = Function::defined(items).any(|(item, function)| {
            let is_whole = |at: usize| is_among(item.text(at), INTEGERS);
            function.name.text == name
                && function.parameters.len() == forms[0].split(',').count()
                && function.parameters.iter().all(|it| it.clone().any(is_whole))
        });
        let mut is_needed = false;
        for item in items.iter_mut() {
            for at in 0..item.len() {
                if item.text(at) != name || item.text(at + 1) != "(" {
                    continue;
                }
                let arguments = &item[at + 1..item.after(at + 1)];
                let may_differ =
                    is_own || version == CONVERTS && may_be_whole(arguments, &integers);
                // A constant cannot call a function of the shader's.
                if may_differ && (follows_type(item, at) || !is_in_constant(item, at)) {
                    item[at].text += SUFFIX;
                    is_needed = true;
                }
            }
        }
        let typed = |ty| forms.iter().map(move |form| (ty, form.replace('T', ty)));
        let mut forms: Vec<_> =
            ["float", "vec2", "vec3", "vec4"].into_iter().flat_map(typed).collect();
        forms.dedup();
        for (ty, parameters) in forms.into_iter().filter(|_| is_needed) {
            let arguments = ["a", "b", "c"][..parameters.split(',').count()].join(", ");
            header +=
                &format!("{ty} {name}{SUFFIX}({parameters}) {{ return {name}({arguments}); }}\n");
        }
    }
    header
}

/// All that is declared as an integer somewhere, and the constructors of integers.
fn integer_names(items: &[Item]) -> HashSet<String> {
    let statements = items.iter().flat_map(|item| item.split(|it| is_among(&it.text, "; { )")));
    let names = statements.flat_map(|tokens| {
        let types = (0..tokens.len()).filter(|&at| is_among(tokens.text(at), INTEGERS));
        types.flat_map(move |at| {
            let rest = &tokens[at + 1..];
            rest.list().into_iter().map(move |it| rest.text(it.start))
        })
    });
    names.chain(INTEGERS.split(' ')).filter(|&it| it != "(").map(Into::into).collect()
}

/// Whether the arguments of a call, in their brackets, may all be integers.
fn may_be_whole(arguments: &[Token], integers: &HashSet<String>) -> bool {
    arguments.list_at(0).into_iter().all(|argument| {
        let tokens = &arguments[argument];
        let is_whole = |it: &Token| integers.contains(&it.text) || literal(&it.text).is_some();
        let is_float = |at: usize| tokens.text(at).contains('.') && tokens.text(at) != ".";
        tokens.iter().any(is_whole) && !tokens.outer().any(is_float)
    })
}

fn is_in_constant(item: &[Token], at: usize) -> bool {
    let statement = item[..at].rsplit(|it| is_among(&it.text, "; {")).next().unwrap_or_default();
    statement.text(0) == "const" || statement.text(0) == "uniform"
}
