//! A triangle's edge functions, in exact integers.

use std::ops::Range;

use crate::{Contender, Pixel, Q30, Subpixel, Vertex};

/// Fraction bits of a [`Point`]: those of a vertex, and eight more for points beside a pixel's centre.
const POINT_BITS: u32 = Subpixel::FRAC_NBITS + 8;

/// A place on the screen, in pixels with [`POINT_BITS`] fraction bits.
#[derive(Clone, Copy)]
pub(super) struct Point([i64; 2]);

impl Point {
    pub(super) fn centre_of(pixel: Pixel) -> Self {
        Self([pixel.x, pixel.y].map(|index| (2 * i64::from(index) + 1) << (POINT_BITS - 1)))
    }

    fn moved(self, right: Q30, down: Q30) -> Self {
        Self([self.0[0] + Self::units(right), self.0[1] + Self::units(down)])
    }

    fn units(pixels: Q30) -> i64 {
        pixels.to_bits() >> (Q30::FRAC_NBITS - POINT_BITS)
    }
}

/// a·x + b·y + c, which is positive on the triangle's side.
#[derive(Clone, Copy)]
struct Edge {
    a: i64,
    b: i64,
    c: i64,
}

impl Edge {
    #[inline]
    fn new(from: &Vertex, to: &Vertex) -> Self {
        let at = |vertex: &Vertex, axis: usize| i64::from(vertex.position[axis].to_bits());
        let (x0, y0, x1, y1) = (at(from, 0), at(from, 1), at(to, 0), at(to, 1));
        Self {
            a: y0 - y1,
            b: x1 - x0,
            c: (x0 * y1 - x1 * y0) << (POINT_BITS - Subpixel::FRAC_NBITS),
        }
    }

    fn at(&self, Point([x, y]): Point) -> i64 {
        self.a * x + self.b * y + self.c
    }

    /// The least value that counts as inside: a left or top edge owns the points on it.
    fn threshold(&self) -> i64 {
        i64::from(!(self.a > 0 || self.a == 0 && self.b > 0))
    }
}

/// How much of a rectangle a triangle covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    None,
    Unsure,
    All,
}

/// A triangle, ready to be asked about points.
pub(super) struct Edges {
    /// Each lies opposite the corner of the same index.
    edges: [Edge; 3],
    /// The sum of the three edge functions, anywhere.
    area: i64,
    depths: [i64; 3],
}

impl Edges {
    /// `None` for a triangle without area.
    #[inline]
    pub(super) fn new([first, second, third]: [&Vertex; 3]) -> Option<Self> {
        let mut edges =
            [Edge::new(second, third), Edge::new(third, first), Edge::new(first, second)];
        let area: i64 = edges.iter().map(|edge| edge.c).sum();
        if area < 0 {
            for Edge { a, b, c } in &mut edges {
                (*a, *b, *c) = (-*a, -*b, -*c);
            }
        }
        let depth = |vertex: &Vertex| i64::from(vertex.depth.to_bits());
        let depths = [depth(first), depth(second), depth(third)];
        (area != 0).then_some(Self { edges, area: area.abs(), depths })
    }

    /// Whether it covers a point, and each corner of the square that reaches `reach` pixels from
    /// there, by the top-left rule. `None` if it is sure to miss that square.
    #[inline]
    pub(super) fn covers_around(
        &self,
        point: Point,
        reach: Q30,
    ) -> Option<[bool; Contender::POINTS]> {
        let mut covers = [true; Contender::POINTS];
        for edge in &self.edges {
            let (at, [right, down]) =
                (edge.at(point), [edge.a, edge.b].map(|it| it * Point::units(reach)));
            let most = right.abs() + down.abs();
            if at + most < 0 {
                return None;
            }
            if at <= most {
                let steps = [0, -right - down, right - down, down - right, right + down];
                for (covers, step) in covers.iter_mut().zip(steps) {
                    *covers &= at + step >= edge.threshold();
                }
            }
        }
        Some(covers)
    }

    /// How much it covers of the rectangle that reaches `reach` past the centres of two pixels.
    pub(super) fn coverage(&self, [first, last]: [Pixel; 2], reach: Q30) -> Coverage {
        let Point([left, top]) = Point::centre_of(first).moved(-reach, -reach);
        let Point([right, bottom]) = Point::centre_of(last).moved(reach, reach);
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
        let sides = self.edges.map(|edge| corners.map(|corner| edge.at(Point(corner)).signum()));
        if sides.contains(&[-1; 4]) {
            Coverage::None
        } else if sides == [[1; 4]; 3] {
            Coverage::All
        } else {
            Coverage::Unsure
        }
    }

    /// Those of `columns` in row `y` whose centres it covers.
    pub(super) fn span(&self, y: u32, columns: Range<u32>) -> Range<u32> {
        let (mut start, mut end) = (i64::from(columns.start), i64::from(columns.end));
        for edge in &self.edges {
            let margin = edge.at(Point::centre_of(Pixel { x: 0, y })) - edge.threshold();
            let step = edge.a << POINT_BITS;
            let (first_inside, last_inside) =
                (margin + step * start >= 0, margin + step * (end - 1) >= 0);
            match (first_inside, last_inside) {
                (true, true) => {}
                (false, false) => return 0..0,
                (false, true) => start = (step - 1 - margin) / step,
                (true, false) => end = margin / -step + 1,
            }
        }
        start as u32..end as u32
    }

    /// The bits of the depth at a point that it covers, or of its plane's at any other.
    pub(super) fn depth(&self, point: Point) -> i64 {
        let weighted = |corner: usize| {
            i128::from(self.edges[corner].at(point)) * i128::from(self.depths[corner])
        };
        ((weighted(0) + weighted(1) + weighted(2)) / i128::from(self.area)) as i64
    }

    /// The least and the greatest depth among its points within `reach` pixels of this one.
    pub(super) fn depth_range(&self, point: Point, reach: Q30) -> [i64; 2] {
        let [a, b, c] = self.depths;
        let corners = [(-reach, -reach), (reach, -reach), (-reach, reach), (reach, reach)];
        let depths = corners.map(|(right, down)| {
            self.depth(point.moved(right, down)).clamp(a.min(b).min(c), a.max(b).max(c))
        });
        depths
            .into_iter()
            .fold([i64::MAX, i64::MIN], |[low, high], depth| [low.min(depth), high.max(depth)])
    }
}
