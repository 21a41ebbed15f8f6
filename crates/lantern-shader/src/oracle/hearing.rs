//! A testimony while it is held. If it is a shader's, that gets its ranges only where they are needed.

use lantern_interp::{At, Demand, Selection};
use lantern_verdict::{Bound, Bounded};

use super::{Claim, Testimony, by_our_scale};
use crate::Prediction;
use crate::hold::Claims;
use crate::steps::Offsets;

pub(super) struct Hearing<'a, 't> {
    own: &'a Prediction,
    testimony: &'a mut Testimony<'t>,
    /// For each of our outputs, its place among the claims, which is its place among the source's too.
    places: Vec<Option<usize>>,
    drift: &'a Offsets,
}

impl<'a, 't> Hearing<'a, 't> {
    pub(super) fn new(
        own: &'a Prediction,
        testimony: &'a mut Testimony<'t>,
        drift: &'a Offsets,
    ) -> Self {
        for Claim { output, bounds } in &mut testimony.claims {
            for (index, bound) in bounds.iter_mut().enumerate() {
                let widened = drift.widened((*output, index), *bound);
                *bound = widened.map_or(*bound, |it| {
                    by_our_scale(&own.bounds.ranges[*output].components, index, it)
                });
            }
        }
        let place = |output| testimony.claims.iter().position(|claim| claim.output == output);
        Self { own, places: (0..own.bounds.ranges.len()).map(place).collect(), testimony, drift }
    }

    fn partial_source(&self) -> Option<&Prediction> {
        self.testimony.source.as_ref().map(|(_, theirs)| theirs).filter(|it| it.bounds.is_partial())
    }

    fn as_theirs(&self, ours: &Selection) -> Selection {
        ours.iter().filter_map(|(output, index)| Some((self.places[output]?, index))).collect()
    }

    fn as_ours(&self, (place, index): At) -> At {
        (self.testimony.claims[place].output, index)
    }
}

impl Claims for Hearing<'_, '_> {
    fn outputs(&self) -> Vec<usize> {
        self.testimony.claims.iter().map(|claim| claim.output).collect()
    }

    #[inline]
    fn bound(&self, (output, index): At) -> Bound {
        self.places[output]
            .map_or(Bound::undefined(0.0), |at| self.testimony.claims[at].bounds[index])
    }

    fn examine(&mut self, values: &Selection) {
        let Some(wanted) = self.partial_source().map(|_| self.as_theirs(values)) else { return };
        let Testimony { claims, source: Some((_, theirs)) } = self.testimony else { return };
        theirs.derive(Demand::Each(&wanted));
        for (place, index) in wanted.iter() {
            let components = &self.own.bounds.ranges[claims[place].output].components;
            let bound = theirs.bounds.ranges[place].bound(index);
            let widened = self.drift.widened((claims[place].output, index), bound);
            claims[place].bounds[index] = by_our_scale(components, index, widened.unwrap_or(bound));
        }
    }

    fn unvouched(&self, own: &Prediction, disputed: Selection) -> Selection {
        let Some(theirs) = self.partial_source().filter(|_| !disputed.is_empty()) else {
            return disputed;
        };
        let enough = |at, range| {
            let (output, index) = self.as_ours(at);
            own.gate(output).overlaps(index, range)
        };
        theirs
            .unvouched(&self.as_theirs(&disputed), enough)
            .iter()
            .map(|at| self.as_ours(at))
            .collect()
    }
}
