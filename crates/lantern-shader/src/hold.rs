//! Holds every value that an adapter or a reference gives, with as few ranges as will do.
//!
//! A value that equals the plain one is legal as it is. For one that does not, cheap ranges are tried,
//! which lie within the derived one. Only what is still in dispute gets that, and only that can fail it.

use std::borrow::Cow;

use lantern_interp::{At, Demand, Numbers, Selection};
use lantern_verdict::{Bound, Range, grouped};

use crate::{Actual, Prediction};

/// What someone says of a shader's values.
pub(crate) trait Claims: Sync {
    /// The outputs that they speak of.
    fn outputs(&self) -> Vec<usize>;

    /// The indices in an output at which the `plain` value may not be allowed, rising.
    fn doubtful<'a>(
        &'a self,
        _output: usize,
        plain: &'a Numbers,
    ) -> impl Iterator<Item = usize> + 'a {
        0..plain.len()
    }

    /// What is surely allowed. It may grow when it is [examined](Self::examine).
    fn bound(&self, at: At) -> Bound;

    /// Makes the bounds of these values final.
    fn examine(&mut self, _values: &Selection) {}

    /// Those of the `disputed` values that a cheap look at their own side does not bring within `own`.
    fn unvouched(&self, _own: &Prediction, disputed: Selection) -> Selection {
        disputed
    }
}

impl Claims for &Actual {
    fn outputs(&self) -> Vec<usize> {
        (0..self.0.len()).collect()
    }

    fn doubtful<'a>(
        &'a self,
        output: usize,
        plain: &'a Numbers,
    ) -> impl Iterator<Item = usize> + 'a {
        plain.differences(&self.0[output])
    }

    #[inline]
    fn bound(&self, (output, index): At) -> Bound {
        Bound::exactly(self.0[output].at(index))
    }
}

/// What came of holding some claims.
pub(crate) struct Held<'a> {
    /// With the ranges that it took.
    pub(crate) own: Cow<'a, Prediction>,
    pub(crate) outside: Selection,
    /// How many more were in dispute, and were not looked at. Unless some are outside, there are none.
    pub(crate) left: usize,
}

impl<'a> Held<'a> {
    pub(crate) fn nothing(own: &'a Prediction) -> Self {
        Self { own: Cow::Borrowed(own), outside: Selection::default(), left: 0 }
    }
}

impl Prediction {
    pub(crate) fn hold(&self, claims: &mut impl Claims) -> Held<'_> {
        let (outside, disputed) = self.sort_out(claims);
        self.settle(claims, outside, disputed)
    }

    /// Whether a value lies outside its range.
    pub(crate) fn rejects(&self, mut claims: impl Claims) -> bool {
        let is_outside = |output: usize| {
            self.bounds.ranges[output]
                .ranged()
                .any(|(index, _)| !self.meets(&claims, (output, index)))
        };
        !self.is_provisional() && claims.outputs().into_iter().any(is_outside)
            || !self.hold(&mut claims).outside.is_empty()
    }

    #[inline]
    fn meets(&self, claims: &impl Claims, at @ (output, index): At) -> bool {
        let claim = claims.bound(at);
        let (gate, plain) =
            (self.gate(output), self.bounds.values.outputs[output].values.at(index));
        let is_one_value = claim.low == claim.high || claim.low.is_nan();
        !gate.bounds.is_ranged(index) && (claim.low..=claim.high).contains(&plain)
            || if is_one_value {
                gate.allows(index, claim.low)
            } else {
                gate.overlaps(index, claim)
            }
    }

    /// The values that are outside their ranges, and those that are in dispute and have none.
    fn sort_out(&self, claims: &mut impl Claims) -> (Selection, Selection) {
        claims.examine(&self.bounds.ranged());
        let (mut outside, mut disputed) = (Selection::default(), Selection::default());
        for output in claims.outputs() {
            let (ranges, plain) =
                (&self.bounds.ranges[output], &self.bounds.values.outputs[output]);
            for index in claims
                .doubtful(output, &plain.values)
                .filter(|&index| !self.meets(claims, (output, index)))
            {
                if ranges.awaits_range(index) { &mut disputed } else { &mut outside }
                    .insert((output, index));
            }
        }
        // Where nothing is written on this side, the other may not have been looked at.
        claims.examine(&outside);
        (outside.iter().filter(|&at| !self.meets(claims, at)).collect(), disputed)
    }

    fn settle(
        &self,
        claims: &mut impl Claims,
        mut outside: Selection,
        mut disputed: Selection,
    ) -> Held<'_> {
        let mut own = Cow::Borrowed(self);
        if !disputed.is_empty() {
            let enough = |at: At, range: Bound| {
                range.widened(self.gate(at.0).margin).overlaps(claims.bound(at))
            };
            disputed = claims.unvouched(self, self.unvouched(&disputed, enough));
        }
        // Once the verdict is known, one more helping of ranges shows enough of what is wrong.
        let (total, mut is_last) = (disputed.count(), false);
        while !disputed.is_empty() && !is_last {
            is_last = !outside.is_empty();
            self.announce(
                "deriving more ranges",
                1.0 - disputed.count() as f64 / total as f64 / 2.0,
            );
            own.to_mut().derive(Demand::Some(&disputed));
            let ranged: Selection;
            (ranged, disputed) = disputed
                .iter()
                .partition(|&(output, index)| own.bounds.ranges[output].is_ranged(index));
            claims.examine(&ranged);
            outside.extend(ranged.iter().filter(|&at| !own.meets(claims, at)));
            // A party that now writes elsewhere leaves its value without a range.
            if ranged.is_empty() {
                break;
            }
        }
        let is_stuck = outside.is_empty() && !disputed.is_empty();
        if is_stuck || !outside.is_empty() && own.is_provisional() {
            own.to_mut().derive(Demand::All);
            (outside, disputed) = own.sort_out(claims);
        }
        Held { own, outside, left: disputed.count() }
    }
}

/// Says how many values were not looked at, if any were not.
pub(crate) fn left_words(left: usize) -> Option<String> {
    (left > 0).then(|| {
        format!(
            "{} more differ from the CPU's, and were not held to a range. --exhaustive holds them all",
            grouped(left as u64)
        )
    })
}
