//! Joins units into one text, as OpenGL links the shader objects of a stage: what several of them
//! declare is one thing.

use std::collections::{HashMap, HashSet};

use super::syntax::{Declaration, Function, Item, declared};
use super::token::{Token, Tokens};
use crate::error::Problem;
use crate::spirv::SUFFIX;

pub(super) fn link(units: Vec<Vec<Item>>) -> Result<Vec<Item>, Problem> {
    let mut linked = Vec::<Item>::new();
    for (number, mut unit) in units.into_iter().enumerate() {
        let texts: HashSet<_> = linked.iter().map(|item| item.spelled()).collect();
        let earlier: HashMap<_, _> =
            linked.iter().enumerate().filter_map(|(at, it)| Some((key(it)?, at))).collect();
        // The names that mean something else in this unit.
        let mut private = HashSet::new();
        let rename = |item: &mut Item, private: &HashSet<String>| {
            for at in 0..item.len() {
                if private.contains(item.text(at)) && item.before(at) != "." {
                    item[at].text += &SUFFIX.repeat(number);
                }
            }
        };
        for mut item in unit.drain(..) {
            rename(&mut item, &private);
            if texts.contains(&item.spelled()) {
                continue;
            }
            match key(&item).and_then(|key| earlier.get_key_value(&key)) {
                None => linked.push(item),
                Some((name, _)) if is_private(&item) => {
                    private.insert(name.clone());
                    rename(&mut item, &private);
                    linked.push(item);
                }
                Some((name, &at)) => linked[at] = merged(name, &linked[at], &item)?,
            }
        }
    }
    Ok(linked)
}

/// The name by which another unit's variable, struct or block is the same one.
fn key(item: &[Token]) -> Option<String> {
    let declaration = Declaration::of(item).filter(|_| Function::of(item).is_none())?;
    match declaration.block() {
        Some(block) => Some(format!("{} {}", storage(&declaration), block.text)),
        None => Some(declared(item).first()?.text.clone()),
    }
}

fn storage(declaration: &Declaration) -> &'static str {
    let known = ["uniform", "buffer", "const", "in", "out", "shared"];
    known.into_iter().find(|&it| declaration.is(it)).unwrap_or_default()
}

/// Units need not agree on a struct or a constant.
fn is_private(item: &[Token]) -> bool {
    Declaration::of(item).is_some_and(|it| it.is("const") || it.ty.text(0) == "struct")
}

/// One declaration for two of the same thing. Only one of them need give a layout, a length or a
/// value.
fn merged(name: &str, first: &[Token], second: &[Token]) -> Result<Item, Problem> {
    let both = || {
        let (first, second) = (Declaration::of(first)?, Declaration::of(second)?);
        let ([one], [other]) = (&first.variables[..], &second.variables[..]) else { return None };
        let either = |one: &[Token], other: &[Token], unsaid: &str| match one.spelled() {
            text if text == unsaid => Some(other.to_vec()),
            text => [&*text, unsaid].contains(&&*other.spelled()).then(|| one.to_vec()),
        };
        let [value, other_value] = [one, other].map(|it| &it.tokens[1 + it.lengths().len()..]);
        let qualifiers = if first.is("layout") { first.qualifiers } else { second.qualifiers };
        let parts = [
            (storage(&first) == storage(&second)).then(|| qualifiers.to_vec())?,
            either(first.ty, second.ty, "")?,
            either(&one.tokens[..1], &other.tokens[..1], "")?,
            either(one.lengths(), other.lengths(), "[ ]")?,
            either(value, other_value, "")?,
            one.name().beside(";"),
        ];
        Some(parts.concat())
    };
    both().ok_or_else(|| {
        let place = |item: &[Token]| item[0].place.until(item[item.len() - 1].place);
        let labels = vec![(place(second), String::new()), (place(first), "and here".into())];
        Problem { labels, ..Problem::new(format!("two units declare `{name}` differently")) }
    })
}
