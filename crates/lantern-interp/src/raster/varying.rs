//! What a fragment is given, and how far a real rasteriser's may be from that.
//!
//! Let a rasteriser move each corner by `dᵢ`. Its weights `bᵢ` at a point `p` are then exactly the ideal weights at
//! `p − Σ bᵢ dᵢ`. So every varying errs by its gradient times that one shift, and the error of a derivative is small
//! because the pixels of a quad share the `dᵢ`.

use std::array::from_fn;

use lantern_sampling::Primitive;

use super::Drawing;
use super::doubt::{Doubts, is_clipped};
use super::figure::{Figure, dot};

const EPSILON: f64 = f32::EPSILON as f64;
/// No specification bounds the arithmetic. A GPU sets up a plane for each value, evaluates it and divides.
const ROUNDING: f64 = 4.0 * EPSILON;
/// How far the corners that a clipper makes are snapped, where that reaches the varyings.
const CUT_SNAP: f64 = 1.0 / 512.0;
/// A line's varyings are those of the nearest point on it, or of the point in the same row or column.
const LINE_REACH: f64 = 0.5;

/// One scalar of a fragment shader's parameters, as a rasteriser makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varying {
    /// A scalar of the vertices, interpolated.
    Smooth {
        /// Which one.
        scalar: usize,
        /// Otherwise it is linear on the screen.
        is_perspective: bool,
        /// Where in the pixel.
        site: Site,
    },
    /// That of the first corner.
    Flat {
        /// Which one.
        scalar: usize,
        /// Whether it may be the last corner's too.
        is_either: bool,
    },
    /// A component of the builtin.
    Position(usize),
    /// Likewise.
    PointCoord(usize),
    /// The builtin.
    FrontFacing,
    /// Likewise.
    SampleIndex,
    /// Likewise.
    SampleMask,
    /// Likewise.
    PrimitiveIndex,
}

/// Where in a pixel a varying is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// Even if the primitive does not cover that.
    Centre,
    /// Somewhere that it covers.
    Centroid,
    /// At the sample that is shaded.
    Sample,
}

/// A plain value, and what a correct GPU may have in its place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    /// What is added if a corner uses all its slack along an axis: x and y of the first corner, and so on.
    pub(crate) slopes: [f64; 6],
    /// A bound on all else. It is not finite if there is none.
    pub(crate) rest: f64,
}

impl Estimate {
    pub(crate) fn around(value: f64, rest: f64) -> Self {
        Self { value, slopes: [0.0; 6], rest }
    }

    /// Of a value with this gradient at a point that is shifted, which errs by `own` besides.
    #[inline]
    fn shifted(
        value: f64,
        gradient: [f64; 2],
        (moves, excess): ([f64; 6], [f64; 2]),
        own: f64,
    ) -> Self {
        let rest = own + gradient[0].abs() * excess[0] + gradient[1].abs() * excess[1];
        Self { value, slopes: from_fn(|at| gradient[at % 2] * moves[at]), rest }
    }

    #[inline]
    pub(crate) fn spread(&self) -> f64 {
        self.slopes.iter().map(|it| it.abs()).sum::<f64>() + self.rest
    }
}

/// A point of a figure, and how far a rasteriser may be from it.
#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    weights: [f64; 3],
    slacks: [[f64; 2]; 3],
    /// Along each axis, what the shift may be beyond its first-order part.
    excess: [f64; 2],
    /// The size of the terms from which a GPU adds up each weight.
    terms: [f64; 3],
    /// The same if it starts from the figure's own corner, and works on differences.
    levers: [f64; 2],
}

impl Stance {
    pub(super) fn new(
        drawing: &Drawing,
        figure: &Figure,
        doubts: &Doubts,
        point: [f64; 2],
    ) -> Self {
        let (weights, slacks) =
            (figure.weights_at(point), figure.vertices.map(|it| doubts.slacks[it]));
        let first = [0, 1].map(|axis| dot(weights.map(f64::abs), slacks.map(|it| it[axis])));
        // The moved weights differ from the ideal ones by their gradients times the shift, which feeds back.
        let excess = feedback(figure, slacks).map_or([f64::INFINITY; 2], |[[xx, xy], [yx, yy]]| {
            let scale = 1.0 / ((1.0 - xx) * (1.0 - yy) - xy * yx);
            [
                ((1.0 - yy) * first[0] + xy * first[1]) * scale - first[0],
                ((1.0 - xx) * first[1] + yx * first[0]) * scale - first[1],
            ]
        });
        let cut = if is_clipped(drawing, &figure.places) { CUT_SNAP } else { 0.0 };
        let is_line = drawing.state.primitive == Primitive::Line;
        let levers = [0, 1].map(|axis| {
            // A line's planes may start from either end, however far out of view that is.
            let ends = figure.places.iter().filter(|it| is_line && it.w > 0.0);
            ends.map(|it| (it.on_screen()[axis] - point[axis]).abs())
                .fold(point[axis] + drawing.half()[axis] + 1.0, f64::max)
        });
        let terms = [0, 1, 2].map(|at| {
            let [a, b, _] = figure.weights[at].0;
            weights[at].abs() + 2.0 * (a.abs() * levers[0] + b.abs() * levers[1])
        });
        let reach = if is_line { LINE_REACH } else { cut };
        Self { weights, slacks, excess: excess.map(|it| it.max(0.0) + reach), terms, levers }
    }

    /// Whether snapping may flatten it, or turn it over.
    pub(super) fn is_sliver(figure: &Figure, doubts: &Doubts) -> bool {
        feedback(figure, figure.vertices.map(|it| doubts.slacks[it])).is_none()
    }

    /// For a point that may be so much further off.
    #[inline]
    pub(super) fn loosened(self, reach: [f64; 2]) -> Self {
        Self { excess: [0, 1].map(|axis| self.excess[axis] + reach[axis]), ..self }
    }

    #[inline]
    pub(super) fn first_order_shift(&self, axis: usize) -> f64 {
        dot(self.weights.map(f64::abs), self.slacks.map(|it| it[axis]))
    }

    #[inline]
    fn shift(&self, axis: usize) -> f64 {
        self.first_order_shift(axis) + self.excess[axis]
    }

    /// How far the point is shifted if a corner uses all its slack, in the order of [`Estimate::slopes`].
    #[inline]
    fn moves(&self) -> [f64; 6] {
        from_fn(|at| self.weights[at / 2] * self.slacks[at / 2][at % 2])
    }

    pub(super) fn steepness(&self, figure: &Figure, values: [f64; 3]) -> f64 {
        gradient(figure, values).iter().map(|it| it.abs()).sum()
    }

    /// A quantity that is linear on the screen, and is `values` over w at the corners, as the depth is.
    #[inline]
    pub(super) fn across_screen(
        &self,
        figure: &Figure,
        values: [f64; 3],
        errors: [f64; 3],
    ) -> Estimate {
        let (slope, weights) = (gradient(figure, values), self.weights.map(f64::abs));
        let size = dot(weights, values.map(f64::abs))
            + 2.0 * (0..2).map(|it| slope[it].abs() * self.levers[it]).sum::<f64>();
        let own = dot(self.carries(figure), errors) + ROUNDING * size;
        Estimate::shifted(dot(self.weights, values), slope, (self.moves(), self.excess), own)
    }

    /// How much of each corner's own error comes through.
    #[inline]
    fn carries(&self, figure: &Figure) -> [f64; 3] {
        let [across, down] = [self.shift(0), self.shift(1)];
        from_fn(|at| {
            let [a, b, _] = figure.weights[at].0;
            self.weights[at].abs() + a.abs() * across + b.abs() * down
        })
    }

    /// A varying that is linear on the screen. `errors` are those of `values`, and then those of each w.
    pub(super) fn linear(
        &self,
        figure: &Figure,
        values: [f64; 3],
        [errors, of_w]: [[f64; 3]; 2],
    ) -> Estimate {
        let (ws, sizes) = (figure.places.map(|it| it.w), values.map(f64::abs));
        // Clippers disagree on it where a corner lies behind the eye.
        let behind = if ws.iter().all(|&it| it > 0.0) { 0.0 } else { f64::INFINITY };
        let errors = [0, 1, 2].map(|at| errors[at] * ws[at] + 2.0 * sizes[at] * of_w[at]);
        let estimate = self.across_screen(figure, [0, 1, 2].map(|at| values[at] * ws[at]), errors);
        let rounding = ROUNDING * dot(self.terms, [0, 1, 2].map(|at| sizes[at] * ws[at]));
        Estimate { rest: estimate.rest + rounding + behind, ..estimate }
    }

    /// What all varyings that are linear in clip space share here.
    pub(super) fn perspective(&self, figure: &Figure) -> Perspective {
        let (sum, of_sum) = (dot(self.weights, [1.0; 3]), gradient(figure, [1.0; 3]));
        let shifts = [self.shift(0), self.shift(1)];
        // The divisor is that of the shifted point. Near the horizon it may be anything.
        let change = of_sum[0].abs() * shifts[0]
            + of_sum[1].abs() * shifts[1]
            + ROUNDING * dot(self.terms, [1.0; 3]);
        let least = sum.abs() - change;
        let (scale, most_scale) = (1.0 / sum, if least > 0.0 { 1.0 / least } else { 0.0 });
        Perspective {
            shares: shares(self.weights),
            tilts: from_fn(|axis| from_fn(|at| figure.weights[at].0[axis] * scale)),
            moves: self.moves(),
            excess: from_fn(|axis| self.excess[axis] + shifts[axis] * change * most_scale),
            roundings: self.terms.map(|it| ROUNDING * it * most_scale),
            carries: self.carries(figure).map(|it| it * most_scale),
            is_bounded: least > 0.0,
        }
    }
}

/// A [`Stance`] once it is divided by w.
#[derive(Clone, Copy)]
pub(super) struct Perspective {
    shares: [f64; 3],
    /// The gradient of each share, but for a part that is the same multiple of all.
    tilts: [[f64; 3]; 2],
    moves: [f64; 6],
    excess: [f64; 2],
    roundings: [f64; 3],
    carries: [f64; 3],
    is_bounded: bool,
}

impl Perspective {
    /// Of a varying that has these `values` and `errors` at the corners.
    #[inline]
    pub(super) fn estimate(&self, values @ [a, b, c]: [f64; 3], errors: [f64; 3]) -> Estimate {
        let value = dot(self.shares, values);
        let rises = [a - value, b - value, c - value];
        let gradient = [dot(self.tilts[0], rises), dot(self.tilts[1], rises)];
        let sizes = [a.abs() + value.abs(), b.abs() + value.abs(), c.abs() + value.abs()];
        let own = dot(self.roundings, sizes) + dot(self.carries, errors);
        let own = if self.is_bounded { own } else { f64::INFINITY };
        Estimate::shifted(value, gradient, (self.moves, self.excess), own)
    }
}

/// Each corner's part in a point that has these weights.
#[inline]
pub(super) fn shares(weights @ [a, b, c]: [f64; 3]) -> [f64; 3] {
    let scale = 1.0 / dot(weights, [1.0; 3]);
    [a * scale, b * scale, c * scale]
}

/// How far the gradient of what is `values` over w may be off, along both axes together. Snapping tilts the plane, and so
/// do the corners' own `errors`.
pub(super) fn gradient_error(
    drawing: &Drawing,
    figure: &Figure,
    doubts: &Doubts,
    (values, errors): ([f64; 3], [f64; 3]),
) -> f64 {
    let [x, y] = gradient(figure, values).map(f64::abs);
    let cut = if is_clipped(drawing, &figure.places) { f64::INFINITY } else { 0.0 };
    let slacks = figure.vertices.map(|it| doubts.slacks[it]);
    let tilts = [0, 1, 2]
        .map(|at| x * slacks[at][0] + y * slacks[at][1] + errors[at] + ROUNDING * values[at].abs());
    let first = dot(figure.weights.map(|it| it.0[0].abs() + it.0[1].abs()), tilts);
    // What is left of a clipped triangle may be a sliver, whose slope is anyone's guess.
    feedback(figure, slacks).map_or(f64::INFINITY, |[[xx, xy], [yx, yy]]| {
        first * (1.0 + xy + yx) / ((1.0 - xx) * (1.0 - yy) - xy * yx) + cut.min(x + y)
    })
}

#[inline]
pub(super) fn gradient(figure: &Figure, values: [f64; 3]) -> [f64; 2] {
    [0, 1].map(|axis| dot(figure.weights.map(|it| it.0[axis]), values))
}

/// How much a shift along one axis may add to that along another. None if that may grow without end.
#[inline]
fn feedback(figure: &Figure, slacks: [[f64; 2]; 3]) -> Option<[[f64; 2]; 2]> {
    let matrix = [0, 1].map(|to| {
        [0, 1].map(|from| dot(figure.weights.map(|it| it.0[from].abs()), slacks.map(|it| it[to])))
    });
    let [[xx, xy], [yx, yy]] = matrix;
    (xx < 1.0 && (1.0 - xx) * (1.0 - yy) - xy * yx > 1.0 / 16.0).then_some(matrix)
}
