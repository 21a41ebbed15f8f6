//! Sums up one output of a shader: its counts, its worst values, and the files that show it.

use std::cmp::Ordering;
use std::path::Path;

use lantern_image::Scope;
use lantern_verdict::{Bound, Numbers};

use crate::pictures::{store_data, store_output_pictures};
use crate::{CaseResult, Class, Entry, Error, Number, Output, ValueCounts};

const WORST_ENTRIES: usize = 12;
/// About one for each pixel across the page's plot.
const PLOTTED_ENTRIES: usize = 1024;

/// Every value of one output, with what the verdict made of it.
#[derive(Clone, Copy)]
pub struct OutputValues<'a> {
    /// The shader's own name for the output.
    pub name: &'a str,
    /// How its values are arranged.
    pub shape: Arrangement<'a>,
    /// What the CPU gives.
    pub reference: &'a Numbers,
    /// As many values from the adapter, if one ran.
    pub actual: Option<&'a Numbers>,
    /// As many at a phone's precision, if the difference can be seen.
    pub phone: Option<&'a Numbers>,
    /// The range of the value at an index.
    pub allowed: &'a dyn Fn(usize) -> Bound,
    /// Whether that was derived. If not, it is only the reference's value.
    pub is_ranged: &'a dyn Fn(usize) -> bool,
    /// How many values its class is counted for: more than one if it is of a sample.
    pub weight: &'a dyn Fn(usize) -> u64,
    /// The indices of the values that were refused, in rising order.
    pub outside: &'a [usize],
    /// What was judged, if the output is a picture.
    pub scope: &'a Scope,
}

/// How the values of an output are arranged.
#[derive(Clone, Copy)]
pub enum Arrangement<'a> {
    /// Pixels, row by row.
    Picture(Grid),
    /// A buffer, or the results of a function's calls.
    List {
        /// Of the value at an index, such as `particles[3].position.x`.
        name: &'a dyn Fn(usize) -> String,
        /// For a function, the arguments behind the value at an index.
        inputs: &'a dyn Fn(usize) -> Option<String>,
    },
}

/// The size and the precision of a picture.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Values in a pixel, from 1 to 4.
    pub channels: usize,
    /// Whether each value is a whole number of 255ths, as in `rgba8unorm`, and is shown as stored.
    /// Other pictures are taken for linear light, and get an exposure control.
    pub is_unorm8: bool,
}

impl CaseResult {
    /// Adds an output, and its counts to [`Self::values`]. Its files go into the report's folder
    /// `out`, if there is one. The first picture also becomes the result's own `pictures`.
    ///
    /// # Panics
    ///
    /// If the numbers of values do not fit the shape.
    pub fn add_output(&mut self, values: OutputValues, out: Option<&Path>) -> Result<(), Error> {
        let Survey { counts, worst, plotted } = values.survey();
        let entries = |picks: Vec<Pick>| picks.iter().map(|it| values.entry(it.index)).collect();
        let (worst, plotted): (Vec<_>, Vec<_>) = (entries(worst), entries(plotted));
        let (pictures, plot) = match (out, values.shape) {
            (Some(out), Arrangement::Picture(grid)) => {
                (Some(store_output_pictures(out, &self.case, &values, grid)?), None)
            }
            (Some(out), Arrangement::List { .. }) => {
                (None, Some(store_data(out, &self.case, "plot", &plotted)?))
            }
            (None, _) => (None, None),
        };
        self.values = Some(self.values.unwrap_or_default() + counts);
        self.pictures = self.pictures.take().or_else(|| pictures.clone());
        let name = values.name.to_owned();
        self.outputs.push(Output { name, values: counts, worst, pictures, plot });
        Ok(())
    }

    /// The value to look at first: one that is refused or, failing that, says least.
    pub fn worst_entry(&self) -> Option<&Entry> {
        let firsts = self.outputs.iter().filter_map(|output| output.worst.first());
        firsts.rev().max_by_key(|entry| (entry.outside, entry.class))
    }
}

/// A value, and how soon it deserves a look.
#[derive(Clone, Copy)]
struct Pick {
    is_outside: bool,
    class: Class,
    /// How far outside its range it is; else how wide that is; else how much of it was used.
    measure: f64,
    index: usize,
}

impl Pick {
    fn compare(&self, other: &Self) -> Ordering {
        let kind = |it: &Self| (it.is_outside, (!it.is_outside).then_some(it.class));
        kind(self).cmp(&kind(other)).then(self.measure.total_cmp(&other.measure))
    }

    fn is_ordinary(&self) -> bool {
        !self.is_outside && self.class <= Class::Narrow
    }
}

#[derive(Default)]
struct Survey {
    counts: ValueCounts,
    worst: Vec<Pick>,
    /// One from each stretch of a list.
    plotted: Vec<Pick>,
}

impl OutputValues<'_> {
    fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        let stretch = self.reference.len().div_ceil(PLOTTED_ENTRIES);
        survey.counts.ranged = Some(0);
        for index in 0..self.reference.len() {
            let is_ranged = (self.is_ranged)(index);
            if !is_ranged && !self.is_outside(index) {
                continue;
            }
            let pick = self.pick(index);
            survey.counts.count(pick.class, (self.weight)(index), is_ranged, pick.is_outside);

            let is_judged = pick.is_outside || pick.class != Class::Untouched;
            let last = survey.worst.get(WORST_ENTRIES - 1);
            if is_judged && last.is_none_or(|last| pick.compare(last).is_gt()) {
                let rank = survey.worst.partition_point(|it| it.compare(&pick).is_ge());
                survey.worst.insert(rank, pick);
                survey.worst.truncate(WORST_ENTRIES);
            }

            if let Arrangement::List { .. } = self.shape {
                // Where nothing stands out, each stretch gives another of its places, so that
                // every member of an array of structs is plotted.
                let turn = (index / stretch).wrapping_mul(0x9e37_79b9) >> 16;
                let is_its_turn = index % stretch == turn % stretch;
                match survey.plotted.last_mut().filter(|it| it.index / stretch == index / stretch) {
                    None => survey.plotted.push(pick),
                    Some(held) if held.is_ordinary() && pick.is_ordinary() => {
                        *held = if is_its_turn { pick } else { *held };
                    }
                    Some(held) if pick.compare(held).is_gt() => *held = pick,
                    Some(_) => {}
                }
            }
        }
        survey
    }

    fn pick(&self, index: usize) -> Pick {
        let Bound { low, high, class, .. } = (self.allowed)(index);
        let reference = self.reference.at(index);
        let actual = self.actual.map_or(reference, |actual| actual.at(index));
        if self.is_outside(index) {
            // A NaN is as far off as can be. Between two pieces of a range, the excess is negative.
            let excess =
                if actual.is_nan() { f64::INFINITY } else { (low - actual).max(actual - high) };
            return Pick { is_outside: true, class, measure: excess, index };
        }
        let measure = match class {
            Class::Wide => high - low,
            Class::Narrow if actual != reference => (actual - reference).abs() / (high - low),
            _ => 0.0,
        };
        Pick { is_outside: false, class, measure, index }
    }

    pub(crate) fn is_outside(&self, index: usize) -> bool {
        self.outside.binary_search(&index).is_ok()
    }

    fn entry(&self, index: usize) -> Entry {
        let Bound { low, high, class, .. } = (self.allowed)(index);
        let (name, pixel, inputs) = match self.shape {
            Arrangement::Picture(Grid { width, channels, .. }) => {
                let place = (index / channels) as u32;
                let (x, y) = (place % width, place / width);
                let channel = ["r", "g", "b", "a"][index % channels];
                (format!("{}.{channel} at {x},{y}", self.name), Some([x, y]), None)
            }
            Arrangement::List { name, inputs } => (name(index), None, inputs(index)),
        };
        Entry {
            index,
            name,
            pixel,
            reference: Number(self.reference.at(index)),
            actual: self.actual.map(|actual| Number(actual.at(index))),
            low: Number(low),
            high: Number(high),
            unorm8: matches!(self.shape, Arrangement::Picture(Grid { is_unorm8: true, .. })),
            class,
            outside: self.is_outside(index),
            inputs,
        }
    }
}
