//! Gathers the declarations that an entry reaches into one text, under names that cannot clash.

use std::collections::HashSet;
use std::ops::Range;

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::declaration::{Declaration, is_placeholder};
use super::macros::{MAX_TOKENS, apart, expand};
use super::modules::{Item, Meaning, Modules, ROOT};
use super::oil::merge_names;
use super::overrides::Chains;
use super::scope::{references, segments};
use crate::error::Problem;
use crate::map::{Origin, SourceMap};
use crate::token::{Gap, Token, Tokens, replacement};

/// Follows the name of every item, and is followed by the number of its module.
pub(super) const SUFFIX: &str = "_lantern_module";
/// How often a define's value may lead to another define.
const MAX_EXPANSIONS: usize = 8;

fn mangle(item: &Item) -> String {
    format!("{}{SUFFIX}{}", item.name, item.module)
}

/// Gives the user's names back, in a name or in a message.
pub(super) fn demangle(text: &str) -> String {
    let mut parts = text.split(SUFFIX);
    let first = parts.next().unwrap_or_default();
    parts.fold(first.into(), |text, part| {
        text + part.trim_start_matches(|it: char| it.is_ascii_digit())
    })
}

/// The declarations of `entries` and of all that they reach, with every reference resolved.
pub(super) fn link(
    modules: &mut Modules,
    entries: Vec<Item>,
    chains: &Chains,
) -> Result<Vec<Declaration>, Problem> {
    let mut seen: HashSet<_> = entries.iter().cloned().collect();
    let (mut waiting, mut linked, mut imported) = (entries, Vec::new(), Vec::new());
    while let Some(item) = waiting.pop() {
        for mut declaration in modules.declarations(&item).cloned().collect::<Vec<_>>() {
            drop_unknown_binding(&mut declaration, item.module, modules);
            let reached = resolve(&mut declaration, item.module, modules, |called| {
                chains.redirect(called, Some(&item))
            })?;
            waiting.extend(reached.into_iter().filter(|item| seen.insert(item.clone())));
            if let Some(name) = declaration.name_mut() {
                name.text = mangle(&item);
            }
            imported.extend(modules.is_linked_as_wesl(item.module).then_some(linked.len()));
            linked.push(declaration);
        }
    }
    check_builtins(imported.into_iter().map(|index| &linked[index]), &seen, modules)?;
    // The module's arenas follow this order, and so do the lists that a user is shown.
    linked.sort_by_key(|it| (it.tokens[0].place.file, it.tokens[0].place.start));
    Ok(linked)
}

/// The `wesl` crate renames all but the root's items, so a `min` of the root takes the place of WGSL's
/// in every module. An engine may turn that off, so neither meaning is safe.
fn check_builtins<'a>(
    imported: impl Iterator<Item = &'a Declaration>,
    reached: &HashSet<Item>,
    modules: &Modules,
) -> Result<(), Problem> {
    let own =
        reached.iter().filter(|it| it.module == ROOT && BUILTIN_IDENTIFIERS.contains(&&*it.name));
    let own: Vec<_> =
        own.flat_map(|item| modules.declarations(item).filter_map(Declaration::name)).collect();
    for Declaration { tokens, .. } in imported.filter(|_| !own.is_empty()) {
        for used in references(tokens).into_iter().map(|range| &tokens[range.start]) {
            if let Some(declared) = own.iter().find(|it| it.text == used.text) {
                let message = format!("linkers differ on whether this is WGSL's `{}`", used.text);
                let mut problem = Problem::at(used.place, message);
                problem.labels.push((declared.place, "or this one; give it another name".into()));
                return Err(problem);
            }
        }
    }
    Ok(())
}

/// A `const_assert` of `module`, and all that it reaches.
pub(super) fn link_assertion(
    modules: &mut Modules,
    mut assertion: Declaration,
    module: usize,
) -> Result<Vec<Declaration>, Problem> {
    let reached: HashSet<_> =
        resolve(&mut assertion, module, modules, |it| it)?.into_iter().collect();
    let mut linked = link(modules, reached.into_iter().collect(), &Chains::default())?;
    linked.push(assertion);
    Ok(linked)
}

/// Drops `@group` and `@binding` unless both are there and can be worked out. Where a resource is
/// bound changes no value, so the engine's numbers are not needed.
fn drop_unknown_binding(declaration: &mut Declaration, module: usize, modules: &mut Modules) {
    let (binding, others): (Vec<_>, Vec<_>) = declaration
        .attributes()
        .partition(|attribute| matches!(attribute.text(1), "group" | "binding"));
    let is_known = binding.len() >= 2
        && binding.iter().all(|attribute| {
            let mut paths = references(attribute).into_iter().map(|range| &attribute[range]);
            !attribute.iter().any(is_placeholder)
                && paths.all(|path| matches!(meaning(path, module, modules), Ok(Some(_))))
        });
    if !is_known {
        let others = others.concat();
        let keyword = std::mem::replace(&mut declaration.keyword, others.len());
        declaration.tokens.splice(..keyword, others);
    }
}

/// A declaration wins over a define of the same name.
fn meaning(
    path: &[Token],
    module: usize,
    modules: &mut Modules,
) -> Result<Option<Meaning>, Problem> {
    let (segments, place) = segments(path);
    let resolved = modules.resolve(module, &segments, place);
    let (name, defines) = (&segments[segments.len() - 1], &modules.defines);
    let value = match defines.at(name, place) {
        // It was expanded before parsing, so this is its name within its own value.
        Some(define) if define.is_syntax && path.len() == 1 => None,
        Some(define) => Some(&*define.value),
        // As with a declaration, a use may come first.
        None => defines.latest(name),
    };
    match (resolved, value) {
        (Ok(None) | Err(_), Some(value)) => Ok(Some(Meaning::Text(value.into()))),
        (resolved, _) => resolved,
    }
}

/// Rewrites each reference of a declaration, and gives the items that they are to.
fn resolve(
    declaration: &mut Declaration,
    module: usize,
    modules: &mut Modules,
    redirect: impl Fn(Item) -> Item,
) -> Result<Vec<Item>, Problem> {
    let mut reached = Vec::new();
    apply(declaration, merge_names(declaration, &modules.modules[module]));
    for _ in 0..MAX_EXPANSIONS {
        if let Some(placeholder) = declaration.placeholder() {
            let name = &placeholder.text[1..];
            return Err(Problem::at(placeholder.place, format!("`{name}` has no value"))
                .note(format!("give it one in a case: `defines = {{ {name} = … }}`")));
        }
        let (mut edits, mut has_expanded) = (Vec::new(), false);
        for range in references(&declaration.tokens) {
            let path = &declaration.tokens[range.clone()];
            let whole =
                Token { place: path[0].place.until(path[path.len() - 1].place), ..path[0].clone() };
            let tokens = match meaning(path, module, modules)? {
                Some(Meaning::Item(item)) => {
                    replacement(&mangle(reached.push_mut(redirect(item))), &whole)
                }
                Some(Meaning::Text(text)) => {
                    has_expanded = true;
                    expand(apart(&text, &whole), &modules.defines)?
                }
                None => continue,
            };
            edits.push((range, tokens));
        }
        apply(declaration, edits);
        if !has_expanded {
            return Ok(reached);
        } else if declaration.tokens.len() > MAX_TOKENS {
            break;
        }
    }
    Err(Problem::at(
        declaration.tokens[0].place,
        "a define in this declaration expands without end",
    ))
}

/// Replaces ranges of tokens, which are in order.
fn apply(declaration: &mut Declaration, edits: Vec<(Range<usize>, Vec<Token>)>) {
    if edits.is_empty() {
        return;
    }
    let (mut tokens, mut copied, keyword) = (Vec::new(), 0, declaration.keyword);
    for (range, replacement) in edits {
        if range.start < keyword {
            declaration.keyword = declaration.keyword + replacement.len() - range.len();
        }
        tokens.extend_from_slice(&declaration.tokens[copied..range.start]);
        tokens.extend(replacement);
        copied = range.end;
    }
    tokens.extend_from_slice(&declaration.tokens[copied..]);
    declaration.tokens = tokens;
}

/// Appends declarations to `text`, and makes `map` lead back from it.
pub(super) fn write<'a>(
    declarations: impl IntoIterator<Item = &'a Declaration>,
    mut text: String,
    map: &mut SourceMap,
) -> String {
    (map.pieces, map.functions) = (Vec::new(), Vec::new());
    for declaration in declarations {
        let start = text.len();
        for token in &declaration.tokens {
            text += if token.gap == Gap::None { "" } else { " " };
            map.pieces.push((text.len()..text.len() + token.text.len(), Origin::Text(token.place)));
            text += &token.text;
        }
        if let ("fn", Some(name)) = (declaration.kind(), declaration.name()) {
            map.functions.push((start..text.len(), demangle(&name.text)));
        }
        text.push('\n');
    }
    text
}
