//! Expressions without side effects, since GLSL leaves the order of most operands open.
//!
//! Each has a variable in it, so that no compiler works it out at a precision of its own.

use itertools::Itertools;

use super::Writer;
use super::scope::Kind::{self, Bool, Float, Int, Uint};
use super::scope::{Type, Usage, Vector};

/// In a rule, `T` is its type, and `S` that of one component. `x` is an expression of type `T`, `y`
/// is one or a constant, and `k` is a `y` or a scalar. `f`, `i`, `u` and `b` are expressions of
/// floats, `int`s, `uint`s and booleans as long as `T`. `c` is a condition.
const ANY: &[&str] = &["(@c ? @x : @y)", "EITHER(@c, @x, @y)", "(@x, @x)"];
const NUMBERS: &[&str] = &[
    "(@x + @k)",
    "(@k + @x)",
    "(@x - @k)",
    "(@k - @x)",
    "(@x * @k)",
    "(-@x)",
    "min(@x, @k)",
    "APPLY(max, @x, @y)",
    "TWICE(@x)",
    "@T(@b)",
];
const FLOATS: &[&str] = &[
    "(@x * @y + @y)",
    "(@x / (abs(@k) + 0.5))",
    "(@x / 4.0)",
    "abs(@x)",
    "floor(@x)",
    "ceil(@x)",
    "trunc(@x)",
    "fract(@x)",
    "sign(@x)",
    "step(@k, @x)",
    "mod(@x, 2.0)",
    "mix(@x, @y, 0.25)",
    "mix(@x, @y, @b)",
    "clamp(@x, -1.0, 1.5)",
    "sqrt(abs(@x) + 0.25)",
    "exp2(clamp(@x, -2.0, 2.0))",
    "smoothstep(-2.0, 2.0, @x)",
    "@T(dot(@x, @y))",
    "(@T(@i & 15) - 8.0)",
    "@T(@u >> 29)",
];
const INTEGERS: &[&str] = &[
    "(@x & @k)",
    "(@x | @k)",
    "(@x ^ @k)",
    "(~@x)",
    "(@x << (@i & 31))",
    "(@x >> (@u & 31u))",
    "(@x >> 3)",
    "(@x / ((@k & @S(7)) + @S(1)))",
    "((@x & @S(0xffff)) % ((@k & @S(7)) + @S(1)))",
    "@T(@i)",
    "@T(@u)",
    "@T(min(abs(@f), 99.0) * 4.0)",
    "clamp(@x, @S(2), @S(900))",
];
const INTS: &[&str] = &["abs(@x >> 1)", "sign(@x)", "@T(clamp(@f, -99.0, 99.0))"];
const UINTS: &[&str] = &["(@x / (@k | 1u))", "(@x % (@k | 1u))"];
const BOOLS: &[&str] = &["@T(@i & 1)", "@T(@u & 4u)"];
const CONDITIONS: &[&str] = &[
    "(@f < @f)",
    "(@f >= 0.25)",
    "(@i <= @i)",
    "(@i > 0)",
    "(@u < @u)",
    "(@u >= @u)",
    "((@i & 3) == 1)",
    "((@u & 1u) != 0u)",
    "(!@x)",
    "(@x && @x)",
    "(@x || @x)",
    "(@x ^^ @x)",
];
const MASKS: &[&str] = &[
    "lessThan(@f, @f)",
    "greaterThanEqual(@i, @i)",
    "lessThanEqual(@u, @u)",
    "notEqual(@x, @y)",
    "equal(@i & 1, @i & 1)",
    "not(@x)",
];

impl Writer {
    pub(super) fn expression(&mut self, ty: Vector, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.place(ty, Usage::Read) };
        let Vector(kind, size) = ty;
        let rules = match (self.below(12), kind) {
            (0, _) => return self.place(ty, Usage::Read),
            (1, _) => return self.reshaped(ty, depth),
            (2, _) => ANY,
            (3, Bool) => BOOLS,
            (_, Bool) if size == 1 => CONDITIONS,
            (_, Bool) => MASKS,
            (3..7, _) => NUMBERS,
            (_, Float) => FLOATS,
            (7, Int) => INTS,
            (7, Uint) => UINTS,
            _ => INTEGERS,
        };
        let rule = self.pick(rules);
        self.fill(rule, ty, depth)
    }

    /// A rule, with something in each of its holes.
    pub(super) fn fill(&mut self, rule: &str, ty: Vector, depth: usize) -> String {
        let Vector(kind, size) = ty;
        let mut pieces = rule.split('@');
        let mut text = pieces.next().unwrap().to_owned();
        for (hole, rest) in pieces.map(|piece| piece.split_at(1)) {
            text += &match hole {
                "T" => ty.to_string(),
                "S" => Vector(kind, 1).to_string(),
                "x" => self.expression(ty, depth),
                "k" if self.random.bool() => self.operand(Vector(kind, 1), depth),
                "y" | "k" => self.operand(ty, depth),
                "c" => self.condition(depth),
                _ => self.expression(Vector(Kind::ALL["fiub".find(hole).unwrap()], size), depth),
            };
            text += rest;
        }
        text
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        self.expression(Vector(Bool, 1), depth)
    }

    /// One that is made from values of other sizes.
    fn reshaped(&mut self, ty: Vector, depth: usize) -> String {
        let (Vector(kind, size), other) = (ty, self.pick(&[2, 3, 4]));
        match (self.below(3), kind, size) {
            (0, Bool, 1) => {
                let rule =
                    self.pick(&["any(@b)", "all(@b)", "((@i & 1) == (@i & 1))", "(@b != @b)"]);
                self.fill(rule, Vector(kind, other), depth)
            }
            (0, Float, 2..) => {
                let vector = self.expression(Vector(Float, other), depth);
                match self.random.bool() {
                    true => format!("({} * {vector})", self.value(Type::Matrix(other, size), 0)),
                    false => format!("({vector} * {})", self.value(Type::Matrix(size, other), 0)),
                }
            }
            (1, _, 2..) => {
                let first = 1 + self.below(size - 1);
                let head = self.expression(Vector(kind, first), depth);
                format!("{ty}({head}, {})", self.operand(Vector(kind, size - first), depth))
            }
            _ => {
                let swizzle: String =
                    (0..size).map(|_| self.pick(&['x', 'y', 'z', 'w'][..other])).collect();
                format!("{}.{swizzle}", self.expression(Vector(kind, other), depth))
            }
        }
    }

    fn operand(&mut self, ty: Vector, depth: usize) -> String {
        if self.below(3) > 0 {
            return self.expression(ty, depth);
        }
        let constants: &[&str] = match ty.0 {
            Float => &["0.5", "2.0", ".75", "1.", "(-1.25)", "3e0", "0.0"],
            Int => &["1", "3", "(-7)", "017", "0x55aa", "2147483647", "0"],
            Uint => &["1u", "5U", "24u", "0x80000000u", "4294967295u"],
            Bool => &["true", "false"],
        };
        match ty.1 {
            1 => self.pick(constants).into(),
            size => format!("{ty}({})", (0..size).map(|_| self.pick(constants)).join(", ")),
        }
    }

    /// One to keep in a variable. Its floats are small, so that no loop can make them overflow.
    pub(super) fn value(&mut self, ty: Type, depth: usize) -> String {
        let alike = self.variables.iter().filter(|it| it.ty == ty);
        let alike: Vec<_> = alike.map(|it| it.name.clone()).collect();
        let (vector, less) =
            (|kind, size| Type::Vector(Vector(kind, size)), depth.saturating_sub(1));
        let members = match ty {
            Type::Vector(vector) if vector.0 == Float && depth > 0 => {
                return format!("clamp({}, -8.0, 8.0)", self.expression(vector, depth));
            }
            Type::Vector(vector) => return self.expression(vector, depth),
            _ if !alike.is_empty() && self.below(3) > 0 => {
                return alike[self.below(alike.len())].clone();
            }
            Type::Array(element) => vec![Type::Vector(element); 3],
            Type::Matrix(columns, rows) => vec![vector(Float, rows); columns],
            Type::Inner => vec![vector(Int, 2), vector(Bool, 1)],
            Type::Outer => {
                let members = [
                    vector(Float, 3),
                    Type::Inner,
                    Type::Inner,
                    Type::Matrix(2, 2),
                    vector(Uint, 1),
                ];
                let [place, one, other, turn, count] = members.map(|it| self.value(it, 0));
                return format!("Outer({place}, Inner[]({one}, {other}), {turn}, {count})");
            }
        };
        format!("{ty}({})", members.into_iter().map(|it| self.value(it, less)).join(", "))
    }
}
