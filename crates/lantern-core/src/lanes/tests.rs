//! Every operation against `i128`, in both arithmetics and on every instruction set.

use fastrand::Rng;
use fearless_simd::prelude::*;

use super::{Fx, LANES, Machine, Period, Vec3, VectorLevel, on_machine};
use crate::Arithmetic::{self, Classic, Precise};
use crate::{Q16, Q30};

/// Three operands, each a whole number of the arithmetic's last fraction bit.
type Case = [i128; 3];

/// Fraction bits, and the bits of the least magnitude that is out of range.
fn format(arithmetic: Arithmetic) -> (u32, i128) {
    match arithmetic {
        Classic => (16, 1 << 31),
        Precise => (30, 1 << 51),
    }
}

/// Every pair of edge values, then seeded operands of every magnitude.
fn cases(arithmetic: Arithmetic) -> Vec<Case> {
    let (bits, limit) = format(arithmetic);
    let (one, mut rng) = (1 << bits, Rng::with_seed(1));
    let mut random = || rng.i128(-limit..limit) >> rng.u32(0..limit.ilog2());
    let edges: Vec<i128> = [0, 3, one / 2, one, 255 * one, (limit << bits).isqrt(), limit]
        .into_iter()
        .flat_map(|edge| [edge - 1, edge, edge + 1, 1 - edge, -edge, -1 - edge])
        .filter(|edge| (-limit..limit).contains(edge))
        .collect();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b, one / 2]));
    // One short of a square once scaled, so that the nearest `f64` to the root is too large.
    let almost_squares = (1..200).map(|m| [((m * m) << (bits - 2)) + m, m, m]);
    pairs.chain(almost_squares).chain((0..20_000).map(|_| [(); 3].map(|()| random()))).collect()
}

/// The result of `formula` for each case, with 30 fraction bits.
fn evaluate<M: Machine>(
    machine: M,
    cases: &[Case],
    formula: &dyn Fn([Fx<M>; 3]) -> Fx<M>,
) -> Vec<i128> {
    let packet = |cases: &[Case]| {
        let result = formula([0, 1, 2].map(|operand| {
            let bits = |lane: usize| cases[lane % cases.len()][operand] as i64;
            Fx::from_fn(machine, |lane| Q30::from_bits(bits(lane) << (30 - M::FRACTION_BITS)))
        }));
        let read_back = Fx::from_fn(machine, |lane| result.lane(lane));
        assert!(result.equals(read_back).all_true(), "bits below the last, among {cases:?}");
        (0..cases.len()).map(move |lane| i128::from(result.lane(lane).to_bits()))
    };
    cases.chunks(LANES).flat_map(packet).collect()
}

/// Checks a formula against integers, on each case for which `$expected` gives an answer.
macro_rules! check {
    ($arithmetics:expr, |$operands:pat_param| $formula:expr, $expected:expr) => {
        for arithmetic in $arithmetics {
            let expected: &dyn Fn(Exact, Case) -> Option<i128> = &$expected;
            let answer = |case| Some((case, expected(Exact::new(arithmetic), case)?));
            let (cases, answers): (Vec<_>, Vec<_>) =
                cases(arithmetic).into_iter().filter_map(answer).unzip();
            assert!(cases.len() > 1000, "only {} cases have an answer", cases.len());
            for level in VectorLevel::available() {
                let results = on_machine!(level.0, arithmetic, machine => {
                    evaluate(machine, &cases, &|$operands| $formula)
                });
                for ((case, answer), result) in cases.iter().zip(&answers).zip(results) {
                    let answer = answer << (30 - format(arithmetic).0);
                    let formula = stringify!($formula);
                    assert_eq!(result, answer, "{formula} of {case:?}, {arithmetic:?} on {level:?}");
                }
            }
        }
    };
}

const BOTH: [Arithmetic; 2] = [Classic, Precise];

/// An arithmetic's rules, in plain integers.
#[derive(Clone, Copy)]
struct Exact {
    classic: bool,
    bits: u32,
    one: i128,
    limit: i128,
}

impl Exact {
    fn new(arithmetic: Arithmetic) -> Self {
        let (bits, limit) = format(arithmetic);
        Self { classic: arithmetic == Classic, bits, one: 1 << bits, limit }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(-self.limit, self.limit - 1)
    }

    /// Classic saturates; precise promises every bit only within its range.
    fn fit(self, value: i128) -> Option<i128> {
        Some(self.saturate(value)).filter(|&held| self.classic || held == value)
    }

    fn product(self, a: i128, b: i128) -> i128 {
        let (down, rest) = ((a * b) >> self.bits, (a * b) & (self.one - 1));
        let nearer_up = 2 * rest + (down & 1) > self.one;
        down + i128::from(!self.classic && nearer_up)
    }

    fn quotient(self, a: i128, b: i128) -> i128 {
        self.saturate((a << self.bits).checked_div(b).unwrap_or(a.signum() * self.limit))
    }

    fn root(self, a: i128) -> i128 {
        (a.max(0) << self.bits).isqrt()
    }
}

#[test]
fn sums_and_signs() {
    check!(BOTH, |[a, b, _]| a + b, |e, [a, b, _]| e.fit(a + b));
    check!(BOTH, |[a, b, _]| a - b, |e, [a, b, _]| e.fit(a - b));
    check!(BOTH, |[a, ..]| -a, |e, [a, ..]| e.fit(-a));
    check!(BOTH, |[a, ..]| a.abs(), |e, [a, ..]| e.fit(a.abs()));
    check!(BOTH, |[a, ..]| a.complement(), |e, [a, ..]| e.fit(e.one - a));
}

#[test]
fn products_round_down_or_to_even() {
    check!(BOTH, |[a, b, _]| a * b, |e, [a, b, _]| e.fit(e.product(a, b)));
    check!(BOTH, |[a, ..]| a.squared(), |e, [a, ..]| e.fit(e.product(a, a)));
    check!(BOTH, |[a, b, c]| a.lerp(b, c), |e, [a, b, c]| {
        e.fit(b - a).filter(|_| (0..=e.one).contains(&c)).map(|_| a + e.product(b - a, c))
    });
    check!(
        BOTH,
        |[a, b, c]| Fx::lerp_wholes(a.clamp(0, 255).to_bits(0), b.clamp(0, 255).to_bits(0), c),
        |e, [a, b, c]| {
            let [a, b] = [a, b].map(|value| (value >> e.bits).clamp(0, 255));
            (0..=e.one).contains(&c).then(|| (a << e.bits) + (b - a) * c)
        }
    );
}

#[test]
fn the_short_forms_of_a_sampler() {
    check!(BOTH, |[a, b, c]| a.floor_of_lerp(b, c), |e, [a, b, c]| {
        let lerp =
            e.fit(b - a).filter(|_| (0..=e.one).contains(&c)).map(|_| a + e.product(b - a, c));
        Some(lerp? & -e.one)
    });
    for factor in [1, 49, 16_384] {
        check!(BOTH, |[a, b, _]| a.mul_whole_add(factor, b), |e, [a, b, _]| {
            e.fit(e.fit(a * i128::from(factor))? + b)
        });
    }
}

#[test]
fn a_blend_of_four_bytes_rounds_once() {
    // Every bit of the first operand stirs all sixteen bytes.
    fn row(seed: u64, row: usize) -> u64 {
        seed.wrapping_mul([0x9e37_79b9_7f4a_7c15, 0xd1b5_4a32_d192_ed03][row])
    }
    for byte in 0..4 {
        check!(
            BOTH,
            |[a, across, down]| {
                let mut rows = [a.floor().to_wholes(); 2];
                for (index, words) in rows.iter_mut().enumerate() {
                    (0..LANES)
                        .for_each(|lane| words[lane] = row(a.lane(lane).to_bits() as u64, index));
                }
                Fx::bilerp_bytes(rows, byte, [across.fract(), down.fract()])
            },
            |e, [a, across, down]| {
                let [upper, lower] = [0, 1].map(|index| {
                    let bytes =
                        row((a << (30 - e.bits)) as u64, index).to_le_bytes().map(i128::from);
                    bytes[byte] * e.one + (bytes[byte + 4] - bytes[byte]) * (across & (e.one - 1))
                });
                let blend = upper + e.product(lower - upper, down & (e.one - 1));
                Some(if e.classic { blend & -e.one } else { blend })
            }
        );
    }
}

#[test]
fn a_large_precise_product_keeps_its_leading_bits() {
    let is_large = |&[a, b, _]: &Case| (1 << 83..1 << 92).contains(&(a * b).abs());
    let cases: Vec<_> = cases(Precise).into_iter().filter(is_large).collect();
    assert!(cases.len() > 100);
    for level in VectorLevel::available() {
        let results =
            on_machine!(level.0, Precise, machine => evaluate(machine, &cases, &|[a, b, _]| a * b));
        for (&[a, b, _], result) in cases.iter().zip(results) {
            assert!(((result << 30) - a * b).abs() <= (a * b).abs() >> 50, "{a} · {b}");
        }
    }
}

#[test]
fn quotients_and_roots_round_toward_zero() {
    check!(BOTH, |[a, b, _]| a / b, |e, [a, b, _]| Some(e.quotient(a, b)));
    check!(BOTH, |[a, b, _]| a / -(b - b), |e, [a, ..]| Some(e.quotient(a, 0)));
    check!(BOTH, |[a, b, _]| a.share_of(b), |e, [a, b, _]| (a.abs() <= b.abs())
        .then(|| e.quotient(a, b)));
    check!(BOTH, |[a, ..]| a.sqrt(), |e, [a, ..]| Some(e.root(a)));
}

#[test]
fn classic_agrees_with_the_fixed_crate() {
    fn with(form: fn(Q16, Q16) -> Option<Q16>, [a, b, _]: Case) -> Option<i128> {
        Some(form(Q16::from_bits(a as i32), Q16::from_bits(b as i32))?.to_bits().into())
    }
    let classic = [Classic];
    check!(classic, |[a, b, _]| a + b, |_, case| with(|a, b| Some(a.saturating_add(b)), case));
    check!(classic, |[a, b, _]| a - b, |_, case| with(|a, b| Some(a.saturating_sub(b)), case));
    check!(classic, |[a, b, _]| a * b, |_, case| with(|a, b| Some(a.saturating_mul(b)), case));
    check!(classic, |[a, ..]| a.sqrt(), |_, case| with(|a, _| a.checked_sqrt(), case));
    check!(classic, |[a, b, _]| a / b, |_, case| {
        with(|a, b| (b != 0).then(|| a.saturating_div(b)), case)
    });
}

#[test]
fn shifts_and_parts() {
    check!(BOTH, |[a, ..]| a.shift(4), |e, [a, ..]| e.fit(a << 4));
    check!(BOTH, |[a, ..]| a.shift(-14), |_, [a, ..]| Some(a >> 14));
    check!(BOTH, |[a, ..]| a.floor(), |e, [a, ..]| Some(a & -e.one));
    check!(BOTH, |[a, ..]| a.fract(), |e, [a, ..]| Some(a & (e.one - 1)));
    check!(BOTH, |[a, ..]| a.split_exponent().0, |e, [a, ..]| {
        Some((i128::from(a.checked_ilog2()?) - i128::from(e.bits)) * e.one)
    });
    check!(BOTH, |[a, ..]| a.split_exponent().1, |e, [a, ..]| {
        Some((a << e.bits) >> a.checked_ilog2()?)
    });
}

#[test]
fn remainders_and_indices() {
    for period in [1, 3, 49, 64, 16_383, 32_768] {
        check!(BOTH, |[a, ..]| a.floor().modulo(Period::new(period)), |e, [a, ..]| {
            Some((a >> e.bits).rem_euclid(period.into()) << e.bits)
        });
        // The largest uv times the largest side.
        check!(
            [Precise],
            |[a, ..]| a.shift(25).floor().modulo(Period::new(period)),
            |e, [a, ..]| { Some((a >> 5).rem_euclid(period.into()) << e.bits) }
        );
    }
    check!(
        BOTH,
        |[x, y, _]| Fx::from_unsigned(Fx::index(x.floor(), y.floor(), 16_383), 16),
        |e, [x, y, _]| {
            let within = [x, y].iter().all(|index| (0..16_383 * e.one).contains(index));
            within.then(|| ((y >> e.bits) * 16_383 + (x >> e.bits)) << (e.bits - 16))
        }
    );
}

#[test]
fn comparisons() {
    check!(BOTH, |[a, b, _]| a.min(b), |_, [a, b, _]| Some(a.min(b)));
    check!(BOTH, |[a, b, _]| a.max(b), |_, [a, b, _]| Some(a.max(b)));
    check!(BOTH, |[a, b, c]| a.clamp(b, c), |_, [a, b, c]| (b <= c).then(|| a.clamp(b, c)));
    check!(BOTH, |[a, b, c]| c.only(a.below(b), 0), |_, [a, b, c]| Some(c * i128::from(a < b)));
    check!(BOTH, |[a, b, c]| c.only(a.above(b), 0), |_, [a, b, c]| Some(c * i128::from(a > b)));
    check!(BOTH, |[a, b, c]| c.only(a.equals(b), 0), |_, [a, b, c]| Some(c * i128::from(a == b)));
}

#[test]
fn conversions_round_down() {
    check!(BOTH, |[a, ..]| Fx::narrow(a.widen().shift(-3)), |_, [a, ..]| Some(a >> 3));
    check!(BOTH, |[a, ..]| Fx::narrow(a.widen().shift(3)), |e, [a, ..]| e.fit(a << 3));
    check!(BOTH, |[a, ..]| Fx::from_unsigned(a.to_bits(10), 10), |e, [a, ..]| {
        (a >= 0).then_some(a & -(e.one >> 10))
    });
    check!(BOTH, |[a, ..]| a + Q30::from_bits(-1), |e, [a, ..]| e.fit(a - 1));
    check!(BOTH, |[a, ..]| a + Q16::DELTA - 2, |e, [a, ..]| {
        e.fit(e.fit(a + (e.one >> 16))? - 2 * e.one)
    });
}

#[test]
fn each_lane_keeps_its_place() {
    let bits = [16, i32::MIN, -1, 0, i32::MAX, 7, -48, 1];
    for (level, arithmetic) in VectorLevel::available().iter().flat_map(|l| BOTH.map(|a| (l, a))) {
        let (lanes, extremes) = on_machine!(level.0, arithmetic, machine => {
            let value = Fx::from_bits(machine, bits, 16);
            (std::array::from_fn(|lane| value.lane(lane)), value.floor().extremes())
        });
        assert_eq!(lanes, bits.map(|bits| Q30::from(Q16::from_bits(bits))));
        assert_eq!(extremes, (-32_768, 32_767));
    }
}

#[test]
fn normalising_divides_by_the_root_of_the_rounded_squares() {
    check!(BOTH, |[x, y, z]| Vec3::new(x, y, z).normalised().x, |e, case| {
        let square = e.fit(case.iter().map(|&part| e.product(part, part)).sum())?;
        Some(e.quotient(case[0], e.root(square)))
    });
    check!(BOTH, |[a, ..]| Vec3::grey(a - a).normalised().y, |_, _| Some(0));
}
