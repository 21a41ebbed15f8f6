//! Operations on floats. `libm` gives the same bits on every machine, which `std` does not.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// Unlike a product, it is never negative.
    Square,
    Neg,
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    Trunc,
    Round,
    /// The same, but a GPU may break a tie either way.
    Nearest,
    Sqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Mix,
    /// Two to the power of a whole number, exactly.
    TwoTo,
    /// As `frexp` gives it.
    Exponent,
    /// Its operand, give or take the rounding of a step that the shader does not see.
    Blur,
}

macro_rules! formulas {
    ($op:ident, $float:ty, $a:ident, $b:ident, $c:ident) => {{
        type Libm = libm::Libm<$float>;
        match $op {
            Self::Add => $a + $b,
            Self::Sub => $a - $b,
            Self::Mul => $a * $b,
            Self::Div => $a / $b,
            Self::Square => $a * $a,
            Self::Neg => -$a,
            Self::Abs => $a.abs(),
            // `min` and `max` of `std` may give either zero.
            Self::Min if $b < $a || $a.is_nan() => $b,
            Self::Max if $b > $a || $a.is_nan() => $b,
            Self::Min | Self::Max | Self::Blur => $a,
            Self::Floor => $a.floor(),
            Self::Ceil => $a.ceil(),
            Self::Trunc => $a.trunc(),
            Self::Round | Self::Nearest => $a.round_ties_even(),
            Self::Sqrt => $a.sqrt(),
            Self::InverseSqrt => $a.sqrt().recip(),
            Self::Exp => Libm::exp($a),
            Self::Exp2 | Self::TwoTo => Libm::exp2($a),
            Self::Log => Libm::log($a),
            Self::Log2 => Libm::log2($a),
            Self::Pow => Libm::pow($a, $b),
            Self::Sin => Libm::sin($a),
            Self::Cos => Libm::cos($a),
            Self::Asin => Libm::asin($a),
            Self::Acos => Libm::acos($a),
            Self::Atan => Libm::atan($a),
            Self::Atan2 => Libm::atan2($a, $b),
            Self::Sinh => Libm::sinh($a),
            Self::Cosh => Libm::cosh($a),
            Self::Tanh => Libm::tanh($a),
            Self::Mix => $a * (1.0 - $c) + $b * $c,
            Self::Exponent => Libm::frexp($a).1 as $float,
        }
    }};
}

impl FloatOp {
    #[inline(always)]
    pub(crate) fn apply(self, a: f32, b: f32, c: f32) -> f32 {
        formulas!(self, f32, a, b, c)
    }

    /// The true result, to far better than an f32 can hold.
    #[inline(always)]
    pub(crate) fn ideal(self, [a, b, c]: [f64; 3]) -> f64 {
        formulas!(self, f64, a, b, c)
    }

    #[inline(always)]
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Mix => 3,
            Self::Add | Self::Sub | Self::Mul | Self::Div => 2,
            Self::Min | Self::Max | Self::Pow | Self::Atan2 => 2,
            _ => 1,
        }
    }

    /// Whether no processor has an instruction for it.
    #[inline(always)]
    pub(crate) fn is_transcendental(self) -> bool {
        use FloatOp::*;
        matches!(self, Exp | Exp2 | Log | Log2 | Pow | Sin | Cos | Asin | Acos | Atan | Atan2)
            || matches!(self, Sinh | Cosh | Tanh)
    }

    /// Whether its results are whole numbers.
    #[inline(always)]
    pub(crate) fn is_stepped(self) -> bool {
        matches!(
            self,
            Self::Floor | Self::Ceil | Self::Trunc | Self::Round | Self::Nearest | Self::Exponent
        )
    }
}
