//! One pixel, step by step, from the same functions that shade it.

use super::brdf::{Angles, Incidence, Reflection, reflect};
use super::lod::{self, Chain};
use super::sampler::{Level, Sampler};
use super::{Job, Packet, Span};
use crate::lanes::{Machine, Vec3};
use crate::{Light, Map, Pixel, Q30, Rgba, Slot};

/// The values on the way to one pixel.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Each map that the pass reads.
    pub maps: Vec<MapTrace>,
    /// The shading normal, except in the filter pass.
    pub normal: Option<[Q30; 3]>,
    /// The material and the lights, in the PBR pass.
    pub lighting: Option<LightingTrace>,
    /// The colour with 255 as full scale, before it is clamped and encoded.
    pub color: [Q30; 3],
}

/// How one map was sampled.
#[derive(Clone, Debug)]
pub struct MapTrace {
    /// Which.
    pub slot: Slot,
    /// After the map's transform.
    pub uv: [Q30; 2],
    /// Clamped to the levels that the filter can reach.
    pub lod: Q30,
    /// The texels that were read.
    pub taps: Vec<Tap>,
    /// Their blend, decoded, from 0 to 255.
    pub filtered: [Q30; 3],
}

/// One texel that a filter read.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    /// Its mip level.
    pub level: usize,
    /// Its place in that level, after wrapping.
    pub texel: Pixel,
    /// What is stored there.
    pub codes: Rgba,
    /// Its share of the result.
    pub weight: Q30,
}

/// The material at a pixel, and what each light does there.
#[derive(Clone, Debug)]
pub struct LightingTrace {
    /// Linear.
    pub base_color: [Q30; 3],
    /// After its map.
    pub metallic: Q30,
    /// After its map and its clamp.
    pub roughness: Q30,
    /// After its clamp.
    pub n_dot_v: Q30,
    /// In the scene's order.
    pub lights: Vec<Terms>,
}

/// The BRDF's terms for one light.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// At least 0.
    pub n_dot_l: Q30,
    /// The cosine between the normal and the halfway vector.
    pub n_dot_h: Q30,
    /// The cosine between the view and the halfway vector.
    pub v_dot_h: Q30,
    /// D.
    pub distribution: Q30,
    /// V.
    pub visibility: Q30,
    /// F of a dielectric.
    pub dielectric_fresnel: Q30,
    /// F with the base colour as f0.
    pub metal_fresnel: [Q30; 3],
    /// D·V·F with the base colour as f0.
    pub metal_specular: [Q30; 3],
    /// Without the factor n·l.
    pub brdf: [Q30; 3],
}

impl Terms {
    pub(crate) fn of<M: Machine>(
        incidence: &Incidence<M>,
        reflection: &Reflection<M>,
        lane: usize,
    ) -> Self {
        Self {
            n_dot_l: reflection.n_dot_l.lane(lane),
            n_dot_h: reflection.n_dot_h.lane(lane),
            v_dot_h: incidence.v_dot_h.lane(lane),
            distribution: reflection.distribution.lane(lane),
            visibility: (reflection.visibility.numerator / reflection.visibility.divisor)
                .lane(lane),
            dielectric_fresnel: reflection.dielectric_fresnel.lane(lane),
            metal_fresnel: reflection.metal_fresnel.lane(lane),
            metal_specular: reflection.metal_specular.lane(lane),
            brdf: reflection.brdf.lane(lane),
        }
    }
}

impl<M: Machine> Span<M> {
    /// Retraces the first pixel of a shaded span.
    pub(crate) fn trace(&self, job: &Job) -> Trace {
        let packet = &self.packets[0];
        let map = |slot| Some(trace_map(job, slot, job.material.map(slot)?, packet));
        let light = |light: &Light| {
            let (conventions, direction) =
                (&job.scene.conventions, Vec3::direction(self.machine, light.direction));
            let incidence = Incidence::new(conventions, direction, packet.view);
            let angles = Angles::new(packet.normal, &incidence);
            Terms::of(&incidence, &reflect(conventions, &packet.surface, &incidence, angles), 0)
        };
        Trace {
            maps: Slot::ALL.into_iter().filter(|&slot| job.reads(slot)).filter_map(map).collect(),
            normal: job.pass.uses_normals().then(|| packet.normal.lane(0)),
            lighting: job.pass.is_lit().then(|| LightingTrace {
                base_color: packet.surface.base_color.lane(0),
                metallic: packet.surface.metallic.lane(0),
                roughness: packet.surface.roughness.lane(0),
                n_dot_v: packet.surface.view.cosine.lane(0),
                lights: job.scene.lights_on(job.material).iter().map(light).collect(),
            }),
            color: packet.color.lane(0),
        }
    }
}

fn trace_map<M: Machine>(job: &Job, slot: Slot, map: &Map, packet: &Packet<M>) -> MapTrace {
    let sampler = Sampler::new(job, slot, map);
    let mut point = packet.read.point;
    sampler.place(&mut point, &packet.coordinates);
    let mut copy = [*packet];
    lod::find(packet.tilt.machine(), job, slot, map, &mut copy);
    let lod = copy[0].lod;
    let (finer, weight) = Chain::new(job, map).choose(lod);
    let (finer, weight) = (finer.lane(0).to_num::<i32>(), weight.lane(0));

    let mut taps = Vec::new();
    for (level, share) in [(finer, Q30::ONE - weight), (finer + 1, weight)] {
        if share == 0 {
            continue;
        }
        let texels @ Level { picture, axes, bilinear } = sampler.level(level);
        let corner = sampler.corner(&point, &texels);
        let along = |axis: usize| {
            let weight = if bilinear { corner.shares[axis].lane(0) } else { Q30::ZERO };
            let indices = axes[axis].pair(corner.indices[axis]);
            let indices = indices.map(|index| index.lane(0).to_num::<u32>());
            indices.into_iter().zip([Q30::ONE - weight, weight]).filter(|&(_, weight)| weight != 0)
        };
        for (y, down) in along(1) {
            for (x, across) in along(0) {
                let (level, texel) = (level.max(0) as usize, Pixel { x, y });
                taps.push(Tap {
                    level,
                    texel,
                    codes: picture[texel],
                    weight: share * down * across,
                });
            }
        }
    }
    MapTrace {
        slot,
        uv: point.uv.map(|coordinate| coordinate.lane(0)),
        lod: lod.clamp(0, map.last_level() as i32).lane(0),
        taps,
        filtered: packet.codes(slot).lane(0),
    }
}
