//! Cuts triangles to what the eye sees.

use glam::DVec3;

use crate::camera::Eye;

/// A corner of what is left of a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// In the eye's space.
    pub(crate) seen: DVec3,
    /// How much of each of the triangle's corners it is.
    pub(crate) weights: DVec3,
}

impl Point {
    /// Which of the triangle's own corners it is, unless a cut made it.
    pub(crate) fn original(&self) -> Option<usize> {
        DVec3::AXES.iter().position(|&axis| axis == self.weights)
    }
}

const PLANES: usize = 6;

/// The near plane, the picture's four sides and the far plane.
pub(crate) struct Clipper<'a> {
    eye: &'a Eye,
    near: f64,
    polygon: Vec<Point>,
    spare: Vec<Point>,
}

impl<'a> Clipper<'a> {
    pub(crate) fn new(eye: &'a Eye, near: f64) -> Self {
        Self { eye, near: near.max(eye.range[0]), polygon: Vec::new(), spare: Vec::new() }
    }

    /// The convex polygon that is left of a triangle in the eye's space, wound as it was.
    pub(crate) fn clip(&mut self, corners: [DVec3; 3]) -> &[Point] {
        self.polygon.clear();
        let whole = corners.into_iter().zip(DVec3::AXES);
        self.polygon.extend(whole.map(|(seen, weights)| Point { seen, weights }));
        for plane in 0..PLANES {
            if self.polygon.iter().any(|point| self.inset(point, plane) < 0.0) {
                self.cut(plane);
            }
        }
        &self.polygon
    }

    /// Negative outside the plane, and linear in the point.
    fn inset(&self, &Point { seen, .. }: &Point, plane: usize) -> f64 {
        let edge = self.eye.half * self.eye.w(seen);
        let (before, beyond) = (seen.z - self.near, self.eye.range[1] - seen.z);
        [before, edge.x - seen.x, edge.x + seen.x, edge.y - seen.y, edge.y + seen.y, beyond][plane]
    }

    fn cut(&mut self, plane: usize) {
        let mut kept = std::mem::take(&mut self.spare);
        lantern_core::cut(&self.polygon, &mut kept, |point| self.inset(point, plane), between);
        self.spare = std::mem::replace(&mut self.polygon, kept);
    }
}

fn between(from: &Point, to: &Point, share: f64) -> Point {
    let between = |a: DVec3, b: DVec3| a + (b - a) * share;
    Point { seen: between(from.seen, to.seen), weights: between(from.weights, to.weights) }
}
