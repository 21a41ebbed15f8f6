//! Fits depth, w and the way to the eye to what is in view, whatever the model's units.

use glam::DVec3;
use lantern_core::{Depth, Q16};

use crate::Warnings;
use crate::camera::Eye;
use crate::clip::Clipper;
use crate::model::Model;
use crate::number::q16;

/// How many times farther than the nearest thing the farthest may be, in perspective.
const RANGE: f64 = 65_536.0;
/// The farthest point's w. The nearest one's then has at least 14 bits.
const FAR_W: f64 = 16_384.0;
/// The longest way to the eye: a vertex must keep it under 256.
const LONGEST: f64 = 255.0;
/// Depths stay this far inside 0 to 1, where no GPU clips them.
const MARGIN: f64 = 1.0 / 256.0;
/// The least range of depth, as a part of the view's size. Less would only magnify rounding.
const THINNEST: f64 = 1.0 / 64.0;

/// The extent of what is in view, in the eye's space.
pub(crate) struct Distances {
    perspective: bool,
    /// What is nearer than this is cut away.
    pub(crate) near_plane: f64,
    nearest: f64,
    farthest: f64,
    longest: f64,
}

impl Distances {
    pub(crate) fn measure(model: &Model, eye: &Eye, warnings: &mut Warnings) -> Self {
        let mut clipper = Clipper::new(eye, 0.0);
        let (mut nearest, mut farthest, mut longest) = (f64::INFINITY, 0f64, 0f64);
        for piece in model.pieces() {
            let seen: Vec<_> = piece.points().map(|point| eye.see(point)).collect();
            for triangle in &piece.surface.triangles {
                for point in clipper.clip(triangle.map(|corner| seen[corner as usize])) {
                    nearest = nearest.min(point.seen.z);
                    farthest = farthest.max(point.seen.z);
                    longest = longest.max(point.seen.length_squared());
                }
            }
        }

        let near_plane = if eye.perspective { farthest / RANGE } else { 0.0 };
        if eye.perspective && nearest < near_plane {
            warnings
                .insert(format!("what is nearer than {near_plane:.1e} to the camera is cut away"));
        }
        let nearest = nearest.max(near_plane);
        let size = if eye.perspective { nearest } else { eye.half.y };
        let farthest = farthest.max(nearest + size * THINNEST);
        Self {
            perspective: eye.perspective,
            near_plane,
            nearest,
            farthest,
            longest: longest.sqrt(),
        }
    }

    pub(crate) fn w(&self, seen: DVec3) -> Q16 {
        if self.perspective { q16(self.z(seen) / self.farthest * FAR_W) } else { Q16::ONE }
    }

    /// Linear on the screen: in 1/z for a perspective, in z otherwise.
    pub(crate) fn depth(&self, seen: DVec3) -> Depth {
        let z = self.z(seen);
        let linear = (z - self.nearest) / (self.farthest - self.nearest);
        let share = if self.perspective { linear * self.farthest / z } else { linear };
        let depth = MARGIN + (1.0 - 2.0 * MARGIN) * share;
        Depth::from_bits((depth * f64::from(Depth::ONE.to_bits())).round() as u32)
    }

    /// In the eye's space.
    pub(crate) fn to_eye(&self, seen: DVec3) -> DVec3 {
        if self.perspective { seen * (-LONGEST / self.longest) } else { DVec3::NEG_Z }
    }

    /// A cut vertex may lie a rounding error outside what was measured.
    fn z(&self, seen: DVec3) -> f64 {
        seen.z.max(self.nearest).min(self.farthest)
    }
}
