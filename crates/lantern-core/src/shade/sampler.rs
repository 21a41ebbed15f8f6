//! The steps of a sampler: where a map is read, and what its codes stand for.

use fearless_simd::u64x8;

use super::lod::slopes;
use super::{Coordinates, HALF, Job, Packet};
use crate::lanes::{Fx, LANES, Machine, Wide};
use crate::srgb::{self, Linear};
use crate::{ColorSpace, Map, Picture, Q30, Slot, SrgbDecode, UvTransform, Wrap};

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
pub(super) struct Point<M: Machine> {
    pub(super) uv: [Fx<M>; 2],
    /// See [`TIE`].
    tie: Fx<M>,
    /// The variation's drift in units of uv, if there is any.
    drift: Option<[Fx<M>; 2]>,
}

/// The two texels along one axis, and the weight of the second.
pub(super) struct Pair<M: Machine> {
    /// Wide, so that the index after classic's last one does not saturate.
    pub(super) indices: [Fx<Wide<M>>; 2],
    pub(super) weight: Fx<M>,
}

pub(super) struct Sampler<'a> {
    job: &'a Job<'a>,
    map: &'a Map,
    reads_alpha: bool,
    /// The most by which the map's transform multiplies an error in uv.
    gain: Q30,
    tables: &'static srgb::Tables,
    decode: Option<SrgbDecode>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(job: &'a Job, slot: Slot, map: &'a Map) -> Self {
        let reads_alpha = slot == Slot::BaseColor && job.material.alpha_cutoff.is_some();
        let decode =
            (map.color_space == ColorSpace::Srgb).then_some(job.scene.conventions.srgb_decode);
        let gains = map.transform.0.map(|[u, v, _]| Q30::from(u).abs() + Q30::from(v).abs());
        Self { job, map, reads_alpha, gain: gains[0].max(gains[1]), tables: &srgb::TABLES, decode }
    }

    /// Alpha is read only where a mask needs it.
    #[inline(always)]
    pub(super) fn reads(&self, channel: usize) -> bool {
        channel < 3 || self.reads_alpha
    }

    #[inline(always)]
    pub(super) fn point<M: Machine>(&self, packet: &Packet<M>) -> Point<M> {
        let UvTransform(rows) = self.map.transform;
        let Coordinates { uv: [u, v], loss, .. } = packet.coordinates[self.map.uv_set];
        let tie = match M::CLASSIC {
            true => Fx::new(u.machine(), 0),
            false => Fx::narrow((loss * self.gain).max(TIE)),
        };
        let mut uv = [u * rows[0][0], v * rows[1][1]];
        // Few maps are rotated.
        if rows[0][1] != 0 || rows[1][0] != 0 {
            uv = [uv[0] + v * rows[0][1], uv[1] + u * rows[1][0]];
        }
        let uv = [uv[0] + rows[0][2], uv[1] + rows[1][2]];
        let given = &self.job.variation.drift;
        if M::CLASSIC || given.direction == [0; 2] {
            return Point { uv, tie, drift: None };
        }
        let ([along_x, along_y], mut drift) = (slopes(self.map, packet), uv);
        for axis in 0..2 {
            let per_pixel = Fx::<M>::narrow(along_x[axis].abs() + along_y[axis].abs());
            let largest_term =
                (u * rows[axis][0]).abs() + (v * rows[axis][1]).abs() + uv[axis].abs();
            let size = per_pixel * given.pixels + largest_term * given.relative + given.absolute;
            drift[axis] = size.min(MAX_DRIFT);
        }
        Point { uv, tie, drift: Some(drift) }
    }

    /// A level's texels, and whether they are filtered bilinearly.
    #[inline(always)]
    pub(super) fn level(&self, level: i32) -> (&'a Picture, bool) {
        let bilinear =
            if level < 0 { self.map.magnify_bilinear } else { self.map.filter.is_bilinear() };
        (&self.map.texture.levels()[level.max(0) as usize], bilinear)
    }

    #[inline(always)]
    pub(super) fn pair<M: Machine>(
        &self,
        point: &Point<M>,
        axis: usize,
        side: u32,
        bilinear: bool,
    ) -> Pair<M> {
        let (conventions, variation) = (&self.job.scene.conventions, self.job.variation);
        let mut position = match bilinear {
            true => point.uv[axis] * side as i32 - conventions.texel_centre,
            false => (point.uv[axis] + point.tie) * side as i32,
        };
        if let Some(drift) = point.drift {
            let texels = drift[axis] * side as i32 + variation.drift.texels;
            let moved = position + texels * variation.drift.direction[axis];
            position = match (variation.stop_at_kinks, bilinear) {
                (false, _) => moved,
                (true, true) => moved.clamp(position.floor(), position.floor() + 1),
                (true, false) => moved.clamp(position - HALF, position + HALF),
            };
        }
        let (mut first, mut weight) = (position.floor().widen(), position.fract());
        if conventions.truncate_indices {
            let rounds_up = position.below(0) & weight.above(0);
            first = (first + 1).only(rounds_up, first);
            if conventions.truncate_weights {
                weight = (weight - 1).only(rounds_up, weight);
            }
        }
        Pair { indices: wrap(first, side, self.map.wrap[axis]), weight }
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
            false => Fx::lerp_wholes(left, right, weight),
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

    /// What happens to a texel once it is filtered.
    #[inline(always)]
    pub(super) fn finish<M: Machine>(&self, slot: Slot, texel: &mut Texel<M>) {
        if self.decode == Some(SrgbDecode::AfterFiltering) {
            for code in &mut texel[..3] {
                let above = self.light_of((code.floor() + 1).min(255).to_wholes());
                *code = self.light_of::<M>(code.floor().to_wholes()).lerp(above, code.fract());
            }
        }
        let (map, errors) = (self.map, &self.job.variation.texel_error[slot as usize]);
        if M::CLASSIC || *errors == [0; 4] {
            return;
        }
        let blends = map.filter.is_bilinear() || map.filter.blends_mips() || map.magnify_bilinear;
        for (channel, value) in texel.iter_mut().enumerate() {
            if self.decode.is_some() && channel < 3 {
                *value = *value + light_per_code(*value) * errors[channel];
            } else if blends && channel < 3 {
                *value = *value + errors[channel];
            } else if blends {
                // Where alpha is solid or clear, a mask is in no doubt even at a cutoff of 1 or 0.
                let is_partial = value.above(0) & value.below(255);
                *value = (*value + errors[channel]).clamp(0, 255).only(is_partial, *value);
            }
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

/// Where `index` lands, and where the index after it does.
#[inline(always)]
fn wrap<M: Machine>(index: Fx<M>, side: u32, mode: Wrap) -> [Fx<M>; 2] {
    let last = side as i32 - 1;
    if mode == Wrap::Clamp {
        return [index.clamp(0, last), (index + 1).clamp(0, last)];
    }
    let period = if mode == Wrap::Mirror { 2 * side } else { side };
    let (first, end) = (index.modulo(period), Fx::new(index.machine(), period as i32 - 1));
    let second = (first + 1).only(first.below(end), 0);
    match mode {
        Wrap::Mirror => [first.min(end - first), second.min(end - second)],
        _ => [first, second],
    }
}
