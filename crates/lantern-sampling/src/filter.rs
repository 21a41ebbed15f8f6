//! What filtering one mip level may give, anywhere in a box of positions.
//!
//! Between four texel centres a filtered value is linear along each axis, so its extremes lie where
//! the box's sides and the lines through texel centres cross. Those values are the block of texels
//! under the box, once its outer rows and columns are interpolated inward to the box's sides.

use crate::ideal::lerp;
use crate::interval::{ceil, floor, power_of_two};
use crate::texels::{Choice, GATHERED, Texels};
use crate::{Filter, Interval, Read, SamplerModel, Wrap};

/// The texels of the largest block that is interpolated. A larger one gives the range of its texels.
const INTERPOLATED: usize = 27;

/// The texels of the largest block that is read. A larger one gives all that the format can hold.
const SCANNED: f64 = 1024.0;

/// One mip level, and the positions at which a legal sampler may read it.
pub(crate) struct Region<'a> {
    model: &'a SamplerModel,
    texels: Texels<'a>,
    /// In texels, with the first texel's centre at ½.
    position: [Interval; 3],
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn new(
        model: &'a SamplerModel,
        texels: Texels<'a>,
        coordinate: [Interval; 3],
        read: &Read<Interval>,
    ) -> Self {
        let mut position = [Interval::point(0.5); 3];
        for axis in 0..texels.axes {
            let (size, address) = (f64::from(texels.size[axis]), texels.address[axis]);
            let mut at = coordinate[axis];
            if read.clamp_to_edge {
                at = at.clamped(Interval::new(0.5 / size, 1.0 - 0.5 / size));
            }
            // Scaling by a power of two is exact. Fixed point mirrors a fraction by flipping its bits.
            let is_exact = texels.size[axis].is_power_of_two() && texels.face.is_none();
            let step = power_of_two(-(model.coordinate_bits as i32));
            let mut error = if address == Wrap::Mirror { step } else { 0.0 };
            if !is_exact {
                let size = at.magnitude().min(f64::MAX);
                error += 2.0 * step + size * power_of_two(-(model.float_bits as i32));
            }
            let offset = f64::from(read.offset[axis]);
            at = at.snapped(model.coordinate_bits).widened(error).map(|end| end * size + offset);
            position[axis] = match address {
                _ if texels.face.is_some() => at.clamped(Interval::new(0.0, size)),
                Wrap::Clamp => at.clamped(Interval::new(-0.5, size + 0.5)),
                _ if at.width() < 2.0 * size && at.magnitude() < power_of_two(40) => at,
                _ => Interval::new(-0.5, size + 0.5),
            }
            .snapped(model.weight_bits);
        }
        Self { model, texels, position }
    }

    /// What `filter` may give, but for errors in decoding the texels and in float arithmetic.
    #[inline]
    pub(crate) fn filtered(&self, filter: Filter) -> Filtered {
        let last = f64::from(self.texels.size[0] - 1);
        let indices = self.position.map(|at| match filter {
            Filter::Linear => at.map(|end| end - 0.5),
            Filter::Nearest if self.texels.face.is_some() => at.map(|end| floor(end).min(last)),
            Filter::Nearest => at.map(floor),
        });
        self.over(indices)
    }

    /// What each of a gather's four texels may be.
    pub(crate) fn gathered(&self) -> [[Interval; 4]; 4] {
        let [x, y, _] = self.position.map(|at| at.map(|end| floor(end - 0.5)));
        GATHERED.map(|[right, down]| {
            let moved = |at: Interval, by: i64| at.map(|end| end + by as f64);
            self.over([moved(x, right), moved(y, down), Interval::point(0.0)]).range
        })
    }

    /// `indices` are in texels, with the first texel's centre at 0.
    #[inline]
    fn over(&self, indices: [Interval; 3]) -> Filtered {
        let size = f64::from(self.texels.size[0]);
        let is_over_edge = |at: Interval| at.low < 0.0 || at.high > size - 1.0;
        let meets_corner =
            self.texels.face.is_some() && is_over_edge(indices[0]) && is_over_edge(indices[1]);
        if meets_corner || self.texels.comparison.is_some() {
            let choosing = |choice| block(self.model, &Texels { choice, ..self.texels }, indices);
            choosing(Choice::Least).hull(choosing(Choice::Greatest))
        } else {
            block(self.model, &self.texels, indices)
        }
    }
}

/// The values that filtering may give.
#[derive(Clone, Copy)]
pub(crate) struct Filtered {
    pub(crate) range: [Interval; 4],
    /// The range of the texels that went into it.
    pub(crate) texels: [Interval; 4],
}

impl Filtered {
    pub(crate) const EMPTY: Self =
        Self { range: [Interval::EMPTY; 4], texels: [Interval::EMPTY; 4] };

    #[inline]
    pub(crate) fn hull(mut self, other: Self) -> Self {
        for channel in 0..4 {
            self.range[channel] = self.range[channel].hull(other.range[channel]);
            self.texels[channel] = self.texels[channel].hull(other.texels[channel]);
        }
        self
    }

    /// Adds what a sampler gives if it rounds to a code of the format after each of some
    /// interpolations. `weights` are theirs, give or take a whole number.
    #[inline]
    pub(crate) fn round(&mut self, model: &SamplerModel, texels: &Texels, weights: &[Interval]) {
        let format = texels.format;
        if texels.comparison.is_some() {
            return;
        }
        // sRGB colour is filtered as light, which has no codes.
        let first = if format.is_srgb() { 3 } else { 0 };
        for channel in first..format.channels() {
            let Some(one) = format.channel(channel).code_of_one() else { return };
            let (range, spread) = (self.range[channel], self.texels[channel].width() * one);
            // Rounding to nearest moves a value no further than back to the texel that it left.
            let error = |weight: &Interval| {
                let nearest = floor(weight.low + 0.5);
                let moved = (weight.high - nearest).max(nearest - weight.low) * spread;
                let truncates = model.filter_rounding > 0.5 && moved > 0.0;
                if truncates { model.filter_rounding } else { moved.min(model.filter_rounding) }
            };
            // Texels were rounded to f32, which must not hide a tie.
            let error = weights.iter().map(error).sum::<f64>() + one * power_of_two(-23);
            let codes =
                Interval::new(ceil(range.low * one - error), floor(range.high * one + error));
            self.range[channel] =
                range.hull(codes.map(|code| code / one)).clamped(self.texels[channel]);
        }
    }
}

fn block(model: &SamplerModel, texels: &Texels, indices: [Interval; 3]) -> Filtered {
    let first = indices.map(|at| floor(at.low));
    let counts = [0, 1, 2].map(|axis| ceil(indices[axis].high) - first[axis] + 1.0);
    if counts[0] * counts[1] * counts[2] > SCANNED {
        let limits = |channel| match texels.comparison {
            Some(_) => Interval::new(0.0, 1.0),
            None => texels.format.limits(channel),
        };
        let range = [0, 1, 2, 3].map(limits);
        return Filtered { range, texels: range };
    }

    let ([x, y, z], counts) = (first.map(|it| it as i64), counts.map(|it| it as usize));
    let mut values = [[0.0; 4]; INTERPOLATED];
    let (mut stored, mut total) = ([Interval::EMPTY; 4], 0);
    for z in z..z + counts[2] as i64 {
        for y in y..y + counts[1] as i64 {
            for x in x..x + counts[0] as i64 {
                let texel = texels.get([x, y, z]);
                include(&mut stored, texel);
                values[total.min(INTERPOLATED - 1)] = texel;
                total += 1;
            }
        }
    }
    let mut filtered = Filtered { range: stored, texels: stored };
    if total == 1 || total > INTERPOLATED {
        return filtered;
    }

    let (values, mut stride) = (&mut values[..total], 1);
    for axis in 0..texels.axes {
        trim(values, stride, counts[axis], indices[axis].map(|end| end - first[axis]));
        stride *= counts[axis];
    }
    filtered.range = [Interval::EMPTY; 4];
    values.iter().for_each(|&value| include(&mut filtered.range, value));
    for (range, stored) in filtered.range.iter_mut().zip(stored) {
        *range = if stored.is_finite() { *range } else { stored };
    }
    filtered.round(model, texels, &indices[..texels.axes]);
    filtered
}

/// Moves the ends of each line of `count` values along one axis inward, to the ends of `within`.
#[inline]
fn trim(values: &mut [[f64; 4]], stride: usize, count: usize, within: Interval) {
    if count < 2 {
        return;
    }
    for lines in values.chunks_exact_mut(stride * count) {
        for first in 0..stride {
            let last = first + stride * (count - 1);
            (lines[first], lines[last]) = (
                lerp(lines[first], lines[first + stride], within.low),
                lerp(lines[last - stride], lines[last], within.high - (count - 2) as f64),
            );
        }
    }
}

#[inline]
fn include(ranges: &mut [Interval; 4], values: [f64; 4]) {
    for channel in 0..4 {
        let (range, value) = (&mut ranges[channel], values[channel]);
        range.low = if value < range.low { value } else { range.low };
        range.high = if value > range.high { value } else { range.high };
        if value.is_nan() {
            *range = Interval::EVERYTHING;
        }
    }
}
