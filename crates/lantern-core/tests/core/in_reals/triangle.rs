//! Coverage and interpolation.

use std::array::from_fn;

use lantern_core::*;

use super::{Vector, dot, reals};

/// Each corner's share of a point. It is exact in sign, and `None` for a triangle without area.
pub(super) fn barycentric(corners: [&Vertex; 3], [x, y]: [f64; 2]) -> Option<Vector> {
    let points = corners.map(|vertex| vertex.position.map(|at| at.to_num::<f64>()));
    let areas: Vector = from_fn(|corner| {
        let ([x0, y0], [x1, y1]) = (points[(corner + 1) % 3], points[(corner + 2) % 3]);
        (x0 - x) * (y1 - y) - (x1 - x) * (y0 - y)
    });
    let total: f64 = areas.iter().sum();
    (total != 0.0).then(|| areas.map(|area| area / total))
}

/// The top-left rule, as a point a little to the right of the centre and far less below it.
pub(crate) fn covers(corners: [&Vertex; 3], pixel: Pixel) -> bool {
    let (x, y) = (f64::from(pixel.x) + 0.5, f64::from(pixel.y) + 0.5);
    let shares = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|point| barycentric(corners, point));
    let [Some(centre), Some(right), Some(below)] = shares else { return false };
    (0..3).all(|corner| [centre[corner], right[corner], below[corner]] > [0.0; 3])
}

/// A triangle's attribute at any point of its plane.
pub(crate) fn blend<const N: usize>(
    scene: &Scene,
    corners: [&Vertex; 3],
    point: [f64; 2],
    read: impl Fn(&Vertex) -> [Q16; N],
) -> [f64; N] {
    let mut shares = barycentric(corners, point).expect("it covers a pixel");
    if scene.conventions.interpolation == Interpolation::Perspective {
        shares = from_fn(|corner| shares[corner] / corners[corner].w.to_num::<f64>());
    }
    let values = corners.map(|vertex| reals(read(vertex)));
    from_fn(|part| dot(shares, values.map(|value| value[part])) / dot(shares, [1.0; 3]))
}
