//! The expressions of a text, as ranges of its tokens that lie within one another.

use std::cmp::Reverse;
use std::ops::{Index, Range};

use super::integer::level;
use super::syntax::STATEMENTS;
use super::token::{Token, Tokens, is_among};
use crate::map::{Place, SourceMap};

const ASSIGNMENTS: &str = "= += -= *= /= %= <<= >>= &= |= ^=";
const HEADS: &str = "for if switch while";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A token that is no part of another expression, or a value with its members.
    Value,
    /// A value with its members and at least one index.
    Indexed,
    Call,
    Operator,
    Assignment,
    /// That of a statement: `if (a)`, `for (…)` or `return a`.
    Head,
}

pub(super) struct Expression {
    pub kind: Kind,
    pub tokens: Range<usize>,
    /// Its operator, or the name that it begins with.
    pub head: usize,
    parent: Option<usize>,
}

pub(super) struct Expressions {
    /// Each comes before those within it.
    all: Vec<Expression>,
    /// The innermost one that holds each token.
    innermost: Vec<usize>,
}

/// How tightly a token holds what is beside it. An operand runs until one that holds less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    /// It ends every expression.
    None,
    Assignment,
    Choice,
    Binary(usize),
    Prefix,
    Postfix,
    Operand,
}

impl Index<usize> for Expressions {
    type Output = Expression;

    fn index(&self, index: usize) -> &Expression {
        &self.all[index]
    }
}

impl Expressions {
    /// The brackets of `tokens` must pair off.
    pub(super) fn of(tokens: &[Token]) -> Self {
        let finder = Finder::new(tokens);
        let mut all: Vec<_> =
            (0..tokens.len()).flat_map(|at| finder.led_by(at)).flatten().collect();
        all.sort_by_key(|it| (it.tokens.start, Reverse(it.tokens.end)));
        let (mut innermost, mut open, mut next) = (Vec::new(), Vec::<usize>::new(), 0);
        let found = all.len();
        for at in 0..tokens.len() {
            while open.pop_if(|it| all[*it].tokens.end <= at).is_some() {}
            while next < found && all[next].tokens.start == at {
                all[next].parent = open.last().copied();
                open.push(next);
                next += 1;
            }
            innermost.push(open.last().copied().unwrap_or_else(|| {
                all.push(Expression {
                    kind: Kind::Value,
                    tokens: at..at + 1,
                    head: at,
                    parent: None,
                });
                all.len() - 1
            }));
        }
        Self { all, innermost }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn of_token(&self, at: usize) -> usize {
        self.innermost[at]
    }

    /// An expression, and then each that holds it.
    pub(super) fn around(&self, expression: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(expression), |&it| self.all[it].parent)
    }

    /// Where the user wrote one. It begins no earlier than the line of its operator.
    pub(super) fn place(&self, expression: usize, tokens: &[Token], map: &SourceMap) -> Place {
        let Expression { tokens: range, head, .. } = &self.all[expression];
        let [first, head, last] = [range.start, *head, range.end - 1].map(|at| tokens[at].place);
        let start = if first.file == head.file { first.start.min(head.start) } else { head.start };
        let before = map.text(Place { start, end: head.start, ..head });
        let on_its_line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        Place { start: head.start - on_its_line.len(), ..head }.until(first).until(last)
    }
}

struct Finder<'a> {
    tokens: &'a [Token],
    holds: Vec<Hold>,
    /// The other bracket of each pair, and for any other token itself.
    partners: Vec<usize>,
}

impl<'a> Finder<'a> {
    fn new(tokens: &'a [Token]) -> Self {
        let (mut holds, mut partners) = (Vec::<Hold>::new(), Vec::from_iter(0..tokens.len()));
        let (mut open, mut is_label) = (Vec::new(), false);
        for (at, token) in tokens.iter().enumerate() {
            let follows_value = holds.last().is_some_and(|&it| it >= Hold::Postfix)
                && !is_among(tokens.before(at), "( [");
            let is_type = || tokens.get(at + 1).is_some_and(Token::is_word);
            is_label |= token.text == "case" || token.text == "default";
            holds.push(match &*token.text {
                "(" | "[" => {
                    open.push(at);
                    if is_among(tokens.before(at), HEADS) { Hold::None } else { Hold::Operand }
                }
                ")" | "]" => open.pop().map_or(Hold::None, |opening| {
                    partners.swap(opening, at);
                    holds[opening]
                }),
                ";" | "," | "{" | "}" => Hold::None,
                ":" if std::mem::take(&mut is_label) => Hold::None,
                "?" | ":" => Hold::Choice,
                "++" | "--" if follows_value => Hold::Postfix,
                "++" | "--" | "!" | "~" => Hold::Prefix,
                "+" | "-" if !follows_value => Hold::Prefix,
                word if token.is_word() && (is_type() || is_among(word, STATEMENTS)) => Hold::None,
                _ if token.is_word() => Hold::Operand,
                operator if is_among(operator, ASSIGNMENTS) => Hold::Assignment,
                other => level(other).map_or(Hold::Operand, Hold::Binary),
            });
        }
        Self { tokens, holds, partners }
    }

    /// Where the tokens before `at` begin that all pass `is_part`, or are in brackets.
    fn start(&self, mut at: usize, is_part: impl Fn(Hold) -> bool) -> usize {
        while at > 0 && self.partners[at - 1] < at && is_part(self.holds[at - 1]) {
            at = self.partners[at - 1];
        }
        at
    }

    /// Where those from `at` on end.
    fn end(&self, mut at: usize, is_part: impl Fn(Hold) -> bool) -> usize {
        while at < self.holds.len() && self.partners[at] >= at && is_part(self.holds[at]) {
            at = self.partners[at] + 1;
        }
        at
    }

    /// The expressions whose head is the token at `at`, the outer one first.
    fn led_by(&self, at: usize) -> [Option<Expression>; 2] {
        let new = |kind, tokens| Some(Expression { kind, tokens, head: at, parent: None });
        let (hold, text, next) = (self.holds[at], self.tokens.text(at), self.tokens.text(at + 1));
        let from_right = || self.start(at, |it| it > hold)..self.end(at + 1, |it| it >= hold);
        let from_left = || self.start(at, |it| it >= hold)..self.end(at + 1, |it| it > hold);
        let only = match hold {
            Hold::None if next == "(" && is_among(text, HEADS) => {
                new(Kind::Head, at..self.partners[at + 1] + 1)
            }
            Hold::None if text == "return" => {
                new(Kind::Head, at..self.end(at + 1, |it| it > Hold::None))
            }
            Hold::Assignment => new(Kind::Assignment, from_right()),
            Hold::Choice if text == "?" => new(Kind::Operator, from_right()),
            Hold::Binary(_) => new(Kind::Operator, from_left()),
            Hold::Prefix => new(Kind::Operator, at..self.end(at + 1, |it| it >= hold)),
            Hold::Postfix => new(Kind::Operator, self.start(at, |it| it >= hold)..at + 1),
            Hold::Operand if self.begins_operand(at) => {
                let end = self.end(at, |it| it == hold);
                let is_call = self.tokens[at].is_word() && next == "(";
                let call = is_call.then(|| at..self.partners[at + 1] + 1);
                let is_indexed =
                    self.tokens[at..end].outer().any(|it| self.tokens.text(at + it) == "[");
                let value = new(if is_indexed { Kind::Indexed } else { Kind::Value }, at..end);
                return [
                    value.filter(|_| call != Some(at..end)),
                    call.and_then(|it| new(Kind::Call, it)),
                ];
            }
            _ => None,
        };
        [only, None]
    }

    fn begins_operand(&self, at: usize) -> bool {
        let is_first =
            at == 0 || self.holds[at - 1] != Hold::Operand || self.partners[at - 1] >= at;
        is_first && self.partners[at] >= at
    }
}
