//! The inner loops, which the compiler turns into vector instructions.
//!
//! A cheap operation is done for a whole word of lanes if any of them is active. That is harmless,
//! since only a store makes a register's value last.

use fearless_simd::{Level, dispatch};
use lantern_ir::Qualifier::Mediump;

use crate::Scalar;
use crate::mask::{Mask, WORD};
use crate::ops::{FloatOp, IntOp, Op, Relation};

pub(super) fn compute(
    level: Level,
    op: Op,
    scalar: Scalar,
    active: &Mask,
    operands: [&[u32]; 3],
    result: &mut [u32],
) {
    dispatch!(level, _ => vectorised(op, scalar, active, operands, result));
}

#[inline(always)]
fn vectorised(op: Op, scalar: Scalar, active: &Mask, [a, b, c]: [&[u32]; 3], result: &mut [u32]) {
    macro_rules! words {
        ($op:expr, $scalar:expr) => {
            for (first, _) in active.words() {
                let [a, b, c] = [&a[first..][..WORD], &b[first..][..WORD], &c[first..][..WORD]];
                for (lane, result) in result[first..][..WORD].iter_mut().enumerate() {
                    *result = $op.apply($scalar, [a[lane], b[lane], c[lane]]);
                }
            }
        };
    }
    macro_rules! specialised {
        ($($kind:ident($group:ident: $($name:ident)*) on $on:pat => $scalar:expr;)*) => {
            match (op, scalar) {
                $($((Op::$kind($group::$name), $on) => words!(Op::$kind($group::$name), $scalar),)*)*
                (Op::Relax(Mediump, _), F16 | F32) => words!(Op::Relax(Mediump, F32), F32),
                (Op::Relax(Mediump, _), I32) => words!(Op::Relax(Mediump, I32), I32),
                (Op::Within | Op::Require | Op::Prefer, _) => words!(Op::Within, U32),
                (Op::Select, _) => words!(Op::Select, Scalar::U32),
                (Op::Index, _) => words!(Op::Index, Scalar::U32),
                _ => active.lanes().for_each(|it| result[it] = op.apply(scalar, [a[it], b[it], c[it]])),
            }
        };
    }
    use Scalar::{Bool, F16, F32, I32, U32};
    specialised! {
        Float(FloatOp: Add Sub Mul Div Square Neg Abs Min Max Mix) on F32 => F32;
        Float(FloatOp: Floor Ceil Trunc Round Nearest Sqrt InverseSqrt) on F32 => F32;
        Float(FloatOp: Add Sub Mul Div Square Neg Abs Min Max Mix Floor Sqrt) on F16 => F16;
        Int(IntOp: Add Sub Mul And Or Xor ShiftLeft) on _ => U32;
        Int(IntOp: Min Max ShiftRight) on U32 => U32;
        Int(IntOp: Min Max ShiftRight) on I32 => I32;
        Compare(Relation: Equal NotEqual Less LessEqual) on F16 | F32 => F32;
        Compare(Relation: Equal NotEqual Less LessEqual) on U32 | Bool => U32;
        Compare(Relation: Equal NotEqual Less LessEqual) on I32 => I32;
        Convert(Scalar: F32 U32) on I32 => I32;
        Convert(Scalar: F32 I32) on U32 => U32;
    }
}

/// The active lanes in which `condition` is true.
pub(super) fn chosen(level: Level, active: &Mask, condition: &[u32]) -> Mask {
    #[inline(always)]
    fn gather(active: &Mask, condition: &[u32]) -> Mask {
        let mut chosen = Mask::default();
        for (first, bits) in active.words() {
            let half = |at: usize| {
                let lanes = (0u32..).zip(&condition[at..][..WORD / 2]);
                u64::from(lanes.fold(0, |half, (lane, truth)| half | (truth & 1) << lane))
            };
            chosen.0[first / WORD] = bits & (half(first) | half(first + WORD / 2) << 32);
        }
        chosen
    }
    dispatch!(level, _ => gather(active, condition))
}

/// The active lanes whose two values pass a test that few do.
#[inline(always)]
pub(super) fn matching(
    level: Level,
    active: &Mask,
    [a, b]: [&[u32]; 2],
    test: impl Fn(u32, u32) -> bool,
) -> Mask {
    dispatch!(level, _ => {
        let mut found = Mask::default();
        for (first, bits) in active.words() {
            let pairs = || a[first..][..WORD].iter().zip(&b[first..][..WORD]);
            if pairs().fold(0, |any, (&a, &b)| any | u32::from(test(a, b))) != 0 {
                let passes = pairs().enumerate().map(|(at, (&a, &b))| u64::from(test(a, b)) << at);
                found.0[first / WORD] = bits & passes.fold(0, |all, it| all | it);
            }
        }
        found
    })
}

/// Copies the active lanes.
pub(super) fn blend(level: Level, active: &Mask, from: &[u32], into: &mut [u32]) {
    #[inline(always)]
    fn copy(active: &Mask, from: &[u32], into: &mut [u32]) {
        for (first, bits) in active.words() {
            for (at, half) in [(first, bits as u32), (first + WORD / 2, (bits >> 32) as u32)] {
                let (from, into) = (&from[at..][..WORD / 2], &mut into[at..][..WORD / 2]);
                for lane in 0..WORD / 2 {
                    let taken = (half >> lane & 1).wrapping_neg();
                    into[lane] = from[lane] & taken | into[lane] & !taken;
                }
            }
        }
    }
    dispatch!(level, _ => copy(active, from, into));
}

/// Reads `cells` at `base` plus both offsets, or their last.
pub(super) fn gather(
    level: Level,
    active: &Mask,
    (cells, base): (&[u32], u32),
    offsets: [&[u32]; 2],
    result: &mut [u32],
) {
    #[inline(always)]
    fn read(active: &Mask, cells: &[u32], base: u32, [a, b]: [&[u32]; 2], result: &mut [u32]) {
        let Some(last) = cells.len().checked_sub(1) else { return };
        for (first, _) in active.words() {
            let (a, b) = (&a[first..][..WORD], &b[first..][..WORD]);
            for (lane, result) in result[first..][..WORD].iter_mut().enumerate() {
                *result =
                    cells[(base.wrapping_add(a[lane]).wrapping_add(b[lane]) as usize).min(last)];
            }
        }
    }
    dispatch!(level, _ => read(active, cells, base, offsets, result));
}
