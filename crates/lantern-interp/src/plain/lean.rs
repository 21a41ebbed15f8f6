//! Runs that a correct GPU may make, in which every operation errs as far as it may to one side.
//!
//! Two such runs that make the same decisions show that every value between their results is legal.
//! That range lies inside the one that the ranged machine derives, and costs a few plain runs.

use fearless_simd::{Level, dispatch};
use lantern_sampling::Interval;

use super::batch::Batch;
use crate::code::{Action, Node};
use crate::mask::{Mask, WORD};
use crate::ops::{FloatOp, Op};
use crate::ranged::points::{extreme, nudged};
use crate::{Profile, Scalar};

/// The most pairs of runs that lean in every operation.
const PAIRS: u32 = 5;

/// To which side each operation errs.
#[derive(Clone, Copy)]
pub(crate) struct Lean {
    pub(super) profile: Profile,
    /// The two runs of a pair err in opposite ways.
    pair: u32,
    is_mirrored: bool,
    /// Whether the commonest operations err too. That costs most of a run.
    pub(crate) is_fine: bool,
}

impl Lean {
    /// The pairs to try in turn. A rasteriser's errors dwarf any rounding, so a pipeline begins with one that has none.
    pub(crate) fn pairs(profile: Profile, is_pipeline: bool) -> impl Iterator<Item = [Self; 2]> {
        is_pipeline.then_some(PAIRS).into_iter().chain(0..PAIRS).map(move |pair| {
            [false, true].map(|is_mirrored| Self {
                profile,
                pair,
                is_mirrored,
                is_fine: pair < PAIRS,
            })
        })
    }

    /// For all invocations. Roundings add up the most if they all go one way, so the first two pairs
    /// try that: with the other errors, and against them.
    #[inline(always)]
    pub(super) fn rounds_up(self, node: &Node) -> bool {
        let is_up = if self.pair < 2 { self.pair == 0 } else { toss(site(node), self.pair) };
        is_up != self.is_mirrored
    }

    /// Of the vertices, along an axis. The pairs take turns at the two diagonals.
    pub(super) fn shifts_up(self, axis: usize) -> bool {
        (axis == 1 && self.pair % 2 == 1) != self.is_mirrored
    }

    /// Of any other error. Were it the same in all invocations, it would cancel in a ratio to their sum.
    #[inline(always)]
    pub(super) fn errs_up(self, site: u32, invocation: u32) -> bool {
        toss(site.wrapping_add(self.pair.max(1) << 24), invocation) != self.is_mirrored
    }

    /// Moves the plain `results` of a node to their legal extremes.
    pub(super) fn apply(
        self,
        level: Level,
        node: &Node,
        active: &Mask,
        batch: &Batch,
        results: &mut [u32],
    ) {
        let Action::Compute(op, scalar) = node.action else { return };
        let (a, b, c) = (batch.operand(node, 0), batch.operand(node, 1), batch.operand(node, 2));
        let (site, rounds_up, profile) = (site(node), self.rounds_up(node), self.profile);
        macro_rules! words {
            ($op:ident, $is_up:expr) => {
                dispatch!(level, _ => for (first, _) in active.words() {
                    let [a, b] = [&a[first..][..WORD], &b[first..][..WORD]];
                    let salt = batch.invocations[first];
                    for (at, result) in results[first..][..WORD].iter_mut().enumerate() {
                        let (operands, is_up) = ([f32::from_bits(a[at]), f32::from_bits(b[at])], $is_up(salt.wrapping_add(at as u32)));
                        *result = nudged(FloatOp::$op, operands, f32::from_bits(*result), is_up).to_bits();
                    }
                })
            };
        }
        let (rounding, erring) = (|_| rounds_up, |invocation| self.errs_up(site, invocation));
        use FloatOp::{Add, Div, InverseSqrt, Mix, Mul, Sqrt, Square, Sub};
        match (op, scalar) {
            (Op::Float(Add | Sub | Mul | Square | Div | Sqrt | InverseSqrt | Mix), Scalar::F32)
                if !self.is_fine => {}
            (Op::Float(Add), Scalar::F32) => words!(Add, rounding),
            (Op::Float(Sub), Scalar::F32) => words!(Sub, rounding),
            (Op::Float(Mul), Scalar::F32) => words!(Mul, rounding),
            (Op::Float(Square), Scalar::F32) => words!(Square, rounding),
            (Op::Float(Div), Scalar::F32) => words!(Div, erring),
            (Op::Float(Sqrt), Scalar::F32) => words!(Sqrt, erring),
            (Op::Float(InverseSqrt), Scalar::F32) => words!(InverseSqrt, erring),
            (Op::Float(Mix), Scalar::F32) => {
                dispatch!(level, _ => for (first, _) in active.words() {
                    let [a, b, c] = [&a[first..][..WORD], &b[first..][..WORD], &c[first..][..WORD]];
                    for (at, result) in results[first..][..WORD].iter_mut().enumerate() {
                        let moved = extreme((Mix, Scalar::F32, profile), [a[at], b[at], c[at]], erring(at as u32));
                        *result = moved.unwrap_or(*result);
                    }
                });
            }
            (Op::Float(op), _) => {
                let is_rounding = matches!(op, Add | Sub | Mul | Square);
                let errs = op.is_transcendental() || matches!(op, Div | Sqrt | InverseSqrt | Mix);
                for it in active.lanes().take_while(|_| is_rounding || errs) {
                    let is_up = if is_rounding { rounds_up } else { erring(batch.invocations[it]) };
                    let moved = extreme((op, scalar, profile), [a[it], b[it], c[it]], is_up);
                    results[it] = moved.unwrap_or(results[it]);
                }
            }
            (Op::Keep(format, channel), Scalar::F32) => active.lanes().for_each(|it| {
                let value = Interval::point(scalar.number(a[it]));
                let kept = format.stored_range(profile.sampler(), channel.into(), value);
                results[it] = scalar.bits(end_of(kept, rounds_up, scalar.number(results[it])));
            }),
            (Op::Within, _) => active.lanes().for_each(|it| {
                let [value, low, high] = [a[it], b[it], c[it]].map(f32::from_bits);
                results[it] = if value.is_nan() { value } else { value.clamp(low, high) }.to_bits();
            }),
            (Op::Precise(op), _) => {
                active
                    .lanes()
                    .for_each(|it| results[it] = Op::Float(op).apply(scalar, [b[it], c[it], 0]));
            }
            _ => {}
        }
    }
}

/// The end of a `range` that is furthest to one side, as an `f32` within it, or else `plain`.
pub(super) fn end_of(range: Interval, is_up: bool, plain: f64) -> f64 {
    let nearest = if is_up { range.high } else { range.low } as f32;
    let ends = [nearest, if is_up { nearest.next_down() } else { nearest.next_up() }];
    let inside = ends.map(f64::from).into_iter().find(|&end| range.contains(end));
    inside.filter(|_| range.is_finite()).unwrap_or(plain)
}

/// Adds the `results` of a node to the hash of each lane's path, if a slight error can make them jump.
pub(super) fn note_decisions(
    level: Level,
    node: &Node,
    active: &Mask,
    results: &[u32],
    paths: &mut [u32],
) {
    let decides = match node.action {
        Action::Compute(Op::Compare(_) | Op::Bitcast(_), scalar) => scalar.is_float(),
        Action::Compute(Op::Float(op), _) => op.is_stepped(),
        _ => false,
    };
    if !decides {
        return;
    }
    dispatch!(level, _ => for (first, bits) in active.words() {
        for (at, (path, &result)) in paths[first..][..WORD].iter_mut().zip(&results[first..][..WORD]).enumerate() {
            *path = if bits >> at & 1 == 1 { mixed(*path, result) } else { *path };
        }
    });
}

/// Tells the nodes of one operation apart too.
pub(super) fn site(node: &Node) -> u32 {
    mixed(node.operation.0, node.results[0].0)
}

/// A hash of two numbers, whose upper bits are the better ones.
#[inline(always)]
pub(super) fn mixed(one: u32, other: u32) -> u32 {
    let first = (one ^ other.wrapping_mul(0x9e37_79b9)).wrapping_mul(0x85eb_ca6b);
    (first ^ first >> 15).wrapping_mul(0xc2b2_ae35).wrapping_add(1)
}

#[inline(always)]
fn toss(one: u32, other: u32) -> bool {
    mixed(one, other) >> 31 == 1
}
