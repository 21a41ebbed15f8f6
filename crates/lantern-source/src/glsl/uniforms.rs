//! What OpenGL allows of a uniform and Vulkan does not: an initialiser, and a sampler in a struct.

use std::collections::{HashMap, HashSet};

use super::declarations::{Declaration, globals, within};
use super::functions::definitions;
use super::text::{code, own_line};
use crate::spirv::INITIAL;
use crate::token::{Gap, Token, Tokens, spelled};

/// Joins the names of a uniform and of its member. It is [`SUFFIX`](crate::spirv::SUFFIX) and a `_`.
pub(super) const HOISTED: &str = "_lantern_renamed_";
const MAX_SAMPLERS: usize = 256;

/// glslang ignores a uniform's initialiser, so a plain variable after it gets the same.
pub(super) fn with_initialisers(tokens: &[Token]) -> Vec<Token> {
    let (mut output, mut copied) = (Vec::new(), 0);
    for uniform in globals(tokens).iter().filter(|it| it.has(tokens, "uniform")) {
        if uniform.names.iter().any(|name| tokens.text(name.end) == "=") {
            let mut twin = tokens[uniform.ty..uniform.whole.end].to_vec();
            twin[0].gap = Gap::Line;
            uniform.names.iter().for_each(|name| twin[name.start - uniform.ty].text += INITIAL);
            output.extend_from_slice(&tokens[copied..uniform.whole.end]);
            output.extend(twin);
            copied = uniform.whole.end;
        }
    }
    [&output, &tokens[copied..]].concat()
}

/// A sampler somewhere within a struct or a variable.
#[derive(Clone)]
struct Sampler {
    ty: String,
    /// The names that lead to it, each followed by [`HOISTED`] but the last.
    path: String,
    /// The lengths of the arrays on the way, in their brackets.
    lengths: String,
}

/// By the struct's name.
type Samplers = HashMap<String, Vec<Sampler>>;

/// Makes `material.diffuse` a uniform of its own, `material_diffuse`.
pub(super) fn hoist_samplers(mut tokens: Vec<Token>) -> Vec<Token> {
    let structs = take_from_structs(&mut tokens);
    let (mut output, mut hoisted, mut copied) = (Vec::new(), HashSet::new(), 0);
    for uniform in globals(&tokens).iter().filter(|it| it.has(&tokens, "uniform")) {
        if !structs.contains_key(tokens.text(uniform.ty)) {
            continue;
        }
        output.extend_from_slice(&tokens[copied..uniform.whole.end]);
        copied = uniform.whole.end;
        for Sampler { ty, path, lengths } in samplers(&tokens, uniform, &structs) {
            let declaration = format!("uniform {ty} {path}{lengths};");
            output.extend(own_line(&declaration, tokens[uniform.ty].place));
            hoisted.insert(path);
        }
    }
    output.extend_from_slice(&tokens[copied..]);
    // A parameter of a uniform's name may be given another uniform.
    for function in definitions(&tokens) {
        let list = &tokens[function.name..tokens.after_group(function.name + 1)];
        for parameter in list.windows(2).filter(|it| structs.contains_key(it.text(0))) {
            hoisted.retain(|path| path.split(HOISTED).next() != Some(parameter.text(1)));
        }
    }
    (1..output.len()).for_each(|at| redirect(&mut output, at, &hoisted));
    output
}

fn take_from_structs(tokens: &mut [Token]) -> Samplers {
    let (is_code, mut structs) = (code(tokens), Samplers::new());
    for at in 0..tokens.len() {
        if !is_code[at] || tokens.text(at) != "struct" || tokens.text(at + 2) != "{" {
            continue;
        }
        let end = tokens.after_group(at + 2) - 1;
        if tokens.text(end + 1) != ";" {
            continue;
        }
        let members = within(tokens, &is_code, at + 3..end);
        let found = members.iter().flat_map(|it| samplers(tokens, it, &structs));
        let found: Vec<_> = found.take(MAX_SAMPLERS).collect();
        let own: Vec<_> = members.iter().filter(|it| is_sampler(tokens.text(it.ty))).collect();
        for member in &own {
            tokens[member.whole.clone()].iter_mut().for_each(|token| token.text.clear());
        }
        if !own.is_empty() && own.len() == members.len() {
            tokens[at + 2].text += " float unused;";
        }
        if !found.is_empty() {
            structs.insert(tokens.text(at + 1).into(), found);
        }
    }
    structs
}

fn is_sampler(ty: &str) -> bool {
    let shape = ty.trim_start_matches(['i', 'u']).strip_prefix("sampler");
    shape.is_some_and(|it| ["1D", "2D", "3D", "Cube"].iter().any(|known| it.starts_with(known)))
}

fn samplers(tokens: &[Token], declaration: &Declaration, structs: &Samplers) -> Vec<Sampler> {
    let (ty, mut found) = (tokens.text(declaration.ty), Vec::new());
    for name in &declaration.names {
        let (path, lengths) = (tokens.text(name.start), spelled(&tokens[name.start + 1..name.end]));
        found.extend(structs.get(ty).into_iter().flatten().map(|inner| Sampler {
            ty: inner.ty.clone(),
            path: format!("{path}{HOISTED}{}", inner.path),
            lengths: format!("{lengths}{}", inner.lengths),
        }));
        found.extend(is_sampler(ty).then(|| Sampler { ty: ty.into(), path: path.into(), lengths }));
    }
    found
}

/// If a hoisted sampler is named from `start` on, spells its new name. The indices stay.
fn redirect(tokens: &mut [Token], start: usize, hoisted: &HashSet<String>) {
    if hoisted.is_empty() || !tokens[start].is_name() || tokens.text(start - 1) == "." {
        return;
    }
    let (mut path, mut dots, mut at) = (tokens[start].text.clone(), Vec::new(), start + 1);
    while !hoisted.contains(&path) {
        match tokens.text(at) {
            "[" => at = tokens.after_group(at),
            "." if at + 1 < tokens.len() => {
                path.extend([HOISTED, tokens.text(at + 1)]);
                dots.push(at);
                at += 2;
            }
            _ => return,
        }
    }
    for dot in dots {
        tokens[dot..dot + 2].iter_mut().for_each(|token| token.text.clear());
    }
    tokens[start].text = path;
}
