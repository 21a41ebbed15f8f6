//! From surfaces in the world to triangles on the screen: clipped, snapped and culled.

use glam::{DVec2, DVec3, Vec3Swizzles};
use lantern_core::{Mesh, Subpixel, Triangle};

use crate::Warnings;
use crate::camera::Eye;
use crate::clip::Clipper;
use crate::distances::Distances;
use crate::model::{Model, Piece};
use crate::vertex::Vertices;

/// One face of one of the outline's materials.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub(crate) material: usize,
    pub(crate) back: bool,
}

/// The mesh, with one run of triangles for each side that shows, and what those sides are.
pub(crate) fn project(model: &Model, eye: &Eye, warnings: &mut Warnings) -> (Mesh, Vec<Side>) {
    let distances = Distances::measure(model, eye, warnings);
    let mut clipper = Clipper::new(eye, distances.near_plane);
    let mut mesh = Mesh::default();
    for piece in model.pieces() {
        add(&mut mesh, &piece, &mut clipper, eye, &distances);
    }
    mesh.vertices.shrink_to_fit();
    mesh.triangles.shrink_to_fit();

    mesh.triangles.sort_by_key(|triangle| triangle.material);
    let mut sides = Vec::new();
    for run in mesh.triangles.chunk_by_mut(|a, b| a.material == b.material) {
        let side = Side::from_key(run[0].material);
        run.iter_mut().for_each(|triangle| triangle.material = sides.len() as u32);
        sides.push(side);
    }
    (mesh, sides)
}

impl Side {
    /// Backs sort first, so that a front wins a tie in depth along a silhouette.
    fn key(self) -> u32 {
        2 * self.material as u32 + u32::from(!self.back)
    }

    fn from_key(key: u32) -> Self {
        Self { material: key as usize / 2, back: key.is_multiple_of(2) }
    }
}

/// Adds what shows of `piece`, with a side's key for each triangle's material.
fn add(mesh: &mut Mesh, piece: &Piece, clipper: &mut Clipper, eye: &Eye, distances: &Distances) {
    let seen: Vec<_> = piece.points().map(|point| eye.see(point)).collect();
    let vertices = Vertices::new(piece, eye, distances);
    // The mesh's index for each of the surface's corners, once a triangle has used it.
    let mut shared = vec![None; seen.len()];
    let mut spots = Vec::<Spot>::new();

    for &triangle in &piece.surface.triangles {
        let polygon = clipper.clip(triangle.map(|corner| seen[corner as usize]));
        spots.clear();
        spots.extend(polygon.iter().map(|point| Spot::new(eye, point.seen)));
        let area = |places: [usize; 3]| signed_area(places.map(|place| spots[place].position));
        let fan = (2..polygon.len()).map(|last| [0, last - 1, last]);

        let winding = fan.clone().map(area).sum::<i64>().signum();
        let back = (winding > 0) == vertices.mirrored();
        if winding == 0 || (back && !piece.double_sided) {
            continue;
        }
        let material = Side { material: piece.material, back }.key();
        // Snapping can fold a sliver of the fan over. The rest covers its place.
        for places in fan.filter(|&places| area(places).signum() == winding) {
            let corners = places.map(|place| {
                let (point, spot) = (&polygon[place], &spots[place]);
                let mut push = || {
                    mesh.snapped |= spot.moved;
                    mesh.vertices.push(vertices.at(triangle, point, spot.position));
                    mesh.vertices.len() as u32 - 1
                };
                match point.original() {
                    Some(corner) => *shared[triangle[corner] as usize].get_or_insert_with(push),
                    None => push(),
                }
            });
            mesh.triangles.push(Triangle { corners, material });
        }
    }
}

/// Where a point lands in the picture.
struct Spot {
    position: [Subpixel; 2],
    /// Whether snapping moved it by more than the file's own precision would.
    moved: bool,
}

impl Spot {
    fn new(eye: &Eye, seen: DVec3) -> Self {
        const NOISE: f64 = 1.0 / 1024.0;
        let steps = f64::from(Subpixel::ONE.to_bits());
        let extent = DVec2::new(eye.size.width.into(), eye.size.height.into()) * steps;
        let centred = seen.xy() / (eye.half * eye.w(seen));
        let exact = DVec2::new(1.0 + centred.x, 1.0 - centred.y) / 2.0 * extent;
        let snapped = exact.round().max(DVec2::ZERO).min(extent);
        Self {
            position: snapped.to_array().map(|step| Subpixel::from_bits(step as i32)),
            moved: !snapped.abs_diff_eq(exact, NOISE),
        }
    }
}

/// Positive for a triangle that looks counter-clockwise, with rows running down.
fn signed_area(corners: [[Subpixel; 2]; 3]) -> i64 {
    let [a, b, c] = corners.map(|corner| corner.map(|step| i64::from(step.to_bits())));
    (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])
}
