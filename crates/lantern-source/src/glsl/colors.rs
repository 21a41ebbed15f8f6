//! Declares the outputs that old versions have built in: `gl_FragColor` and `gl_FragData`.

use std::collections::{BTreeSet, HashMap};

use super::integer;
use super::syntax::{Declaration, Item};
use super::token::{Token, Tokens};
use crate::error::Problem;
use crate::spirv::{FIRST_COLOR, SUFFIX};

const MAX_COLORS: i32 = 8;

type Constants = HashMap<String, i32>;

/// Respells their uses, and gives their declarations.
pub(super) fn declare(items: &mut [Item]) -> Result<String, Problem> {
    let (mut globals, mut uses) = (Constants::new(), Vec::new());
    for (number, item) in items.iter().enumerate() {
        for at in 0..item.len() {
            match item.text(at) {
                "gl_FragColor" => uses.push((number, at..at + 1, vec![0])),
                "gl_FragData" => {
                    let unknown = || {
                        let advice = "its index must be a constant, or the counter of a `for` \
                            loop between constants, from 0 to 7";
                        Problem::at(item[at].place, "cannot tell which of `gl_FragData` this is")
                            .note(advice)
                    };
                    let indices = indices(item, at, &globals).ok_or_else(unknown)?;
                    uses.push((number, at..item.after(at + 1), indices));
                }
                _ => {}
            }
        }
        note_constants(item, &mut globals);
    }
    let locations: BTreeSet<_> = uses.iter().flat_map(|(.., indices)| indices).copied().collect();
    let is_array = uses.iter().any(|(.., indices)| indices.len() > 1);
    for (number, range, indices) in uses.into_iter().rev() {
        let item = &mut items[number];
        let (name, length) = match is_array {
            true => (format!("color{SUFFIX}{}", if range.len() == 1 { "[0]" } else { "" }), 1),
            false => (format!("color{}{SUFFIX}", indices[0]), range.len()),
        };
        let name = item[range.start].beside(&name);
        item.splice(range.start..range.start + length, name);
    }
    let output = |at: i32, name: String| {
        format!("layout(location = {}) out vec4 {name};\n", FIRST_COLOR + at.cast_unsigned())
    };
    Ok(match locations.last() {
        Some(last) if is_array => output(0, format!("color{SUFFIX}[{}]", last + 1)),
        _ => locations.iter().map(|&at| output(at, format!("color{at}{SUFFIX}"))).collect(),
    })
}

fn note_constants(statement: &[Token], constants: &mut Constants) {
    let declaration = Declaration::of(statement).filter(|it| it.is("const"));
    for variable in declaration.iter().flat_map(|it| &it.variables) {
        let value = variable.value().and_then(|value| evaluate(value, constants));
        constants.extend(value.map(|value| (variable.name().text.clone(), value)));
    }
}

fn evaluate(tokens: &[Token], constants: &Constants) -> Option<i32> {
    integer::whole(tokens, |name| constants.get(name).copied())
}

/// The values that the index of the `gl_FragData` at `at` takes. There is at least one.
fn indices(item: &[Token], at: usize, globals: &Constants) -> Option<Vec<i32>> {
    let index = &item[item.list_at(at + 1).pop().filter(|_| item.text(at + 1) == "[")?];
    let mut constants = globals.clone();
    for statement in item[..at].split(|it| it.text == ";" || it.text == "{" || it.text == "}") {
        note_constants(statement, &mut constants);
    }
    let counter = (0..at).rev().find(|&at| item.text(at) == "for" && index.has(item.text(at + 3)));
    let indices = match counter {
        None => vec![evaluate(index, &constants)?],
        Some(head) => {
            let (name, values) = turns(&item[head + 2..item.after(head + 1) - 1], &constants)?;
            let at_turn = |value| {
                constants.insert(name.into(), value);
                evaluate(index, &constants)
            };
            values.into_iter().map(at_turn).collect::<Option<_>>()?
        }
    };
    let is_known = !indices.is_empty() && indices.iter().all(|it| (0..MAX_COLORS).contains(it));
    is_known.then_some(indices)
}

/// The counter of a loop with a head such as `int i = 0; i < 2; i++`, and its values.
fn turns<'a>(head: &'a [Token], constants: &Constants) -> Option<(&'a str, Vec<i32>)> {
    let [first, condition, step] = head.split(|it| it.text == ";").collect::<Vec<_>>()[..] else {
        return None;
    };
    let step = match step.text(1) {
        _ if step.has("++") => 1,
        _ if step.has("--") => -1,
        "+=" => evaluate(&step[2..], constants)?,
        "-=" => evaluate(&step[2..], constants)?.wrapping_neg(),
        _ => return None,
    };
    let (name, mut value) = (first.text(1), evaluate(first.get(3..)?, constants)?);
    let mut values = Vec::new();
    let holds = |value| {
        integer::whole(
            condition,
            |it| if it == name { Some(value) } else { constants.get(it).copied() },
        )
    };
    while holds(value)? != 0 {
        (values.len() < MAX_COLORS as usize).then(|| values.push(value))?;
        value = value.wrapping_add(step);
    }
    Some((name, values))
}
