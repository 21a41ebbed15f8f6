//! The depth and the varyings of the fragment that a lane has come to.

use itertools::Itertools;
use lantern_sampling::{Compare, SAMPLE_OFFSETS};

use super::{Cursor, Lane};
use crate::Profile;
use crate::raster::doubt::{Doubts, is_clipped};
use crate::raster::figure::{Figure, dot};
use crate::raster::varying::{Stance, shares};
use crate::raster::{Estimate, SAMPLE_REACH, Site, Varying};

/// As an offset in a pixel.
const CENTRE: [f64; 2] = [0.0; 2];

impl Cursor<'_> {
    /// What the depth test sees of a sample.
    #[inline]
    pub(crate) fn depth(&self, lane: usize, sample: usize) -> Estimate {
        let (own, Lane { pixel, figure, .. }) = (self.own_depth(lane, sample), &self.lanes[lane]);
        if !self.raster.has_ties {
            return own;
        }
        let stored = Estimate::around(self.depth_before(lane), 0.0);
        let tied = figure.biased((self.drawing, self.doubts), self.drawing.further_bias(), stored);
        match (own.value - tied.value).abs() {
            gap if gap > own.spread() => own,
            _ if !self.lists_ways || self.raster.earlier_surfaces_at(*pixel) == 1 => tied,
            gap => Estimate::around(tied.value, gap + own.spread()),
        }
    }

    #[inline]
    pub(in crate::raster) fn own_depth(&self, lane: usize, sample: usize) -> Estimate {
        let point = self.drawing.sample_point(self.lanes[lane].pixel, sample);
        let estimate = self.over_w(lane, (point, [0.0; 2]), Some(2));
        // A sample that is covered lies among the corners, however thin they make it.
        let figure = &self.lanes[lane].figure;
        let depths = || figure.places.map(|it| if it.w > 0.0 { it.z / it.w } else { f64::NAN });
        self.biased(figure, self.among_corners(figure, estimate, depths))
    }

    #[inline]
    fn biased(&self, figure: &Figure, depth: Estimate) -> Estimate {
        figure.biased((self.drawing, self.doubts), self.drawing.state.depth_bias, depth)
    }

    /// A component of the position, or else 1, over w.
    #[inline]
    fn over_w(
        &self,
        lane: usize,
        (point, reach): ([f64; 2], [f64; 2]),
        component: Option<usize>,
    ) -> Estimate {
        let figure = &self.lanes[lane].figure;
        let values = figure.places.map(|it| component.map_or(1.0, |_| it.z));
        let value = dot(figure.weights_at(point), values);
        let Some(doubts) = self.doubts else { return Estimate::around(value, 0.0) };
        let errors = doubts.errors_over_w(self.drawing, figure, component, value);
        let estimate =
            self.stance(lane, doubts, (point, reach)).across_screen(figure, values, errors);
        // Layers of a flat picture are given one depth, and a GPU keeps that.
        let is_level = errors == [0.0; 3]
            && figure.places.iter().all(|it| it.w == 1.0)
            && values.iter().all_equal();
        if is_level && component.is_some() { Estimate::around(values[0], 0.0) } else { estimate }
    }

    #[inline]
    fn stance(&self, lane: usize, doubts: &Doubts, (point, reach): ([f64; 2], [f64; 2])) -> Stance {
        let own = &self.lanes[lane];
        match point == self.drawing.centre(own.pixel) {
            true => own.stance.loosened(reach),
            false => Stance::new(self.drawing, &own.figure, doubts, point).loosened(reach),
        }
    }

    /// In place of an estimate that has no bound. What is clipped may be covered by its new corners, and yet be
    /// interpolated from its old ones.
    #[inline]
    fn among_corners(
        &self,
        figure: &Figure,
        estimate: Estimate,
        values: impl Fn() -> [f64; 3],
    ) -> Estimate {
        if self.doubts.is_none()
            || estimate.spread().is_finite()
            || is_clipped(self.drawing, &figure.places)
        {
            return estimate;
        }
        let values = values();
        let value = if estimate.value.is_finite() { estimate.value } else { values[0] };
        let furthest = values.iter().map(|it| (it - value).abs() + it.abs() / 256.0);
        Estimate::around(value, furthest.max_by(f64::total_cmp).unwrap_or(0.0))
    }

    /// The plain value alone, which is all that most runs need.
    #[inline]
    pub(crate) fn value(&self, lane: usize, varying: Varying) -> f64 {
        let own = &self.lanes[lane];
        match varying {
            Varying::Smooth { scalar, is_perspective: true, site }
                if self.drawing.state.samples == 1 || site == Site::Centre =>
            {
                dot(own.shares, self.values(&own.figure, scalar))
            }
            _ => self.estimate(lane, varying).value,
        }
    }

    /// Of a scalar of the vertices, at each corner.
    #[inline]
    fn values(&self, &Figure { vertices: [a, b, c], .. }: &Figure, scalar: usize) -> [f64; 3] {
        let value = |vertex| self.drawing.value(vertex, scalar);
        [value(a), value(b), value(c)]
    }

    /// Likewise.
    #[inline]
    fn errors(&self, &Figure { vertices: [a, b, c], .. }: &Figure, scalar: usize) -> [f64; 3] {
        let stride = self.drawing.vertices.stride;
        let error =
            |vertex: usize| self.doubts.map_or(0.0, |it| it.errors[vertex * stride + scalar]);
        [error(a), error(b), error(c)]
    }

    #[inline]
    fn in_perspective(&self, lane: usize, scalar: usize, site: Site) -> Estimate {
        let (own, place) = (&self.lanes[lane], self.place_of(lane, site));
        let (values, errors) = (self.values(&own.figure, scalar), self.errors(&own.figure, scalar));
        let Some(doubts) = self.doubts else {
            return Estimate::around(dot(shares(own.figure.weights_at(place.0)), values), 0.0);
        };
        let perspective = || self.stance(lane, doubts, place).perspective(&own.figure);
        if self.drawing.state.samples > 1 {
            return perspective().estimate(values, errors);
        }
        let estimate = own.perspective.get_or_init(perspective).estimate(values, errors);
        if self.has_helpers || estimate.rest.is_finite() {
            return estimate;
        }
        let among = self.among_corners(&own.figure, estimate, || values);
        Estimate { rest: among.rest + errors.iter().sum::<f64>(), ..among }
    }

    fn on_screen(&self, lane: usize, scalar: usize, site: Site) -> Estimate {
        let (figure, place) = (&self.lanes[lane].figure, self.place_of(lane, site));
        let (values, ws) = (self.values(figure, scalar), figure.places.map(|it| it.w));
        let weights = figure.weights_at(place.0);
        let value = dot(weights, [0, 1, 2].map(|at| values[at] * ws[at])) / dot(weights, ws);
        let Some(doubts) = self.doubts else { return Estimate::around(value, 0.0) };
        let errors = [scalar, self.drawing.vertices.position + 3].map(|it| self.errors(figure, it));
        Estimate { value, ..self.stance(lane, doubts, place).linear(figure, values, errors) }
    }

    #[inline]
    pub(crate) fn estimate(&self, lane: usize, varying: Varying) -> Estimate {
        let (drawing, Lane { pixel, fragment, figure, stance, .. }) =
            (self.drawing, &self.lanes[lane]);
        let exact = |value: f64| Estimate::around(value, 0.0);
        match varying {
            Varying::Smooth { scalar, is_perspective: true, site } => {
                self.in_perspective(lane, scalar, site)
            }
            Varying::Smooth { scalar, site, .. } => self.on_screen(lane, scalar, site),
            Varying::Flat { scalar, is_either } => {
                let ([first, _, last], [own, _, other]) =
                    (self.values(figure, scalar), self.errors(figure, scalar));
                Estimate::around(
                    first,
                    if is_either { own.max((last - first).abs() + other) } else { own },
                )
            }
            Varying::Position(axis @ (0 | 1)) => {
                let (point, reach) = self.place_of(lane, Site::Centre);
                Estimate::around(point[axis] + drawing.half()[axis], reach[axis])
            }
            Varying::Position(component) => {
                // With several samples, the depth and the w may be those of any.
                let reach = [if drawing.state.samples > 1 { SAMPLE_REACH } else { 0.0 }; 2];
                let place = (drawing.centre(*pixel), reach);
                if component == 3 {
                    return self.over_w(lane, place, None);
                }
                // The shader may see its depth with the bias or without.
                let biased = self.biased(figure, self.over_w(lane, place, Some(2)));
                Estimate {
                    rest: biased.rest + figure.bias(drawing.state.depth_bias).abs(),
                    ..biased
                }
            }
            Varying::PointCoord(axis) => {
                let (size, offset) = (
                    drawing.point_size(figure.vertices[0]),
                    figure.edges[2 * axis].at(drawing.centre(*pixel)),
                );
                Estimate::around(
                    offset / size,
                    (stance.first_order_shift(axis) + 1.0 / 16.0) / size,
                )
            }
            Varying::FrontFacing => {
                let may_turn = self.doubts.is_some_and(|it| Stance::is_sliver(figure, it))
                    && drawing.state.cull.is_none();
                let is_front =
                    drawing.state.cull.map_or(drawing.is_front(figure.is_clockwise), |_| {
                        drawing.is_front(drawing.culls(false))
                    });
                Estimate::around(is_front.into(), may_turn.into())
            }
            Varying::SampleIndex => exact(fragment.sample.unwrap_or(0).into()),
            Varying::SampleMask => {
                let mask = drawing
                    .samples()
                    .map(|it| u32::from(fragment.covers[it] & 1) << it)
                    .sum::<u32>();
                let is_sure = fragment.covers.iter().all(|&it| it == 0 || it == u8::MAX)
                    && !is_clipped(drawing, &figure.places);
                Estimate::around(
                    mask.into(),
                    if is_sure || drawing.state.samples == 1 && mask == 1 { 0.0 } else { 15.0 },
                )
            }
            Varying::PrimitiveIndex => {
                exact((fragment.primitive % (drawing.primitives() / drawing.instances)).into())
            }
        }
    }

    /// The plain point at which a varying is taken, and how far along each axis a GPU's may be from it.
    #[inline]
    fn place_of(&self, lane: usize, site: Site) -> ([f64; 2], [f64; 2]) {
        let Lane { pixel, fragment, .. } = &self.lanes[lane];
        let (offset, reach) =
            match (site, fragment.sample.map(|it| SAMPLE_OFFSETS[usize::from(it)])) {
                _ if self.drawing.state.samples == 1 => (CENTRE, [0.0; 2]),
                (Site::Centre, None) => (CENTRE, [0.0; 2]),
                (Site::Centre, Some(sample)) => (CENTRE, sample.map(f64::abs)),
                (Site::Sample, Some(sample)) => (sample, [0.0; 2]),
                (Site::Centroid, Some(sample)) => (sample, [0.75; 2]),
                (Site::Centroid | Site::Sample, None) => self.centroid(lane),
            };
        ([0, 1].map(|axis| self.drawing.centre(*pixel)[axis] + offset[axis]), reach)
    }

    /// From the pixel's centre, with its reach. One GPU takes the first sample that is covered, another their mean,
    /// and a third the centre if that is covered. Vulkan allows any covered point.
    fn centroid(&self, lane: usize) -> ([f64; 2], [f64; 2]) {
        let (drawing, Lane { pixel, fragment, figure, .. }) = (self.drawing, &self.lanes[lane]);
        let offsets = |test: fn(u8) -> bool| {
            let all = SAMPLE_OFFSETS.into_iter().zip(fragment.covers);
            all.filter(move |it| test(it.1)).map(|it| it.0)
        };
        let plain = || offsets(|it| it & 1 == 1);
        let mean = [0, 1]
            .map(|axis| plain().map(|it| it[axis]).sum::<f64>() / plain().count().max(1) as f64);
        let Some(doubts) = self.doubts else { return (mean, [0.0; 2]) };
        if doubts.profile == Profile::Conformant {
            return (mean, mean.map(|it| it.abs() + 0.5));
        }
        let sure = offsets(|it| it == u8::MAX).count();
        if sure == 4 && !is_clipped(drawing, &figure.places) && !self.may_be_hidden(lane, doubts) {
            return (mean, [0.0; 2]);
        }
        let may_help = sure == 0 && self.has_helpers;
        let may_take_centre = may_help
            || doubts
                .claim(drawing, (fragment.primitive, figure), drawing.centre(*pixel))
                .is_some();
        let samples = if may_help { offsets(|_| true) } else { offsets(|it| it != 0) };
        let others = samples.chain(may_take_centre.then_some(CENTRE));
        let reach = [0, 1]
            .map(|axis| others.clone().map(|it| (it[axis] - mean[axis]).abs()).fold(0.0, f64::max));
        (mean, reach)
    }

    /// Whether an early depth test may take samples from a lane's fragment, and so move its centroid.
    fn may_be_hidden(&self, lane: usize, doubts: &Doubts) -> bool {
        let (drawing, own) = (self.drawing, &self.lanes[lane]);
        let Some(test) = drawing.state.depth else { return false };
        let centre = drawing.centre(own.pixel);
        let depths = |figure: &Figure| {
            let errors = doubts.errors_over_w(drawing, figure, Some(2), figure.depth_at(centre));
            let stance = Stance::new(drawing, figure, doubts, centre).loosened([SAMPLE_REACH; 2]);
            self.biased(figure, stance.across_screen(figure, figure.places.map(|it| it.z), errors))
        };
        let depth = depths(&own.figure);
        let surely_passes = |stored: Estimate| {
            let is_apart = (depth.value - stored.value).abs() > depth.spread() + stored.spread();
            test.compare == Compare::Always
                || is_apart && test.compare.passes(depth.value.total_cmp(&stored.value))
        };
        let earlier = self.fragments[own.first..own.pending.start - 1]
            .iter()
            .filter(|it| test.writes && it.covers != [0; 4])
            .map(|it| depths(&Figure::new(drawing, it.primitive)));
        !earlier.chain([Estimate::around(self.depth_before(lane), 0.0)]).all(surely_passes)
    }
}
