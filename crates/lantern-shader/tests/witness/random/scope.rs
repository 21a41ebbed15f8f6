//! Types, variables, and the parts of them that can be read or written.

use std::fmt;

use super::Writer;
use crate::sheet::type_name;

/// What every program may use. Its result is what it leaves in the variables.
pub(super) const GLOBALS: &str = "\
struct Inner { ivec2 pair; bool flag; };
struct Outer { vec3 place; Inner inners[2]; mat2 turn; uint count; };
vec4 real; ivec4 whole; uvec4 word; bvec4 truth;
#define TWICE(x) ((x) + (x))
#define EITHER(condition, x, y) ((condition) ? (x) : (y))
#define APPLY(function, x, y) function(x, y)";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Float,
    Int,
    Uint,
    Bool,
}

/// A scalar or a vector, with its count of components.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Vector(pub(super) Kind, pub(super) usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Vector(Vector),
    /// Of three elements.
    Array(Vector),
    /// Columns and rows.
    Matrix(usize, usize),
    Inner,
    Outer,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    Written,
    /// As the argument for an `out` or `inout` parameter.
    WrittenBack,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) is_writable: bool,
}

impl Kind {
    pub(super) const ALL: [Self; 4] = [Self::Float, Self::Int, Self::Uint, Self::Bool];

    /// The global vector of this kind.
    pub(super) fn global(self) -> &'static str {
        ["real", "whole", "word", "truth"][self as usize]
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&type_name(["vec", "ivec", "uvec", "bvec"][self.0 as usize], self.1))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vector(vector) => vector.fmt(formatter),
            Self::Array(element) => write!(formatter, "{element}[3]"),
            Self::Matrix(columns, rows) => write!(formatter, "mat{columns}x{rows}"),
            Self::Inner => formatter.write_str("Inner"),
            Self::Outer => formatter.write_str("Outer"),
        }
    }
}

impl Type {
    /// The way to each vector inside it. `[2]` stands for any index below 2.
    pub(super) fn parts(self) -> Vec<(&'static str, Vector)> {
        use Kind::{Bool, Float, Int, Uint};
        match self {
            Self::Vector(vector) => vec![("", vector)],
            Self::Array(element) => vec![("[3]", element)],
            Self::Matrix(columns, rows) => {
                vec![(["[2]", "[3]", "[4]"][columns - 2], Vector(Float, rows))]
            }
            Self::Inner => vec![(".pair", Vector(Int, 2)), (".flag", Vector(Bool, 1))],
            Self::Outer => vec![
                (".place", Vector(Float, 3)),
                (".inners[2].pair", Vector(Int, 2)),
                (".inners[2].flag", Vector(Bool, 1)),
                (".turn[2]", Vector(Float, 2)),
                (".count", Vector(Uint, 1)),
            ],
        }
    }
}

impl Writer {
    pub(super) fn vector_type(&mut self) -> Vector {
        use Kind::{Bool, Float, Int, Uint};
        Vector(self.pick(&[Float, Float, Int, Int, Uint, Bool]), self.pick(&[1, 1, 1, 2, 2, 3, 4]))
    }

    pub(super) fn any_type(&mut self) -> Type {
        match self.below(12) {
            0 | 1 => Type::Array(self.vector_type()),
            2 => Type::Matrix(self.pick(&[2, 2, 3]), self.pick(&[2, 2, 3])),
            3 => Type::Inner,
            4 => Type::Outer,
            _ => Type::Vector(self.vector_type()),
        }
    }

    /// A part of some variable, which has no lane twice. The global vectors always have one.
    pub(super) fn place(&mut self, Vector(kind, size): Vector, usage: Usage) -> String {
        let usable = self.variables.iter().filter(|it| it.is_writable || usage == Usage::Read);
        let parts = usable.flat_map(|it| it.ty.parts().into_iter().map(move |part| (it, part)));
        let mut parts: Vec<_> = parts
            .filter(|(_, (_, part))| part.0 == kind && part.1 >= size)
            .map(|(variable, (path, part))| (variable.name.clone(), path, part.1))
            .collect();
        let chosen = self.below(parts.len());
        let (name, path, lanes) = parts.swap_remove(chosen);
        let part = name + &self.indexed(path, usage);
        match self.below(6) {
            _ if lanes == 1 => part,
            0..3 if lanes == size => part,
            0 if size == 1 => format!("{part}[{}]", self.index(lanes, usage)),
            _ => {
                let mut letters: Vec<_> =
                    self.pick(&["xyzw", "rgba", "stpq"])[..lanes].chars().collect();
                let swizzle: String =
                    (0..size).map(|_| letters.remove(self.below(letters.len()))).collect();
                format!("{part}.{swizzle}")
            }
        }
    }

    /// A path of [`Type::parts`], with an index in place of the length.
    pub(super) fn indexed(&mut self, path: &str, usage: Usage) -> String {
        let Some((before, rest)) = path.split_once('[') else { return path.into() };
        format!("{before}[{}{}", self.index(rest[..1].parse().unwrap(), usage), &rest[1..])
    }

    fn index(&mut self, length: usize, usage: Usage) -> String {
        let lane = self.pick(&["x", "y", "z", "w"]);
        match self.below(4) {
            // Mesa wrongly works an index out again after the call, so no callee may change it.
            0 | 1 if usage == Usage::WrittenBack => format!("i % {length}"),
            0 => format!("word.{lane} % {length}u"),
            1 => format!("clamp(whole.{lane} & 3, 0, {})", length - 1),
            _ => self.below(length).to_string(),
        }
    }
}
