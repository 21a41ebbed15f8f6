//! WGSL's `unrestricted_pointer_parameters`, which naga lacks.
//!
//! A function that takes a pointer into a buffer or into workgroup memory is copied for each place
//! that it is given. The copy takes only the indices: for `add(&bins[i].count, 1)`, it is
//! `fn add(p_0: u32, n: u32) { let p = &bins[p_0].count; … }`.

use std::collections::HashMap;
use std::ops::Range;

use super::declaration::Declaration;
use super::link::SUFFIX;
use crate::token::{Token, Tokens, replacement};

/// Only a recursion, which is an error anyway, would need more.
const MAX_COPIES: usize = 1024;

/// A place within a variable: its spelling, with `[]` for each index, and the indices.
#[derive(Clone, Default)]
struct Path {
    shape: String,
    indices: Vec<Vec<Token>>,
}

/// A declaration, with what each of its former parameters points to.
type Caller = (Declaration, HashMap<String, Path>);

/// A call that cannot be followed keeps the original function, for naga to refuse.
pub(super) fn specialise(linked: Vec<Declaration>) -> Vec<Declaration> {
    let takes_pointer = |it: &Declaration| {
        it.kind() == "fn"
            && items(&it.tokens, it.keyword + 2).into_iter().any(|at| is_shared(&it.tokens[at]))
    };
    let (originals, others): (Vec<_>, Vec<_>) = linked.into_iter().partition(takes_pointer);
    let name = |it: &Declaration| it.tokens.text(it.keyword + 1).to_owned();
    let mut waiting: Vec<Caller> =
        others.into_iter().rev().map(|it| (it, HashMap::new())).collect();
    let (mut done, mut copies, mut is_whole) = (Vec::new(), Vec::new(), true);
    while let Some((mut caller, known)) = waiting.pop() {
        // From the end, so that a call among another's arguments is rewritten first.
        for at in (caller.keyword + 2..caller.tokens.len()).rev() {
            let Some(original) = originals
                .iter()
                .find(|it| it.tokens.text(it.keyword + 1) == caller.tokens.text(at))
            else {
                continue;
            };
            let call = rewritten(original, &caller.tokens, at + 1, &known);
            let Some((arguments, shapes)) = call.filter(|_| copies.len() < MAX_COPIES) else {
                is_whole = false;
                continue;
            };
            let key = (name(original), shapes);
            let number = copies.iter().position(|it| *it == key).unwrap_or_else(|| {
                waiting.push(copy(original, &key.1, copies.len()));
                copies.push(key);
                copies.len() - 1
            });
            caller.tokens[at].text += &format!("{number:04}");
            let end = caller.tokens.after_group(at + 1) - 1;
            caller.tokens.splice(at + 2..end, arguments);
        }
        done.push(caller);
    }
    done.extend(originals.into_iter().filter(|_| !is_whole || copies.is_empty()));
    done
}

fn is_shared(parameter: &[Token]) -> bool {
    parameter.text(2) == "ptr" && matches!(parameter.text(4), "storage" | "uniform" | "workgroup")
}

/// The items of the list whose bracket is at `open`.
fn items(tokens: &[Token], open: usize) -> Vec<Range<usize>> {
    let (end, mut items) = (tokens.after_group(open).saturating_sub(1), Vec::new());
    let (mut start, mut at) = (open + 1, open + 1);
    while at < end {
        if tokens.text(at) == "," {
            items.push(start..at);
            start = at + 1;
        }
        at = tokens.after_group(at);
    }
    items.extend((start < end).then_some(start..end));
    items
}

/// The arguments for a copy, and the shape of each pointer.
fn rewritten(
    original: &Declaration,
    tokens: &[Token],
    open: usize,
    known: &HashMap<String, Path>,
) -> Option<(Vec<Token>, Vec<String>)> {
    let (parameters, arguments) =
        (items(&original.tokens, original.keyword + 2), items(tokens, open));
    if tokens.text(open) != "(" || parameters.len() != arguments.len() {
        return None;
    }
    let (mut list, mut shapes) = (Vec::new(), Vec::new());
    let spell = |text| replacement(text, &tokens[open]);
    for (parameter, argument) in parameters.into_iter().zip(arguments) {
        if is_shared(&original.tokens[parameter]) {
            let Path { shape, indices } = path(&tokens[argument], known)?;
            list.extend(
                indices.into_iter().flat_map(|index| [spell("u32("), index, spell("),")].concat()),
            );
            shapes.push(shape);
        } else {
            list.extend([&tokens[argument], &spell(",")[..]].concat());
        }
    }
    Some((list, shapes))
}

fn path(tokens: &[Token], known: &HashMap<String, Path>) -> Option<Path> {
    let (mut path, mut at) = (Path::default(), 0);
    while at < tokens.len() {
        let mut next = at + 1;
        match tokens.text(at) {
            "&" | "*" | "(" | ")" => {}
            "[" => {
                next = tokens.after_group(at);
                path.shape += "[]";
                path.indices.push(tokens.get(at + 1..next - 1)?.to_vec());
            }
            word if !path.shape.is_empty() || word.contains(SUFFIX) => path.shape += word,
            word => path = known.get(word)?.clone(),
        }
        at = next;
    }
    Some(path)
}

fn copy(original: &Declaration, shapes: &[String], number: usize) -> Caller {
    let (Declaration { tokens, keyword }, mut shapes) = (original, shapes.iter());
    let (mut list, mut lets, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for parameter in items(tokens, keyword + 2).into_iter().map(|at| &tokens[at]) {
        let (name, spell) = (parameter.text(0), |text: &str| replacement(text, &tokens[*keyword]));
        let Some(shape) = is_shared(parameter).then(|| shapes.next()).flatten() else {
            list.extend([parameter, &spell(",")].concat());
            continue;
        };
        let indices: Vec<_> = (0..shape.matches("[]").count())
            .map(|at| format!("{name}_index{at}{SUFFIX}"))
            .collect();
        list.extend(indices.iter().flat_map(|index| spell(&format!("{index}: u32,"))));
        let place = indices
            .iter()
            .fold(shape.clone(), |place, index| place.replacen("[]", &format!("[{index}]"), 1));
        lets.extend(replacement(&format!("let {name} = &{place};"), &parameter[0]));
        let is_hidden = tokens.windows(2).any(|it| it.text(0) == "let" && it.text(1) == name);
        let path = Path {
            shape: shape.clone(),
            indices: indices.iter().map(|index| spell(index)).collect(),
        };
        known.extend((!is_hidden).then(|| (name.to_owned(), path)));
    }
    let close = tokens.after_group(keyword + 2) - 1;
    let body =
        (close..tokens.len()).find(|&at| tokens.text(at) == "{").map_or(tokens.len(), |at| at + 1);
    let mut tokens =
        [&tokens[..keyword + 3], &list, &tokens[close..body], &lets, &tokens[body..]].concat();
    tokens[keyword + 1].text += &format!("{number:04}");
    (Declaration { tokens, keyword: *keyword }, known)
}
