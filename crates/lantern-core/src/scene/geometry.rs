//! The shapes that cover a picture.

use std::fmt;
use std::sync::Arc;

use crate::{Depth, Q16, Subpixel, Triple};

/// What covers the pixels. All but a model are seen from +Z.
#[derive(Clone, Debug)]
pub enum Geometry {
    /// The whole picture, with uv from 0 to 1 across it and one tangent frame.
    Screen(Frame),
    /// A unit sphere that fills the picture. It has the screen's uv, and tangents that point east.
    Sphere,
    /// Triangles with one tangent frame, each drawn over those before it.
    /// Only their position, w and uv count.
    Mesh(Arc<Mesh>, Frame),
    /// Projected, clipped and culled triangles, with a depth test that the later of two equals wins.
    Model(Arc<Mesh>),
}

impl Geometry {
    /// The triangles, if the shape has any.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        match self {
            Self::Mesh(mesh, _) | Self::Model(mesh) => Some(mesh),
            Self::Screen(_) | Self::Sphere => None,
        }
    }
}

/// A tangent frame. Each renderer normalises its three directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Where a normal map's red points.
    pub tangent: Triple,
    /// Where its green points.
    pub bitangent: Triple,
    /// Where its blue points.
    pub normal: Triple,
}

impl Default for Frame {
    fn default() -> Self {
        let (o, i) = (Q16::ZERO, Q16::ONE);
        Self { tangent: [i, o, o], bitangent: [o, i, o], normal: [o, o, i] }
    }
}

/// Triangles in screen space, of either winding.
#[derive(Clone, Default)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// In drawing order. Each run of one material is one draw call on a GPU.
    pub triangles: Vec<Triangle>,
    /// Whether rounding to [`Subpixel`] moved a vertex, so that another engine would draw it elsewhere.
    pub snapped: bool,
}

impl Mesh {
    /// How far from the picture's corner a vertex may lie, in pixels, for edge functions to be exact.
    pub const REACH: i32 = 32_768;

    /// The vertices of one triangle.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [&Vertex; 3] {
        let [a, b, c] = self.triangles[triangle as usize].corners;
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles.len())
    }
}

/// Three vertices and a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triangle {
    /// Indices into the mesh's vertices.
    pub corners: [u32; 3],
    /// An index into the scene's materials.
    pub material: u32,
}

/// One corner, after projection. Directions are in world space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vertex {
    /// In pixels from the top-left corner, within [`Mesh::REACH`].
    pub position: [Subpixel; 2],
    /// Clip-space w, above 0. Only its ratios within a triangle matter.
    pub w: Q16,
    /// Linear in screen space.
    pub depth: Depth,
    /// Two sets of texture coordinates.
    pub uv: [[Q16; 2]; 2],
    /// No longer than 1. It is normalised once it is interpolated, like the other directions.
    pub normal: Triple,
    /// No longer than 1.
    pub tangent: Triple,
    /// ±1: the bitangent is cross(normal, tangent) times this.
    pub tangent_sign: Q16,
    /// From the vertex to the eye, in a unit common to the mesh that keeps its length under 256.
    pub to_eye: Triple,
    /// Multiplies the base colour and its alpha.
    pub color: [Q16; 4],
}

impl Vertex {
    /// A white vertex that faces the viewer, with `uv` as both of its sets.
    pub fn new(position: [Subpixel; 2], w: Q16, uv: [Q16; 2]) -> Self {
        let Frame { tangent, normal, .. } = Frame::default();
        Self {
            position,
            w,
            depth: Depth::ZERO,
            uv: [uv; 2],
            normal,
            tangent,
            tangent_sign: Q16::ONE,
            to_eye: normal,
            color: [Q16::ONE; 4],
        }
    }
}
