//! naga_oil's `override fn`, which takes every call of an imported function but its own.
//!
//! Several of one function form a chain, in the order in which their modules are first used, with a
//! module after those that it uses. An override counts even if the entry reaches nothing near it.

use std::collections::{HashMap, HashSet};

use super::declaration::Declaration;
use super::link::SUFFIX;
use super::modules::{Item, Meaning, Modules, ROOT};
use super::scope::{after_path, paths, segments};
use crate::error::Problem;
use crate::token::{Token, Tokens};

/// An `override fn` of a module.
#[derive(Clone)]
pub(super) struct Override {
    /// What it is declared as.
    name: String,
    /// The path of the function that it replaces.
    target: Vec<Token>,
}

impl Override {
    /// Makes an `override fn` a plain function, whose name differs from all others by `number`.
    pub(super) fn take(declaration: &mut Declaration, number: usize) -> Option<Self> {
        let Declaration { tokens, keyword } = declaration;
        if tokens.text(keyword.wrapping_sub(1)) != "override" || tokens.len() < *keyword + 2 {
            return None;
        }
        let path = *keyword + 1..after_path(tokens, *keyword + 1);
        let name = format!("{}{SUFFIX}{number}", tokens.text(path.end - 1));
        let declared = Token { text: name.clone(), ..tokens[path.start].clone() };
        let target = tokens.splice(path, [declared]).collect();
        *keyword -= 1;
        tokens.remove(*keyword);
        Some(Self { name, target })
    }
}

/// The overrides of each function, the innermost first.
#[derive(Default)]
pub(super) struct Chains(HashMap<Item, Vec<Item>>);

impl Chains {
    pub(super) fn gather(modules: &mut Modules) -> Result<Self, Problem> {
        let mut chains = Self::default();
        for module in used_first(modules) {
            for Override { name, target } in modules.modules[module].overrides.clone() {
                let (path, place) = segments(&target);
                match modules.resolve(module, &path, place)? {
                    Some(Meaning::Item(item)) if modules.is_function(&item) => {
                        chains.0.entry(item).or_default().push(Item { module, name });
                    }
                    _ => return Err(Problem::at(place, "there is no such function to override")),
                }
            }
        }
        Ok(chains)
    }

    /// What a call of `called` leads to.
    pub(super) fn redirect(&self, called: Item, caller: Option<&Item>) -> Item {
        let chain = self.0.get(&called).into_iter().flatten();
        chain.take_while(|&link| Some(link) != caller).last().cloned().unwrap_or(called)
    }
}

/// The modules that naga_oil would compose, each after those that it uses.
fn used_first(modules: &mut Modules) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), HashSet::from([ROOT]));
    let mut open = vec![(ROOT, used_by(ROOT, modules).into_iter())];
    while let Some((module, used)) = open.last_mut() {
        match used.find(|&next| seen.insert(next)) {
            Some(next) => open.push((next, used_by(next, modules).into_iter())),
            None => {
                order.push(*module);
                open.pop();
            }
        }
    }
    order
}

/// The modules whose items a module names, in order. One that cannot be read is an error only where
/// the entry reaches it.
fn used_by(module: usize, modules: &mut Modules) -> Vec<usize> {
    let user = &modules.modules[module];
    if user.imports.iter().any(|import| !import.is_directive) {
        return Vec::new();
    }
    let (mut parents, mut seen) = (Vec::new(), HashSet::new());
    for declaration in &user.declarations {
        let name = declaration.name().map(Token::text);
        let target = user.overrides.iter().find(|it| Some(&*it.name) == name);
        for tokens in target.map(|it| &it.target).into_iter().chain([&declaration.tokens]) {
            for path in paths(tokens).map(|range| &tokens[range]) {
                if path.len() == 1 && !user.imports.iter().any(|it| it.name == path[0].text) {
                    continue;
                }
                let (path, place) = segments(path);
                let (mut parent, place) = user.spelled_out(&path, place);
                parent.pop();
                let is_wesl = |first: &String| matches!(&**first, "package" | "super");
                if parent.first().is_some_and(|it| !is_wesl(it)) && seen.insert(parent.clone()) {
                    parents.push((parent, place));
                }
            }
        }
    }
    parents.into_iter().filter_map(|(path, place)| modules.module(&path, place).ok()).collect()
}
