//! Macros, expanded as in C. A token of a macro's body stands for the whole use of the macro, and
//! a token of an argument stays where it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::lex;
use crate::error::Problem;
use crate::glsl::token::{Token, Tokens, own_tokens};
use crate::glsl::version::Version;
use crate::map::{Place, SourceMap};

const MAX_TOKENS: usize = 4 << 20;
const MAX_DEPTH: usize = 200;

/// A value of `defines` as the preprocessor has it, which knows no booleans.
pub(super) fn as_number(value: &str) -> &str {
    match value {
        "true" => "1",
        "false" => "0",
        other => other,
    }
}

#[derive(PartialEq, Eq)]
struct Macro {
    parameters: Option<Vec<String>>,
    body: Vec<String>,
}

/// A token on its way.
#[derive(Clone)]
struct Scanned {
    token: Token,
    /// It named a macro within that macro's own expansion, so it never expands.
    is_spent: bool,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<String, Rc<Macro>>,
    /// The names beginning with `GL_` that were looked up in vain. A compiler may define them.
    pub missed: BTreeSet<String>,
    /// Those being expanded, each with the number of waiting tokens that lie beyond its end.
    open: Vec<(String, usize)>,
    /// The tokens that are still to be scanned, the next one last.
    waiting: Vec<Scanned>,
    spent: usize,
}

impl Macros {
    /// Gives `name` a value, whether or not it has one. The name may have parameters after it.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let text = format!("{name} {value}");
        let tokens = lex::lines(&text, 0, Version::UNSAID, &BTreeMap::new()).concat();
        if let Some((name, rest)) = tokens.split_first() {
            self.remove(&name.text);
            // With a malformed name it is no macro, and can still fill a placeholder.
            _ = self.define(name, rest);
        }
    }

    /// Follows a `#define`, of which these are the tokens after that word.
    pub(super) fn define(&mut self, name: &Token, rest: &[Token]) -> Result<(), Problem> {
        let has_list = rest.first().is_some_and(|it| it.text == "(" && !it.is_spaced);
        let (list, body) = rest.split_at(if has_list { rest.after(0) } else { 0 });
        let parameter = |range: std::ops::Range<usize>| match &list[range] {
            [word] if word.is_word() && list.before(list.len()) == ")" => Ok(word.text.clone()),
            _ => Err(Problem::at(name.place, "a macro's parameters must be a list of names")),
        };
        let parameters = has_list.then(|| list.list_at(0).into_iter().map(parameter).collect());
        let body = body.iter().map(|token| token.text.clone()).collect();
        let new = Rc::new(Macro { parameters: parameters.transpose()?, body });
        match self.defined.insert(name.text.clone(), new.clone()) {
            Some(old) if old != new => {
                let message = format!("the macro `{}` already has another value", name.text);
                Err(Problem::at(name.place, message).note("`#ifndef` lets an earlier value stand"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub(super) fn is_defined(&mut self, name: &str) -> bool {
        name == "__LINE__" || self.find(name).is_some()
    }

    fn find(&mut self, name: &str) -> Option<Rc<Macro>> {
        let found = self.defined.get(name).cloned();
        if found.is_none() && name.starts_with("GL_") {
            self.missed.insert(name.into());
        }
        found
    }

    /// Counts tokens that were read or made, since a few lines can ask for billions.
    pub(super) fn spend(&mut self, tokens: usize, at: Place) -> Result<(), Problem> {
        self.spent += tokens;
        match self.spent > MAX_TOKENS {
            true => Err(Problem::at(at, "the macros and includes give too much text")),
            false => Ok(()),
        }
    }

    /// In a condition, `defined` is an operator.
    pub(super) fn expand(
        &mut self,
        tokens: Vec<Token>,
        is_condition: bool,
        map: &SourceMap,
    ) -> Result<Vec<Token>, Problem> {
        let tokens = tokens.into_iter().map(|token| Scanned { token, is_spent: false }).collect();
        let scanned = Scan { macros: self, map, is_condition, floor: 0, depth: 0 }.all(tokens)?;
        Ok(scanned.into_iter().map(|it| it.token).collect())
    }
}

/// The expansion of a text, or of one argument.
struct Scan<'a> {
    macros: &'a mut Macros,
    map: &'a SourceMap,
    is_condition: bool,
    /// How many of the waiting tokens belong to the scans around this one.
    floor: usize,
    depth: usize,
}

impl Scan<'_> {
    fn all(&mut self, tokens: Vec<Scanned>) -> Result<Vec<Scanned>, Problem> {
        let (mut output, outer) = (Vec::new(), self.macros.open.len());
        self.macros.waiting.extend(tokens.into_iter().rev());
        while let Some(mut next) = self.next() {
            let Token { text, place, .. } = &mut next.token;
            match self.macros.find(text).filter(|_| !next.is_spent) {
                None if self.is_condition && text == "defined" => *text = self.defined(*place)?,
                None if text == "__LINE__" => *text = self.map.line_number(*place).to_string(),
                Some(found) if found.parameters.is_none() || self.peek() == "(" => {
                    self.replace(&next.token, &found)?;
                    continue;
                }
                _ => {}
            }
            output.push(next);
        }
        self.macros.open.truncate(outer);
        Ok(output)
    }

    fn peek(&self) -> &str {
        self.macros.waiting[self.floor..].last().map_or("", |next| &next.token.text)
    }

    fn next(&mut self) -> Option<Scanned> {
        let Macros { open, waiting, .. } = &mut *self.macros;
        let mut next = (waiting.len() > self.floor).then(|| waiting.pop())??;
        while open.pop_if(|(_, beyond)| *beyond > waiting.len()).is_some() {}
        next.is_spent |= open.iter().any(|(name, _)| *name == next.token.text);
        Some(next)
    }

    /// The value of a `defined` that has just been read.
    fn defined(&mut self, at: Place) -> Result<String, Problem> {
        let length = if self.peek() == "(" { 3 } else { 1 };
        let operand: Vec<_> = (0..length).map_while(|_| Some(self.next()?.token)).collect();
        match operand.get(length / 2) {
            Some(name) if name.is_word() && (length == 1 || operand.text(2) == ")") => {
                Ok(u8::from(self.macros.is_defined(&name.text)).to_string())
            }
            _ => Err(Problem::at(at, "`defined` needs a name")),
        }
    }

    /// Puts a macro's expansion in front of the waiting tokens.
    fn replace(&mut self, name: &Token, found: &Macro) -> Result<(), Problem> {
        if self.depth.max(self.macros.open.len()) > MAX_DEPTH {
            return Err(Problem::at(name.place, format!("macros nest more than {MAX_DEPTH} deep")));
        }
        let (arguments, place) = match &found.parameters {
            Some(parameters) => self.arguments(name, parameters.len())?,
            None => (Vec::new(), name.place),
        };
        let own = |text: &str| {
            own_tokens(text, place).into_iter().map(|token| Scanned { token, is_spent: false })
        };
        let (mut output, mut left) = (Vec::<Scanned>::new(), 0);
        for (at, text) in found.body.iter().enumerate().filter(|(_, text)| *text != "##") {
            let is_paste = |at: usize| found.body.get(at).is_some_and(|it| it == "##");
            let (follows, leads) = (is_paste(at.wrapping_sub(1)), is_paste(at + 1));
            let mut part = match found.parameters.iter().flatten().position(|it| it == text) {
                Some(index) if follows || leads => arguments[index].clone(),
                Some(index) => self.inner().all(arguments[index].clone())?,
                None => own(text).collect(),
            };
            self.macros.spend(part.len() + 1, place)?;
            if !follows {
                left = output.len();
            } else if !part.is_empty()
                && output.len() > left
                && let Some(last) = output.pop()
            {
                output.extend(own(&(last.token.text + &part.remove(0).token.text)));
            }
            output.extend(part);
        }
        self.macros.open.push((name.text.clone(), self.macros.waiting.len()));
        self.macros.waiting.extend(output.into_iter().rev());
        Ok(())
    }

    fn inner(&mut self) -> Scan<'_> {
        let (floor, depth) = (self.macros.waiting.len(), self.depth + 1);
        Scan { macros: self.macros, map: self.map, is_condition: self.is_condition, floor, depth }
    }

    /// Reads the arguments of a macro, and gives the place of its whole use too.
    fn arguments(
        &mut self,
        name: &Token,
        count: usize,
    ) -> Result<(Vec<Vec<Scanned>>, Place), Problem> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next();
        let place = loop {
            let unclosed = || Problem::at(name.place, "this macro's `(` is never closed");
            let next = self.next().ok_or_else(unclosed)?;
            match (&*next.token.text, depth) {
                (")", 0) => break name.place.until(next.token.place),
                (",", 0) => arguments.push(std::mem::take(&mut argument)),
                (text, _) => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(next);
                }
            }
        };
        arguments.extend((count > 0 || !argument.is_empty()).then_some(argument));
        let given = arguments.len();
        let wrong = || format!("the macro `{}` takes {count} arguments, not {given}", name.text);
        (given == count).then_some((arguments, place)).ok_or_else(|| Problem::at(place, wrong()))
    }
}
