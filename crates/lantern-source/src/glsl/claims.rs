//! Finds the expression that each of glslang's instructions was made from.
//!
//! glslang notes a line when it enters some kinds of node, and never when it comes back from one.
//! So in `log(a / b)`, the logarithm has the line of `/` or of `b`, as its version pleases. That
//! token does lie within the right expression, and inner ones are compiled first. So an instruction
//! *claims* the innermost expression around its token that is of its kind and is still unclaimed.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv::{Op, Word};

use super::expressions::{Expressions, Kind};
use super::syntax::{follows_type, is_opaque};
use super::token::{Token, Tokens, is_among};

/// What the name of an instruction holds, and the operators and functions that give it.
const SPELLINGS: [(&str, &str); 26] = [
    ("ShiftLeft", "<< <<="),
    ("ShiftRight", ">> >>="),
    ("BitwiseAnd", "& &="),
    ("BitwiseOr", "| |="),
    ("BitwiseXor", "^ ^="),
    ("LogicalAnd", "&&"),
    ("LogicalOr", "||"),
    ("LessThanEqual", "<= lessThanEqual"),
    ("GreaterThanEqual", ">= greaterThanEqual"),
    ("LessThan", "< lessThan"),
    ("GreaterThan", "> greaterThan"),
    ("NotEqual", "!= ^^ notEqual"),
    ("Equal", "== equal"),
    ("Not", "! ~ not"),
    ("Negate", "-"),
    ("Add", "+ += ++"),
    ("Sub", "- -= --"),
    ("Mul", "* *= matrixCompMult"),
    ("Times", "* *="),
    ("Div", "/ /="),
    ("Mod", "% %= mod"),
    ("Select", "? mix"),
    ("Any", "any"),
    ("All", "all"),
    ("Bitcast", "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat"),
    ("Branch", "? && || for if while"),
];
/// Instructions whose names hold one of those, and which only a function gives.
const OF_FUNCTIONS: [&str; 6] = ["Atomic", "Group", "Subgroup", "Carry", "Borrow", "Extended"];

/// What kind of expression gives an instruction.
#[derive(Clone, Copy)]
enum Source {
    /// One with an operator or a name among these.
    Spelled(&'static str),
    Builtin,
    /// A constructor or, if there is none right around the value, an implicit conversion.
    Constructor,
    /// The instruction serves some other one, or has no code.
    Unknown,
}

impl Source {
    fn of(op: Op) -> Self {
        let name = format!("{op:?}");
        let spelled = SPELLINGS.iter().find(|(part, _)| name.contains(part));
        match op {
            Op::Branch | Op::Label | Op::Phi | Op::Undef => Self::Unknown,
            Op::Image | Op::SampledImage | Op::ImageTexelPointer => Self::Unknown,
            Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert => Self::Unknown,
            Op::CopyLogical | Op::CopyObject | Op::Unreachable | Op::Kill => Self::Unknown,
            Op::Function | Op::FunctionEnd => Self::Unknown,
            Op::LoopMerge => Self::Spelled("for while"),
            Op::Switch => Self::Spelled("switch"),
            Op::Return | Op::ReturnValue => Self::Spelled("return"),
            _ if name.contains("Convert") || op == Op::CompositeConstruct => Self::Constructor,
            _ if OF_FUNCTIONS.iter().any(|part| name.contains(part)) => Self::Builtin,
            _ => spelled.map_or(Self::Builtin, |(_, spellings)| Self::Spelled(spellings)),
        }
    }
}

pub(super) struct Claims<'a> {
    tokens: &'a [Token],
    expressions: &'a Expressions,
    sources: HashMap<Op, Source>,
    /// When each expression was claimed, counted in instructions.
    claimed: Vec<Option<usize>>,
    now: usize,
    names: HashMap<Word, String>,
    /// Those that the shader defines.
    functions: HashSet<String>,
    /// Where each word stands, and no load has claimed it.
    words: HashMap<&'a str, BTreeSet<usize>>,
    /// The expression of each result.
    results: HashMap<Word, usize>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(tokens: &'a [Token], expressions: &'a Expressions) -> Self {
        let mut words = HashMap::<_, BTreeSet<_>>::new();
        for at in (0..tokens.len()).filter(|&at| tokens[at].is_word() && tokens.before(at) != ".") {
            words.entry(tokens.text(at)).or_default().insert(at);
        }
        let (sources, names, functions, results) = Default::default();
        let claimed = vec![None; expressions.len()];
        Self { tokens, expressions, sources, claimed, now: 0, names, functions, words, results }
    }

    /// Follows an `OpName`.
    pub(super) fn name(&mut self, id: Word, text: &[Word]) {
        let bytes = text.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
        let name: String = bytes.map(char::from).collect();
        // A function's name has its parameters after it.
        self.functions.extend(name.split_once('(').map(|(name, _)| name.to_owned()));
        self.names.insert(id, name.split('(').next().unwrap_or_default().into());
    }

    /// The expression of an instruction whose line lies in `near`.
    pub(super) fn claim(&mut self, op: Op, instruction: &[Word], near: usize) -> usize {
        self.now += 1;
        let operand = |at: usize| instruction.get(at).copied().unwrap_or_default();
        let result_of = |id: &Word| self.results.get(id).copied();
        let found = match op {
            Op::Load => result_of(&operand(3)).or_else(|| self.variable(operand(3), near)),
            Op::AccessChain | Op::VectorExtractDynamic => {
                // A pointer is made when it is used, which may be long after its index.
                let index = instruction.iter().skip(4).rev().find_map(result_of);
                match index {
                    Some(index) => self.take(index, |kind, _| kind == Kind::Indexed),
                    None => self.variable(operand(3), near),
                }
            }
            Op::Store => {
                let is_argument = self.names.get(&operand(1)).is_some_and(|it| it == "param");
                let stores = |kind, head: &str| match kind {
                    Kind::Call => is_argument && self.functions.contains(head),
                    _ => kind == Kind::Assignment || head == "++" || head == "--",
                };
                self.matching(near, stores).next()
            }
            Op::FunctionCall => {
                let name = self.names.get(&operand(3)).cloned().unwrap_or_default();
                let call = self.take(near, |kind, head| kind == Kind::Call && head == name);
                // What comes back in an argument is loaded from it.
                let is_own = |id: &&Word| self.names.get(id).is_some_and(|it| it == "param");
                let arguments = instruction.iter().skip(4).filter(is_own);
                self.results.extend(arguments.filter_map(|&id| Some((id, call?))));
                call
            }
            Op::Variable | Op::FunctionParameter => self.declaration(operand(2), near),
            Op::BranchConditional | Op::Switch => {
                self.operation(op, result_of(&operand(1)).unwrap_or(near))
            }
            _ => self.operation(op, near),
        };
        let found = found.unwrap_or(near);
        // Where an instruction has a result that is used in code, it follows its type.
        if !matches!(op, Op::Store | Op::Variable | Op::FunctionParameter) && instruction.len() > 3
        {
            self.results.entry(operand(2)).or_insert(found);
        }
        found
    }

    fn operation(&mut self, op: Op, near: usize) -> Option<usize> {
        match *self.sources.entry(op).or_insert_with(|| Source::of(op)) {
            Source::Spelled(spellings) => self.take(near, |_, head| is_among(head, spellings)),
            Source::Builtin => {
                let is_builtin = |kind, head: &str| {
                    kind == Kind::Call
                        && !(is_type(head) || self.functions.contains(head))
                        && (op == Op::ExtInst && head == "mix"
                            || !SPELLINGS.iter().any(|(_, it)| is_among(head, it)))
                };
                let found = self.best(near, is_builtin)?;
                Some(self.mark(found))
            }
            Source::Constructor => {
                let is_open = |&it: &usize| self.claimed[it].is_none();
                let is_operation = |kind, _: &str| !matches!(kind, Kind::Value | Kind::Indexed);
                let next = self.matching(near, is_operation).find(is_open)?;
                let is_constructor = is_type(self.tokens.text(self.expressions[next].head));
                Some(if is_constructor { self.mark(next) } else { next })
            }
            Source::Unknown => None,
        }
    }

    /// Those around `near` whose kind and head pass a test.
    fn matching(
        &self,
        near: usize,
        test: impl Fn(Kind, &str) -> bool,
    ) -> impl Iterator<Item = usize> {
        self.expressions.around(near).filter(move |&it| {
            test(self.expressions[it].kind, self.tokens.text(self.expressions[it].head))
        })
    }

    /// The first of those that is unclaimed, or else the latest: one may give many instructions.
    fn best(&self, near: usize, test: impl Fn(Kind, &str) -> bool) -> Option<usize> {
        let open = self.matching(near, &test).find(|&it| self.claimed[it].is_none());
        open.or_else(|| self.matching(near, &test).max_by_key(|&it| self.claimed[it]))
    }

    fn take(&mut self, near: usize, test: impl Fn(Kind, &str) -> bool) -> Option<usize> {
        let found = self.best(near, test)?;
        Some(self.mark(found))
    }

    fn mark(&mut self, expression: usize) -> usize {
        self.claimed[expression] = Some(self.now);
        expression
    }

    /// That of a variable of the function whose head is `near`.
    fn declaration(&mut self, id: Word, near: usize) -> Option<usize> {
        let uses = self.words.get_mut(self.names.get(&id)?.as_str())?;
        let declares =
            |&&at: &&usize| follows_type(self.tokens, at) || self.tokens.before(at) == ",";
        let at = *uses.range(self.expressions[near].tokens.start..).find(declares)?;
        uses.remove(&at);
        Some(self.expressions.of_token(at))
    }

    /// The next use of a variable in the statement around `near`.
    fn variable(&mut self, id: Word, near: usize) -> Option<usize> {
        let uses = self.words.get_mut(self.names.get(&id)?.as_str())?;
        let statement = &self.expressions[self.expressions.around(near).last()?].tokens;
        let later = uses.range(self.expressions[near].tokens.start..statement.end);
        // glslang 12 notes no line for a `switch`.
        let next = uses.range(statement.end..).take(1);
        let selector = next.filter(|&&at| self.tokens.text(at.wrapping_sub(2)) == "switch");
        let at = *later.chain(uses.range(statement.clone())).chain(selector).next()?;
        uses.remove(&at);
        Some(self.expressions.of_token(at))
    }
}

/// Whether it is one of GLSL's own types.
fn is_type(word: &str) -> bool {
    let stem =
        word.trim_end_matches("_t").trim_end_matches(|it: char| it.is_ascii_digit() || it == 'x');
    is_among(stem, "bool double float int uint")
        || stem.len() <= 6 && (stem.ends_with("vec") || stem.ends_with("mat"))
        || is_opaque(word)
}
