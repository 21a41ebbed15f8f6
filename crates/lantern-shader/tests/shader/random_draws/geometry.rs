//! Random corners in clip space, of the kinds on which rasterisers differ.

use std::array::from_fn;

use fastrand::Rng;
use itertools::iproduct;
use lantern_shader::Topology;

/// x, y, z and w.
pub(super) type Corner = [f32; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Ordinary,
    Sliver,
    Tiny,
    Huge,
    /// By any of the six planes.
    Clipped,
    BehindTheEye,
    NearTheEye,
    /// On the centres and the borders of pixels, at one of a few depths.
    OnTheGrid,
    /// In the plane that all of its kind share.
    Coplanar,
}

const SHAPES: [Shape; 9] = {
    use Shape::*;
    [Ordinary, Sliver, Tiny, Huge, Clipped, BehindTheEye, NearTheEye, OnTheGrid, Coplanar]
};

#[derive(Debug)]
pub(super) struct Geometry {
    pub(super) topology: Topology,
    pub(super) shape: Shape,
    pub(super) corners: Vec<Corner>,
    pub(super) indices: Vec<u32>,
}

impl Geometry {
    pub(super) fn new(rng: &mut Rng, size: [u32; 2]) -> Self {
        use Topology::*;
        let topologies =
            [TriangleList, TriangleList, TriangleStrip, LineList, LineStrip, PointList];
        let shape = pick(rng, &SHAPES);
        if rng.u8(..4) == 0 {
            return Self::mesh(rng, shape, size);
        }
        let topology = pick(rng, &topologies);
        let count = if topology == PointList { 12 } else { rng.usize(2..6) };
        let three = |_| {
            let shape = if rng.u8(..4) == 0 { Shape::Ordinary } else { shape };
            shape.triangle(rng, size)
        };
        let corners: Vec<_> = (0..count).flat_map(three).collect();
        Self { topology, shape, indices: (0..corners.len() as u32).collect(), corners }
    }

    /// Takes the perspective out of it, if all of it is well before the eye.
    pub(super) fn flatten(&mut self) {
        if self.corners.iter().all(|it| it[3] > 0.1) {
            self.corners.iter_mut().for_each(|corner| *corner = corner.map(|it| it / corner[3]));
        }
    }

    /// A crumpled sheet, whose triangles share their edges.
    fn mesh(rng: &mut Rng, shape: Shape, size: [u32; 2]) -> Self {
        let cells = rng.u32(1..6);
        let reach = match shape {
            Shape::Tiny => [0.15; 2],
            Shape::Sliver => [0.9, 0.05],
            Shape::Huge => [8.0; 2],
            Shape::Clipped => [1.5; 2],
            _ => [0.8; 2],
        };
        let corner = |(row, column): (u32, u32)| {
            let at = from_fn(|axis| {
                let cell = [column, row][axis] as f32 + within(rng, 0.4);
                reach[axis] * (2.0 * cell / cells as f32 - 1.0)
            });
            shape.corner(rng, at, size)
        };
        let corners = iproduct!(0..=cells, 0..=cells).map(corner).collect();
        let quad = |(row, column)| {
            [0, 1, cells + 1, cells + 1, 1, cells + 2].map(|it| row * (cells + 1) + column + it)
        };
        let indices = iproduct!(0..cells, 0..cells).flat_map(quad).collect();
        Self { topology: Topology::TriangleList, shape, corners, indices }
    }
}

impl Shape {
    fn triangle(self, rng: &mut Rng, size: [u32; 2]) -> [Corner; 3] {
        let (middle, reach) = match self {
            Self::Tiny => (from_fn(|_| within(rng, 0.9)), 0.15 * magnitude(rng, -1.5, 0.0)),
            Self::Huge => ([0.0; 2], magnitude(rng, 0.5, 3.5)),
            Self::Clipped => ([0.0; 2], 2.0),
            _ => ([0.0; 2], 1.0),
        };
        let mut places: [[f32; 2]; 3] = from_fn(|_| middle.map(|it| it + within(rng, reach)));
        if self == Self::Sliver {
            let (share, width) = (rng.f32(), magnitude(rng, -3.5, -1.0));
            places[2] = from_fn(|axis| {
                places[0][axis] + share * (places[1][axis] - places[0][axis]) + within(rng, width)
            });
        }
        places.map(|at| self.corner(rng, at, size))
    }

    fn corner(self, rng: &mut Rng, at @ [x, y]: [f32; 2], size: [u32; 2]) -> Corner {
        let (depth, w) = (0.05 + 0.9 * rng.f32(), magnitude(rng, -0.3, 0.6));
        let projected = |[x, y]: [f32; 2], depth: f32, w: f32| [x * w, y * w, depth * w, w];
        let from_the_eye = |w: f32, near: f32| [x, y, 0.9 * w - near, w];
        match self {
            Self::Clipped => projected(at, 0.5 + within(rng, 1.0), w),
            Self::BehindTheEye if rng.u8(..3) == 0 => from_the_eye(-w, 0.1),
            Self::BehindTheEye => from_the_eye(w, 0.1),
            Self::NearTheEye if rng.u8(..3) == 0 => from_the_eye(
                pick(rng, &[-1.0, 0.0, 1.0, 1.0]) * magnitude(rng, -6.0, -1.0),
                pick(rng, &[0.0, 0.001, 0.1]),
            ),
            Self::OnTheGrid => projected(
                from_fn(|axis| {
                    let side = size[axis] as f32;
                    ((at[axis] + 1.0) * side).round() / side - 1.0
                }),
                pick(rng, &[0.0, 0.25, 0.5, 0.5, 1.0]),
                pick(rng, &[1.0, 1.0, 1.0, 2.0]),
            ),
            Self::Coplanar => projected(at, 0.5 + 0.25 * x - 0.125 * y, w),
            _ => projected(at, depth, w),
        }
    }
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

pub(super) fn within(rng: &mut Rng, reach: f32) -> f32 {
    reach * (2.0 * rng.f32() - 1.0)
}

/// Between two powers of ten.
fn magnitude(rng: &mut Rng, least: f32, most: f32) -> f32 {
    10_f32.powf(least + (most - least) * rng.f32())
}
