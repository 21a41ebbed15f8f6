//! All that a legal sampler may return for a read.
//!
//! The read's intervals are widened by the model's errors into a range of lods and, in each mip
//! level that those reach, a box of positions. Each level gives a range over its box, and the ranges
//! of neighbouring levels are blended by the least and the greatest weight. A direction that may
//! meet several faces of a cube is followed to each.

use crate::cube::{Face, Projection};
use crate::filter::{Filtered, Region};
use crate::interval::{ceil, floor, power_of_two};
use crate::texels::Texels;
use crate::texture::decoded_range;
use crate::{Dimension, Filter, Interval, Kind, Read, Sampler, SamplerModel, Texture, lod};

/// The range of each channel, for any operands within the read's intervals.
///
/// A channel that may be NaN gets [`Interval::EVERYTHING`].
pub fn allowed(
    model: &SamplerModel,
    texture: &Texture,
    sampler: &Sampler,
    read: &Read<Interval>,
) -> [Interval; 4] {
    let known = |operand: Interval| if operand.has_nan() { Interval::EVERYTHING } else { operand };
    let mut read = *read;
    read.coordinate = read.coordinate.map(known);
    read.depth_reference = read.depth_reference.map(|reference| {
        // The reference may be converted to the texture's format first.
        let step = texture.format.channel(0).code_of_one().map_or(0.0, f64::recip);
        known(reference).widened(step)
    });
    let reader = Reader { model, texture, sampler, read: &read, cube: None };
    if texture.dimension != Dimension::Cube {
        return reader.allowed();
    }

    let error = power_of_two(-(model.float_bits as i32));
    let direction = read.coordinate.map(|it| it.widened(error * it.magnitude().min(f64::MAX)));
    let mut range = [Interval::EMPTY; 4];
    for cube in (0..6).filter_map(|face| Face(face).project(direction)) {
        let on_face = Reader { cube: Some(cube), ..reader }.allowed();
        range = [0, 1, 2, 3].map(|channel| range[channel].hull(on_face[channel]));
    }
    range
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    model: &'a SamplerModel,
    texture: &'a Texture,
    sampler: &'a Sampler,
    read: &'a Read<Interval>,
    cube: Option<Projection>,
}

impl Reader<'_> {
    fn allowed(&self) -> [Interval; 4] {
        let Self { model, texture, sampler, read, cube } = *self;
        if let Some(channel) = read.gather {
            return self.region(0).gathered().map(|texel| self.decoded(texel)[channel.min(3)]);
        }
        let lod = if texture.last_level() == 0 && sampler.minify == sampler.magnify {
            Interval::point(0.0)
        } else {
            lod::allowed(model, texture, sampler, &read.level, cube.as_ref())
        };

        let mut filtered = Filtered::EMPTY;
        let mut interpolates = false;
        if lod.low <= 0.0 && (lod.high <= 0.0 || sampler.magnify != sampler.minify) {
            filtered = self.region(0).filtered(sampler.magnify);
            interpolates = sampler.magnify == Filter::Linear;
        }
        if lod.high > 0.0 {
            let lod = lod.clamped(Interval::new(0.0, texture.last_level().into()));
            filtered = filtered.hull(match sampler.mip {
                Filter::Nearest => self.nearest_level(lod),
                Filter::Linear => self.blended_levels(lod),
            });
            interpolates |= sampler.minify == Filter::Linear;
        }
        interpolates |= sampler.mip == Filter::Linear && texture.last_level() > 0;
        self.decoded(if interpolates { self.computed(filtered) } else { filtered.range })
    }

    #[inline]
    fn texels(&self, level: u32) -> Texels<'_> {
        let face = self.cube.map(|cube| cube.face);
        let Read { layer, depth_reference, .. } = *self.read;
        Texels::new(self.texture, self.sampler, level, layer, face, depth_reference)
    }

    #[inline]
    fn region(&self, level: u32) -> Region<'_> {
        let coordinate = self.cube.map_or(self.read.coordinate, |cube| cube.coordinate());
        Region::new(self.model, self.texels(level), coordinate, self.read)
    }

    fn minified(&self, level: u32) -> Filtered {
        self.region(level).filtered(self.sampler.minify)
    }

    /// Halfway between two levels, Vulkan allows either.
    fn nearest_level(&self, lod: Interval) -> Filtered {
        let levels = ceil(lod.low - 0.5) as u32..=floor(lod.high + 0.5) as u32;
        levels.map(|level| self.minified(level)).fold(Filtered::EMPTY, Filtered::hull)
    }

    fn blended_levels(&self, lod: Interval) -> Filtered {
        let (first, last) = (floor(lod.low) as u32, ceil(lod.high) as u32);
        let mut finer = self.minified(first);
        let mut all = if first == last { finer } else { Filtered::EMPTY };
        for level in first..last {
            let coarser = self.minified(level + 1);
            let fraction = lod.map(|end| (end - f64::from(level)).clamp(0.0, 1.0));
            let weight = self.model.blend(fraction);
            let mut blend = finer.hull(coarser);
            for channel in (0..4).filter(|&channel| blend.texels[channel].is_finite()) {
                let (finer, coarser) = (finer.range[channel], coarser.range[channel]);
                let at = |weight: f64| finer.scaled(1.0 - weight).plus(coarser.scaled(weight));
                blend.range[channel] = at(weight.low).hull(at(weight.high));
            }
            blend.round(self.model, &self.texels(level), &[weight]);
            (all, finer) = (all.hull(blend), coarser);
        }
        all
    }

    /// Adds the error of the filter's arithmetic, which Direct3D §7.18.16 lets be as coarse as the
    /// texture's format.
    #[inline]
    fn computed(&self, Filtered { mut range, texels }: Filtered) -> [Interval; 4] {
        let format = self.texture.format;
        if format.kind() != Kind::Float {
            return range;
        }
        for channel in 0..format.channels() {
            // No arithmetic makes anything of zeros, and a clear texel must stay clear.
            if texels[channel].magnitude() == 0.0 && !self.compares() {
                range[channel] = Interval::point(0.0);
                continue;
            }
            let error = if format.normalized() || self.compares() {
                power_of_two(-(self.model.filter_bits as i32))
            } else {
                let bits =
                    format.channel(channel).mantissa_bits().min(self.model.float_bits as i32);
                texels[channel].magnitude() * power_of_two(-bits)
            };
            range[channel] = if error.is_finite() {
                range[channel].widened(error)
            } else {
                Interval::EVERYTHING
            };
        }
        range
    }

    #[inline]
    fn decoded(&self, range: [Interval; 4]) -> [Interval; 4] {
        if self.compares() {
            range.map(|passed| passed.clamped(Interval::new(0.0, 1.0)))
        } else {
            decoded_range(self.model, self.texture.format, range)
        }
    }

    fn compares(&self) -> bool {
        self.sampler.compare.is_some() && self.read.depth_reference.is_some()
    }
}
