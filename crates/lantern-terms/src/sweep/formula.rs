//! glTF's formula as a function's reference.

use lantern_shader::{Against, Claim, Oracle, Policy, Prediction, Testimony};
use lantern_verdict::{Bound, Class, Error};

/// A relative error that no 8-bit picture shows: a quarter of a level at full scale.
pub(super) const UNSEEN: f64 = 1e-3;

/// Where the formula has nothing to say, but NaN and infinity are still wrong.
pub(super) fn any_finite(expected: f64) -> Bound {
    Bound {
        low: f32::MIN.into(),
        high: f32::MAX.into(),
        class: Class::Untouched,
        ..Bound::exactly(expected)
    }
}

pub(super) struct Formula<'a> {
    /// For each value of each call.
    pub(super) bounds: Vec<Bound>,
    /// The user's own reference, which then says what the values are.
    pub(super) against: Option<&'a Against>,
}

impl Oracle for Formula<'_> {
    fn name(&self) -> String {
        self.against.map_or("glTF's formula".to_owned(), Against::name)
    }

    fn testify(&self, own: &Prediction, policy: &Policy) -> Result<Testimony<'_>, Error> {
        let Some(against) = self.against else {
            return Ok(Claim { output: 0, bounds: self.bounds.clone() }.into());
        };
        // Its ranges are changed here, so none can be left for later.
        let mut testimony =
            against.testify(own, &Policy { is_exhaustive: true, ..policy.clone() })?;
        for (theirs, &formula) in testimony.claims[0].bounds.iter_mut().zip(&self.bounds) {
            *theirs = with_room(*theirs, formula);
        }
        Ok(testimony)
    }

    fn allows_for_rounding(&self) -> bool {
        self.against.is_none()
    }
}

/// A term's inputs say one thing in several ways, such as `n_dot_h` and `dot(n, h)`, which round
/// differently. So another function gets the room that the `formula` leaves for that.
fn with_room(theirs: Bound, formula: Bound) -> Bound {
    if formula.class == Class::Untouched {
        return any_finite(theirs.expected);
    }
    let scale =
        if formula.expected.abs() > 1.0 { (theirs.expected / formula.expected).abs() } else { 1.0 };
    let absolute = scale * (formula.high - formula.expected).max(formula.expected - formula.low);
    theirs.widened(lantern_verdict::Margin { absolute, relative: 0.0 })
}
