//! The ways in which each dialect spells an import, a condition and a define.

use fastrand::Rng;

use super::Dialect;

/// These may be left out. `T`, `N` and `I` always have a value: a boolean and two integers.
pub(super) const FLAGS: [&str; 3] = ["A", "B", "C"];

pub(super) fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

impl Dialect {
    /// The path of the module `to`, as the module `from` may write it.
    pub(super) fn path(self, random: &mut Rng, from: &str, to: &str) -> String {
        let [from, whole] = [from, to].map(|path| path.split("::").collect::<Vec<_>>());
        let shared = from[..from.len() - 1].iter().zip(&whole).take_while(|(a, b)| a == b).count();
        let kept = random.usize(..=shared);
        match self {
            Self::Oil => to.into(),
            Self::Wesl if random.bool() => format!("package::{to}"),
            Self::Wesl => [&vec!["super"; from.len() - kept], &whole[kept..]].concat().join("::"),
        }
    }

    /// A line that imports `path` as `name`, with braces after any of its segments.
    pub(super) fn import(self, random: &mut Rng, path: &str, name: &str) -> String {
        let mut segments = path.rsplit("::");
        let last = segments.next().unwrap();
        let mut tree = if last == name { last.into() } else { format!("{last} as {name}") };
        let mut may_open = true;
        for segment in segments {
            tree = match random.u8(..6) {
                0 if may_open => format!("{segment}::{{{tree}}}"),
                1 if may_open => format!("{segment}::{{\n{tree},\n}}"),
                _ => format!("{segment}::{tree}"),
            };
            may_open = segment != "super";
        }
        match self {
            Self::Wesl => format!("import {tree};\n"),
            Self::Oil => format!("#import {tree}\n"),
        }
    }

    /// Keeps at most one of `arms`, and exactly one if `is_total`.
    pub(super) fn choice(self, random: &mut Rng, arms: &[String], is_total: bool) -> String {
        if is_total && arms.len() == 1 {
            return arms[0].clone();
        }
        let mut text = String::new();
        for (index, arm) in arms.iter().enumerate() {
            let is_else = is_total && index + 1 == arms.len();
            text += &match (self, index) {
                (Self::Wesl, _) if is_else => "@else ".into(),
                (Self::Wesl, 0) => format!("@if({}) ", formula(random, 2)),
                (Self::Wesl, _) => format!("@elif({}) ", formula(random, 2)),
                (Self::Oil, _) if is_else => "#else\n".into(),
                (Self::Oil, 0) => format!("#{}\n", test(random)),
                (Self::Oil, _) => format!("#else {}\n", test(random)),
            };
            text += arm;
        }
        text + if self == Self::Oil { "#endif\n" } else { "" }
    }

    /// A `u32` that depends on a define.
    pub(super) fn substitution(self, random: &mut Rng) -> String {
        let name = pick(random, &["T", "N", "I"]);
        let value = match self {
            Self::Wesl => format!("constants::{name}"),
            Self::Oil if random.bool() => format!("#{name}"),
            Self::Oil => format!("#{{{name}}}"),
        };
        if name == "T" { format!("u32({value})") } else { format!("u32(9 - {value})") }
    }

    /// A line that would change the answer if it were not a comment.
    pub(super) fn comment(self, random: &mut Rng) -> String {
        let hidden = match self {
            Self::Wesl => pick(random, &["@if(false)", "@else", "import package::a::k;"]),
            Self::Oil => pick(random, &["#else", "#endif", "#define A", "#import a::k"]),
        };
        if random.bool() { format!("// {hidden}\n") } else { format!("/* /* */\n{hidden}\n*/\n") }
    }
}

/// A `#define` of naga_oil.
pub(super) fn definition(random: &mut Rng) -> String {
    match random.u8(..4) {
        0 => format!("#define T {}\n", random.bool()),
        1 => format!("#define N {}\n", random.u32(..4)),
        2 => format!("#define I {}\n", random.i32(-3..0)),
        _ => format!("#define {} {}\n", pick(random, &FLAGS), pick(random, &["", "false", "0"])),
    }
}

fn formula(random: &mut Rng, depth: u32) -> String {
    match if depth == 0 { 0 } else { random.u8(..5) } {
        0 | 1 => pick(random, &["A", "B", "C", "T", "!A", "!T", "true", "false"]).into(),
        2 => format!("!({})", formula(random, depth - 1)),
        3 => format!("({} && {})", formula(random, depth - 1), formula(random, depth - 1)),
        _ => format!("({} || {})", formula(random, depth - 1), formula(random, depth - 1)),
    }
}

fn test(random: &mut Rng) -> String {
    let operator = pick(random, &["==", "!=", "<", "<=", ">", ">="]);
    match random.u8(..5) {
        0 => format!("ifdef {}", pick(random, &FLAGS)),
        1 => format!("ifndef {}", pick(random, &FLAGS)),
        2 => format!("if T {operator} {}", random.bool()),
        3 => format!("if N {operator} {}", random.u32(..4)),
        _ => format!("if I {operator} {}", random.i32(-2..2)),
    }
}
