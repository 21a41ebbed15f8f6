//! Runs of a few invocations, which are cheap enough to try thousands of inputs.

use fixedbitset::FixedBitSet;

use crate::run::Run;
use crate::{
    Aim, Bounds, Error, Hazard, Inputs, OperationId, Options, Program, Readings, Work, bound, plain,
};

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
        Ok(plain::gauge(&Run::new(self, inputs)?.among(units), options, watched, None))
    }

    /// The hazard that some `units` meet at a goal, if the plain machine takes it to reach an output. It has no
    /// example, and costs far less than a [witness](Self::witness).
    pub fn suspicion(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
        goal: usize,
    ) -> Result<Option<Hazard>, Error> {
        let (run, own) = (Run::new(self, inputs)?.among(units), &self.goals()[goal]);
        let Aim::Hazard(kind) = own.aim else { return Ok(None) };
        let readings = plain::gauge(&run, options, &FixedBitSet::new(), Some(own.operation));
        // An index is out of bounds even if its value is thrown away.
        let counts = readings.is_suspect || self.symbols[own.operation].name == "[]";
        let reading = Some(readings.goals[goal]).filter(|it| counts && it.met_in.is_some());
        Ok(reading.map(|it| bound::suspected(&run, kind, own.operation, it.operands)))
    }

    /// The hazards of some `units`, which end: all but `unstable`, or else those of `only` one operation.
    pub fn witness(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
        only: Option<OperationId>,
    ) -> Result<Vec<Hazard>, Error> {
        let others = (0..self.symbols.operations.len() as u32).map(OperationId);
        let pardoned = others.filter(|&it| only.is_some_and(|only| it != only)).collect();
        Ok(bound::witness(&Run::new(self, inputs)?.among(units), options, pardoned))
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

    /// The ranges and the hazards of some `units`. All other values count as not written.
    pub fn examine(
        &self,
        inputs: &Inputs,
        options: &Options,
        units: &[u32],
    ) -> Result<Bounds, Error> {
        let options = Options { is_exhaustive: true, every: 1, ..*options };
        Ok(bound::bounds(&Run::new(self, inputs)?.among(units), &options))
    }
}
