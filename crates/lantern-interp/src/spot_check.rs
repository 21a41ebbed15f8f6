//! Runs of a few invocations, which are cheap enough to try thousands of inputs.

use fixedbitset::FixedBitSet;

use crate::run::Run;
use crate::{Error, Hazard, Inputs, Options, Program, Readings, Work, bound, plain};

impl Program {
    /// Workgroups, quads or calls that hold about so many `invocations`, and are spread over all. Where one
    /// may need the others, that is all of them.
    pub fn spread(&self, inputs: &Inputs, invocations: u32) -> Result<Vec<u32>, Error> {
        let grid = crate::grid::Grid::new(&self.symbols, &inputs.work)?;
        Ok(grid.spread(if self.needs_all_units(inputs) { u32::MAX / 2 } else { invocations }))
    }

    /// Whether what some workgroups or calls do says nothing without the rest.
    pub fn needs_all_units(&self, inputs: &Inputs) -> bool {
        match inputs.work {
            Work::Dispatch { .. } => {
                self.protocol.waits_on_buffers || self.has_global_atomics && self.reads_atomics()
            }
            Work::Calls { .. } => self.is_sociable,
            Work::Draw { .. } => false,
        }
    }

    /// How near some `units` come to each goal. Only those that are `watched` get a margin.
    pub fn gauge(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
        watched: &FixedBitSet,
    ) -> Result<Readings, Error> {
        Ok(plain::gauge(&Run::new(self, inputs)?.among(units), options, watched))
    }

    /// The hazards of some `units`, which end. `unstable` is not among them.
    pub fn witness(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
    ) -> Result<Vec<Hazard>, Error> {
        Ok(bound::witness(&Run::new(self, inputs)?.among(units), options))
    }

    /// The loop that does not end in one `unit`, if there is one.
    pub fn endless(
        &self,
        inputs: &Inputs,
        options: &Options,
        unit: u32,
    ) -> Result<Option<Hazard>, Error> {
        let units = [unit];
        let run = Run::new(self, inputs)?.among(&units);
        Ok(plain::values(&run, options, plain::Schedule::InOrder)
            .1
            .map(|it| bound::endless(&run, it)))
    }

    /// All the hazards of some `units`.
    pub fn examine(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
    ) -> Result<Vec<Hazard>, Error> {
        let options = Options { is_exhaustive: true, every: 1, ..*options };
        Ok(bound::bounds(&Run::new(self, inputs)?.among(units), &options).hazards)
    }
}
