//! Made-up matrices. All come from one model and one camera, so an inverse undoes its partner.

use super::name::Name;

/// By columns.
type Matrix = [[f64; 4]; 4];

const IDENTITY: Matrix = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]];

/// A turn of 16° about z and a short move, which keeps a flat picture flat and mostly in view.
const WORLD_FROM_MODEL: Matrix =
    [[0.96, 0.28, 0., 0.], [-0.28, 0.96, 0., 0.], [0., 0., 1., 0.], [0.1, -0.05, 0.02, 1.]];

/// Where the camera is. It looks at the origin, down its own −z.
pub(super) const EYE: [f64; 3] = [1.344, 1.4, 4.608];
const WORLD_FROM_VIEW: Matrix = [
    [0.96, 0., -0.28, 0.],
    [-0.0784, 0.96, -0.2688, 0.],
    [0.2688, 0.28, 0.9216, 0.],
    [EYE[0], EYE[1], EYE[2], 1.],
];

pub(super) const NEAR: f64 = 0.5;
pub(super) const FAR: f64 = 20.0;
/// The cotangent of half the field of view.
const ZOOM: f64 = 2.0;

/// The spaces that a vertex goes through, each with the words for it.
const SPACES: [&str; 4] =
    ["local model object mesh", "world", "view camera eye", "clip ndc proj projection screen"];

/// A matrix for this name, cut to its size.
pub(super) fn guess(name: &Name, columns: usize, rows: usize) -> Vec<Vec<f64>> {
    let (from, to) = spaces(name);
    let (from, to) = if name.has("inv inverse inverted") { (to, from) } else { (from, to) };
    let steps = (from..to).map(forward).chain((to..from).rev().map(backward));
    let matrix = steps.fold(IDENTITY, |so_far, step| product(&step, &so_far));
    // With more rows than columns, it is an affine transform stored by rows. With fewer, by columns.
    let entry = |column: usize, row: usize| match columns.cmp(&rows) {
        std::cmp::Ordering::Less => matrix[row][column],
        std::cmp::Ordering::Greater if column + 1 == columns => matrix[3][row],
        _ => matrix[column][row],
    };
    (0..columns).map(|column| (0..rows).map(|row| entry(column, row)).collect()).collect()
}

/// The spaces from which and to which a matrix of this name leads.
fn spaces(name: &Name) -> (usize, usize) {
    let space =
        |word: &String| SPACES.iter().position(|words| words.split(' ').any(|it| it == word));
    let named: Vec<_> = name.words.iter().filter_map(space).collect();
    match named[..] {
        [to, .., from] if name.has("from") && from != to => (from, to),
        [from, .., to] if name.has("to") && from != to => (from, to),
        _ if name.has("mvp") => (0, 3),
        _ if name.has("viewproj viewprojection vp") || name.is("camera") => (1, 3),
        _ if name.has("modelview mv") => (0, 2),
        // "model", "view" and "projection" each name the step into a space.
        [_, ..] => {
            let steps = named.iter().map(|&space| space.max(1));
            (steps.clone().min().unwrap_or(1) - 1, steps.max().unwrap_or(1))
        }
        [] => (0, 1),
    }
}

fn forward(from: usize) -> Matrix {
    let depth = FAR / (NEAR - FAR);
    match from {
        0 => WORLD_FROM_MODEL,
        1 => rigid_inverse(&WORLD_FROM_VIEW),
        _ => [
            [ZOOM, 0., 0., 0.],
            [0., ZOOM, 0., 0.],
            [0., 0., depth, -1.],
            [0., 0., depth * NEAR, 0.],
        ],
    }
}

fn backward(to: usize) -> Matrix {
    let (side, depth) = (1.0 / ZOOM, (NEAR - FAR) / (FAR * NEAR));
    match to {
        0 => rigid_inverse(&WORLD_FROM_MODEL),
        1 => WORLD_FROM_VIEW,
        _ => {
            [[side, 0., 0., 0.], [0., side, 0., 0.], [0., 0., 0., depth], [0., 0., -1., 1.0 / NEAR]]
        }
    }
}

fn rigid_inverse(matrix: &Matrix) -> Matrix {
    let mut inverse = IDENTITY;
    for row in 0..3 {
        (0..3).for_each(|column| inverse[column][row] = matrix[row][column]);
        inverse[3][row] = -(0..3).map(|at| matrix[row][at] * matrix[3][at]).sum::<f64>();
    }
    inverse
}

fn product(left: &Matrix, right: &Matrix) -> Matrix {
    right.map(|column| std::array::from_fn(|row| (0..4).map(|at| left[at][row] * column[at]).sum()))
}
