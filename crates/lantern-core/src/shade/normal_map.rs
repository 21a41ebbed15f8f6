//! Normal mapping.

use super::{Job, Packet};
use crate::lanes::{Fx, Machine, Vec3, stage};
use crate::{Conventions, Q16, Slot};

/// Turns each packet's geometric normal into its shading normal.
pub(super) fn bend<M: Machine>(machine: M, job: &Job, packets: &mut [Packet<M>]) {
    let (conventions, material) = (&job.scene.conventions, job.material);
    stage!(machine, {
        if job.reads(Slot::Normal) {
            for packet in &mut *packets {
                let scale = Fx::new(machine, material.normal_scale);
                let frame = [packet.tangent, packet.bitangent, packet.normal];
                packet.normal = mapped(conventions, packet.codes(Slot::Normal), scale, frame);
            }
        }
        if material.back_face {
            for packet in packets {
                packet.normal = packet.normal * -1;
            }
        }
    });
}

/// The normal-map pass: the shading normal as a colour.
pub(super) fn show<M: Machine>(machine: M, packets: &mut [Packet<M>]) {
    stage!(machine, {
        for packet in packets {
            packet.color = encode(packet.normal);
        }
    });
}

/// The world normal that a texel's `codes` stand for.
#[inline(always)]
pub(crate) fn mapped<M: Machine>(
    conventions: &Conventions,
    codes: Vec3<M>,
    scale: Fx<M>,
    frame: [Vec3<M>; 3],
) -> Vec3<M> {
    to_world(conventions, orient(conventions, decode(conventions, codes), scale), frame)
}

/// 2 · code / 255 − 1.
#[inline(always)]
pub fn decode<M: Machine>(conventions: &Conventions, codes: Vec3<M>) -> Vec3<M> {
    let mut decoded = codes * conventions.normal_gain / 255 + conventions.normal_bias;
    if conventions.rebuild_z {
        decoded.z = (decoded.x.squared() + decoded.y.squared()).complement().sqrt();
    }
    decoded
}

/// (N + 1) · 255 / 2.
#[inline(always)]
pub(crate) fn encode<M: Machine>(normal: Vec3<M>) -> Vec3<M> {
    let codes = (normal + 1) * const { Q16::lit("127.5") };
    Vec3::new(whole_if_classic(codes.x), whole_if_classic(codes.y), whole_if_classic(codes.z))
}

#[inline(always)]
fn orient<M: Machine>(conventions: &Conventions, decoded: Vec3<M>, scale: Fx<M>) -> Vec3<M> {
    let [red, green] = conventions.normal_signs;
    renormalise(
        conventions,
        Vec3::new(decoded.x * (scale * red), decoded.y * (scale * green), decoded.z),
    )
}

#[inline(always)]
fn to_world<M: Machine>(
    conventions: &Conventions,
    local: Vec3<M>,
    [t, b, n]: [Vec3<M>; 3],
) -> Vec3<M> {
    let world = match conventions.transpose_frame {
        false => t * local.x + b * local.y + n * local.z,
        true => Vec3::new(t.dot(local), b.dot(local), n.dot(local)),
    };
    renormalise(conventions, world)
}

#[inline(always)]
fn renormalise<M: Machine>(conventions: &Conventions, normal: Vec3<M>) -> Vec3<M> {
    if conventions.renormalise { normal.normalised() } else { normal }
}

/// Classic keeps 8-bit results between its steps.
#[inline(always)]
fn whole_if_classic<M: Machine>(value: Fx<M>) -> Fx<M> {
    if M::CLASSIC { value.floor() } else { value }
}
