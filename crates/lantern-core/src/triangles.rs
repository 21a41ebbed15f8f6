//! Meshes for a vertex shader of the user's. The built-in ones reach from −1 to 1.

use std::f64::consts::PI;

/// Triangles whose fronts are counter-clockwise. Each list of attributes has an item for each vertex.
#[derive(Clone, Debug, Default)]
pub struct Triangles {
    /// In the world.
    pub positions: Vec<[f32; 3]>,
    /// Of length 1.
    pub normals: Vec<[f32; 3]>,
    /// With the bitangent's sign in w.
    pub tangents: Vec<[f32; 4]>,
    /// With v downward.
    pub uvs: Vec<[f32; 2]>,
    /// Linear, with alpha.
    pub colors: Vec<[f32; 4]>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// The sphere's steps from pole to pole. It has twice as many round its equator.
const RINGS: u32 = 16;

type Vector = [f64; 3];

type Maker = fn() -> Triangles;

impl Triangles {
    /// The built-in ones, with their names in a case.
    pub const NAMED: [(&str, Maker); 3] =
        [("quad", Self::quad), ("sphere", Self::sphere), ("cube", Self::cube)];

    /// It faces +z, and so fills clip space as it is.
    pub fn quad() -> Self {
        let mut quad = Self::default();
        quad.add_square([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], 0.0);
        quad
    }

    /// Each face has the whole of a texture.
    pub fn cube() -> Self {
        let mut cube = Self::default();
        for side in [1.0, -1.0] {
            cube.add_square([0.0, 0.0, side], [side, 0.0, 0.0], 1.0);
            cube.add_square([side, 0.0, 0.0], [0.0, 0.0, -side], 1.0);
            cube.add_square([0.0, side, 0.0], [1.0, 0.0, 0.0], 1.0);
        }
        cube
    }

    /// Its poles lie on y, and its seam faces −z.
    pub fn sphere() -> Self {
        let (mut sphere, columns) = (Self::default(), 2 * RINGS);
        for row in 0..=RINGS {
            for column in 0..=columns {
                let uv =
                    [f64::from(column) / f64::from(columns), f64::from(row) / f64::from(RINGS)];
                // Both sides of the seam, and all of a pole, get the very same place.
                let (sine, cosine) =
                    libm::sincos(PI * (f64::from(column % columns) / f64::from(RINGS) - 1.0));
                let radius = libm::sin(PI * f64::from(row % RINGS) / f64::from(RINGS));
                let normal = [radius * sine, libm::cos(PI * uv[1]), radius * cosine];
                sphere.add_vertex(normal, normal, [cosine, 0.0, -sine], uv);
                if row < RINGS && column < columns {
                    let (own, below) =
                        (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                    sphere
                        .indices
                        .extend((row > 0).then_some([own, below, own + 1]).into_iter().flatten());
                    sphere.indices.extend(
                        (row + 1 < RINGS)
                            .then_some([own + 1, below, below + 1])
                            .into_iter()
                            .flatten(),
                    );
                }
            }
        }
        sphere
    }

    fn add_square(&mut self, normal: Vector, right: Vector, distance: f64) {
        let first = self.positions.len() as u32;
        let up: Vector = [0, 1, 2].map(|at| {
            let [next, last] = [(at + 1) % 3, (at + 2) % 3];
            normal[next] * right[last] - normal[last] * right[next]
        });
        for uv @ [u, v] in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            let position = [0, 1, 2].map(|at| {
                distance * normal[at] + (2.0 * u - 1.0) * right[at] + (1.0 - 2.0 * v) * up[at]
            });
            self.add_vertex(position, normal, right, uv);
        }
        self.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    }

    /// Its colour is its place, from 0 to 1.
    fn add_vertex(&mut self, position: Vector, normal: Vector, [x, y, z]: Vector, uv: [f64; 2]) {
        let single = |value: f64| value as f32 + 0.0;
        let [red, green, blue] = position.map(|it| single(it.midpoint(1.0)));
        self.positions.push(position.map(single));
        self.normals.push(normal.map(single));
        self.tangents.push([x, y, z, 1.0].map(single));
        self.uvs.push(uv.map(single));
        self.colors.push([red, green, blue, 1.0]);
    }
}
