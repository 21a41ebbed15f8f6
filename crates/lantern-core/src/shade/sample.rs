//! Texture filtering.

use super::lod::{self, Chain};
use super::sampler::{Level, Sampler};
use super::{Job, Packet};
use crate::lanes::{Fx, Machine, Vec3, stage};
use crate::{Map, Slot};

/// Compiles `$body` a second time for the usual sampler, where it has no questions to ask.
macro_rules! specialised {
    ($sampler:ident, $level:ident, $body:block) => {
        match $sampler.usual().filter(|_| $level.bilinear) {
            Some($sampler) => {
                let $level = Level { bilinear: true, ..$level };
                $body
            }
            None => {
                let ($sampler, $level) = ($sampler, $level);
                $body
            }
        }
    };
}

/// Filters one map into `packet.texels`.
pub(super) fn sample<M: Machine>(
    machine: M,
    job: &Job,
    slot: Slot,
    map: &Map,
    packets: &mut [Packet<M>],
) {
    lod::find(machine, job, slot, map, packets);
    let sampler = Sampler::new(job, slot, map);
    let (finest, coarsest) = aim(machine, job, map, &sampler, packets);
    // Neighbouring pixels read the same few levels, so each is read for whole packets.
    for number in finest..coarsest + 1 {
        let level = sampler.level(number);
        stage!(machine, {
            let (texels, number, slot) = (level.picture.pixels(), number, slot as usize);
            specialised!(sampler, level, {
                for Packet { read, .. } in &mut *packets {
                    if read.reaches(number) {
                        read.locate(&sampler, &level);
                    }
                }
                for Packet { read, .. } in &mut *packets {
                    if read.reaches(number) {
                        read.fetch(texels, &level);
                    }
                }
                if level.bilinear && sampler.is_plain() {
                    for Packet { read, texels, .. } in &mut *packets {
                        if read.reaches(number) {
                            let blend = read.blended_codes();
                            read.add_to(&mut texels[slot], blend, &sampler, number);
                        }
                    }
                } else {
                    for Packet { read, texels, .. } in &mut *packets {
                        if read.reaches(number) {
                            let blend = read.filtered(&sampler, level.bilinear);
                            read.add_to(&mut texels[slot], blend, &sampler, number);
                        }
                    }
                }
            });
        });
    }
    if sampler.has_finish(slot) {
        stage!(machine, {
            for packet in packets {
                sampler.finish(slot, &mut packet.texels[slot as usize]);
            }
        });
    }
}

/// Finds where each packet reads, and gives the finest and the coarsest level of any.
fn aim<M: Machine>(
    machine: M,
    job: &Job,
    map: &Map,
    sampler: &Sampler,
    packets: &mut [Packet<M>],
) -> (i32, i32) {
    stage!(machine, {
        let (sampler, chain, mut ends) = (*sampler, Chain::new(job, map), (i32::MAX, 0));
        for Packet { read, lod, coordinates, .. } in packets {
            sampler.place(&mut read.point, coordinates);
            read.set_levels(&sampler, chain.choose(*lod));
            ends = (ends.0.min(read.ends.0), ends.1.max(read.ends.1));
        }
        ends
    })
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
