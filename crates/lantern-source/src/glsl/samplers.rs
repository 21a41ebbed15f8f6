//! Takes samplers out of structs, which OpenGL allows and Vulkan does not.
//!
//! A uniform or a parameter of such a struct gets a companion for each of its samplers:
//! `lights[i].shadow` becomes `lights_shadow[i]`, and `f(lights[i])` passes that as well.

use std::collections::{HashMap, HashSet};

use super::syntax::{Declaration, Function, Item, is_opaque};
use super::token::{Token, Tokens, is_among};
use crate::error::Problem;

/// Joins the names of a variable and of its member. It is [`SUFFIX`](crate::spirv::SUFFIX) and a `_`.
const JOINT: &str = "_lantern_renamed_";
const MAX_SAMPLERS: usize = 256;

/// A sampler somewhere within a struct or a variable.
#[derive(Clone)]
struct Sampler {
    ty: String,
    /// The names that lead to it, with a [`JOINT`] between each two.
    path: String,
    /// The lengths of the arrays on the way, in their brackets.
    lengths: String,
}

impl Sampler {
    fn declaration(&self) -> String {
        format!("{} {}{}", self.ty, self.path, self.lengths)
    }
}

#[derive(Default)]
struct Hoister {
    /// Those that held a sampler, by name.
    structs: HashMap<String, Vec<Sampler>>,
    /// Each function with the position of a parameter that is such a struct.
    takers: HashSet<(String, usize)>,
    /// The companions of uniforms.
    globals: Vec<Sampler>,
}

pub(super) fn hoist(items: Vec<Item>) -> Result<Vec<Item>, Problem> {
    let (mut hoister, mut output) = (Hoister::default(), Vec::new());
    for item in items {
        match (Function::of(&item), Declaration::of(&item)) {
            (Some(function), _) if !hoister.structs.is_empty() => {
                output.push(hoister.function(&item, &function)?);
            }
            (_, Some(it)) if it.ty.text(0) == "struct" => {
                output.push(hoister.without_samplers(&it).unwrap_or_else(|| item.clone()));
            }
            (_, Some(it)) if it.is("uniform") && hoister.structs.contains_key(it.ty.text(0)) => {
                let samplers = hoister.samplers(&it);
                let uniform =
                    |it: &Sampler| item[0].beside(&format!("uniform {};", it.declaration()));
                output.push(item.clone());
                output.extend(samplers.iter().map(uniform));
                hoister.globals.extend(samplers);
            }
            _ => output.push(item),
        }
    }
    Ok(output)
}

impl Hoister {
    fn samplers(&self, declaration: &Declaration) -> Vec<Sampler> {
        let (ty, mut found) = (declaration.ty.text(0), Vec::new());
        for variable in &declaration.variables {
            let path = variable.name().text.clone();
            let lengths = variable.lengths().spelled() + &declaration.ty[1..].spelled();
            found.extend(self.structs.get(ty).into_iter().flatten().map(|inner| Sampler {
                ty: inner.ty.clone(),
                path: format!("{path}{JOINT}{}", inner.path),
                lengths: format!("{lengths}{}", inner.lengths),
            }));
            found.extend(is_opaque(ty).then(|| Sampler { ty: ty.into(), path, lengths }));
        }
        found
    }

    /// The definition of a struct with only its other members, if it holds a sampler.
    fn without_samplers(&mut self, definition: &Declaration) -> Option<Item> {
        let members = definition.members();
        let found: Vec<_> =
            members.iter().flat_map(|it| self.samplers(it)).take(MAX_SAMPLERS).collect();
        let [head @ .., close] = definition.ty else { return None };
        let (head, body) = head.split_at_checked(3).filter(|_| !found.is_empty())?;
        self.structs.insert(head.text(1).into(), found);
        let is_kept =
            |it: &&[Token]| Declaration::of(it).is_none_or(|it| !is_opaque(it.ty.text(0)));
        let kept: Vec<_> = body.split_inclusive(|it| it.text == ";").filter(is_kept).collect();
        let body = if kept.is_empty() { close.beside("float unused;") } else { kept.concat() };
        Some([head, &body, &close.beside("};")].concat())
    }

    fn function(&mut self, item: &[Token], function: &Function) -> Result<Item, Problem> {
        let (mut visible, mut added) = (self.globals.clone(), HashMap::new());
        for (position, range) in function.parameters.iter().enumerate() {
            let mut tokens = item[range.clone()].to_vec();
            // A prototype need not name its parameters.
            let last = tokens.outer().filter(|&at| tokens[at].is_word()).last().unwrap_or_default();
            if self.structs.contains_key(tokens.text(last)) {
                tokens.extend(function.name.beside(&format!("unnamed{position}")));
            }
            let Some(parameter) = Declaration::of(&tokens) else { continue };
            let name = parameter.variables.first().map(|it| &*it.name().text);
            visible.retain(|it| it.path.split(JOINT).next() != name);
            if self.structs.contains_key(parameter.ty.text(0)) {
                let samplers = self.samplers(&parameter);
                let list = samplers.iter().map(|it| format!(", {}", it.declaration()));
                added.insert(range.end, function.name.beside(&list.collect::<String>()));
                self.takers.insert((function.name.text.clone(), position));
                visible.extend(samplers);
            }
        }
        let mut output = item.to_vec();
        for at in function.body.unwrap_or(item.len())..item.len() {
            if let Some(access) = Access::at(item, at, &visible) {
                access.redirect(&mut output, &visible);
            }
            if item[at].is_word() && item.text(at + 1) == "(" {
                for (position, argument) in item.list_at(at + 1).into_iter().enumerate() {
                    let access = Access::at(item, argument.start, &visible);
                    if let Some(access) = access.filter(|it| it.end == argument.end)
                        && self.takers.contains(&(item[at].text.clone(), position))
                    {
                        added.insert(argument.end, access.companions(item, &visible)?);
                    }
                }
            }
        }
        let with_added = |(at, token)| added.remove(&at).into_iter().flatten().chain([token]);
        let tokens = output.into_iter().enumerate().flat_map(with_added);
        Ok(tokens.filter(|token| !token.text.is_empty()).collect())
    }
}

/// A variable that had samplers, with the members and indices after it.
struct Access {
    start: usize,
    end: usize,
    path: String,
    dots: Vec<usize>,
    indices: Vec<Token>,
}

impl Access {
    fn at(item: &[Token], start: usize, visible: &[Sampler]) -> Option<Self> {
        let path = item.text(start).to_owned();
        let is_known = visible.iter().any(|it| it.path.split(JOINT).next() == Some(&path));
        let mut access =
            Self { start, end: start + 1, path, dots: Vec::new(), indices: Vec::new() };
        (is_known && item.before(start) != ".").then_some(())?;
        while !visible.iter().any(|it| it.path == access.path) {
            let at = access.end;
            match item.text(at) {
                "[" => {
                    access.end = item.after(at);
                    access.indices.extend_from_slice(&item[at..access.end]);
                }
                "." => {
                    access.end += 2;
                    access.path.extend([JOINT, item.text(at + 1)]);
                    access.dots.push(at);
                }
                _ => break,
            }
        }
        Some(access)
    }

    /// If it leads to a sampler, spells the name of the companion. The indices stay.
    fn redirect(self, tokens: &mut [Token], visible: &[Sampler]) {
        if visible.iter().any(|it| it.path == self.path) {
            for dot in self.dots {
                tokens[dot..dot + 2].iter_mut().for_each(|token| token.text.clear());
            }
            tokens[self.start].text = self.path;
        }
    }

    /// The arguments that follow it, where it is one.
    fn companions(self, item: &[Token], visible: &[Sampler]) -> Result<Vec<Token>, Problem> {
        if let Some(change) = self.indices.iter().find(|it| is_among(&it.text, "++ -- = += -=")) {
            let message =
                "an index cannot change a variable where it picks a struct with a sampler";
            return Err(Problem::at(change.place, message));
        }
        let within = visible.iter().filter(|it| it.path.starts_with(&(self.path.clone() + JOINT)));
        let argument = |it: &Sampler| {
            [item[self.start].beside(&format!(", {}", it.path)), self.indices.clone()].concat()
        };
        Ok(within.flat_map(argument).collect())
    }
}
