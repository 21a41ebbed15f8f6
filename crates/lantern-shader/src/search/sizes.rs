//! Arrays that are as long as a trial needs, and pictures of other sizes.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Search;
use crate::dials::Changes;
use crate::make_up;
use crate::read::Files;
use crate::trials::Trial;
use crate::{Description, Launch, Stage};

/// No made-up array grows past this in a trial.
pub(super) const LONGEST: u32 = 1 << 17;
/// Both are odd, so that a pixel lies in the very middle.
const TARGETS: [[u32; 2]; 2] = [[63, 35], [35, 63]];

/// Whether the size of its pictures is made up.
pub(super) fn is_target_free(launch: &Launch) -> bool {
    let Description { size, resized, .. } = launch.setup.description;
    let has_pictures = launch.setup.choices.extent.has_pictures
        && matches!(launch.stage(), Stage::Fragment | Stage::Compute);
    has_pictures && size.or(resized).is_none() && launch.vertex.is_none()
}

impl Search<'_> {
    /// For each made-up array, how long a trial needs it to be.
    pub(super) fn needed_lengths(&self, trial: &Trial) -> BTreeMap<usize, u32> {
        let mut needed = BTreeMap::new();
        for (goal, reading) in self.trials.goals.all().iter().zip(&trial.readings.goals) {
            if let Some(last) = reading.last_index
                && let Some(dial) = self.trials.dials.size_of(goal.limit)
                && self.trials.dials.all[dial].is_fitted_length()
            {
                let length = needed.entry(dial).or_insert(0);
                *length = last.saturating_add(1).max(*length);
            }
        }
        needed
    }

    /// Its changes, with arrays that are long enough, if some were not.
    pub(super) fn lengthened(&self, trial: &Trial) -> Option<Changes> {
        let (dials, mut changes) = (&self.trials.dials, trial.changes.clone());
        for (dial, length) in self.needed_lengths(trial) {
            if f64::from(length) > dials.ends(&trial.changes, dial)[0][0] && length <= LONGEST {
                changes.insert(dial, vec![[length.next_power_of_two().into(); 2]]);
            }
        }
        (changes != trial.changes).then_some(changes)
    }

    pub(super) fn try_targets(&mut self) {
        let (launch, setup) = (&self.case.launch, &self.case.launch.setup);
        let files = Files::only(setup.files.clone());
        for size in TARGETS.into_iter().filter(|_| is_target_free(launch)) {
            let description = Description { resized: Some(size), ..setup.description.clone() };
            if let Ok(draft) =
                make_up::complete(&launch.code, &setup.interface, &description, &files)
            {
                let changes = self.trials.dials.add_size(&setup.draft, &draft);
                self.pioneers.extend(self.trials.run(&changes));
                self.attempt(&changes);
            }
        }
        // A texture has grown if it was read past its edge, and so has an array whose end is tested wrongly.
        let first =
            crate::dials::Dials::new(&setup.interface, &setup.draft, &setup.draft.choices).all;
        let grown = self.trials.dials.all.iter().zip(first).enumerate();
        let grown = grown.filter(|(_, (now, first))| {
            now.is_size()
                && !now.is_fitted_length()
                && !now.key.is_empty()
                && now.key == first.key
                && now.calm != first.calm
        });
        for (dial, ends) in grown.map(|(dial, (_, first))| (dial, first.calm)).collect_vec() {
            self.attempt(&Changes::from([(dial, ends)]));
        }
    }
}
