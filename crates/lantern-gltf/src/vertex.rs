//! Rounds a point of a clipped triangle to the scene's [`Vertex`].

use std::ops::{Add, Mul};

use glam::{DMat3, DVec2, DVec3, DVec4};
use lantern_core::{Subpixel, Vertex};

use crate::camera::Eye;
use crate::clip::Point;
use crate::distances::Distances;
use crate::model::Piece;
use crate::number::q16;
use crate::surface::Corner;
use crate::uv::Rebase;

/// A length below which Q16.16 would hold too little of a direction.
const FAINT: f64 = 1.0 / 256.0;

/// Makes the vertices of one piece.
pub(crate) struct Vertices<'a> {
    corners: &'a [Corner],
    eye: &'a Eye,
    distances: &'a Distances,
    rebases: &'a [Rebase; 2],
    directions: Directions,
}

/// What a transform does to directions. It may change their lengths.
pub(crate) struct Directions {
    pub(crate) tangent: DMat3,
    pub(crate) normal: DMat3,
    /// −1 if it mirrors.
    pub(crate) handedness: f64,
}

impl Directions {
    pub(crate) fn new(matrix: DMat3) -> Self {
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        // The inverse transpose but for a positive factor. It exists for a flattened mesh too.
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let normal = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        Self { tangent: matrix, normal, handedness }
    }
}

/// A corner's attributes in the world, as they are blended along a cut edge.
struct Attributes {
    normal: DVec3,
    tangent: DVec4,
    uv: DVec4,
    color: DVec4,
}

impl<'a> Vertices<'a> {
    pub(crate) fn new(piece: &Piece<'a>, eye: &'a Eye, distances: &'a Distances) -> Self {
        let directions = Directions::new(piece.to_world.matrix3);
        Self { corners: &piece.surface.corners, eye, distances, rebases: piece.rebases, directions }
    }

    /// Whether front faces are clockwise.
    pub(crate) fn mirrored(&self) -> bool {
        self.directions.handedness < 0.0
    }

    /// The vertex for a `point` of `triangle` that lands at `position`.
    pub(crate) fn at(&self, triangle: [u32; 3], point: &Point, position: [Subpixel; 2]) -> Vertex {
        let Attributes { normal, tangent, uv, color } = match point.original() {
            Some(corner) => self.attributes(triangle[corner]),
            None => {
                let corners = triangle.map(|corner| self.attributes(corner));
                Attributes {
                    normal: blend(&corners, point.weights, |corner| corner.normal),
                    tangent: blend(&corners, point.weights, |corner| corner.tangent),
                    uv: blend(&corners, point.weights, |corner| corner.uv),
                    color: blend(&corners, point.weights, |corner| corner.color),
                }
            }
        };
        // Blended directions keep their length, so that a cut does not change the shading.
        let normal = if normal.length() > FAINT { normal } else { self.toward_eye() };
        let uv = [DVec2::new(uv.x, uv.y), DVec2::new(uv.z, uv.w)];
        Vertex {
            position,
            w: self.distances.w(point.seen),
            depth: self.distances.depth(point.seen),
            uv: uv.map(|uv| uv.to_array().map(q16)),
            normal: normal.to_array().map(q16),
            tangent: across(normal, tangent.truncate()).to_array().map(q16),
            tangent_sign: q16(if tangent.w < 0.0 { -1 } else { 1 }),
            to_eye: (self.eye.axes * self.distances.to_eye(point.seen)).to_array().map(q16),
            color: color.to_array().map(q16),
        }
    }

    fn attributes(&self, corner: u32) -> Attributes {
        let Corner { normal, tangent, uv, color, .. } = self.corners[corner as usize];
        let to_world = &self.directions;
        let normal = (to_world.normal * normal.as_dvec3()).normalize_or(self.toward_eye());
        let direction = (to_world.tangent * tangent.truncate().as_dvec3()).normalize_or_zero();
        let [first, second] = [0, 1].map(|set| self.rebases[set].apply(uv[set].as_dvec2()));
        // A mirror turns cross(normal, tangent) against the bitangent that it carries along.
        let sign = if tangent.w < 0.0 { -to_world.handedness } else { to_world.handedness };
        Attributes {
            normal,
            tangent: across(normal, direction).extend(sign),
            uv: DVec4::from((first, second)),
            color: color.as_dvec4(),
        }
    }

    fn toward_eye(&self) -> DVec3 {
        -self.eye.axes.z_axis
    }
}

/// `tangent` if it makes a frame with `normal`, and else any direction that does.
pub(crate) fn across(normal: DVec3, tangent: DVec3) -> DVec3 {
    let normal = normal.normalize();
    if normal.cross(tangent).length() > FAINT { tangent } else { normal.any_orthonormal_vector() }
}

fn blend<T>(corners: &[Attributes; 3], weights: DVec3, get: impl Fn(&Attributes) -> T) -> T
where
    T: Add<Output = T> + Mul<f64, Output = T>,
{
    get(&corners[0]) * weights.x + get(&corners[1]) * weights.y + get(&corners[2]) * weights.z
}
