//! Statements, functions and whole programs.

use fastrand::Rng;
use itertools::Itertools;

use super::Writer;
use super::scope::Kind::{self, Bool, Float, Int, Uint};
use super::scope::{Type, Usage, Variable, Vector};
use crate::sheet::Form;

#[derive(Clone)]
pub(super) struct Function {
    name: String,
    /// Each with its qualifier.
    parameters: Vec<(&'static str, Type)>,
    result: Type,
}

/// What is around a statement.
#[derive(Clone, Copy)]
struct Context {
    /// How many more levels may be nested.
    depth: usize,
    /// `break` and `continue`, as far as they are allowed.
    jumps: &'static [&'static str],
    result: Type,
}

pub(super) fn program(seed: u64) -> Form {
    let global = |kind: Kind| Variable {
        name: kind.global().into(),
        ty: Type::Vector(Vector(kind, 4)),
        is_writable: true,
    };
    let (random, variables) = (Rng::with_seed(seed), Kind::ALL.map(global).into());
    let mut writer = Writer { seed, random, variables, functions: Vec::new(), names: 0 };
    let declarations = [writer.function(1, 2), writer.function(2, 4)].join("\n");
    let call = writer.call(writer.functions[1].clone());
    let code = format!(
        "real = a4; whole = j4 + z4; word = v4 ^ r4; truth = e4; \
         for (int turn = 0; turn < turns; turn++) if (i % turns == turn) {call} \
         show(real); show(whole + 3 * ivec4(word) + ivec4(truth));"
    );
    Form { name: format!("seed {seed}:\n{declarations}\n{code}\n"), declarations, code }
}

impl Writer {
    fn function(&mut self, depth: usize, length: usize) -> String {
        let (name, result) = (self.name(&format!("seed{}_function", self.seed)), self.any_type());
        let (mut parameters, mut declared, mut start) = (Vec::new(), Vec::new(), String::new());
        let outer = self.variables.len();
        for _ in 0..self.below(4) {
            let qualifier = self.pick(&["", "in", "const in", "out", "inout", "inout"]);
            let (name, ty) = (self.name("parameter"), self.any_type());
            if qualifier == "out" {
                start += &format!("{name} = {};\n", self.value(ty, 1));
            }
            declared.push(format!("{qualifier} {ty} {name}"));
            parameters.push((qualifier, ty));
            self.variables.push(Variable { name, ty, is_writable: qualifier != "const in" });
        }
        let context = Context { depth, jumps: &[], result };
        let body = (0..length).map(|_| self.statement(context)).join("\n");
        let value = self.value(result, 1);
        let end = self.leave(outer);
        self.functions.push(Function { name: name.clone(), parameters, result });
        format!(
            "{result} {name}({}) {{\n{start}{body}\n{end}\nreturn {value};\n}}",
            declared.join(", ")
        )
    }

    /// Ends a scope, and adds its variables to the global ones so that they count.
    fn leave(&mut self, outer: usize) -> String {
        let left = self.variables.split_off(outer);
        let add = |Variable { name, ty, .. }| {
            let (path, Vector(kind, size)) = self.pick(&ty.parts());
            let (into, part) = (
                format!("{}.{}", kind.global(), &"wzyx"[..size]),
                name + &self.indexed(path, Usage::Read),
            );
            match (kind, size) {
                (Bool, 1) => format!("{into} = {into} != {part};"),
                (Bool, _) => format!("{into} = notEqual({into}, {part});"),
                (Float, _) => format!("{into} = 0.5 * ({into} + {part});"),
                _ => format!("{into} += {part};"),
            }
        };
        left.into_iter().map(add).join(" ")
    }

    fn block(&mut self, context: Context) -> String {
        let (outer, context) =
            (self.variables.len(), Context { depth: context.depth - 1, ..context });
        let body = (0..=self.below(2)).map(|_| self.statement(context)).join(" ");
        format!("{{ {body} {} }}", self.leave(outer))
    }

    fn statement(&mut self, context: Context) -> String {
        match self.below(if context.depth == 0 { 10 } else { 20 }) {
            0..4 => format!("{};", self.assignment(2)),
            4 => {
                let ty = self.any_type();
                let value = self.value(ty, 2);
                format!("{ty} {} = {value};", self.declare(ty, true))
            }
            5 | 6 if !self.functions.is_empty() => self.call(self.functions[0].clone()),
            5 | 6 => {
                let (condition, one) = (self.condition(1), self.effect());
                format!("{condition} ? {one} : {};", self.effect())
            }
            7..10 if !context.jumps.is_empty() => {
                format!("if ({}) {};", self.condition(1), self.pick(context.jumps))
            }
            7 => format!("if ({}) return {};", self.condition(1), self.value(context.result, 1)),
            8 | 9 => format!("{};", self.assignment(3)),
            10 => format!("if ({}) {}", self.test(), self.block(context)),
            11 | 12 => {
                format!("if ({}) {} else {}", self.test(), self.block(context), self.block(context))
            }
            13..18 => self.repetition(context),
            _ => self.switch(context),
        }
    }

    fn declare(&mut self, ty: Type, is_writable: bool) -> String {
        let name = self.name("local");
        self.variables.push(Variable { name: name.clone(), ty, is_writable });
        name
    }

    fn assignment(&mut self, depth: usize) -> String {
        let ty = self.vector_type();
        let place = self.place(ty, Usage::Written);
        let rules: &[&str] = match ty.0 {
            _ if self.below(3) == 0 => &[],
            Bool => &[],
            Float => &[
                "+= clamp(@k, -2.0, 2.0)",
                "-= fract(@k)",
                "*= clamp(@k, -1.0, 1.0)",
                "/= 2.0",
                "++",
                "--",
            ],
            _ => &[
                "+= @k",
                "-= @k",
                "*= @k | @S(1)",
                "^= @k",
                "|= @k",
                "&= ~@k",
                "<<= 1",
                ">>= @u & 3u",
                "/= @S(3)",
                "++",
            ],
        };
        if rules.is_empty() {
            return format!("{place} = {}", self.value(Type::Vector(ty), depth));
        }
        let rule = self.pick(rules);
        format!("{place} {}", self.fill(rule, ty, depth - 1))
    }

    /// A condition that changes a variable.
    fn effect(&mut self) -> String {
        let place = self.place(Vector(Int, 1), Usage::Written);
        match self.below(4) {
            0 => format!("({place}++ > 0)"),
            1 => format!("((--{place} & 1) == 0)"),
            2 => format!("(({place} ^= 5) < 3)"),
            _ => format!("({}, {})", self.assignment(1), self.condition(0)),
        }
    }

    /// A condition, which may have side effects where their order is defined.
    fn test(&mut self) -> String {
        match self.below(4) {
            0 => format!("{} {} {}", self.condition(1), self.pick(&["&&", "||"]), self.effect()),
            1 => format!("{} && {} || {}", self.effect(), self.condition(0), self.effect()),
            _ => self.condition(2),
        }
    }

    fn repetition(&mut self, context: Context) -> String {
        let (outer, limit) = (self.variables.len(), self.fill("(@i & 3)", Vector(Int, 1), 0));
        let turn = self.declare(Type::Vector(Vector(Int, 1)), false);
        let body = self.block(Context { jumps: &["break", "continue"], ..context });
        let repetition = match self.below(5) {
            0 => format!("for (int {turn} = 0; {turn} < 3; {turn}++) {body}"),
            1 => format!(
                "for (int {turn} = 0; {turn} <= {limit}; ++{turn}, {}) {body}",
                self.assignment(1)
            ),
            2 => format!("{{ int {turn} = {limit}; while ({turn}-- > 0) {body} }}"),
            3 => format!(
                "{{ int {turn} = 0; do {body} while (++{turn} < 4 && ({})); }}",
                self.test()
            ),
            _ => format!("for (int {turn} = 0; ; ) {{ if ({turn}++ > {limit}) break; {body} }}"),
        };
        self.variables.truncate(outer);
        repetition
    }

    fn switch(&mut self, context: Context) -> String {
        let (kind, suffix) = self.pick(&[(Int, ""), (Uint, "u")]);
        let selector = self.fill("@x & @S(3)", Vector(kind, 1), 1);
        let mut labels: Vec<_> = (0..4).map(|value| format!("case {value}{suffix}:")).collect();
        labels.push("default:".into());
        let context = Context {
            jumps: if context.jumps.len() < 2 { &["break"] } else { context.jumps },
            ..context
        };
        let count = 2 + self.below(3);
        let mut cases = (1..=count).map(|nth| {
            let label = labels.remove(self.below(labels.len()));
            match self.below(5) {
                0 if nth < count => label,
                0..3 => format!("{label} {}", self.block(context)),
                _ => format!("{label} {} break;", self.block(context)),
            }
        });
        format!("switch ({selector}) {{ {} }}", cases.join(" "))
    }

    /// What it writes back goes to new variables, or to a part of an old one. There is only one such
    /// part, since the order of writing back is open.
    fn call(&mut self, Function { name, parameters, result }: Function) -> String {
        let (outer, mut start, mut has_part) = (self.variables.len(), String::new(), false);
        let mut written = Vec::new();
        let argument = |(qualifier, ty): (&str, Type)| match ty {
            _ if !qualifier.ends_with("out") => self.value(ty, 1),
            Type::Vector(vector) if !std::mem::replace(&mut has_part, true) => {
                self.place(vector, Usage::WrittenBack)
            }
            _ => {
                let name = self.name("argument");
                start += &format!("{ty} {name} = {}; ", self.value(ty, 0));
                written.push(Variable { name: name.clone(), ty, is_writable: true });
                name
            }
        };
        let arguments = parameters.into_iter().map(argument).join(", ");
        self.variables.extend(written);
        let variable = self.declare(result, true);
        format!("{{ {start}{result} {variable} = {name}({arguments}); {} }}", self.leave(outer))
    }
}
