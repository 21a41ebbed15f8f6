//! Where a pixel lies within its triangle.

use super::corners::{Attribute, Corners};
use super::sampler::TIE;
use super::{Job, Packet};
use crate::Interpolation;
use crate::lanes::{Fx, LANES, Machine, Vec3, Wide};

/// Edges are scaled by 2 to this power, which leaves every edge function exact and in range.
const EDGE_SCALE: i32 = -14;

/// What is the same for every pixel of a triangle.
pub(super) struct Plane<M: Machine> {
    pub(super) triangles: [u32; LANES],
    first_corner: [Fx<Wide<M>>; 2],
    /// From there to the second and third corner, scaled by [`EDGE_SCALE`].
    edges: [[Fx<Wide<M>>; 2]; 2],
    area: Fx<Wide<M>>,
    /// The derivatives of the weights on the screen, along x and along y.
    slopes: [[Fx<Wide<M>>; 2]; 2],
    /// 1/w, scaled so that the largest is 1. Affine interpolation is that of equal w.
    nearness: [Fx<Wide<M>>; 3],
    /// Its derivatives along x and along y.
    nearing: [Fx<Wide<M>>; 2],
}

impl<M: Machine> Plane<M> {
    #[inline(always)]
    pub(super) fn new(job: &Job, corners: &Corners<M>, triangles: [u32; LANES]) -> Self {
        let ([x0, x1, x2], [y0, y1, y2]) = (corners.positions(0), corners.positions(1));
        let (x1, y1) = ((x1 - x0).shift(EDGE_SCALE), (y1 - y0).shift(EDGE_SCALE));
        let area = x1 * (y2 - y0) - y1 * (x2 - x0);
        let (x2, y2) = ((x2 - x0).shift(EDGE_SCALE), (y2 - y0).shift(EDGE_SCALE));
        let (along_x, along_y) = ([y2 / area, -y1 / area], [-x2 / area, x1 / area]);

        let mut nearness = [Fx::new(corners.machine, 1); 3];
        if job.scene.conventions.interpolation == Interpolation::Perspective {
            let [w0, w1, w2] = corners.values(|vertex| vertex.w);
            let least = w0.min(w1).min(w2);
            nearness = [least / w0, least / w1, least / w2];
        }
        let steps = [nearness[1] - nearness[0], nearness[2] - nearness[0]];
        Self {
            triangles,
            first_corner: [x0, y0],
            edges: [[x1, y1], [x2, y2]],
            area,
            slopes: [along_x, along_y],
            nearness,
            nearing: [Fx::dot(along_x, steps), Fx::dot(along_y, steps)],
        }
    }

    /// Finds each packet's weights. Every loop waits for one quotient, so that its turns overlap.
    #[inline(always)]
    pub(super) fn weigh(&self, job: &Job, run: &mut [Packet<M>]) {
        let Self { first_corner, edges: [[x1, y1], [x2, y2]], area, nearness, .. } = *self;
        let [right, down] = job.variation.shift;
        let origin = [first_corner[0] - right, first_corner[1] - down];
        for Packet { centre, weights, .. } in &mut *run {
            let (x, y) = (centre[0].widen() - origin[0], centre[1].widen() - origin[1]);
            weights.at_pixel = [
                Fx::dot_difference([x, y], [y2, x2]) / area,
                Fx::dot_difference([y, x], [x1, y1]) / area,
            ];
        }
        for Packet { weights, .. } in &mut *run {
            // A point just outside, which a variation may ask for, takes the nearest edge's values.
            let [second, third] = weights.at_pixel;
            let first = (second + third).complement().max(0) * nearness[0];
            let (second, third) = (second.max(0) * nearness[1], third.max(0) * nearness[2]);
            let total = first + second + third;
            weights.at_pixel = [second.share_of(total), third.share_of(total)];
            weights.w = Fx::new(total.machine(), 1) / total;
        }
    }

    /// The derivatives of a pixel's weights along x (axis 0) or y (axis 1), by the quotient rule.
    #[inline(always)]
    pub(super) fn weight_slopes(&self, weights: &Weights<M>, axis: usize) -> [Fx<Wide<M>>; 2] {
        let (Weights { at_pixel, w }, slopes) = (*weights, &self.slopes[axis]);
        let growth = w * self.nearing[axis];
        [
            Fx::dot_difference([slopes[0], at_pixel[0]], [self.nearness[1] * w, growth]),
            Fx::dot_difference([slopes[1], at_pixel[1]], [self.nearness[2] * w, growth]),
        ]
    }

    /// Finds what only a variation of the lod needs.
    #[inline(always)]
    pub(super) fn measure_distortion(&self, run: &mut [Packet<M>]) {
        let [x, y] = self.slopes;
        let thinness = (x[0].abs() + x[1].abs()).max(y[0].abs() + y[1].abs());
        for packet in run {
            let w = packet.weights.w;
            packet.foreshortening = (w * self.nearing[0]).abs() + (w * self.nearing[1]).abs();
            packet.thinness = thinness;
        }
    }
}

/// How much of the second and third corner a pixel takes; the first has the rest.
#[derive(Clone, Copy)]
pub(super) struct Weights<M: Machine> {
    at_pixel: [Fx<Wide<M>>; 2],
    /// The pixel's w over that of the nearest corner.
    w: Fx<Wide<M>>,
}

impl<M: Machine> Weights<M> {
    #[inline(always)]
    pub(super) fn blank(zero: Fx<Wide<M>>) -> Self {
        Self { at_pixel: [zero; 2], w: zero }
    }

    #[inline(always)]
    pub(super) fn blend(&self, attribute: Attribute<M>) -> Fx<Wide<M>> {
        attribute.first + Fx::dot(self.at_pixel, attribute.steps)
    }

    #[inline(always)]
    pub(super) fn direction(&self, [x, y, z]: [Attribute<M>; 3]) -> Vec3<M> {
        let unit = Vec3::new(self.blend(x), self.blend(y), self.blend(z)).normalised();
        Vec3::new(Fx::narrow(unit.x), Fx::narrow(unit.y), Fx::narrow(unit.z))
    }

    #[inline(always)]
    pub(super) fn coordinate(&self, attribute: Attribute<M>, loss: Fx<Wide<M>>) -> Fx<M> {
        // Classic rounds down here, so a value that is exact must not arrive a hair short.
        let blend = self.blend(attribute);
        Fx::narrow(if M::CLASSIC { blend + loss.max(TIE) } else { blend })
    }
}
