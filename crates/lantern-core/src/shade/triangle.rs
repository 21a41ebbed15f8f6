//! What a pixel sees of a triangle. Both arithmetics interpolate precisely, then round down.

use super::sampler::{LOSS, TIE};
use super::{Coordinates, Job, Packet};
use crate::lanes::{Fx, LANES, Machine, Vec3, Wide, stage};
use crate::{Geometry, Interpolation, Mesh, Pass, Q16, Slot, Subpixel, Triple, Vertex};

/// Edges are scaled by 2 to this power, which leaves every edge function exact and in range.
const EDGE_SCALE: i32 = -14;

pub(super) fn interpolate<M: Machine>(
    machine: M,
    job: &Job,
    mesh: &Mesh,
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
        let mut corners = Corners::new(machine, mesh, &packets[0].triangles);
        let mut plane = Plane::new(job, &corners);
        for packet in packets {
            if packet.triangles != corners.triangles {
                corners = Corners::new(machine, mesh, &packet.triangles);
                plane = Plane::new(job, &corners);
            }
            let weights = Weights::new(job, &plane, packet.centre);
            (packet.foreshortening, packet.thinness) = (weights.foreshortening, plane.thinness);
            for set in (0..2).filter(|&set| sets[set]) {
                packet.coordinates[set] = weights.coordinates(&corners, set);
            }
            if !is_model {
                continue;
            }
            if job.pass != Pass::Filter {
                packet.normal = weights.direction(&corners, |vertex| &vertex.normal);
            }
            if job.reads(Slot::Normal) {
                packet.tangent = weights.direction(&corners, |vertex| &vertex.tangent);
                let sign = Fx::narrow(weights.blend(corners.values(|vertex| vertex.tangent_sign)));
                packet.bitangent = packet.normal.cross(packet.tangent);
                if job.scene.conventions.use_tangent_sign {
                    packet.bitangent = packet.bitangent * sign;
                }
            }
            if job.pass == Pass::Pbr {
                packet.view = weights.direction(&corners, |vertex| &vertex.to_eye);
            }
            for (channel, color) in packet.vertex_color.iter_mut().enumerate() {
                if job.pass == Pass::Pbr && channel < 3 || job.material.alpha_cutoff.is_some() {
                    *color =
                        Fx::narrow(weights.blend(corners.values(|vertex| vertex.color[channel])));
                }
            }
        }
    });
}

/// The vertices of each lane's triangle.
struct Corners<'a, M: Machine> {
    machine: Wide<M>,
    triangles: [u32; LANES],
    vertices: [[&'a Vertex; 3]; LANES],
    one_triangle: bool,
}

impl<'a, M: Machine> Corners<'a, M> {
    #[inline(always)]
    fn new(machine: M, mesh: &'a Mesh, triangles: &[u32; LANES]) -> Self {
        let mut vertices = [mesh.corners(triangles[0]); LANES];
        let one_triangle = *triangles == [triangles[0]; LANES];
        if !one_triangle {
            for lane in 1..LANES {
                vertices[lane] = mesh.corners(triangles[lane]);
            }
        }
        Self { machine: machine.wide(), triangles: *triangles, vertices, one_triangle }
    }

    #[inline(always)]
    fn bits(&self, fraction_bits: u32, read: impl Fn(&Vertex) -> i32) -> [Fx<Wide<M>>; 3] {
        let mut values = [Fx::new(self.machine, 0); 3];
        for (corner, value) in values.iter_mut().enumerate() {
            let mut bits = [read(self.vertices[0][corner]); LANES];
            if !self.one_triangle {
                for (bits, vertices) in bits.iter_mut().zip(&self.vertices) {
                    *bits = read(vertices[corner]);
                }
            }
            *value = Fx::from_bits(self.machine, bits, fraction_bits);
        }
        values
    }

    #[inline(always)]
    fn values(&self, read: impl Fn(&Vertex) -> Q16) -> [Fx<Wide<M>>; 3] {
        self.bits(Q16::FRAC_NBITS, |vertex| read(vertex).to_bits())
    }

    #[inline(always)]
    fn positions(&self, axis: usize) -> [Fx<Wide<M>>; 3] {
        self.bits(Subpixel::FRAC_NBITS, |vertex| vertex.position[axis].to_bits())
    }
}

/// What is the same for every pixel of a triangle.
struct Plane<M: Machine> {
    first_corner: [Fx<Wide<M>>; 2],
    /// From there to the second and third corner, scaled by [`EDGE_SCALE`].
    edges: [[Fx<Wide<M>>; 2]; 2],
    area: Fx<Wide<M>>,
    /// The derivatives of the weights on the screen, along x and along y.
    slopes: [[Fx<Wide<M>>; 2]; 2],
    thinness: Fx<Wide<M>>,
    /// 1/w, scaled so that the largest is 1. Affine interpolation is that of equal w.
    nearness: [Fx<Wide<M>>; 3],
}

impl<M: Machine> Plane<M> {
    #[inline(always)]
    fn new(job: &Job, corners: &Corners<M>) -> Self {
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
        Self {
            first_corner: [x0, y0],
            edges: [[x1, y1], [x2, y2]],
            area,
            slopes: [along_x, along_y],
            thinness: (along_x[0].abs() + along_x[1].abs())
                .max(along_y[0].abs() + along_y[1].abs()),
            nearness,
        }
    }
}

/// How much of the second and third corner a pixel takes; the first has the rest.
struct Weights<M: Machine> {
    at_pixel: [Fx<Wide<M>>; 2],
    /// Their derivatives along x and along y.
    slopes: [[Fx<Wide<M>>; 2]; 2],
    foreshortening: Fx<Wide<M>>,
}

impl<M: Machine> Weights<M> {
    #[inline(always)]
    fn new(job: &Job, plane: &Plane<M>, centre: [Fx<M>; 2]) -> Self {
        let Plane { first_corner, edges: [[x1, y1], [x2, y2]], area, nearness, .. } = *plane;
        let x = centre[0].widen() + job.variation.shift[0] - first_corner[0];
        let y = centre[1].widen() + job.variation.shift[1] - first_corner[1];
        let (second, third) = ((x * y2 - y * x2) / area, (y * x1 - x * y1) / area);

        // A point just outside, which a variation may ask for, takes the nearest edge's values.
        let first = (second + third).complement().max(0) * nearness[0];
        let (second, third) = (second.max(0) * nearness[1], third.max(0) * nearness[2]);
        let total = first + second + third;
        let at_pixel = [second / total, third / total];

        let mut slopes = plane.slopes;
        let mut foreshortening = Fx::new(x.machine(), 0);
        let reciprocal = Fx::new(x.machine(), 1) / total;
        for slope in &mut slopes {
            // The quotient rule.
            let growth = reciprocal
                * (slope[0] * (nearness[1] - nearness[0]) + slope[1] * (nearness[2] - nearness[0]));
            slope[0] = slope[0] * (nearness[1] * reciprocal) - at_pixel[0] * growth;
            slope[1] = slope[1] * (nearness[2] * reciprocal) - at_pixel[1] * growth;
            foreshortening = foreshortening + growth.abs();
        }
        Self { at_pixel, slopes, foreshortening }
    }

    #[inline(always)]
    fn blend(&self, values: [Fx<Wide<M>>; 3]) -> Fx<Wide<M>> {
        values[0] + change(self.at_pixel, values)
    }

    #[inline(always)]
    fn direction(&self, corners: &Corners<M>, read: impl Fn(&Vertex) -> &Triple) -> Vec3<M> {
        let mut parts = [Fx::new(corners.machine, 0); 3];
        for (axis, part) in parts.iter_mut().enumerate() {
            *part = self.blend(corners.values(|vertex| read(vertex)[axis]));
        }
        let unit = Vec3::new(parts[0], parts[1], parts[2]).normalised();
        Vec3::new(Fx::narrow(unit.x), Fx::narrow(unit.y), Fx::narrow(unit.z))
    }

    #[inline(always)]
    fn coordinates(&self, corners: &Corners<M>, set: usize) -> Coordinates<M> {
        let u = corners.values(|vertex| vertex.uv[set][0]);
        let v = corners.values(|vertex| vertex.uv[set][1]);
        let [along_x, along_y] = self.slopes;
        let loss = extent(u).max(extent(v)) * LOSS;
        // Classic rounds down here, so a value that is exact must not arrive a hair short.
        let nudge = if M::CLASSIC { loss.max(TIE) } else { Fx::new(corners.machine, 0) };
        Coordinates {
            uv: [Fx::narrow(self.blend(u) + nudge), Fx::narrow(self.blend(v) + nudge)],
            slopes: [
                [change(along_x, u), change(along_x, v)],
                [change(along_y, u), change(along_y, v)],
            ],
            loss,
        }
    }
}

/// What an error of 1 in each weight adds at most.
#[inline(always)]
fn extent<M: Machine>([first, second, third]: [Fx<M>; 3]) -> Fx<M> {
    (second - first).abs() + (third - first).abs()
}

/// What `weights` of the second and third value add to the first.
#[inline(always)]
fn change<M: Machine>(weights: [Fx<M>; 2], [first, second, third]: [Fx<M>; 3]) -> Fx<M> {
    weights[0] * (second - first) + weights[1] * (third - first)
}
