//! The steps before a turn, for the search to run again on other inputs.

use std::collections::BTreeMap;

use super::{Chain, Turn, open_nothing};
use crate::Launch;
use crate::shape::Shape;

/// What has led to a turn.
pub struct Before {
    /// With nothing run.
    pub(super) chain: Chain,
    pub(super) turn: Turn,
    /// Of each step that has run and has a made-up input behind it, in their order.
    pub(crate) launches: Vec<Launch>,
    /// Of the buffers that have been written, by `STEP.OUTPUT`.
    pub(crate) shapes: BTreeMap<String, Shape>,
    /// Of all turns so far.
    pub(crate) invocations: u64,
}

impl Before {
    /// What the turn's `own` launch becomes on the CPU, if the made-up inputs are those of `turned`.
    pub(crate) fn launch_with(&self, turned: &Launch, own: &Launch) -> Option<Launch> {
        let settled = [turned.settled(), own.description().settled.clone(), own.settled()].concat();
        self.chain.anew(settled).launch(self.turn, None, &open_nothing).ok()
    }
}
