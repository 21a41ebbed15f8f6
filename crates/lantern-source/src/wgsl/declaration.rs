//! Cuts a module's tokens into declarations.

use super::translate::after_attribute;
use crate::token::{Gap, Token, Tokens};

pub(super) const KEYWORDS: [&str; 11] = [
    "alias",
    "const",
    "const_assert",
    "diagnostic",
    "enable",
    "fn",
    "import",
    "override",
    "requires",
    "struct",
    "var",
];
/// What may stand before a keyword: WESL's visibilities, and naga_oil's words for a function.
const MODIFIERS: [&str; 4] = ["public", "private", "virtual", "override"];
const STAGES: [&str; 5] = ["vertex", "fragment", "compute", "task", "mesh"];

/// A directive, an import or a declaration at module scope, or a template's leftover. It has at
/// least one token.
#[derive(Clone)]
pub(super) struct Declaration {
    pub tokens: Vec<Token>,
    /// The index of the first word after the attributes and a modifier.
    pub keyword: usize,
}

impl Declaration {
    pub(super) fn kind(&self) -> &str {
        self.tokens.text(self.keyword)
    }

    pub(super) fn name(&self) -> Option<&Token> {
        declared_name(&self.tokens, self.keyword).map(|at| &self.tokens[at])
    }

    pub(super) fn name_mut(&mut self) -> Option<&mut Token> {
        declared_name(&self.tokens, self.keyword).map(|at| &mut self.tokens[at])
    }

    /// The attributes before the keyword, each from its `@` on.
    pub(super) fn attributes(&self) -> impl Iterator<Item = &[Token]> {
        self.tokens[..self.keyword].chunk_by(|_, next| next.text != "@")
    }

    pub(super) fn is_entry_point(&self) -> bool {
        self.kind() == "fn"
            && self.attributes().any(|attribute| STAGES.contains(&attribute.text(1)))
    }

    /// Whether a pipeline gives its value: an override, a binding or an immediate.
    pub(super) fn is_set_from_outside(&self) -> bool {
        let space = self.tokens.text(self.keyword + 2);
        self.kind() == "override"
            || self.kind() == "var" && !matches!(space, "private" | "workgroup")
    }

    /// The first placeholder that has no value.
    pub(super) fn placeholder(&self) -> Option<&Token> {
        self.tokens.iter().find(|token| is_placeholder(token))
    }
}

pub(super) fn is_placeholder(token: &Token) -> bool {
    token.text.len() > 1 && token.text.starts_with('#')
}

/// The index of the name that the word at `keyword` declares, if it is one that does.
pub(super) fn declared_name(tokens: &[Token], keyword: usize) -> Option<usize> {
    let at = match tokens.text(keyword) {
        "var" if tokens.text(keyword + 1) == "<" => tokens.after_group(keyword + 1),
        "alias" | "const" | "fn" | "let" | "override" | "struct" | "var" => keyword + 1,
        _ => return None,
    };
    tokens.get(at).is_some_and(Token::is_name).then_some(at)
}

/// The index of the keyword, if the word at `at` is a modifier before one; or else `at`.
pub(super) fn after_modifier(tokens: &[Token], at: usize) -> usize {
    at + usize::from(
        MODIFIERS.contains(&tokens.text(at)) && KEYWORDS.contains(&tokens.text(at + 1)),
    )
}

pub(super) fn declarations(mut tokens: &[Token]) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    while !tokens.is_empty() {
        let mut keyword = 0;
        while tokens.text(keyword) == "@" {
            keyword = after_attribute(tokens, keyword);
        }
        keyword = after_modifier(tokens, keyword);
        let (first, rest) = tokens.split_at(length(tokens, keyword));
        let mut declaration = Declaration { tokens: first.to_vec(), keyword };
        modernise(&mut declaration);
        if declaration.kind() != ";" {
            declarations.push(declaration);
        }
        tokens = rest;
    }
    declarations
}

/// A declaration that lacks its end stops at the next one, so that the error is
/// found in it and the others stay whole.
fn length(tokens: &[Token], keyword: usize) -> usize {
    let kind = tokens.text(keyword);
    if tokens.get(keyword).is_some_and(is_placeholder) {
        return keyword + 1;
    }
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(keyword) {
        let begins_next = matches!(tokens.text(after_modifier(tokens, at)), "fn" | "struct")
            || depth == 0 && token.gap == Gap::Line && KEYWORDS.contains(&token.text())
            || depth == 0 && token.text == "@" && kind != "fn";
        if at > keyword && begins_next {
            return at;
        }
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        if depth <= 0 && (token.text == ";" || token.text == "}" && kind != "import") {
            return at + 1;
        }
    }
    tokens.len()
}

/// Respells what older versions of naga took, and drops what only says who may import or override.
fn modernise(declaration: &mut Declaration) {
    let Declaration { tokens, keyword } = declaration;
    if tokens.text(*keyword) == "var" && tokens.text(*keyword + 2) == "push_constant" {
        tokens[*keyword + 2].text = "immediate".into();
    }
    if matches!(tokens.text(keyword.wrapping_sub(1)), "public" | "private" | "virtual") {
        *keyword -= 1;
        tokens.remove(*keyword);
    }
    if let Some(at) =
        (0..*keyword).find(|&at| tokens.text(at) == "@" && tokens.text(at + 1) == "publish")
    {
        tokens.drain(at..at + 2);
        *keyword -= 2;
    }
}
