//! A testimony while it is held. If it is a shader's, that gets its ranges only where they are needed.

use lantern_interp::{At, Demand, Selection};
use lantern_verdict::{Bound, Bounded};

use super::{Testimony, by_our_scale};
use crate::Prediction;
use crate::hold::Claims;

pub(super) struct Hearing<'a, 't> {
    own: &'a Prediction,
    testimony: &'a mut Testimony<'t>,
    /// For each of our outputs, its place among the claims, which is its place among the source's too.
    places: Vec<Option<usize>>,
}

impl<'a, 't> Hearing<'a, 't> {
    pub(super) fn new(own: &'a Prediction, testimony: &'a mut Testimony<'t>) -> Self {
        let place = |output| testimony.claims.iter().position(|claim| claim.output == output);
        Self { own, places: (0..own.bounds.ranges.len()).map(place).collect(), testimony }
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
            claims[place].bounds[index] =
                by_our_scale(components, index, theirs.bounds.ranges[place].bound(index));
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
