//! Which mip levels a pixel reads.

use super::{Coordinates, HALF, Job, Packet};
use crate::lanes::{Fx, Machine, Wide, stage};
use crate::{LodError, Map, Q30, Size, Slot, UvTransform};

/// Footprints are measured in units of 2 to this power texels, so that their squares stay in range.
const FOOTPRINT_UNIT: i32 = 4;

/// The longer side of a pixel's footprint on a screen or a sphere, in texels.
///
/// It is the same at every pixel, so the integer twin receives it ready-made.
pub fn flat_footprint(picture: Size, map: &Map) -> Q30 {
    let (UvTransform([u, v]), texture) = (map.transform, map.texture.levels()[0].size());
    let length = |axis: usize, pixels: u32| {
        let texels = |scale, side: u32| i128::from(Q30::from(scale).to_bits()) * i128::from(side);
        let (du, dv) = (texels(u[axis], texture.width), texels(v[axis], texture.height));
        Q30::from_bits(((du * du + dv * dv).isqrt() / i128::from(pixels)) as i64)
    };
    length(0, picture.width).max(length(1, picture.height))
}

/// How a map lies on a shape. It is a copy, so that a loop over packets reads the map only once.
#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub(super) transform: UvTransform,
    pub(super) is_rotated: bool,
    pub(super) uv_set: usize,
    /// Of level 0.
    size: Size,
}

impl Mapping {
    #[inline(always)]
    pub(super) fn new(map: &Map) -> Self {
        let Map { transform, uv_set, .. } = *map;
        let size = map.texture.levels()[0].size();
        Self { transform, is_rotated: transform.is_rotated(), uv_set, size }
    }

    /// The derivatives of the map's own (u, v), along x and along y.
    #[inline(always)]
    pub(super) fn slopes<M: Machine>(&self, sets: &[Coordinates<M>; 2]) -> [[Fx<Wide<M>>; 2]; 2] {
        let (UvTransform([u, v]), mut slopes) = (self.transform, sets[self.uv_set].slopes);
        for slope in &mut slopes {
            *slope = match self.is_rotated {
                true => [slope[0] * u[0] + slope[1] * u[1], slope[0] * v[0] + slope[1] * v[1]],
                false => [slope[0] * u[0], slope[1] * v[1]],
            };
        }
        slopes
    }

    /// The footprint's sides: the derivatives of (u · width, v · height), in [`FOOTPRINT_UNIT`]s.
    #[inline(always)]
    fn sides<M: Machine>(&self, packet: &Packet<M>) -> [[Fx<Wide<M>>; 2]; 2] {
        let width = Q30::from(self.size.width) >> FOOTPRINT_UNIT;
        let height = Q30::from(self.size.height) >> FOOTPRINT_UNIT;
        let [[ux, vx], [uy, vy]] = self.slopes(&packet.coordinates);
        [[ux * width, vx * height], [uy * width, vy * height]]
    }
}

/// The major axis of the ellipse that the sides span, over the longer side. It is from 1 to √2.
#[inline(always)]
fn stretch<M: Machine>(map: &Map, packet: &Packet<M>) -> Fx<Wide<M>> {
    let [x, y] = Mapping::new(map).sides(packet);
    let (longer, shorter) = (Fx::dot(x, x).max(Fx::dot(y, y)), Fx::dot(x, x).min(Fx::dot(y, y)));
    let (gap, shear) = ((longer - shorter) / longer * HALF, (Fx::dot(x, y) / longer).clamp(-1, 1));
    (gap.complement() + (gap.squared() + shear.squared()).sqrt()).sqrt().max(1)
}

/// log₂, which classic draws as straight lines between the powers of two.
#[inline(always)]
pub(crate) fn log2<M: Machine>(x: Fx<M>) -> Fx<M> {
    let (exponent, rest) = begin_log2(x);
    finish_log2(exponent, rest)
}

/// The exponent of x, and what [`finish_log2`] needs of its mantissa.
#[inline(always)]
pub(super) fn begin_log2<M: Machine>(x: Fx<M>) -> (Fx<M>, Fx<M>) {
    let (exponent, mantissa) = x.max(Q30::ONE >> 16).split_exponent();
    (exponent, if M::CLASSIC { mantissa - 1 } else { (mantissa - 1).share_of(mantissa + 1) })
}

#[inline(always)]
fn finish_log2<M: Machine>(exponent: Fx<M>, z: Fx<M>) -> Fx<M> {
    if M::CLASSIC {
        return exponent + z;
    }
    // ln m = 2·(z + z³/3 + z⁵/5 + …) with z = (m − 1)/(m + 1), at most ⅓.
    let mut series = Fx::new(z.machine(), Q30::LOG2_E * 2 / 13);
    for odd in [11, 9, 7, 5, 3, 1] {
        series = series.mul_add(z.squared(), Q30::LOG2_E * 2 / odd);
    }
    exponent + series * z
}

/// The lod of every pixel, where the case gives it or the shape is flat.
#[inline(always)]
fn uniform_lod<M: Machine>(machine: M, job: &Job, slot: Slot, map: &Map) -> Option<Fx<M>> {
    match map.lod {
        Some(lod) => Some(Fx::new(machine, lod)),
        // Such a filter does the same at any lod.
        None if !map.filter.uses_mips() && map.magnify_bilinear == map.filter.is_bilinear() => {
            Some(Fx::new(machine, 0))
        }
        None if job.scene.geometry.mesh().is_some() => None,
        None => Some(log2(Fx::narrow(Fx::new(machine.wide(), job.flat_footprints[slot as usize])))),
    }
}

/// Sets each packet's lod, not yet clamped to the chain.
///
/// A lod is a long chain of dependent steps. In short loops, the packets' chains overlap.
pub(super) fn find<M: Machine>(
    machine: M,
    job: &Job,
    slot: Slot,
    map: &Map,
    packets: &mut [Packet<M>],
) {
    let bias = job.scene.conventions.lod_bias;
    stage!(machine, {
        if let Some(lod) = uniform_lod(machine, job, slot, map) {
            let lod = varied(job, map, lod + bias, &packets[0]);
            for packet in packets {
                packet.lod = lod;
            }
            return;
        }
        let mapping = Mapping::new(map);
        for packet in &mut *packets {
            let [x, y] = mapping.sides(packet);
            packet.squared_footprint = Fx::dot(x, x).max(Fx::dot(y, y));
        }
        for packet in &mut *packets {
            packet.lod = Fx::narrow(packet.squared_footprint.sqrt().shift(FOOTPRINT_UNIT));
        }
        for packet in &mut *packets {
            (packet.lod, packet.lod_rest) = begin_log2(packet.lod);
        }
        for packet in &mut *packets {
            packet.lod = finish_log2(packet.lod, packet.lod_rest) + bias;
        }
        if job.variation.lod.direction != 0 {
            for packet in packets {
                packet.lod = varied(job, map, packet.lod, packet);
            }
        }
    });
}

#[inline(always)]
fn varied<M: Machine>(job: &Job, map: &Map, exact: Fx<M>, packet: &Packet<M>) -> Fx<M> {
    let error = &job.variation.lod;
    if M::CLASSIC || error.direction == 0 {
        return exact;
    }
    let mut size = Fx::new(exact.machine(), error.rounding);
    if map.lod.is_none() {
        // A GPU takes differences across a 2×2 quad. Where 1/w changes by the share s across it,
        // they lie within a factor (1 + s)/(1 − s)² of the derivative.
        let share = Fx::<M>::narrow(packet.foreshortening + packet.thinness * error.pixels).min(1);
        let mut factor = (share + 1) / share.complement().squared();
        if error.major_axis && error.direction > 0 {
            factor = factor * Fx::narrow(stretch(map, packet));
        }
        size = size + error.footprint + log2(factor);
    }
    // Past either end of the chain nothing changes, so a direction is a share of the way there.
    let furthest = exact + size * error.direction.signum();
    let furthest = furthest.clamp(exact.min(-HALF), exact.max(map.last_level() as i32 + 1));
    let moved = exact.lerp(furthest, Fx::new(exact.machine(), error.direction.abs()));
    if !job.variation.stop_at_kinks {
        return moved;
    }
    // A hair above a whole level, because at exactly 0 the magnification filter would take over.
    let level = exact.floor() + (Q30::ONE >> 16);
    moved.clamp(level - error.levels_passed, level + 1 + error.levels_passed)
}

/// How a lod picks levels. It is a copy, like [`Mapping`].
#[derive(Clone, Copy)]
pub(super) struct Chain {
    last_level: i32,
    blends: bool,
    has_own_magnification: bool,
    error: LodError,
}

impl Chain {
    #[inline(always)]
    pub(super) fn new(job: &Job, map: &Map) -> Self {
        Self {
            last_level: map.last_level() as i32,
            blends: map.filter.blends_mips(),
            has_own_magnification: map.magnify_bilinear != map.filter.is_bilinear(),
            error: job.variation.lod,
        }
    }

    /// The finer of the two levels that a pixel reads, and the weight of the next.
    ///
    /// Level −1 stands for level 0 under a magnification filter of its own.
    #[inline(always)]
    pub(super) fn choose<M: Machine>(&self, lod: Fx<M>) -> (Fx<M>, Fx<M>) {
        let within_chain = lod.clamp(0, self.last_level);
        let (mut level, mut weight) = match self.blends {
            true => (within_chain.floor(), within_chain.fract()),
            false => ((within_chain + HALF).floor(), Fx::new(lod.machine(), 0)),
        };
        let error = &self.error;
        if !M::CLASSIC && error.direction != 0 {
            let sign = error.direction.signum();
            let steep = weight + (weight - HALF) * error.steepening + error.rounding * sign;
            let furthest = if sign > 0 { steep.clamp(weight, 1) } else { steep.clamp(0, weight) };
            let share = Fx::new(lod.machine(), error.direction.abs());
            weight = weight.lerp(furthest, share).only(weight.above(0), 0);
        }
        if self.has_own_magnification {
            level = level.only(lod.above(0), -1);
        }
        (level, weight)
    }
}
