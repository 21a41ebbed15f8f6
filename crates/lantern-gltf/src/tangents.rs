//! MikkTSpace tangents for surfaces that come without.
//!
//! A corner's tangent depends only on the triangles around its vertex. So a surface goes through
//! MikkTSpace in batches of neighbouring vertices, which run in parallel and need little memory.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::Vec4;
use rayon::prelude::*;

use crate::error::{Result, broken};
use crate::limits;
use crate::surface::{Corner, Surface};

const BATCH_VERTICES: u32 = 1 << 14;

/// Sets every corner's tangent from one of its UV sets, and splits those that need two.
pub(crate) fn generate(surface: &mut Surface, uv_slot: usize) -> Result<()> {
    let ranks = weld(&surface.corners, uv_slot);
    let mut valences = vec![0u32; ranks.len()];
    let mut batches = vec![Vec::new(); ranks.len().div_ceil(BATCH_VERTICES as usize)];
    for (number, triangle) in surface.triangles.iter().enumerate() {
        for rank in triangle.map(|corner| ranks[corner as usize]) {
            valences[rank as usize] += 1;
            let batch = &mut batches[(rank / BATCH_VERTICES) as usize];
            if batch.last() != Some(&number) {
                batch.push(number);
            }
        }
    }
    limits::VALENCE.check(valences.into_iter().max().unwrap_or(0).into())?;

    let run = |(number, triangles)| {
        let mut batch =
            Batch { surface, uv_slot, ranks: &ranks, number, triangles, found: Vec::new() };
        bevy_mikktspace::generate_tangents(&mut batch).map_err(|cause| broken!("{cause:?}"))?;
        Ok(batch.found)
    };
    let found: Vec<_> = batches.into_par_iter().enumerate().map(run).collect::<Result<_>>()?;
    assign(surface, found.into_iter().flatten());
    Ok(())
}

/// What MikkTSpace tells vertices apart by: position, normal and UV.
fn identity(corner: &Corner, uv_slot: usize) -> [f32; 8] {
    let (p, n, uv) = (corner.position, corner.normal, corner.uv[uv_slot]);
    // glTF's v runs down the image and a normal map's green points up it. Adding 0 turns −0 into 0.
    [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, -uv.y].map(|value| value + 0.0)
}

/// Numbers the corners so that equal ones share a number, and close numbers lie close along x.
fn weld(corners: &[Corner], uv_slot: usize) -> Vec<u32> {
    let key = |corner| identity(corner, uv_slot).map(f32::to_bits);
    let mut order: Vec<_> = corners.iter().map(key).zip(0u32..).collect();
    order.par_sort_unstable();
    let mut ranks = vec![0; corners.len()];
    for (equals, rank) in order.chunk_by(|a, b| a.0 == b.0).zip(0..) {
        equals.iter().for_each(|&(_, corner)| ranks[corner as usize] = rank);
    }
    ranks
}

fn assign(surface: &mut Surface, tangents: impl Iterator<Item = (u32, Vec4)>) {
    let Surface { corners, triangles } = surface;
    let mut copies = HashMap::new();
    for (place, tangent) in tangents {
        let index = &mut triangles.as_flattened_mut()[place as usize];
        let corner = &mut corners[*index as usize];
        if corner.tangent == Vec4::ZERO {
            corner.tangent = tangent;
        } else if corner.tangent != tangent {
            let copy = Corner { tangent, ..*corner };
            *index = *copies.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(
                || {
                    corners.push(copy);
                    corners.len() as u32 - 1
                },
            );
        }
    }
}

/// All the triangles around one range of vertices.
struct Batch<'a> {
    surface: &'a Surface,
    uv_slot: usize,
    ranks: &'a [u32],
    number: usize,
    triangles: Vec<usize>,
    /// Places in the surface's flattened triangles, with their tangents.
    found: Vec<(u32, Vec4)>,
}

impl Batch<'_> {
    fn corner(&self, face: usize, vertex: usize) -> usize {
        self.surface.triangles[self.triangles[face]][vertex] as usize
    }

    fn attribute<const N: usize>(&self, face: usize, vertex: usize, first: usize) -> [f32; N] {
        let all = identity(&self.surface.corners[self.corner(face, vertex)], self.uv_slot);
        std::array::from_fn(|i| all[first + i])
    }
}

impl Geometry<Portable> for Batch<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, vertex: usize) -> [f32; 3] {
        self.attribute(face, vertex, 0)
    }

    fn normal(&self, face: usize, vertex: usize) -> [f32; 3] {
        self.attribute(face, vertex, 3)
    }

    fn tex_coord(&self, face: usize, vertex: usize) -> [f32; 2] {
        self.attribute(face, vertex, 6)
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, vertex: usize) {
        // A vertex of another batch has only some of its triangles here.
        let ours = (self.ranks[self.corner(face, vertex)] / BATCH_VERTICES) as usize == self.number;
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        if ours && let Some(tangent) = tangent.filter(|tangent| tangent.is_finite()) {
            self.found.push(((3 * self.triangles[face] + vertex) as u32, tangent));
        }
    }
}

/// Functions that round alike on every platform.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acos(x.into()) as f32
    }
}
