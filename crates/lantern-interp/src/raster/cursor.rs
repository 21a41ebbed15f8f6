//! The fragments of a batch's pixels, which each lane takes one after another.

use std::ops::Range;

use itertools::Itertools;
use lantern_sampling::{Compare, SAMPLE_OFFSETS};

use super::coverage::shift;
use super::doubt::{Doubts, Ways, is_clipped};
use super::figure::{Figure, dot};
use super::varying::Stance;
use super::{Drawing, Estimate, Raster, SAMPLE_REACH, Site, Varying};
use crate::Profile;

/// As an offset in a pixel.
const CENTRE: [f64; 2] = [0.0; 2];

/// How much a machine wants to know.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// The plain fragments that may be seen, and their plain values.
    Values,
    /// The same, with their errors.
    Errors(Profile),
    /// Every fragment that some rasteriser has, with its errors.
    Ways(Profile),
}

/// A primitive at a pixel, which it need not cover.
#[derive(Clone, Copy, Default)]
struct Fragment {
    primitive: u32,
    /// For each sample, as [`Ways::covers`] has it.
    covers: [u8; 4],
    /// The one that is shaded, if each is.
    sample: Option<u8>,
}

#[derive(Default)]
struct Lane {
    pixel: [u32; 2],
    /// Where its fragments begin.
    first: usize,
    /// Those that are yet to come.
    pending: Range<usize>,
    ways: [Option<u8>; 4],
    fragment: Fragment,
    figure: Figure,
    /// At the pixel's centre, in perspective.
    shares: [f64; 3],
    stance: Stance,
}

pub(crate) struct Cursor<'a> {
    raster: &'a Raster,
    drawing: &'a Drawing,
    doubts: Option<&'a Doubts>,
    lists_ways: bool,
    /// Whether each four lanes are a quad, whose pixels help each other with derivatives.
    has_helpers: bool,
    fragments: Vec<Fragment>,
    lanes: Vec<Lane>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(raster: &'a Raster, detail: Detail, has_helpers: bool) -> Self {
        let doubts = match detail {
            Detail::Values => raster.has_ties.then(|| raster.doubts(Profile::Typical)),
            Detail::Errors(profile) | Detail::Ways(profile) => Some(raster.doubts(profile)),
        };
        let lists_ways =
            matches!(detail, Detail::Ways(_)) && doubts.is_some_and(|it| !it.is_astray);
        let (fragments, lanes) = Default::default();
        Self { raster, drawing: &raster.drawing, doubts, lists_ways, has_helpers, fragments, lanes }
    }

    /// Begins a batch.
    pub(crate) fn start(&mut self, pixels: impl ExactSizeIterator<Item = [u32; 2]>) {
        self.fragments.clear();
        self.lanes.resize_with(pixels.len(), Lane::default);
        for (lane, pixel) in pixels.enumerate() {
            let first = self.fragments.len();
            self.lanes[lane].ways = [Some(1); 4];
            match self.doubts.filter(|_| self.lists_ways) {
                Some(doubts) => self.lanes[lane].ways = self.list_all(doubts, pixel),
                None => self.list_plain(pixel),
            }
            if self.drawing.is_per_sample {
                let whole = self.fragments.split_off(first);
                let parts = whole.into_iter().cartesian_product(self.drawing.samples());
                self.fragments.extend(parts.map(|(it, sample)| {
                    let covers =
                        std::array::from_fn(|at| if at == sample { it.covers[at] } else { 0 });
                    Fragment { covers, sample: Some(sample as u8), ..it }
                }));
            }
            let own = &mut self.lanes[lane];
            (own.pixel, own.first, own.pending) = (pixel, first, first..self.fragments.len());
        }
    }

    #[inline]
    fn list_plain(&mut self, pixel: [u32; 2]) {
        for layer in self.raster.coverage.around(pixel) {
            let [covers, shows] = [layer.covers, layer.shows].map(|mask| mask >> shift(pixel) & 15);
            if shows != 0 || self.has_helpers {
                let covers =
                    std::array::from_fn(
                        |sample| if covers >> sample & 1 == 1 { u8::MAX } else { 0 },
                    );
                self.fragments.push(Fragment { primitive: layer.primitive, covers, sample: None });
            }
        }
    }

    fn list_all(&mut self, doubts: &Doubts, pixel @ [x, y]: [u32; 2]) -> [Option<u8>; 4] {
        let drawing = self.drawing;
        let quad = [[x & !1, y & !1], [x | 1, y & !1], [x & !1, y | 1], [x | 1, y | 1]];
        let pixels = quad.into_iter().filter(|it| {
            (self.has_helpers || *it == pixel) && it[0] < drawing.size[0] && it[1] < drawing.size[1]
        });
        let (mut primitives, mut claims) = (Vec::new(), [const { Vec::new() }; 4]);
        for entry in
            doubts.bins.around(pixel).iter().filter(|it| it.contains(drawing.centre(pixel), 1.5))
        {
            let (figure, mut own, mut is_near) =
                (Figure::new(drawing, entry.primitive), [None; 4], false);
            for (other, sample) in pixels.clone().cartesian_product(drawing.samples()) {
                let point = drawing.sample_point(other, sample);
                if (other == pixel || !is_near) && entry.contains(point, 0.0) {
                    let claim = doubts.claim(drawing, (entry.primitive, &figure), point);
                    is_near |= claim.is_some();
                    own[sample] = if other == pixel { claim } else { own[sample] };
                }
            }
            if is_near {
                primitives.push(entry.primitive);
                claims.iter_mut().zip(own).for_each(|(all, own)| all.push(own));
            }
        }
        let ways: Vec<_> = drawing.samples().map(|sample| Ways::new(&claims[sample])).collect();
        self.fragments.extend(primitives.into_iter().enumerate().map(|(at, primitive)| {
            let covers =
                std::array::from_fn(|sample| ways.get(sample).map_or(0, |it| it.covers[at]));
            Fragment { primitive, covers, sample: None }
        }));
        std::array::from_fn(|sample| ways.get(sample).map_or(Some(1), |it| it.count))
    }

    /// Gives a lane its next fragment, and tells how many it had left.
    #[inline]
    pub(crate) fn advance(&mut self, lane: usize) -> u32 {
        let (drawing, own) = (self.drawing, &mut self.lanes[lane]);
        let left = own.pending.len() as u32;
        if let Some(next) = own.pending.next() {
            own.fragment = self.fragments[next];
            own.figure = Figure::new(drawing, own.fragment.primitive);
            let weights = own.figure.weights_at(drawing.centre(own.pixel));
            let scale = 1.0 / dot(weights, [1.0; 3]);
            own.shares = weights.map(|it| it * scale);
            if let Some(doubts) = self.doubts {
                own.stance = Stance::new(drawing, &own.figure, doubts, drawing.centre(own.pixel));
            }
        }
        left
    }

    /// In which ways its fragment covers a sample. The lowest bit is the plain one.
    #[inline]
    pub(crate) fn covers(&self, lane: usize, sample: usize) -> u8 {
        self.lanes[lane].fragment.covers[sample]
    }

    /// See [`Ways::count`].
    pub(crate) fn ways(&self, lane: usize, sample: usize) -> Option<u8> {
        self.lanes[lane].ways[sample]
    }

    /// Tells the fragments of a quad from all others.
    pub(crate) fn identity(&self, lane: usize) -> ([u32; 2], u32) {
        (self.lanes[lane].pixel.map(|it| it / 2), self.lanes[lane].fragment.primitive)
    }

    pub(crate) fn primitive(&self, lane: usize) -> u32 {
        self.lanes[lane].fragment.primitive
    }

    pub(crate) fn is_astray(&self) -> bool {
        self.doubts.is_some_and(|it| it.is_astray)
    }

    #[inline]
    pub(crate) fn color_before(&self, lane: usize, location: usize, channel: usize) -> f64 {
        self.drawing.canvas.color_at(location, self.lanes[lane].pixel)[channel]
    }

    #[inline]
    pub(crate) fn depth_before(&self, lane: usize) -> f64 {
        self.drawing.canvas.depth_at(self.lanes[lane].pixel)
    }

    /// What the depth test sees of a sample.
    #[inline]
    pub(crate) fn depth(&self, lane: usize, sample: usize) -> Estimate {
        let (own, pixel) = (self.own_depth(lane, sample), self.lanes[lane].pixel);
        let gap = || (own.value - self.depth_before(lane)).abs();
        match self.raster.has_ties && gap() <= own.spread() {
            true if !self.lists_ways || self.raster.earlier_surfaces_at(pixel) == 1 => {
                Estimate::around(self.depth_before(lane), 0.0)
            }
            true => Estimate::around(self.depth_before(lane), gap() + own.spread()),
            false => own,
        }
    }

    #[inline]
    pub(super) fn own_depth(&self, lane: usize, sample: usize) -> Estimate {
        let point = self.drawing.sample_point(self.lanes[lane].pixel, sample);
        let estimate = self.over_w(lane, (point, [0.0; 2]), Some(2));
        // A sample that is covered lies among the corners, however thin they make it.
        let depths = self.lanes[lane]
            .figure
            .places
            .map(|it| if it.w > 0.0 { it.z / it.w } else { f64::NAN });
        self.biased(&self.lanes[lane].figure, self.among_corners(estimate, depths))
    }

    #[inline]
    fn biased(&self, figure: &Figure, depth: Estimate) -> Estimate {
        if self.drawing.has_bias() {
            figure.biased(self.drawing, self.doubts, depth)
        } else {
            depth
        }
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

    /// In place of an estimate that has no bound.
    #[inline]
    fn among_corners(&self, estimate: Estimate, values: [f64; 3]) -> Estimate {
        if self.doubts.is_none() || estimate.spread().is_finite() {
            return estimate;
        }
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
                dot(own.shares, own.figure.vertices.map(|it| self.drawing.value(it, scalar)))
            }
            _ => self.unchecked(lane, varying).value,
        }
    }

    pub(crate) fn estimate(&self, lane: usize, varying: Varying) -> Estimate {
        Estimate { value: self.value(lane, varying), ..self.unchecked(lane, varying) }
    }

    /// Its value may differ from the plain one in the last place.
    fn unchecked(&self, lane: usize, varying: Varying) -> Estimate {
        let (drawing, Lane { pixel, fragment, figure, stance, .. }) =
            (self.drawing, &self.lanes[lane]);
        let values = |scalar| figure.vertices.map(|it| drawing.value(it, scalar));
        let errors = |scalar: usize| {
            figure.vertices.map(|it| {
                self.doubts.map_or(0.0, |all| all.errors[it * drawing.vertices.stride + scalar])
            })
        };
        let exact = |value: f64| Estimate::around(value, 0.0);
        match varying {
            Varying::Smooth { scalar, is_perspective, site } => {
                let (place, values) = (self.place_of(lane, site), values(scalar));
                let ws = if is_perspective { [1.0; 3] } else { figure.places.map(|it| it.w) };
                let weights = figure.weights_at(place.0);
                let value =
                    dot(weights, [0, 1, 2].map(|at| values[at] * ws[at])) / dot(weights, ws);
                let Some(doubts) = self.doubts else { return exact(value) };
                let stance = self.stance(lane, doubts, place);
                let estimate = match is_perspective {
                    true => stance.in_perspective(figure, values, errors(scalar)),
                    false => stance.linear(
                        figure,
                        values,
                        [errors(scalar), errors(drawing.vertices.position + 3)],
                    ),
                };
                let is_inside = !self.has_helpers && drawing.state.samples == 1 && is_perspective;
                let mut estimate = Estimate { value, ..estimate };
                if is_inside && !estimate.spread().is_finite() {
                    estimate = self.among_corners(estimate, values);
                    estimate.rest += errors(scalar).iter().sum::<f64>();
                }
                estimate
            }
            Varying::Flat { scalar, is_either } => {
                let ([first, _, last], [own, _, other]) = (values(scalar), errors(scalar));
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
                Estimate { rest: biased.rest + figure.bias(drawing).abs(), ..biased }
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
