//! Surfaces from formulas.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

/// One primitive's vertices and triangles. An empty attribute is left out of the file.
#[derive(Clone, Default)]
pub(crate) struct Shape {
    pub(crate) positions: Vec<[f64; 3]>,
    pub(crate) normals: Vec<[f64; 3]>,
    pub(crate) tangents: Vec<[f64; 4]>,
    pub(crate) uv: Vec<[f64; 2]>,
    pub(crate) second_uv: Vec<[f64; 2]>,
    pub(crate) colors: Vec<[f64; 4]>,
    pub(crate) indices: Vec<u32>,
}

impl Shape {
    /// A grid over uv from 0 to 1. Seen from its front, u runs right and v runs down.
    pub(crate) fn grid([columns, rows]: [u32; 2], surface: impl Fn(DVec2) -> DVec3) -> Self {
        let mut shape = Self::default();
        for (row, column) in
            (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column)))
        {
            let uv =
                DVec2::new(column.into(), row.into()) / DVec2::new(columns.into(), rows.into());
            // Slopes are taken a hair inside the grid, where a pole has them too.
            let inside = uv.clamp(DVec2::splat(1e-6), DVec2::splat(1.0 - 1e-6));
            let slope = |axis: DVec2| surface(inside + axis * 1e-7) - surface(inside - axis * 1e-7);
            shape.positions.push(surface(uv).into());
            shape.normals.push(slope(DVec2::Y).cross(slope(DVec2::X)).normalize().into());
            shape.uv.push(uv.into());
            if row < rows && column < columns {
                let (top, bottom) =
                    (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                shape.indices.extend([top, bottom, top + 1, top + 1, bottom, bottom + 1]);
            }
        }
        shape
    }

    /// From −1 to 1 in x and y, facing +Z.
    pub(crate) fn square() -> Self {
        Self::grid([1, 1], |uv| DVec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0))
    }

    /// Sweeps `profile`, a radius and a height from the top down, some `turns` about Y from +Z.
    pub(crate) fn lathe(cells: [u32; 2], turns: f64, profile: impl Fn(f64) -> DVec2) -> Self {
        Self::grid(cells, |uv| {
            let (around, point) = (circle(uv.x * turns), profile(uv.y));
            DVec3::new(point.x * around.y, point.y, point.x * around.x)
        })
    }

    /// Some `turns` of a ring about Y.
    pub(crate) fn ring(cells: [u32; 2], turns: f64, radius: f64, thickness: f64) -> Self {
        Self::lathe(cells, turns, |v| DVec2::new(radius, 0.0) + circle(0.5 - v) * thickness)
    }

    #[must_use]
    pub(crate) fn map_uv(mut self, change: impl Fn(DVec2) -> DVec2) -> Self {
        self.uv.iter_mut().for_each(|uv| *uv = change(DVec2::from(*uv)).into());
        self
    }
}

/// The point of the unit circle that is `turns` counter-clockwise from +X.
pub(crate) fn circle(turns: f64) -> DVec2 {
    DVec2::from_angle(turns * TAU)
}
