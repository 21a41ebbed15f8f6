//! The fragments of a batch's pixels, which each lane takes one after another.

mod values;

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;

use super::coverage::shift;
use super::doubt::{Doubts, Ways};
use super::figure::Figure;
use super::varying::{Perspective, Stance, shares};
use super::{Drawing, Raster};
use crate::Profile;

/// A quad and a primitive, which tell its fragments from all others.
pub(crate) type Identity = ([u32; 2], u32);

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
    /// There too, once a varying needs it.
    perspective: OnceCell<Perspective>,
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
        self.start_for(pixels, |_| true);
    }

    /// The same without the plain fragments that no lane of interest needs.
    pub(crate) fn start_for(
        &mut self,
        pixels: impl ExactSizeIterator<Item = [u32; 2]>,
        is_of_interest: impl Fn(usize) -> bool,
    ) {
        self.fragments.clear();
        self.lanes.resize_with(pixels.len(), Lane::default);
        for (lane, pixel) in pixels.enumerate() {
            let first = self.fragments.len();
            self.lanes[lane].ways = [Some(1); 4];
            match self.doubts.filter(|_| self.lists_ways) {
                Some(doubts) => self.lanes[lane].ways = self.list_all(doubts, pixel),
                None if self.has_helpers => {
                    let corners = (0..4).filter(|corner| is_of_interest(lane & !3 | corner));
                    self.list_plain(pixel, corners.map(|corner| 15 << (4 * corner)).sum());
                }
                None => {
                    self.list_plain(pixel, u16::from(is_of_interest(lane)) * (15 << shift(pixel)));
                }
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

    /// Those that show in some of the `samples` of its quad, which are as a layer's masks have them.
    #[inline]
    fn list_plain(&mut self, pixel: [u32; 2], samples: u16) {
        let layers = self.raster.coverage.around(pixel).iter().filter(|it| it.shows & samples != 0);
        self.fragments.extend(layers.map(|layer| {
            let covers = layer.covers >> shift(pixel);
            let covers =
                std::array::from_fn(|sample| if covers >> sample & 1 == 1 { u8::MAX } else { 0 });
            Fragment { primitive: layer.primitive, covers, sample: None }
        }));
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
            own.shares = shares(own.figure.weights_at(drawing.centre(own.pixel)));
            if let Some(doubts) = self.doubts {
                own.stance = Stance::new(drawing, &own.figure, doubts, drawing.centre(own.pixel));
                own.perspective.take();
            }
        }
        left
    }

    /// In which ways its fragment covers a sample. The lowest bit is the plain one.
    #[inline]
    pub(crate) fn covers(&self, lane: usize, sample: usize) -> u8 {
        self.lanes[lane].fragment.covers[sample]
    }

    /// Whether its fragment covers any, in the plain way.
    #[inline]
    pub(crate) fn is_covered(&self, lane: usize) -> bool {
        self.lanes[lane].fragment.covers.iter().any(|ways| ways & 1 == 1)
    }

    /// See [`Ways::count`].
    pub(crate) fn ways(&self, lane: usize, sample: usize) -> Option<u8> {
        self.lanes[lane].ways[sample]
    }

    pub(crate) fn identity(&self, lane: usize) -> Identity {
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
}
