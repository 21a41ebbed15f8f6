//! What says which values a shader should give: another shader, a file, a closure or a formula.

mod accuracy;
mod compare;
mod hearing;
mod order;

use std::sync::LazyLock;

use itertools::Itertools;
use lantern_interp::{Components, Demand, Ranges};
use lantern_source::Shader;
use lantern_verdict::{Bound, Class, Error, Numbers};
use rayon::prelude::*;

pub(crate) use self::accuracy::Accuracy;
pub use self::compare::{Comparison, Meeting};
use crate::arrays::{Filed, bounds_of};
use crate::case::endless;
use crate::view::View;
use crate::{DataFile, Launch, Policy, Prediction};

/// A reference that a shader is compared with.
pub trait Oracle {
    /// What messages call it.
    fn name(&self) -> String;

    /// What it says of the outputs of `own`, on the same inputs.
    fn testify(&self, own: &Prediction, policy: &Policy) -> Result<Testimony<'_>, Error>;

    /// False if it has values only for the calls that it was made from.
    fn answers_any_call(&self) -> bool {
        false
    }

    /// What to say if the shader misses it by little more than a rounding.
    fn on_near_miss(&self) -> Option<String> {
        None
    }

    /// Whether its bounds take in the shader's own rounding, so that they hold the plain values.
    fn allows_for_rounding(&self) -> bool {
        false
    }
}

/// All that a reference says.
pub struct Testimony<'a> {
    /// One for each output that it has.
    pub claims: Vec<Claim>,
    /// If it is a shader, that and what the CPU made of it. Its outputs are in the claims' order.
    pub source: Option<(&'a Shader, Prediction)>,
}

/// A bound for each value of one output. Its class says whether it is narrow by that output's
/// scale. One that is untouched is held, but not counted.
pub struct Claim {
    /// Which output.
    pub output: usize,
    /// In the output's order.
    pub bounds: Vec<Bound>,
}

impl Claim {
    /// It says nothing of the values that are not `kept`.
    pub(crate) fn only(mut self, is_kept: impl Fn(usize) -> bool) -> Self {
        for (_, bound) in self.bounds.iter_mut().enumerate().filter(|&(index, _)| !is_kept(index)) {
            *bound = Bound { class: Class::Untouched, ..Bound::undefined(bound.expected) };
        }
        self
    }
}

impl From<Claim> for Testimony<'_> {
    fn from(claim: Claim) -> Self {
        Self { claims: vec![claim], source: None }
    }
}

/// The shader that the user takes to be right, on the same inputs.
pub struct Against {
    /// What messages call it.
    pub name: String,
    /// Its source.
    pub shader: Shader,
    /// Its entry.
    pub launch: Launch,
}

/// Files with the values of some outputs, each under its output's name.
pub struct Expected(pub Vec<(String, DataFile)>);

/// A Rust function that says what a shader's function should return.
#[derive(Clone, Copy)]
pub struct Closure<'a> {
    /// How many scalars it takes and gives.
    pub arity: (usize, usize),
    /// The function.
    pub call: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Oracle for Against {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn testify(&self, own: &Prediction, policy: &Policy) -> Result<Testimony<'_>, Error> {
        let progress = |_| policy.observer.announce("running the reference", 0.6);
        let mut theirs = Prediction::new(
            &self.shader,
            self.launch.with_calls_of(&own.launch),
            policy,
            &progress,
        )?;
        // Its ranges must be final where they are looked at, and before its values are put in our order.
        if theirs.is_provisional()
            || (0..own.bounds.ranges.len()).any(|it| own.bounds.is_unordered(it))
        {
            theirs.derive(Demand::All);
        }
        let fault = |why: String| Error::bad_input(format!("{}: {why}", self.name));
        if !theirs.is_finished() {
            return Err(fault(endless().message));
        }
        let (our_views, their_views) = (own.views(), theirs.views());
        let outputs = partners(&our_views, &their_views).map_err(fault)?;
        let mut arranged = vec![Numbers::default(); our_views.len()];
        for (&output, view) in outputs.iter().zip(&their_views) {
            arranged[output].clone_from(&view.output.values);
        }
        own.bounds.arrange(&mut arranged);

        let claim = |((output, view), ranges): ((usize, &View), &Ranges)| {
            let (values, arranged) = (&view.output.values, &arranged[output]);
            // What was appended in another order leaves its range behind.
            let moved = LazyLock::new(|| bounds_of(view, arranged, None));
            let bound = |index: usize| {
                let stays = arranged.at(index).to_bits() == values.at(index).to_bits();
                let bound = if stays { ranges.bound_in_order(index) } else { moved[index] };
                by_our_scale(&own.bounds.ranges[output].components, index, bound)
            };
            Claim { output, bounds: (0..values.len()).into_par_iter().map(bound).collect() }
        };
        let claims =
            outputs.into_iter().zip(&their_views).zip(&theirs.bounds.ranges).map(claim).collect();
        Ok(Testimony { claims, source: Some((&self.shader, theirs)) })
    }

    fn answers_any_call(&self) -> bool {
        true
    }
}

fn by_our_scale(components: &Components, index: usize, bound: Bound) -> Bound {
    let is_narrow = components.width(index, bound) <= 1.0;
    Bound { class: if is_narrow { Class::Narrow } else { bound.class.max(Class::Wide) }, ..bound }
}

/// For each of `theirs`, its place among `ours`: by name or, failing that, by their order.
fn partners(ours: &[View], theirs: &[View]) -> Result<Vec<usize>, String> {
    let by_name: Option<Vec<_>> =
        theirs.iter().map(|it| ours.iter().position(|ours| ours.is_called(&it.name))).collect();
    let by_order = (ours.len() == theirs.len()).then(|| (0..ours.len()).collect());
    let outputs = by_name.or(by_order).ok_or_else(|| {
        let names = |views: &[View]| views.iter().map(|it| &it.name).join(", ");
        format!("it writes {}, but the shader writes {}", names(theirs), names(ours))
    })?;
    for (&output, View { name, output: their, .. }) in outputs.iter().zip(theirs) {
        let (their_count, count) = (their.values.len(), ours[output].output.values.len());
        if their_count != count {
            return Err(format!("its `{name}` has {their_count} values, and the shader's {count}"));
        }
    }
    Ok(outputs)
}

impl Oracle for Expected {
    fn name(&self) -> String {
        self.0.iter().map(|(_, file)| file.path.display()).join(", ")
    }

    fn testify<'f>(&'f self, own: &Prediction, _: &Policy) -> Result<Testimony<'f>, Error> {
        let views = own.views();
        let filed = |(name, file): &'f (String, DataFile)| {
            View::find(&views, name).map(|(output, member)| Filed { output, member, file })
        };
        DataFile::testimony(own, &self.0.iter().map(filed).collect::<Result<Vec<_>, _>>()?)
    }

    fn on_near_miss(&self) -> Option<String> {
        let bits = 8 * self.0.iter().find_map(|(_, file)| file.precision())?.bytes();
        Some(format!(
            "that is a near miss, and the file holds float{bits}, which may be what is off. \
             Work the values out in float64, and save them so"
        ))
    }
}

impl Oracle for Closure<'_> {
    fn name(&self) -> String {
        "the closure".to_owned()
    }

    fn testify(&self, own: &Prediction, _: &Policy) -> Result<Testimony<'_>, Error> {
        let (launch, name, views) = (&own.launch, own.launch.name(), own.views());
        let calls =
            views.first().and_then(|view| view.call(view.output.values.len().checked_sub(1)?));
        let Some(calls) = calls.map(|last| last + 1) else {
            return Err(Error::bad_input(format!(
                "`{name}` is no plain function that returns a value"
            )));
        };
        let arity @ (takes, gives) =
            (launch.argument_values(0).len(), views[0].output.values.len() / calls);
        if arity != self.arity {
            let (its_takes, its_gives) = self.arity;
            return Err(Error::bad_input(format!(
                "`{name}` takes {takes} scalars and returns {gives}, but the closure takes {its_takes} and returns {its_gives}"
            )));
        }
        let values = (0..calls).flat_map(|call| (self.call)(&launch.argument_values(call)));
        Ok(Claim { output: 0, bounds: bounds_of(&views[0], &values.collect(), None) }.into())
    }

    fn answers_any_call(&self) -> bool {
        true
    }
}
