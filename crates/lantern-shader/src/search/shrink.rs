//! Takes from some changes all that a finding does not need.

use itertools::Itertools;

use super::Search;
use super::pursuit::with_part;
use crate::dials::{Changes, Class, Ends};

impl Search<'_> {
    /// Without each change for which it `still` holds. Many are dropped together first.
    pub(super) fn fewest(
        &mut self,
        changes: &Changes,
        mut still: impl FnMut(&mut Self, &Changes) -> bool,
    ) -> Changes {
        let (mut changes, mut together) = (changes.clone(), changes.len().next_power_of_two());
        while together > 1 {
            together /= 2;
            // The uniforms go last, since they are what a host can rule out.
            let all = changes
                .keys()
                .copied()
                .sorted_by_key(|&it| !self.trials.dials.all[it].is_uniform())
                .collect_vec();
            for dials in all.rchunks(together) {
                let mut fewer = changes.clone();
                fewer.retain(|dial, _| !dials.contains(dial));
                if !fewer.is_empty() && still(self, &fewer) {
                    changes = fewer;
                }
            }
        }
        changes
    }

    /// As near to the calm inputs as it `still` holds: with the fewest dials, the fewest components and round numbers.
    pub(super) fn shrunk(
        &mut self,
        changes: &Changes,
        mut still: impl FnMut(&mut Self, &Changes) -> bool,
    ) -> Changes {
        let mut changes = self.fewest(changes, &mut still);
        let mut prefer = |search: &mut Self, changes: &mut Changes, dial: usize, ends: Ends| {
            let other = search.trials.dials.with(changes, dial, ends);
            if other != *changes && still(search, &other) {
                *changes = other;
            }
        };
        for dial in Vec::from_iter(changes.keys().copied()) {
            let own = self.trials.dials.all[dial].clone();
            let is_clear = own.class == Class::Texels && changes[&dial] == own.all_at(0.0)
                || own.is_cut_out(&changes[&dial]);
            if own.is_size() || own.numbers.columns > 1 || is_clear {
                continue;
            }
            for at in (0..own.calm.len()).filter(|_| own.calm.len() > 1) {
                let ends = with_part(self.trials.dials.ends(&changes, dial), at, own.calm[at]);
                prefer(self, &mut changes, dial, ends);
            }
            for digits in [1, 2] {
                let Some(now) = changes.get(&dial).filter(|_| own.is_float()) else { break };
                let round = |(&ends, calm): (&[f64; 2], &[f64; 2])| {
                    if ends == *calm { ends } else { ends.map(|it| rounded(it, digits)) }
                };
                let ends = own.held(now.iter().zip(&own.calm).map(round).collect());
                prefer(self, &mut changes, dial, ends);
            }
        }
        changes
    }
}

/// To so many significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
