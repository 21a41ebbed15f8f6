//! The steps of a sampler: where a map is read, and what its codes stand for.

use fearless_simd::u64x8;

use super::axis::Axis;
use super::lod::Mapping;
use super::{Coordinates, HALF, Job};
use crate::lanes::{Fx, LANES, Machine, Wide};
use crate::srgb::{self, Linear};
use crate::{ColorSpace, Map, Picture, Q30, Slot, SrgbDecode, UvTransform, Variation};

/// The least that is added to uv before a nearest filter rounds down. With what the precise
/// arithmetic has lost made good, a point exactly on a texel's border lands as in real numbers.
pub(super) const TIE: Q30 = Q30::from_bits(1 << 5);

/// What the quotients that place a pixel within its shape may lose, as a share of that shape.
pub(super) const LOSS: Q30 = Q30::from_bits(2);

/// In units of uv. A sliver's slopes could otherwise push an index past where wrapping is exact.
const MAX_DRIFT: i32 = 1 << 30;

/// Red, green, blue and alpha, from 0 to 255.
pub(super) type Texel<M> = [Fx<M>; 4];

/// Where a map is sampled.
#[derive(Clone, Copy)]
pub(super) struct Point<M: Machine> {
    pub(super) uv: [Fx<M>; 2],
    /// See [`TIE`]. It stays 0 in classic.
    tie: Fx<M>,
    /// The variation's drift in units of uv, if there is any.
    drift: [Fx<M>; 2],
}

impl<M: Machine> Point<M> {
    #[inline(always)]
    pub(super) fn blank(zero: Fx<M>) -> Self {
        Self { uv: [zero; 2], tie: zero, drift: [zero; 2] }
    }
}

/// One mip level, and how it is read.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub(super) picture: &'a Picture,
    /// Across and down.
    pub(super) axes: [Axis; 2],
    pub(super) bilinear: bool,
}

/// The upper left of the texels around a point.
pub(super) struct Corner<M: Machine> {
    /// See [`Axis::reduce`]. Wide, so that the index after classic's last one does not saturate.
    pub(super) indices: [Fx<Wide<M>>; 2],
    /// The weights of the right and of the lower texels.
    pub(super) shares: [Fx<M>; 2],
}

/// It holds its own copy of each setting, so that a loop over packets reads them only once.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    variation: &'a Variation,
    map: &'a Map,
    mapping: Mapping,
    texel_centre: Q30,
    reads_alpha: bool,
    /// If any level is read by a nearest filter, the most by which the map's transform multiplies an
    /// error in uv.
    gain: Option<Q30>,
    tables: &'static srgb::Tables,
    decode: Option<SrgbDecode>,
    quirks: Quirks,
}

/// What only a fault or a variation makes a sampler do.
#[derive(Clone, Copy, Default, PartialEq)]
struct Quirks {
    truncates_indices: bool,
    truncates_weights: bool,
    drifts: bool,
    rounds: bool,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(job: &Job<'a>, slot: Slot, map: &'a Map) -> Self {
        let (conventions, variation) = (&job.scene.conventions, job.variation);
        let gains = map.transform.0.map(|[u, v, _]| Q30::from(u).abs() + Q30::from(v).abs());
        let has_ties = !(map.filter.is_bilinear() && map.magnify_bilinear);
        Self {
            variation,
            map,
            mapping: Mapping::new(map),
            texel_centre: conventions.texel_centre,
            reads_alpha: slot == Slot::BaseColor && job.material.alpha_cutoff.is_some(),
            gain: has_ties.then(|| gains[0].max(gains[1])),
            tables: &srgb::TABLES,
            decode: (map.color_space == ColorSpace::Srgb).then_some(conventions.srgb_decode),
            quirks: Quirks {
                truncates_indices: conventions.truncate_indices,
                truncates_weights: conventions.truncate_weights,
                drifts: variation.drift.direction != [0; 2],
                rounds: variation.texel.rounds_up_from != 0,
            },
        }
    }

    /// Itself, if it has no quirks, in a form from which the compiler can tell so.
    #[inline(always)]
    pub(super) fn usual(self) -> Option<Self> {
        (self.quirks == Quirks::default()).then_some(Self { quirks: Quirks::default(), ..self })
    }

    /// Alpha is read only where a mask needs it.
    #[inline(always)]
    pub(super) fn reads(&self, channel: usize) -> bool {
        channel < 3 || self.reads_alpha
    }

    /// Sets those parts of `point` that this sampler reads.
    #[inline(always)]
    pub(super) fn place<M: Machine>(&self, point: &mut Point<M>, sets: &[Coordinates<M>; 2]) {
        let Mapping { transform: UvTransform(rows), is_rotated, uv_set, .. } = self.mapping;
        let Coordinates { uv: [u, v], loss, .. } = sets[uv_set];
        if let Some(gain) = self.gain.filter(|_| !M::CLASSIC) {
            point.tie = Fx::narrow((loss * gain).max(TIE));
        }
        let mut uv = [u * rows[0][0], v * rows[1][1]];
        if is_rotated {
            uv = [uv[0] + v * rows[0][1], uv[1] + u * rows[1][0]];
        }
        point.uv = [uv[0] + rows[0][2], uv[1] + rows[1][2]];
        if !self.drifts::<M>() {
            return;
        }
        let (given, [along_x, along_y]) = (&self.variation.drift, self.mapping.slopes(sets));
        for axis in 0..2 {
            let per_pixel = Fx::<M>::narrow(along_x[axis].abs() + along_y[axis].abs());
            let largest_term =
                (u * rows[axis][0]).abs() + (v * rows[axis][1]).abs() + point.uv[axis].abs();
            let size = per_pixel * given.pixels + largest_term * given.relative + given.absolute;
            point.drift[axis] = size.min(MAX_DRIFT);
        }
    }

    #[inline(always)]
    fn drifts<M: Machine>(&self) -> bool {
        !M::CLASSIC && self.quirks.drifts
    }

    #[inline(always)]
    pub(super) fn level(&self, level: i32) -> Level<'a> {
        let bilinear =
            if level < 0 { self.map.magnify_bilinear } else { self.map.filter.is_bilinear() };
        let picture = &self.map.texture.levels()[level.max(0) as usize];
        let (size, [across, down]) = (picture.size(), self.map.wrap);
        Level {
            picture,
            axes: [Axis::new(size.width, across), Axis::new(size.height, down)],
            bilinear,
        }
    }

    /// Each step is taken for both axes before the next, so that they overlap.
    #[inline(always)]
    pub(super) fn corner<M: Machine>(&self, point: &Point<M>, level: &Level) -> Corner<M> {
        let Level { axes, bilinear, .. } = *level;
        let (x, across) = self.split(self.position(point, 0, axes[0].side, bilinear));
        let (y, down) = self.split(self.position(point, 1, axes[1].side, bilinear));
        Corner { indices: [axes[0].reduce(x), axes[1].reduce(y)], shares: [across, down] }
    }

    /// In texels along one axis.
    #[inline(always)]
    fn position<M: Machine>(
        &self,
        point: &Point<M>,
        axis: usize,
        side: u32,
        bilinear: bool,
    ) -> Fx<M> {
        let position = match bilinear {
            true => point.uv[axis].mul_whole_add(side, -self.texel_centre),
            false => (point.uv[axis] + point.tie) * side as i32,
        };
        if !self.drifts::<M>() {
            return position;
        }
        let Variation { drift, stop_at_kinks, .. } = self.variation;
        let texels = point.drift[axis] * side as i32 + drift.texels;
        let moved = position + texels * drift.direction[axis];
        match (stop_at_kinks, bilinear) {
            (false, _) => moved,
            (true, true) => moved.clamp(position.floor(), position.floor() + 1),
            (true, false) => moved.clamp(position - HALF, position + HALF),
        }
    }

    /// The index of the first texel, and the weight of the next.
    #[inline(always)]
    fn split<M: Machine>(&self, position: Fx<M>) -> (Fx<Wide<M>>, Fx<M>) {
        let (mut first, mut weight) = (position.floor().widen(), position.fract());
        if self.quirks.truncates_indices {
            let rounds_up = position.below(0) & weight.above(0);
            first = (first + 1).only(rounds_up, first);
            if self.quirks.truncates_weights {
                weight = (weight - 1).only(rounds_up, weight);
            }
        }
        (first, self.kept_weight(weight))
    }

    /// Whether it filters three channels in their own codes, and does not round to them on the way.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        !self.reads_alpha && !self.decodes(0) && !self.quirks.rounds
    }

    /// One channel of two texels side by side. A blend of codes is exact, so classic's bilinear
    /// filter equals the four-term sum `>> 32`.
    #[inline(always)]
    pub(super) fn blend<M: Machine>(
        &self,
        both: u64x8<M::Simd>,
        channel: usize,
        weight: Fx<M>,
    ) -> Fx<M> {
        let (left, right) = (codes::<M>(both, channel), codes::<M>(both, channel + 4));
        match self.decodes(channel) {
            true => self.light_of::<M>(left).lerp(self.light_of(right), weight),
            false => self.kept(channel, Fx::lerp_wholes(left, right, weight)),
        }
    }

    #[inline(always)]
    pub(super) fn channel<M: Machine>(&self, texels: u64x8<M::Simd>, channel: usize) -> Fx<M> {
        let codes = codes::<M>(texels, channel);
        if self.decodes(channel) { self.light_of(codes) } else { Fx::from_wholes(codes) }
    }

    #[inline(always)]
    fn decodes(&self, channel: usize) -> bool {
        self.decode == Some(SrgbDecode::BeforeFiltering) && channel < 3
    }

    #[inline(always)]
    fn light_of<M: Machine>(&self, mut codes: u64x8<M::Simd>) -> Fx<M> {
        let dropped_bits = Linear::FRAC_NBITS.saturating_sub(M::FRACTION_BITS);
        for lane in 0..LANES {
            codes[lane] = u64::from(self.tables.decoded[usize::from(codes[lane] as u8)].to_bits());
        }
        Fx::from_unsigned(codes >> dropped_bits, Linear::FRAC_NBITS - dropped_bits)
    }

    /// Whether [`Self::finish`] has anything to do.
    pub(super) fn has_finish(&self, slot: Slot) -> bool {
        self.decode == Some(SrgbDecode::AfterFiltering)
            || self.variation.texel.direction[slot as usize] != [0; 4]
    }

    /// What happens to a texel once it is filtered.
    #[inline(always)]
    pub(super) fn finish<M: Machine>(&self, slot: Slot, texel: &mut Texel<M>) {
        if self.decode == Some(SrgbDecode::AfterFiltering) {
            for code in &mut texel[..3] {
                let above = self.light_of((code.floor() + 1).min(255).to_wholes());
                *code = self.light_of::<M>(code.floor().to_wholes()).lerp(above, code.fract());
            }
        }
        let error = &self.variation.texel;
        if M::CLASSIC || error.direction[slot as usize] == [0; 4] {
            return;
        }
        let (rounding, arithmetic) = error.of_filter(self.map);
        for (channel, value) in texel.iter_mut().enumerate() {
            let direction = error.direction[slot as usize][channel];
            *value = if self.decode.is_some() && channel < 3 {
                let codes = if self.decodes(channel) { error.decoding } else { rounding };
                *value + (light_per_code(*value) * codes + arithmetic) * direction
            } else if channel < 3 {
                *value + (rounding + arithmetic) * direction
            } else {
                // Where alpha is solid or clear, a mask is certain even at a cutoff of 1 or 0.
                let is_partial = value.above(0) & value.below(255);
                (*value + (rounding + arithmetic) * direction)
                    .clamp(0, 255)
                    .only(is_partial, *value)
            };
        }
    }

    /// A weight, as the variation's sampler keeps it.
    #[inline(always)]
    pub(super) fn kept_weight<M: Machine>(&self, weight: Fx<M>) -> Fx<M> {
        match M::CLASSIC || !self.quirks.rounds {
            true => weight,
            false => (weight * 256 + HALF).floor() * (Q30::ONE >> 8),
        }
    }

    /// Between two rows or two levels. Classic keeps an 8-bit result.
    #[inline(always)]
    pub(super) fn lerp<M: Machine>(
        &self,
        channel: usize,
        start: Fx<M>,
        end: Fx<M>,
        weight: Fx<M>,
    ) -> Fx<M> {
        match M::CLASSIC {
            true => start.floor_of_lerp(end, weight),
            false => self.kept(channel, start.lerp(end, weight)),
        }
    }

    /// The result of one interpolation, as the variation's sampler keeps it.
    #[inline(always)]
    fn kept<M: Machine>(&self, channel: usize, value: Fx<M>) -> Fx<M> {
        let from = self.variation.texel.rounds_up_from;
        match M::CLASSIC || !self.quirks.rounds || self.decodes(channel) {
            true => value,
            false => (value - from).floor() + 1,
        }
    }
}

#[inline(always)]
fn codes<M: Machine>(texels: u64x8<M::Simd>, byte: usize) -> u64x8<M::Simd> {
    (texels >> (8 * byte as u32)) & 0xff
}

/// The slope of the sRGB curve, 0.0898·light^(7/12) but at least 1/12.92, up to 6% too steep.
#[inline(always)]
fn light_per_code<M: Machine>(light: Fx<M>) -> Fx<M> {
    // 0.0898·∛q lies under this line, which touches it at q = light^¼ = 2.
    const TANGENT: [Q30; 2] = [Q30::lit("0.0755"), Q30::lit("0.0189")];
    const LEAST: Q30 = Q30::lit("0.0774");
    let root = light.sqrt();
    (root * (root.sqrt() * TANGENT[1] + TANGENT[0])).max(LEAST)
}
