//! The invocations of a run, and what each is told.
//!
//! They come in units that must run together: a quad, a workgroup, or a single call. Invocations are
//! numbered unit by unit. A *party* is the fewest that this shader lets run alone: a unit if its
//! invocations may hear of each other, and else one invocation.

use std::ops::Range;

use naga::CollectiveOperation;

use crate::code::{Input, Symbols};
use crate::mask::{MOST_LANES, Mask};
use crate::{Argument, Error, Varying, Work};

const MOST_INVOCATIONS: u64 = 1 << 28;
/// The side of a tile, in quads. Neighbours tend to branch alike.
const TILE: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Grid<'a> {
    pub(crate) work: &'a Work,
    workgroup: [u32; 3],
    pub(crate) unit_size: u32,
    /// How many units there are along each axis.
    extent: [u32; 3],
    /// The units that are run, rising, if not all are.
    pub(crate) chosen: Option<&'a [u32]>,
}

impl<'a> Grid<'a> {
    pub(crate) fn new(symbols: &Symbols, work: &'a Work) -> Result<Self, Error> {
        let workgroup = symbols.workgroup_size.unwrap_or([1; 3]);
        let volume =
            |sides: [u32; 3]| sides.iter().fold(1u64, |all, &it| all.saturating_mul(it.into()));
        let (unit_size, extent) = match (work, symbols.workgroup_size, symbols.alive) {
            (&Work::Dispatch { workgroups, .. }, Some(_), _) => (volume(workgroup), workgroups),
            (Work::Draw { size: [width, height], .. }, _, Some(_)) => {
                (4, [width.div_ceil(2), height.div_ceil(2), 1])
            }
            (&Work::Calls { count, .. }, None, None) => (1, [count, 1, 1]),
            _ => return Err(Error::new("the work is not of the kind that the entry's stage does")),
        };
        if !(1..=MOST_LANES as u64).contains(&unit_size) {
            return Err(Error::new(format!(
                "a workgroup has {unit_size} invocations, and the limit is {MOST_LANES}"
            )));
        }
        let invocations = volume(extent).saturating_mul(unit_size);
        if invocations > MOST_INVOCATIONS {
            return Err(Error::new(format!(
                "the run has {invocations} invocations, and the limit is {MOST_INVOCATIONS}"
            )));
        }
        if symbols.is_pipeline != work.raster().is_some() {
            return Err(Error::new("a pipeline needs a raster, and nothing else takes one"));
        }
        let grid = Self { work, workgroup, unit_size: unit_size as u32, extent, chosen: None };
        let is_short =
            |it: &Argument| matches!(it, Argument::Listed(all) if all.len() < grid.sites());
        if grid.arguments().len() != symbols.arguments || grid.arguments().iter().any(is_short) {
            return Err(Error::new("the arguments do not fit the entry's parameters"));
        }
        Ok(grid)
    }

    /// What a raster gives for an input, if that is one of its varyings.
    #[inline]
    pub(crate) fn varying(&self, input: Input) -> Option<Varying> {
        match input {
            Input::Argument(index) if let Argument::Varying(varying) = self.arguments()[index] => {
                Some(varying)
            }
            _ => None,
        }
    }

    fn arguments(&self) -> &'a [Argument] {
        match self.work {
            Work::Draw { arguments, .. } | Work::Calls { arguments, .. } => arguments,
            Work::Dispatch { .. } => &[],
        }
    }

    /// One in `every`, spread evenly.
    pub(crate) fn units(&self, every: u32) -> Vec<u32> {
        let ([width, height, depth], every) = (self.extent, every.max(1));
        if let Some(chosen) = self.chosen {
            return chosen.to_vec();
        }
        if !matches!(self.work, Work::Draw { .. }) {
            return (0..width * height * depth).step_by(every as usize).collect();
        }
        let mut units = Vec::new();
        for top in (0..height).step_by(TILE as usize) {
            for left in (0..width).step_by(TILE as usize) {
                for y in top..(top + TILE).min(height) {
                    let kept =
                        (left..(left + TILE).min(width)).filter(|x| (x + 3 * y) % every == 0);
                    units.extend(kept.map(|x| y * width + x));
                }
            }
        }
        units
    }

    /// Some units that hold about so many `invocations`, rising. The corners and the middle are among them.
    pub(crate) fn spread(&self, invocations: u32) -> Vec<u32> {
        let [width, height, depth] = self.extent;
        let (all, wanted) = (width * height * depth, (invocations / self.unit_size).max(1));
        if all <= wanted + 2 {
            return (0..all).collect();
        }
        if let Some(covered) =
            self.work.raster().map(|it| it.covered_quads()).filter(|it| !it.is_empty())
        {
            return lantern_verdict::sample(covered, wanted as usize);
        }
        let mut units = vec![0, all - 1];
        match self.work {
            Work::Draw { .. } => {
                let side = (wanted * 3 / 4).isqrt().saturating_sub(1) | 1;
                let along =
                    |length: u32| (0..side).map(move |at| (length - 1) * at / (side - 1).max(1));
                units.extend(along(height).flat_map(|y| along(width).map(move |x| y * width + x)));
            }
            // A sweep begins with its edges, and each four calls are a quad.
            Work::Calls { .. } => units.extend((0..wanted / 2).chain(all - wanted / 2..all)),
            Work::Dispatch { .. } => units.extend([1, width - 1]),
        }
        let mut random = fastrand::Rng::with_seed(0);
        units.extend((units.len() as u32..wanted).map(|_| random.u32(..all)));
        units.sort_unstable();
        units.dedup();
        units
    }

    pub(crate) fn invocations(&self, units: &[u32]) -> Vec<u32> {
        members(units, self.unit_size)
    }

    /// How many invocations there are.
    pub(crate) fn count(&self) -> usize {
        self.extent.iter().product::<u32>() as usize * self.unit_size as usize
    }

    /// Where a unit of a dispatch lies.
    pub(crate) fn workgroup(&self, unit: u32) -> [u32; 3] {
        [0, 1, 2].map(|axis| along(self.extent, unit, axis))
    }

    /// The invocations that share workgroup memory and barriers.
    pub(crate) fn group_size(&self) -> u32 {
        self.workgroup.iter().product()
    }

    /// Whether some lanes of a batch of whole workgroups take in only part of one.
    pub(crate) fn splits_a_workgroup(&self, lanes: &Mask) -> bool {
        let (size, mut left) = (self.group_size() as usize, *lanes);
        while let Some(lane) = left.lanes().next() {
            let start = lane - lane % size;
            let workgroup = Mask::first(start + size) - Mask::first(start);
            if left & workgroup != workgroup {
                return true;
            }
            left -= workgroup;
        }
        false
    }

    pub(crate) fn subgroup_size(&self) -> u32 {
        match *self.work {
            Work::Dispatch { subgroup_size, .. } => subgroup_size.max(1),
            _ => 1,
        }
    }

    /// The lanes of the subgroup that `lane` is in, in a batch of whole workgroups.
    pub(crate) fn subgroup(&self, lane: usize) -> Range<usize> {
        let (group, size) = (self.group_size() as usize, self.subgroup_size() as usize);
        let start = lane - lane % group % size;
        start..(start + size).min(lane - lane % group + group)
    }

    /// The lanes that a fold takes in for `lane`.
    pub(crate) fn folded(&self, lane: usize, kind: CollectiveOperation) -> Range<usize> {
        let subgroup = self.subgroup(lane);
        match kind {
            CollectiveOperation::Reduce => subgroup,
            CollectiveOperation::InclusiveScan => subgroup.start..lane + 1,
            CollectiveOperation::ExclusiveScan => subgroup.start..lane,
        }
    }

    /// How many pixels or calls there are.
    pub(crate) fn sites(&self) -> usize {
        match *self.work {
            Work::Draw { size: [width, height], .. } => width as usize * height as usize,
            Work::Calls { count, .. } => count as usize,
            Work::Dispatch { .. } => 0,
        }
    }

    #[inline]
    pub(crate) fn position(&self, invocation: u32) -> [u32; 2] {
        if !matches!(self.work, Work::Draw { .. }) {
            return [invocation, 0];
        }
        let (quad, corner) = (invocation / 4, invocation % 4);
        [quad % self.extent[0] * 2 + corner % 2, quad / self.extent[0] * 2 + corner / 2]
    }

    /// Its pixel, row after row, or its call.
    #[inline]
    pub(crate) fn site(&self, invocation: u32) -> Option<usize> {
        let [x, y] = self.position(invocation);
        match *self.work {
            Work::Draw { size: [width, height], .. } => {
                (x < width && y < height).then(|| y as usize * width as usize + x as usize)
            }
            Work::Calls { .. } => Some(x as usize),
            Work::Dispatch { .. } => None,
        }
    }

    /// The reverse of [`Self::site`].
    pub(crate) fn invocation_at(&self, site: usize) -> u32 {
        let Work::Draw { size: [width, _], .. } = *self.work else { return site as u32 };
        let (x, y) = (site as u32 % width, site as u32 / width);
        (y / 2 * self.extent[0] + x / 2) * 4 + y % 2 * 2 + x % 2
    }

    /// The value, and how far a GPU's may be from it.
    #[inline]
    pub(crate) fn input(&self, input: Input, invocation: u32) -> (f64, f64) {
        let exact = match input {
            Input::Argument(index) => return self.argument(index, invocation),
            Input::Covered => self.site(invocation).is_some().into(),
            Input::LocalIndex => invocation % self.unit_size,
            Input::Workgroup(axis) => along(self.extent, invocation / self.unit_size, axis),
            Input::Workgroups(axis) => self.extent[axis],
            Input::SubgroupSize => self.subgroup_size(),
            Input::Raster(_) => unreachable!("a machine asks its cursor"),
        };
        (exact.into(), 0.0)
    }

    #[inline]
    fn argument(&self, index: usize, invocation: u32) -> (f64, f64) {
        match self.arguments()[index] {
            Argument::Constant(value) => (value, 0.0),
            Argument::Varying(_) => unreachable!("a machine asks its cursor"),
            Argument::Listed(ref values) => {
                let site = self.site(invocation).or_else(|| self.site(invocation & !3));
                (values[site.unwrap_or(0)], 0.0)
            }
            Argument::Plane { origin, slope, error } => {
                let [x, y] = self.position(invocation).map(f64::from);
                (origin + slope[0] * x + slope[1] * y, error)
            }
        }
    }

    pub(crate) fn name(&self, invocation: u32) -> String {
        let [x, y] = self.position(invocation);
        match self.work {
            Work::Draw { .. } => format!("pixel {x},{y}"),
            Work::Calls { .. } => format!("call {x}"),
            Work::Dispatch { .. } => {
                let (group, local) = (invocation / self.unit_size, invocation % self.unit_size);
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    let start = along(self.extent, group, axis) * self.workgroup[axis];
                    start + along(self.workgroup, local, axis)
                });
                format!("invocation {x},{y},{z}")
            }
        }
    }
}

/// The invocations of some units or parties, each of `size`.
pub(crate) fn members(numbers: &[u32], size: u32) -> Vec<u32> {
    numbers.iter().flat_map(|number| number * size..(number + 1) * size).collect()
}

/// One coordinate of the item at `index` in a box, where x runs fastest.
#[inline]
fn along(extent: [u32; 3], index: u32, axis: usize) -> u32 {
    index / extent[..axis].iter().product::<u32>() % extent[axis]
}
