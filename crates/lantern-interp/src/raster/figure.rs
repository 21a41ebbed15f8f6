//! One primitive on the screen. Places are in pixels from the middle of the target, with y downward.

use lantern_sampling::{Face, Primitive};

use super::Drawing;

/// Among [`Place::insets`].
const FAR_PLANE: usize = 1;
/// How far past the view a line is followed, in pixels. No pixel can tell that it ends there.
const LINE_FRINGE: f64 = 4.0;

/// `a·x + b·y + c`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plane(pub(super) [f64; 3]);

impl Plane {
    #[inline]
    pub(super) fn at(self, [x, y]: [f64; 2]) -> f64 {
        self.0[0] * x + self.0[1] * y + self.0[2]
    }

    #[inline]
    fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|it| it * factor))
    }

    /// Whether a point is on its positive side. A left or a top edge owns the points on it.
    #[inline]
    pub(super) fn holds(self, point: [f64; 2]) -> bool {
        let ([a, b, _], value) = (self.0, self.at(point));
        value > 0.0 || value == 0.0 && (a > 0.0 || a == 0.0 && b > 0.0)
    }
}

/// A vertex in clip space, with x and y in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) xy: [f64; 2],
    pub(super) z: f64,
    pub(super) w: f64,
}

impl Place {
    #[inline]
    pub(super) fn of(drawing: &Drawing, vertex: usize) -> Self {
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|at| drawing.value(vertex, drawing.vertices.position + at));
        let [across, down] = drawing.half();
        Self { xy: [x * across, -y * down], z, w }
    }

    pub(super) fn is_finite(self) -> bool {
        (self.xy[0] + self.xy[1] + self.z + self.w).is_finite()
    }

    pub(super) fn on_screen(self) -> [f64; 2] {
        self.xy.map(|it| it / self.w)
    }

    /// How far it is inside each of the six planes that bound the view, which reaches so far from the middle.
    #[inline]
    pub(super) fn insets(self, [across, down]: [f64; 2]) -> [f64; 6] {
        let Self { xy: [x, y], z, w } = self;
        [z, w - z, across * w + x, across * w - x, down * w + y, down * w - y]
    }

    pub(super) fn toward(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        let xy = [0, 1].map(|axis| mix(self.xy[axis], other.xy[axis]));
        Self { xy, z: mix(self.z, other.z), w: mix(self.w, other.w) }
    }

    /// The shares of the way to `other` that lie past the near plane and within `reach`. The near plane alone may leave
    /// a part behind the eye, which has no place on the screen.
    fn stretch_in_sight(self, other: Self, reach: [f64; 2]) -> [f64; 2] {
        let planes = self.insets(reach).into_iter().zip(other.insets(reach)).enumerate();
        planes.filter(|it| it.0 != FAR_PLANE).fold([0.0, 1.0], |[enter, leave], (_, (from, to))| {
            match (from < 0.0, to < 0.0) {
                (true, false) => [enter.max(from / (from - to)), leave],
                (false, true) => [enter, leave.min(from / (from - to))],
                _ => [enter, leave],
            }
        })
    }

    /// The line through two places. The other way round it is the exact negative, so a mesh has no cracks.
    #[inline]
    fn line_to(self, other: Self) -> Plane {
        let ([x0, y0], [x1, y1]) = (self.xy, other.xy);
        Plane([y0 * other.w - self.w * y1, self.w * x1 - x0 * other.w, x0 * y1 - y0 * x1])
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Figure {
    pub(super) vertices: [usize; 3],
    pub(super) places: [Place; 3],
    /// It covers what all of them hold. Each of a triangle's three lies opposite the corner of its index. A line has
    /// its two sides and then its two ends.
    pub(super) edges: [Plane; 4],
    /// Each corner's weight over its w. Their sum is one over the w of a point.
    pub(super) weights: [Plane; 3],
    /// As it is seen. A line and a point are not.
    pub(super) is_clockwise: bool,
}

const EVERYWHERE: Plane = Plane([0.0, 0.0, 1.0]);

impl Figure {
    /// One with no area has weights that are not finite.
    #[inline]
    pub(super) fn new(drawing: &Drawing, primitive: u32) -> Self {
        let vertices = drawing.corners_of(primitive);
        let places = vertices.map(|vertex| Place::of(drawing, vertex));
        let blank = Self { vertices, places, ..Self::default() };
        match drawing.state.primitive {
            Primitive::Triangle => blank.as_triangle(),
            Primitive::Line => blank.as_line(drawing.half()),
            Primitive::Point => blank.as_point(drawing.point_size(vertices[0])),
        }
    }

    #[inline]
    fn as_triangle(self) -> Self {
        let [a, b, c] = self.places;
        let lines = [b.line_to(c), c.line_to(a), a.line_to(b)];
        let volume = lines[0].0[2] * a.w + lines[1].0[2] * b.w + lines[2].0[2] * c.w;
        let is_clockwise = volume > 0.0;
        let [first, second, third] =
            lines.map(|it| it.scaled(if is_clockwise { 1.0 } else { -1.0 }));
        let (edges, inverse) = ([first, second, third, EVERYWHERE], 1.0 / volume);
        Self { edges, weights: lines.map(|it| it.scaled(inverse)), is_clockwise, ..self }
    }

    /// One pixel across its minor axis.
    fn as_line(self, half: [f64; 2]) -> Self {
        let [from, to, _] = self.places;
        let shares = from.stretch_in_sight(to, half.map(|it| it + LINE_FRINGE));
        let ends = shares.map(|share| from.toward(to, share));
        let [start, end] = ends.map(Place::on_screen);
        let [dx, dy] = [end[0] - start[0], end[1] - start[1]];
        let through_start = |a: f64, b: f64| Plane([a, b, -a * start[0] - b * start[1]]);
        let raised = |Plane([a, b, c]): Plane, by: f64| Plane([a, b, c + by]);
        let length = (dx * dx + dy * dy).sqrt();
        let along = through_start(dx / length, dy / length);
        let side = through_start(-dy, dx).scaled(1.0 / dx.abs().max(dy.abs()));
        let left = raised(along.scaled(-1.0), length);
        let weight = |of_start: f64, of_end: f64| {
            let (first, second) =
                (left.scaled(of_start / ends[0].w), along.scaled(of_end / ends[1].w));
            Plane([0, 1, 2].map(|at| (first.0[at] + second.0[at]) / length))
        };
        let weights = [
            weight(1.0 - shares[0], 1.0 - shares[1]),
            weight(shares[0], shares[1]),
            Plane::default(),
        ];
        let edges = [raised(side, 0.5), raised(side.scaled(-1.0), 0.5), along, left];
        Self { edges, weights, ..self }
    }

    fn as_point(self, size: f64) -> Self {
        let ([x, y], half) = (self.places[0].on_screen(), size / 2.0);
        let edges = [
            [1.0, 0.0, half - x],
            [-1.0, 0.0, half + x],
            [0.0, 1.0, half - y],
            [0.0, -1.0, half + y],
        ];
        let weights =
            [EVERYWHERE.scaled(1.0 / self.places[0].w), Plane::default(), Plane::default()];
        Self { edges: edges.map(Plane), weights, ..self }
    }

    pub(super) fn has_area(&self) -> bool {
        self.weights.iter().flat_map(|it| it.0).sum::<f64>().is_finite()
    }

    #[inline]
    pub(super) fn weights_at(&self, point: [f64; 2]) -> [f64; 3] {
        self.weights.map(|it| it.at(point))
    }

    #[inline]
    pub(super) fn depth_at(&self, point: [f64; 2]) -> f64 {
        dot(self.weights_at(point), self.places.map(|it| it.z))
    }

    /// What must not be negative in a fragment, at each corner: the distances from the near and the far plane, and the
    /// shader's own.
    pub(super) fn distances(&self, drawing: &Drawing) -> impl Iterator<Item = [f64; 3]> {
        let own = drawing.vertices.clip_distances.clone();
        let own = own.map(|scalar| self.vertices.map(|vertex| drawing.value(vertex, scalar)));
        [self.places.map(|it| it.z), self.places.map(|it| it.w - it.z)].into_iter().chain(own)
    }

    /// Those of them that cut it.
    pub(super) fn cuts(&self, drawing: &Drawing) -> Vec<[f64; 3]> {
        self.distances(drawing).filter(|all| all.iter().any(|&it| it < 0.0)).collect()
    }

    #[inline]
    pub(super) fn covers(&self, cuts: &[[f64; 3]], point: [f64; 2]) -> bool {
        self.edges.iter().all(|edge| edge.holds(point))
            && cuts.iter().all(|&cut| dot(self.weights_at(point), cut) >= 0.0)
    }
}

impl Drawing {
    pub(super) fn point_size(&self, vertex: usize) -> f64 {
        self.vertices.point_size.map_or(1.0, |scalar| self.value(vertex, scalar).max(1.0))
    }

    pub(super) fn is_front(&self, is_clockwise: bool) -> bool {
        self.state.primitive != Primitive::Triangle || is_clockwise == self.state.is_front_clockwise
    }

    pub(super) fn culls(&self, is_clockwise: bool) -> bool {
        let face = if self.is_front(is_clockwise) { Face::Front } else { Face::Back };
        self.state.primitive == Primitive::Triangle && self.state.cull == Some(face)
    }
}

#[inline]
pub(super) fn dot(one: [f64; 3], other: [f64; 3]) -> f64 {
    one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
}
