//! What a pixel sees of a triangle. Both arithmetics interpolate precisely, then round down.

use super::corners::Corners;
use super::plane::Plane;
use super::sampler::LOSS;
use super::{Job, Packet};
use crate::lanes::{Fx, Machine, stage};
use crate::{Geometry, Mesh, Slot};

/// `recent` is the plane that was set up last. A large triangle fills many spans in a row.
pub(super) fn interpolate<M: Machine>(
    machine: M,
    job: &Job,
    mesh: &Mesh,
    recent: &mut Option<Plane<M>>,
    packets: &mut [Packet<M>],
) {
    let is_model = matches!(job.scene.geometry, Geometry::Model(_));
    let reads_set = |set| {
        let reads =
            |slot| job.reads(slot) && job.material.map(slot).is_some_and(|map| map.uv_set == set);
        Slot::ALL.into_iter().any(reads)
    };
    let sets = [reads_set(0), reads_set(1)];
    stage!(machine, {
        for run in packets.chunk_by_mut(|a, b| a.triangles == b.triangles) {
            let corners = Corners::new(machine, mesh, &run[0].triangles);
            let plane = match recent {
                Some(plane) if plane.triangles == run[0].triangles => plane,
                _ => recent.insert(Plane::new(job, &corners, run[0].triangles)),
            };
            plane.weigh(job, run);
            for set in (0..2).filter(|&set| sets[set]) {
                coordinates(plane, &corners, set, run);
            }
            if job.variation.lod.direction != 0 {
                plane.measure_distortion(run);
            }
            if is_model {
                model_attributes(job, &corners, run);
            }
        }
    });
}

#[inline(always)]
fn coordinates<M: Machine>(
    plane: &Plane<M>,
    corners: &Corners<M>,
    set: usize,
    run: &mut [Packet<M>],
) {
    let u = corners.attribute(|vertex| vertex.uv[set][0]);
    let v = corners.attribute(|vertex| vertex.uv[set][1]);
    let loss = u.extent().max(v.extent()) * LOSS;
    for Packet { weights, coordinates, .. } in &mut *run {
        coordinates[set].uv = [weights.coordinate(u, loss), weights.coordinate(v, loss)];
        coordinates[set].loss = loss;
    }
    for Packet { weights, coordinates, .. } in run {
        for (axis, slopes) in coordinates[set].slopes.iter_mut().enumerate() {
            let along = plane.weight_slopes(weights, axis);
            *slopes = [Fx::dot(along, u.steps), Fx::dot(along, v.steps)];
        }
    }
}

#[inline(always)]
fn model_attributes<M: Machine>(job: &Job, corners: &Corners<M>, run: &mut [Packet<M>]) {
    if job.pass.uses_normals() {
        let normal = corners.triple(|vertex| &vertex.normal);
        for packet in &mut *run {
            packet.normal = packet.weights.direction(normal);
        }
    }
    if job.reads(Slot::Normal) {
        let tangent = corners.triple(|vertex| &vertex.tangent);
        let sign = corners.attribute(|vertex| vertex.tangent_sign);
        for packet in &mut *run {
            packet.tangent = packet.weights.direction(tangent);
            packet.bitangent = packet.normal.cross(packet.tangent);
            if job.scene.conventions.use_tangent_sign {
                packet.bitangent = packet.bitangent * Fx::narrow(packet.weights.blend(sign));
            }
        }
    }
    if job.pass.is_lit() {
        let to_eye = corners.triple(|vertex| &vertex.to_eye);
        for packet in &mut *run {
            packet.view = packet.weights.direction(to_eye);
        }
    }
    for channel in 0..4 {
        if job.pass.is_lit() && channel < 3 || job.material.alpha_cutoff.is_some() {
            let color = corners.attribute(|vertex| vertex.color[channel]);
            for packet in &mut *run {
                packet.vertex_color[channel] = Fx::narrow(packet.weights.blend(color));
            }
        }
    }
}
