//! A small part of a large run, which an adapter can run alone.

use crate::code::{Action, Input};
use crate::plain::{Glance, Wanted};
use crate::run::Run;
use crate::{At, Bounds, Inputs, Options, Program, Work};

/// The side of a window, in pixels.
const SIDE: u32 = 32;
/// An excerpt is at most one in so many of the invocations.
const SAVING: u64 = 4;

/// Which invocations an excerpt has.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// A rectangle of a draw.
    Pixels {
        /// Its top-left pixel.
        origin: [u32; 2],
        /// Its width and height.
        size: [u32; 2],
    },
    /// The first so many along each axis of a dispatch.
    Workgroups([u32; 3]),
}

/// Some invocations that surely end, and what they give.
pub struct Excerpt {
    /// The invocations.
    pub extent: Extent,
    /// Rising. Those of a dispatch are the ones that have a range.
    pub values: Vec<(At, f64)>,
}

impl Program {
    /// One that gives the value `at`, where partial `bounds` are those of a program like it. None if that
    /// saves little, or does not end.
    pub fn excerpt(
        &self,
        inputs: &Inputs,
        options: &Options,
        bounds: &Bounds,
        at: At,
    ) -> Option<Excerpt> {
        let screening = bounds.screening.as_ref()?;
        let run = &Run::new(self, inputs).ok()?.with_parties_of(screening);
        let (extent, units, places): (_, Vec<_>, Vec<_>) = match inputs.work {
            Work::Draw { size: [width, height], .. } if !run.writes_memory() => {
                let site = (at.1 / run.sinks[at.0].per_site?) as u32;
                let origin @ [left, top] = [site % width, site / width].map(|it| it - it % SIDE);
                let size @ [across, down] = [SIDE.min(width - left), SIDE.min(height - top)];
                let row =
                    |y: u32| (y * width + left) as usize..(y * width + left + across) as usize;
                let of_sink = |(output, per_site): (usize, usize)| {
                    let rows = (top..top + down).map(row);
                    rows.flat_map(move |it| it.start * per_site..it.end * per_site)
                        .map(move |it| (output, it))
                };
                let sinks = run.sinks.iter().filter_map(|sink| sink.per_site).enumerate();
                (Extent::Pixels { origin, size }, Vec::new(), sinks.flat_map(of_sink).collect())
            }
            Work::Dispatch { .. } if !self.counts_workgroups() => {
                let unit =
                    |at| Some(screening.party(run, at)? * run.party_size / run.grid.unit_size);
                let last = run.grid.workgroup(unit(at)?);
                let is_within = |&unit: &u32| {
                    run.grid.workgroup(unit).into_iter().zip(last).all(|(it, last)| it <= last)
                };
                let ranged = bounds.ranged();
                let places = ranged.iter().filter(|&at| unit(at).is_some_and(|it| is_within(&it)));
                let units = (0..=unit(at)?).filter(is_within).collect();
                (Extent::Workgroups(last.map(|it| it + 1)), units, places.collect())
            }
            _ => return None,
        };
        let invocations = match extent {
            Extent::Pixels { size: [across, down], .. } => across * down,
            Extent::Workgroups(_) => units.len() as u32 * run.grid.unit_size,
        };
        let mut glance = Glance::new(run, options, None);
        (SAVING * u64::from(invocations) <= run.grid.count() as u64 && glance.ends(&units))
            .then_some(())?;
        let mut values = glance.kept(&Wanted::all(run, screening, places.into_iter()))?;
        values.sort_unstable_by_key(|&(at, _)| at);
        Some(Excerpt { extent, values })
    }

    fn counts_workgroups(&self) -> bool {
        self.plain.any(|node| matches!(node.action, Action::Input(Input::Workgroups(_), _)))
    }
}
