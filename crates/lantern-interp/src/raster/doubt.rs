//! Which samples a real rasteriser may cover otherwise.
//!
//! Each vertex has a *slack*: the error of its shader, and what snapping adds. An edge that passes within that of a
//! sample may pass it on either side, but it does the same for both of its triangles. So a sample has a few *ways*, one for
//! each choice of sides, and a mesh has no crack in any of them.
//!
//! <https://registry.khronos.org/vulkan/specs/latest/html/vkspec.html#primsrast-polygons-basic>

use std::collections::HashMap;

use itertools::Itertools;
use lantern_sampling::Primitive;
use rayon::prelude::*;

use super::Drawing;
use super::bins::{Bins, Entry};
use super::figure::{Figure, Place};
use super::varying::Stance;
use crate::Profile;

/// The bits below a pixel that rasterisers keep. With more, a vertex moves less than with the last of these.
const SUBPIXEL_BITS: [u32; 5] = [4, 5, 6, 7, 8];
/// The roundings on the way from clip space to the screen, in units of the last place.
const PROJECTION: f64 = 3.0 * f32::EPSILON as f64;
/// A primitive that may move by more pixels than this is taken to be anywhere.
const MOST_STRAY: f64 = 64.0;
/// The ways of a sample are listed if it has no more, and if they come from no more choices.
pub(super) const MOST_WAYS: usize = 4;
const MOST_CHOICES: usize = 5;

pub(super) struct Doubts {
    pub(super) profile: Profile,
    /// Beside each value of the vertices.
    pub(super) errors: Vec<f64>,
    /// For each vertex, how far its x and y may be off, before they are divided by its w.
    pub(super) slacks: Vec<[f64; 2]>,
    /// How far snapping moves a corner that clipping has made.
    snap: f64,
    /// For each vertex, the first that is in the same place on every GPU.
    twins: Vec<u32>,
    pub(super) bins: Bins,
    pub(super) is_astray: bool,
}

impl Doubts {
    pub(super) fn new(drawing: &Drawing, profile: Profile) -> Self {
        let (errors, stride) = ((drawing.vertices.errors)(profile), drawing.vertices.stride);
        let of_position = |all: &[f64], vertex: usize| -> [f64; 4] {
            std::array::from_fn(|at| all[vertex * stride + drawing.vertices.position + at])
        };
        let (vertices, mut firsts) = (0..errors.len() / stride, HashMap::new());
        let twin = |vertex: usize| {
            let key = [&drawing.vertices.values, &errors]
                .map(|it| of_position(it, vertex).map(|it| (it as f32 + 0.0).to_bits()));
            *firsts.entry(key).or_insert(vertex as u32)
        };
        let slack = |vertex| {
            slack(drawing, profile, Place::of(drawing, vertex), of_position(&errors, vertex))
        };
        let mut doubts = Self {
            slacks: vertices.clone().into_par_iter().map(slack).collect(),
            twins: vertices.map(twin).collect(),
            snap: if profile == Profile::Typical { 1.0 / 32.0 } else { 1.0 / 16.0 },
            profile,
            errors,
            bins: Bins::default(),
            is_astray: false,
        };
        let entries =
            (0..drawing.primitives()).into_par_iter().filter_map(|it| doubts.entry(drawing, it));
        let bins = entries.collect::<Option<Vec<_>>>().and_then(|all| Bins::new(drawing, &all));
        (doubts.is_astray, doubts.bins) = (bins.is_none(), bins.unwrap_or_default());
        doubts
    }

    /// None if no GPU draws it, and `Some(None)` if it may be anywhere.
    #[expect(
        clippy::option_option,
        reason = "`filter_map` takes the outer, and `collect` the inner"
    )]
    fn entry(&self, drawing: &Drawing, primitive: u32) -> Option<Option<Entry>> {
        let figure = Figure::new(drawing, primitive);
        let slack = figure.vertices.map(|it| self.slacks[it][0].max(self.slacks[it][1]));
        if !(figure.places.iter().all(|it| it.is_finite()) && slack.iter().all(|it| it.is_finite()))
        {
            return Some(None);
        }
        let corners = figure.vertices.map(|it| self.twins[it]);
        let is_collapsed =
            (1..drawing.state.primitive as usize).any(|at| corners[..at].contains(&corners[at]));
        let is_culled = drawing.culls(figure.is_clockwise) && !Stance::is_sliver(&figure, self);
        (!is_collapsed && !is_culled).then_some(())?;
        let cut = if is_clipped(drawing, &figure.places) { self.snap } else { 0.0 };
        let slack = [0, 1, 2].map(|at| slack[at] + cut * figure.places[at].w.abs());
        let (entry, stray) = Entry::new(drawing, (primitive, &figure), slack)?;
        Some((stray <= MOST_STRAY).then_some(entry))
    }

    /// What a figure may do at a point. None if it surely misses.
    pub(super) fn claim(
        &self,
        drawing: &Drawing,
        (primitive, figure): (u32, &Figure),
        point: [f64; 2],
    ) -> Option<Claim> {
        let is_plain = figure.has_area()
            && !drawing.culls(figure.is_clockwise)
            && figure.covers(&figure.cuts(drawing), point);
        let stance = Stance::new(drawing, figure, self, point);
        let mut claim = match drawing.state.primitive {
            Primitive::Triangle => self.claim_of_triangle(drawing, figure, point),
            Primitive::Line | Primitive::Point => {
                self.claim_of_stroke(drawing, figure, &stance, point)?
            }
        };
        for (index, distances) in figure.distances(drawing).enumerate() {
            let errors = figure.vertices.map(|it| self.error_of_distance(drawing, it, index));
            // A sky is put on the far plane by the very same number.
            if (0..3).all(|at| distances[at] == 0.0 || distances[at] > errors[at]) {
                continue;
            }
            let inset = stance.across_screen(figure, distances, errors);
            let spread = inset.spread() + 2.0 * self.snap * stance.steepness(figure, distances);
            let is_behind = (0..3).all(|at| distances[at] < -errors[at]) || inset.value < -spread;
            (!is_behind).then_some(())?;
            claim.is_open |= spread.is_nan() || inset.value <= spread;
        }
        (claim.primitive, claim.is_plain) = (primitive, is_plain);
        (is_plain || claim.may_cover()).then_some(claim)
    }

    /// Each corner's part in the error of `value`, which is a component of the position, or else 1, over w.
    #[inline]
    pub(super) fn errors_over_w(
        &self,
        Drawing { vertices, .. }: &Drawing,
        figure: &Figure,
        component: Option<usize>,
        value: f64,
    ) -> [f64; 3] {
        figure.vertices.map(|vertex| {
            let own = &self.errors[vertex * vertices.stride + vertices.position..];
            component.map_or(0.0, |it| own[it]) + value.abs() * own[3]
        })
    }

    fn error_of_distance(&self, drawing: &Drawing, vertex: usize, index: usize) -> f64 {
        let (own, vertices) = (&self.errors[vertex * drawing.vertices.stride..], &drawing.vertices);
        match index {
            0 => own[vertices.position + 2],
            1 => own[vertices.position + 2] + own[vertices.position + 3],
            _ => own[vertices.clip_distances.start + index - 2],
        }
    }

    fn claim_of_triangle(&self, drawing: &Drawing, figure: &Figure, point: [f64; 2]) -> Claim {
        let side = |corner: usize| {
            let ends = [(corner + 1) % 3, (corner + 2) % 3];
            let (edge, places) = (figure.edges[corner], ends.map(|at| figure.places[at]));
            let [from, to] =
                places.map(|it| [0, 1].map(|axis| (it.xy[axis] - point[axis] * it.w).abs()));
            let [of_from, of_to] = ends.map(|at| self.slacks[figure.vertices[at]]);
            // The edge function is the cross product of the two ends, as seen from the point.
            let crossed = |one: [f64; 2], other: [f64; 2]| one[0] * other[1] + one[1] * other[0];
            let cut = if is_clipped(drawing, &places) { self.snap } else { 0.0 };
            let margin = crossed(from, of_to)
                + crossed(to, of_from)
                + crossed(of_from, of_to)
                + cut * (edge.0[0].abs() + edge.0[1].abs());
            let [first, second] = ends.map(|at| self.twins[figure.vertices[at]]);
            match edge.at(point) {
                value if value.abs() > margin => Side::Known((value > 0.0) == figure.is_clockwise),
                _ => {
                    Side::Chosen(Choice::Edge(first.min(second), first.max(second)), first < second)
                }
            }
        };
        let is_sliver = Stance::is_sliver(figure, self);
        let winding = |it: bool| !drawing.culls(it) && (is_sliver || it == figure.is_clockwise);
        Claim { sides: [0, 1, 2].map(side), windings: [false, true].map(winding), ..Claim::SURE }
    }

    /// A line may be a row of diamonds, a parallelogram or a rectangle, and so has wide margins.
    fn claim_of_stroke(
        &self,
        drawing: &Drawing,
        figure: &Figure,
        stance: &Stance,
        point: [f64; 2],
    ) -> Option<Claim> {
        let is_line = drawing.state.primitive == Primitive::Line;
        let is_clipped = is_clipped(drawing, &figure.places);
        let size_error = drawing.vertices.point_size.filter(|_| !is_line).map_or(0.0, |scalar| {
            self.errors[figure.vertices[0] * drawing.vertices.stride + scalar]
        });
        // The corners of a quad are snapped, and not its middle.
        let shifts = [0, 1].map(|axis| stance.first_order_shift(axis) + self.snap);
        let [a, b, _] = figure.edges[0].0;
        let widening = if is_line { ((a * a + b * b).sqrt() - 1.0) / 2.0 } else { 0.0 };
        let is_at_border = (0..2).any(|axis| point[axis].abs() > drawing.half()[axis] - 1.25);
        let mut is_open = !figure.has_area() || is_clipped && (is_at_border || !is_line);
        for (at, edge) in figure.edges.iter().enumerate() {
            let shift = edge.0[0].abs() * shifts[0] + edge.0[1].abs() * shifts[1] + size_error;
            let (value, inner) =
                (edge.at(point), shift + if is_line && at > 1 { 0.75 } else { 0.0 });
            (value.is_nan() || value >= -inner - widening).then_some(())?;
            is_open |= value <= inner;
        }
        Some(Claim { is_open, ..Claim::SURE })
    }
}

/// `errors` are those of x, y, z and w.
fn slack(drawing: &Drawing, profile: Profile, place: Place, errors: [f64; 4]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let (half, w) = (drawing.half()[axis], place.w.abs());
        let own =
            half * (errors[axis] + errors[3]) + PROJECTION * (place.xy[axis].abs() + half * w);
        let (at, error) = (
            place.on_screen()[axis] + half,
            own / w * (1.0 + place.on_screen()[axis].abs() / half),
        );
        let snapped = SUBPIXEL_BITS.map(|bits| {
            let steps = f64::from(1 << bits);
            let [low, high] = [at - error, at + error].map(|it| it * steps);
            let [low, high] = match profile {
                Profile::Typical => [(low - 0.5).ceil(), (high + 0.5).floor()],
                Profile::Conformant => [low.floor(), high.ceil()],
            };
            (at - low / steps).max(high / steps - at)
        });
        // What lies in the eye's plane is not snapped, and `max` drops its NaN.
        snapped.into_iter().fold(own, |most, it| most.max((it * w).min(own + w / 16.0)))
    })
}

/// Whether a clipper makes new corners for these.
pub(super) fn is_clipped(drawing: &Drawing, places: &[Place]) -> bool {
    places.iter().flat_map(|it| it.insets(drawing.half())).any(|inset| inset < 0.0)
}

/// Something that a rasteriser may decide either way.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// On which side of the edge between two vertices the sample lies.
    Edge(u32, u32),
    /// Whether a primitive reaches it, for any other reason.
    Own(u32),
}

/// Whether an edge goes clockwise round a sample.
#[derive(Clone, Copy)]
enum Side {
    Known(bool),
    /// It does if the choice comes out as this.
    Chosen(Choice, bool),
}

/// When a primitive covers a sample.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    primitive: u32,
    sides: [Side; 3],
    /// Whether it is drawn if its edges all go anticlockwise, and if they all go clockwise.
    windings: [bool; 2],
    /// Whether it has a choice of its own.
    is_open: bool,
    is_plain: bool,
}

impl Claim {
    const SURE: Self = Self {
        primitive: 0,
        sides: [Side::Known(true); 3],
        windings: [false, true],
        is_open: false,
        is_plain: false,
    };

    fn choices(&self) -> impl Iterator<Item = Choice> {
        let of_side = |side| match side {
            Side::Chosen(choice, _) => Some(choice),
            Side::Known(_) => None,
        };
        self.sides
            .into_iter()
            .filter_map(of_side)
            .chain(self.is_open.then_some(Choice::Own(self.primitive)))
    }

    fn covers_if(&self, is_clockwise: impl Fn(Side, bool) -> bool) -> bool {
        let is_round = |it: bool| self.sides.iter().all(|&side| is_clockwise(side, it) == it);
        [false, true].into_iter().any(|it| self.windings[usize::from(it)] && is_round(it))
    }

    fn may_cover(&self) -> bool {
        self.covers_if(|side, wanted| if let Side::Known(known) = side { known } else { wanted })
    }

    fn covers(&self, outcome: impl Fn(Choice) -> bool) -> bool {
        let side = |side, _| match side {
            Side::Known(known) => known,
            Side::Chosen(choice, wanted) => outcome(choice) == wanted,
        };
        self.covers_if(side) && (!self.is_open || outcome(Choice::Own(self.primitive)))
    }
}

/// The ways of one sample. The first is the plain one.
pub(super) struct Ways {
    /// None if they are too many to list. There are then two, and each claim may take either.
    pub(super) count: Option<u8>,
    /// For each claim, a bit for each way in which it covers the sample. The last way's fills the byte.
    pub(super) covers: Vec<u8>,
}

impl Ways {
    pub(super) fn new(claims: &[Option<Claim>]) -> Self {
        let mut choices = Vec::new();
        for choice in claims.iter().flatten().flat_map(Claim::choices) {
            choices.extend(
                (choices.len() <= MOST_CHOICES && !choices.contains(&choice)).then_some(choice),
            );
        }
        let way = |covers: &dyn Fn(&Claim) -> bool| {
            claims.iter().map(|it| it.as_ref().is_some_and(covers)).collect_vec()
        };
        let mut ways = vec![way(&|it| it.is_plain)];
        for outcomes in
            (0..1_u32 << choices.len()).take_while(|_| (1..=MOST_CHOICES).contains(&choices.len()))
        {
            let outcome = |choice| {
                choices
                    .iter()
                    .position(|&it| it == choice)
                    .is_some_and(|at| outcomes >> at & 1 == 1)
            };
            let way = way(&|it| it.covers(outcome));
            ways.extend((!ways.contains(&way)).then_some(way));
        }
        let count =
            (choices.len() <= MOST_CHOICES && ways.len() <= MOST_WAYS).then_some(ways.len() as u8);
        if count.is_none() {
            ways.truncate(1);
            ways.push(way(&|it| it.is_plain != it.choices().next().is_some()));
        }
        let bits = |claim: usize| {
            (0..8).map(|way: usize| u8::from(ways[way.min(ways.len() - 1)][claim]) << way).sum()
        };
        Self { count, covers: (0..claims.len()).map(bits).collect() }
    }
}
