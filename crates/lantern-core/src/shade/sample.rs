//! Texture filtering.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::lod::{choose_levels, lod, uniform_lod};
use super::sampler::{Point, Sampler, Texel};
use super::{Job, Packet};
use crate::lanes::{Fx, LANES, Machine, Vec3, stage};
use crate::{Map, Picture, Slot};

/// The levels that a packet reads.
#[derive(Clone, Copy)]
struct Levels<M: Machine> {
    /// See [`choose_levels`].
    finer: Fx<M>,
    weight: Fx<M>,
    /// The finest and the coarsest of any lane.
    ends: (i32, i32),
}

impl<M: Machine> Levels<M> {
    #[inline(always)]
    fn new(job: &Job, map: &Map, lod: Fx<M>) -> Self {
        let (finer, weight) = choose_levels(job, map, lod);
        let coarser = (finer + 1).only(weight.above(0), finer);
        Self { finer, weight, ends: (finer.extremes().0, coarser.extremes().1) }
    }
}

/// Filters one map into `packet.texels`.
pub(super) fn sample<M: Machine>(
    machine: M,
    job: &Job,
    slot: Slot,
    map: &Map,
    packets: &mut [Packet<M>],
) {
    let sampler = Sampler::new(job, slot, map);
    stage!(machine, {
        let (uniform, mut chosen) = (uniform_lod(machine, job, slot, map), None);
        for packet in packets {
            let levels = match chosen {
                Some(levels) if uniform.is_some() => levels,
                _ => *chosen.insert(Levels::new(job, map, lod(job, map, uniform, packet))),
            };
            let (point, texel) = (sampler.point(packet), &mut packet.texels[slot as usize]);

            // Neighbouring pixels read the same few levels, so each is read for the whole packet.
            for level in levels.ends.0..levels.ends.1 + 1 {
                let is_finer = levels.finer.equals(level);
                let weight = levels.weight.only(levels.finer.equals(level - 1), 0);
                if !(is_finer | weight.above(0)).any_true() {
                    continue;
                }
                let read = filter_level(&sampler, level, &point);
                for channel in 0..4 {
                    if is_finer.all_true() {
                        texel[channel] = read[channel];
                    } else if sampler.reads(channel) {
                        let blend = texel[channel].lerp(read[channel], weight);
                        texel[channel] = read[channel].only(is_finer, blend);
                    }
                }
            }
            for value in &mut *texel {
                *value = whole_if_classic(*value);
            }
            sampler.finish(slot, texel);
        }
    });
}

#[inline(always)]
fn filter_level<M: Machine>(sampler: &Sampler, level: i32, point: &Point<M>) -> Texel<M> {
    let (texels, bilinear) = sampler.level(level);
    let across = sampler.pair(point, 0, texels.size().width, bilinear);
    let down = sampler.pair(point, 1, texels.size().height, bilinear);
    let [top, bottom] = down.indices;
    let mut texel = [across.weight; 4];
    if !bilinear {
        let nearest = fetch::<_, 1>(texels, across.indices[0], top);
        for (channel, value) in texel.iter_mut().enumerate() {
            if sampler.reads(channel) {
                *value = sampler.channel(nearest, channel);
            }
        }
        return texel;
    }
    let [left, right] = across.indices;
    let mut rows = [top.to_wholes(); 2];
    let side_by_side = right.equals(left + 1).all_true();
    for (row, y) in rows.iter_mut().zip([top, bottom]) {
        *row = match side_by_side {
            true => fetch::<_, 2>(texels, left, y),
            false => fetch::<_, 1>(texels, left, y) | fetch::<_, 1>(texels, right, y) << 32,
        };
    }
    for (channel, value) in texel.iter_mut().enumerate() {
        if sampler.reads(channel) {
            let upper = sampler.blend(rows[0], channel, across.weight);
            let lower = sampler.blend(rows[1], channel, across.weight);
            *value = whole_if_classic(upper.lerp(lower, down.weight));
        }
    }
    texel
}

/// `COUNT` texels of a row from each lane's onward, with the first one's red in the low byte.
#[inline(always)]
fn fetch<M: Machine, const COUNT: usize>(level: &Picture, x: Fx<M>, y: Fx<M>) -> u64x8<M::Simd> {
    let (texels, mut lanes) = (level.pixels(), Fx::index(x, y, level.size().width));
    for lane in 0..LANES {
        let (start, mut word) = (lanes[lane] as u32 as usize, [0; 8]);
        word[..4 * COUNT].copy_from_slice(texels[start..start + COUNT].as_flattened());
        lanes[lane] = u64::from_le_bytes(word);
    }
    lanes
}

/// The filter pass: the base colour map as it is sampled.
pub(super) fn show<M: Machine>(machine: M, job: &Job, packets: &mut [Packet<M>]) {
    let has_map = job.reads(Slot::BaseColor);
    stage!(machine, {
        let white = Vec3::splat(machine, [255; 3]);
        for packet in packets {
            packet.color = if has_map { packet.codes(Slot::BaseColor) } else { white };
        }
    });
}

/// The alpha test.
pub(super) fn mask<M: Machine>(machine: M, job: &Job, packets: &mut [Packet<M>]) {
    let has_map = job.reads(Slot::BaseColor);
    stage!(machine, {
        for packet in packets {
            packet.presence = Fx::new(machine, 0);
            if let Some(cutoff) = job.material.alpha_cutoff {
                let mut alpha = packet.vertex_color[3] * job.material.alpha;
                if has_map {
                    alpha = alpha * (packet.texels[Slot::BaseColor as usize][3] / 255);
                }
                packet.presence = alpha - cutoff;
            }
        }
    });
}

/// Classic keeps 8-bit results between its steps.
#[inline(always)]
pub(super) fn whole_if_classic<M: Machine>(value: Fx<M>) -> Fx<M> {
    if M::CLASSIC { value.floor() } else { value }
}
