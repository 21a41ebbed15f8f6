//! Applies faults to the right picture, and measures what they leave of a difference.
//!
//! Faults are judged without the outermost pixels: a shift uncovers an edge, and what a renderer
//! leaves there may be repeated, wrapped or black.

use rayon::prelude::*;

use crate::channel::Channel;
use crate::fault::Layout;
use crate::image::Depth;
use crate::metrics::Tally;
use crate::{PictureFault, Scope};

/// Rows in one task.
const BAND: usize = 16;

/// A picture with a shorter side has too few pixels to do without its edge.
const SHORTEST_SIDE_WITH_EDGE: u32 = 8;

pub(super) struct Pictures<'a, C> {
    pub(super) right: &'a [[C; 4]],
    pub(super) actual: &'a [[C; 4]],
    pub(super) scope: &'a Scope,
    pub(super) layout: Layout,
    /// The coarser of the two files' depths.
    pub(super) depth: Depth,
}

/// The difference that is left under some faults.
pub(super) struct Residue {
    /// Of the whole picture.
    pub(super) mae: f64,
    /// The sum of the differences inside the edge.
    pub(super) absolute: f64,
    /// The sum of their squares.
    pub(super) squared: f64,
}

impl<C: Channel> Pictures<'_, C> {
    /// Measures the actual picture against the right one under `faults`.
    pub(super) fn tally(&self, faults: &[PictureFault]) -> Tally {
        let width = self.layout.width as usize;
        let recolorers = recolorers(faults);
        let bands = self.actual.par_chunks(BAND * width).enumerate();
        let tally_band = |faulty: &mut Vec<_>, (band, actual): (usize, &[[C; 4]])| {
            faulty.resize(actual.len(), [C::zeroed(); 4]);
            for (y, row) in (band * BAND..).zip(faulty.chunks_mut(width)) {
                self.layout.fill(faults, self.right, 0, y as u32, row);
                recolorers.iter().for_each(|recolor| recolor(row));
            }
            self.scope.tally(band * BAND * width, faulty, actual, 0.0)
        };
        let tallies: Vec<_> = bands.map_init(Vec::new, tally_band).collect();
        tallies.iter().fold(Tally::EMPTY, Tally::add)
    }

    /// Takes the edge out of `whole`, which is the tally under `faults`.
    pub(super) fn residue(&self, faults: &[PictureFault], whole: &Tally) -> Residue {
        let (width, area) = (self.layout.width as usize, self.right.len());
        let sides = (width..area - width).step_by(width).flat_map(|row| [row, row + width - 1]);
        let edge = (0..width).chain(sides).chain(area - width..area);
        let places: Vec<_> =
            edge.filter(|&place| self.scope.judges(place) && !self.is_inner(place)).collect();
        let (faulty, actual) = self.at(&places, faults);
        let edge = C::tally(&faulty, &actual, 0.0);
        Residue {
            mae: whole.metrics().mae,
            absolute: (whole.absolute - edge.absolute).max(0.0),
            squared: (whole.squared - edge.squared).max(0.0),
        }
    }

    pub(super) fn is_inner(&self, place: usize) -> bool {
        let Layout { width, height, .. } = self.layout;
        let (x, y) = self.position(place);
        width.min(height) < SHORTEST_SIDE_WITH_EDGE
            || ((1..width - 1).contains(&x) && (1..height - 1).contains(&y))
    }

    /// The pixels at `places` of the right picture under `faults`, and of the actual picture.
    pub(super) fn at(
        &self,
        places: &[usize],
        faults: &[PictureFault],
    ) -> (Vec<[C; 4]>, Vec<[C; 4]>) {
        let mut faulty = vec![[C::zeroed(); 4]; places.len()];
        for (pixel, &place) in faulty.chunks_mut(1).zip(places) {
            let (x, y) = self.position(place);
            self.layout.fill(faults, self.right, x, y, pixel);
        }
        recolorers(faults).iter().for_each(|recolor| recolor(&mut faulty));
        (faulty, places.iter().map(|&place| self.actual[place]).collect())
    }

    fn position(&self, place: usize) -> (u32, u32) {
        (place as u32 % self.layout.width, place as u32 / self.layout.width)
    }
}

fn recolorers<C: Channel>(faults: &[PictureFault]) -> Vec<impl Fn(&mut [[C; 4]]) + Sync> {
    faults.iter().filter(|fault| !fault.moves_pixels()).map(|&fault| C::recolorer(fault)).collect()
}
