//! Which differences from the desktop's result can be seen.

use std::cell::OnceCell;

use itertools::Itertools;
use lantern_interp::{Argument, Bound, Bounded, Class, Options, Ranges, Values, Work};
use lantern_report::Grid;
use lantern_sampling::Interval;

use super::yardstick::Yardstick;
use crate::view::View;
use crate::{Launch, Prediction};

/// Roundings flip a stray pixel in any picture. It is damaged from this share of its pixels on.
const MANY_PIXELS: f64 = 0.001;
const FEWEST_PIXELS: f64 = 4.0;
/// A list has no neighbours that would excuse a value on an edge, so it needs more.
const MANY_VALUES: f64 = 0.01;
/// In pixels. The long ones cross an edge that has moved far, and the short ones keep what lies behind it.
const NUDGES: [[f64; 2]; 4] = [[0.4, 0.4], [0.4, -0.4], [0.1, 0.0], [0.0, 0.1]];
/// A nudge explains a difference if it leaves at most this share of it.
const UNEXPLAINED: f64 = 0.25;

#[derive(Default)]
pub(super) struct Damage {
    /// The output and the index of each value, rising.
    pub values: Vec<(usize, usize)>,
    /// Of pixels, calls and other values.
    pub count: usize,
    /// Whether it is more than a few stray values, or the run never ends.
    pub is_widespread: bool,
}

/// The desktop's result, which others are looked at beside.
pub(super) struct Sight<'a> {
    pub views: Vec<View<'a>>,
    ranges: &'a [Ranges],
    yardstick: Yardstick<'a>,
    launch: &'a Launch,
    options: Options<'static>,
    /// The same draw, with its pixels' centres moved forth and back by each of the [`NUDGES`].
    nudged: OnceCell<Vec<[Values; 2]>>,
}

impl<'a> Sight<'a> {
    pub(super) fn new(
        prediction: &'a Prediction,
        yardstick: Yardstick<'a>,
        options: Options<'static>,
    ) -> Self {
        let Prediction { launch, bounds, .. } = prediction;
        let nudged = OnceCell::new();
        Self {
            views: prediction.views(),
            ranges: &bounds.ranges,
            yardstick,
            launch,
            options,
            nudged,
        }
    }

    /// `phone` may be a sample.
    pub(super) fn damage(&self, phone: &Values) -> Damage {
        if !phone.finished {
            return Damage { is_widespread: true, ..Damage::default() };
        }
        let mut damage = Damage::default();
        for (output, (view, theirs)) in self.views.iter().zip(&phone.outputs).enumerate() {
            let (desktop, grid) = (&view.output.values, view.picture());
            let is_computed = |&at: &usize| theirs.computed.as_ref().is_none_or(|it| it[at]);
            let phone =
                |at: usize| if is_computed(&at) { theirs.values.at(at) } else { desktop.at(at) };
            let is_seen =
                |&at: &usize| self.is_seen((output, at), grid, [&|at| desktop.at(at), &phone]);
            let differing = desktop.differences(&theirs.values).filter(is_computed);
            let stays =
                |&at: &usize| grid.is_none() || !self.is_of_an_edge((output, at), phone(at));
            let seen: Vec<_> = differing.filter(is_seen).filter(stays).collect();

            let channels = grid.map_or(1, |grid| grid.channels);
            let places = seen.iter().map(|at| at / channels).dedup().count() as f64;
            let looked_at = (0..desktop.len()).step_by(channels).filter(is_computed).count() as f64;
            let least_share = match grid {
                Some(_) => {
                    (FEWEST_PIXELS / (desktop.len() / channels) as f64).clamp(MANY_PIXELS, 1.0)
                }
                None => MANY_VALUES,
            };
            damage.is_widespread |= places > 0.0 && places >= least_share * looked_at;
            damage.values.extend(seen.into_iter().map(|at| (output, at)));
        }
        let owner = |&(output, at): &(usize, usize)| self.site(output, at).ok_or((output, at));
        let owners = damage.values.iter().map(owner).sorted_unstable().dedup();
        Damage { count: owners.count(), ..damage }
    }

    /// In a picture, either side's value must be far from all that the other has around it, since nobody
    /// sees a shift of under a pixel.
    fn is_seen(
        &self,
        (output, at): (usize, usize),
        grid: Option<Grid>,
        sides: [&dyn Fn(usize) -> f64; 2],
    ) -> bool {
        let is_apart = |own: &dyn Fn(usize) -> f64, other: &dyn Fn(usize) -> f64| {
            let near = around(grid, at).map(other).filter(|it| !it.is_nan()).map(Interval::point);
            let near = near.reduce(Interval::hull).unwrap_or_default();
            let value = own(at);
            let (low, high) = (value.min(near.high), value.max(near.low));
            self.yardstick.is_seen(output, at, Bound { low, high, ..Bound::exactly(value) })
        };
        // What another hazard spoils is that one's to report.
        let [desktop, phone] = sides;
        self.ranges[output].bound(at).class != Class::Undefined
            && !desktop(at).is_nan()
            && (is_apart(phone, desktop) || is_apart(desktop, phone))
    }

    /// Whether the desktop has about that value to one side within the pixel. An edge that moves a little
    /// uncovers detail which no neighbour shows. Noise has the value on both sides.
    fn is_of_an_edge(&self, (output, at): (usize, usize), phone: f64) -> bool {
        let run = |by| nudged(self.launch, by)?.values(&self.options).ok().filter(|it| it.finished);
        let both_ways = |by: [f64; 2]| Some([run(by)?, run(by.map(|it| -it))?]);
        let pairs = self.nudged.get_or_init(|| NUDGES.into_iter().filter_map(both_ways).collect());
        let room = UNEXPLAINED * (phone - self.views[output].output.values.at(at)).abs();
        let has_it = |it: &&Values| (phone - it.outputs[output].values.at(at)).abs() <= room;
        let most_sides = pairs.iter().map(|pair| pair.iter().filter(has_it).count()).max();
        room.is_finite() && most_sides == Some(1)
    }

    /// The pixel or the call that gives a value, unless it is in memory.
    pub(super) fn site(&self, output: usize, index: usize) -> Option<usize> {
        let view = &self.views[output];
        let is_target = !matches!(view.output.target, lantern_interp::Target::Variable(_));
        let pixel = || Some(index / view.texels().filter(|_| is_target)?.channels);
        view.call(index).or_else(pixel)
    }
}

/// None unless it is a draw.
fn nudged(launch: &Launch, [across, down]: [f64; 2]) -> Option<Launch> {
    let mut work = launch.inputs.work.clone();
    let Work::Draw { arguments, .. } = &mut work else { return None };
    for argument in arguments {
        if let Argument::Plane { origin, slope, .. } = argument {
            *origin += slope[0] * across + slope[1] * down;
        }
    }
    Some(launch.with_work(work))
}

/// The same channel in a pixel and its eight neighbours, or else the value alone.
fn around(grid: Option<Grid>, at: usize) -> impl Iterator<Item = usize> {
    let (width, height, channels) = match grid {
        Some(grid) => (grid.width as usize, grid.height as usize, grid.channels),
        None => (1, 1, at + 1),
    };
    let beside = |middle: usize, end: usize| middle.saturating_sub(1)..end.min(middle + 2);
    let pixels = beside(at / channels / width, height)
        .cartesian_product(beside(at / channels % width, width));
    pixels.map(move |(y, x)| (y * width + x) * channels + at % channels)
}
