//! Seeded values within a range.

use fastrand::Rng;
use half::f16;
use itertools::iproduct;
use lantern_interp::Scalar;

use super::data::one;
use super::{choice, whole};
use crate::error::Key;
use crate::shape::{Numbers, check_limits, checked, rounded};
use crate::{Error, Input};

const KEYS: &[&str] =
    &["range", "seed", "step", "outliers", "edges", "unit", "packed", "length", "file"];

/// The first calls of a sweep, in which all parameters are at the same edge together.
const CORNERS: usize = 3;
/// One in so many values is an outlier, if there are any.
const OUTLIER_ODDS: u32 = 16;

pub(super) struct Range {
    numbers: Numbers,
    /// The two ends, for each component.
    pub(super) ends: Vec<[f64; 2]>,
    pub(super) seed: u64,
    /// Counts up by this much and starts again, instead of drawing.
    step: Option<u64>,
    /// How many times as large an outlier is.
    outliers: Option<u64>,
    /// Whether a sweep tries the edges.
    has_edges: bool,
    /// The first three components are scaled to a length of 1.
    unit: bool,
    /// The floats whose bits a `u32` holds.
    packed: Option<Scalar>,
}

/// The two ends of `range = [low, high]` for each component. Each end is a number or a whole value.
pub(crate) fn ends(numbers: Numbers, table: &Input, key: &Key) -> Result<Vec<[f64; 2]>, Error> {
    let refuse = |cause: String| key.with("range").error(cause);
    let ends = match table.get("range") {
        Some(Input::List(ends)) if ends.len() == 2 => ends,
        _ => return Err(refuse("expected a list of two ends, such as [0, 1]".into())),
    };
    let (low, high) =
        (one(numbers, &ends[0]).map_err(refuse)?, one(numbers, &ends[1]).map_err(refuse)?);
    for &end in low.iter().chain(&high) {
        check_limits(numbers.limits, end).and(checked(numbers.scalar, end)).map_err(refuse)?;
        end.is_finite().then_some(()).ok_or_else(|| refuse("its ends must be finite".into()))?;
    }
    Ok(low.into_iter().zip(high).map(Into::into).collect())
}

impl Range {
    pub(super) fn read(numbers: Numbers, input: &Input, key: &Key) -> Result<Self, Error> {
        key.check_keys(input, KEYS)?;
        let packed = choice(input, "packed", key, &[("f16", Scalar::F16), ("f32", Scalar::F32)])?;
        if packed.is_some() && (numbers.scalar != Scalar::U32 || numbers.limits.is_some()) {
            return Err(key.with("packed").error("only a u32 can hold packed floats"));
        }
        let unit = match input.get("unit") {
            None | Some(Input::Bool(false)) => false,
            Some(Input::Bool(true)) if numbers.scalar.is_float() && numbers.depth() == 1 => true,
            Some(_) => {
                return Err(key.with("unit").error("it is true or false, for a vector of floats"));
            }
        };
        let has_edges = match input.get("edges") {
            None => true,
            Some(&Input::Bool(has_edges)) => has_edges,
            Some(_) => return Err(key.with("edges").error("it is true or false")),
        };
        let outliers = whole(input, "outliers", key)?;
        if outliers.is_some() && !numbers.scalar.is_float() {
            return Err(key.with("outliers").error("only floats can have outliers"));
        }
        let drawn = Numbers { scalar: packed.unwrap_or(numbers.scalar), ..numbers };
        let (ends, seed) = (ends(drawn, input, key)?, whole(input, "seed", key)?.unwrap_or(0));
        let step = whole(input, "step", key)?;
        for (factor, end) in iproduct!(outliers, ends.as_flattened()) {
            checked(numbers.scalar, end * factor as f64)
                .map_err(|it| key.with("outliers").error(it))?;
        }
        Ok(Self { numbers, ends, seed, step, outliers, has_edges, unit, packed })
    }

    /// `count` values. In a sweep, a quarter of them have edges of the range for some components.
    pub(super) fn values(&self, count: usize, sweeps: bool) -> Vec<f64> {
        let mut random = Rng::with_seed(self.seed);
        let mut values = Vec::with_capacity(count * self.ends.len());
        for index in 0..count {
            let start = values.len();
            let is_edgy = sweeps && self.has_edges && index < count.div_ceil(4);
            let is_all_edges = is_edgy && random.u32(..4) == 0;
            for &[first, second] in &self.ends {
                let ends @ [low, high] = [first.min(second), first.max(second)];
                values.push(match (self.step, self.packed) {
                    (Some(step), _) => low + (index as f64 * step as f64) % (high - low + 1.0),
                    (_, Some(Scalar::F16)) => {
                        let mut half =
                            || u32::from(f16::from_f64(between(ends, &mut random)).to_bits());
                        (half() | half() << 16).into()
                    }
                    (_, Some(_)) => (between(ends, &mut random) as f32).to_bits().into(),
                    _ if is_edgy && index < CORNERS => self.edges(ends)[index],
                    _ if is_all_edges || (is_edgy && random.bool()) => {
                        self.edges(ends)[random.u32(..8) as usize]
                    }
                    _ if self.numbers.scalar.is_float() => {
                        let factor = self.outliers.filter(|_| random.u32(..OUTLIER_ODDS) == 0);
                        between(ends, &mut random) * factor.unwrap_or(1) as f64
                    }
                    _ => between([low, high + 1.0], &mut random).floor(),
                });
            }
            if self.unit {
                normalize(&mut values[start..][..self.ends.len().min(3)]);
            }
        }
        values.into_iter().map(|value| rounded(self.numbers.scalar, value)).collect()
    }

    /// The ends, 0, ±1, the middle, and the values just inside the ends.
    fn edges(&self, [low, high]: [f64; 2]) -> [f64; 8] {
        let little = if self.numbers.scalar.is_float() { (high - low) / 1024.0 } else { 1.0 };
        [low, high, 0.0, 1.0, -1.0, low.midpoint(high), low + little, high - little]
            .map(|it| it.clamp(low, high))
    }
}

fn between([low, high]: [f64; 2], random: &mut Rng) -> f64 {
    // Not `Rng::f64`, whose bits a new version of the library may change.
    low + (high - low) * f64::from(random.u32(..)) / 4_294_967_296.0
}

pub(crate) fn normalize(vector: &mut [f64]) {
    let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
    match vector {
        [.., last] if length == 0.0 => *last = 1.0,
        _ => vector.iter_mut().for_each(|value| *value /= length),
    }
}
