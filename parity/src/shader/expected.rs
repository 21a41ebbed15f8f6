//! The user's own references: another shader, files of values, or a closure.
//!
//! Each is turned into a bound for every value. The shader agrees with it where their ranges
//! overlap, so that neither side is blamed for its rounding. It differs where it alone is undefined.

use lantern_image::grouped;
use lantern_interp::{Hazard, HazardKind};
use lantern_shader::Launch;
use lantern_verdict::{Bound, Bounded, Class, Counts, Range};

use super::arrays::bounds_of;
use super::findings::Loaded;
use super::hazards;
use super::reference::{OutputBounds, Reference, endless};
use super::view::{View, number};
use crate::Error;
use crate::case::Against;

/// How often a function is swept again round its worst input, closer each time.
const SEARCH_ROUNDS: u32 = 4;

/// A Rust function that says what a shader's function should return.
#[derive(Clone, Copy)]
pub(crate) struct Closure<'a> {
    /// How many scalars it takes and gives.
    pub(crate) arity: (usize, usize),
    pub(crate) call: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

/// How a shader compares with one of the user's references.
pub(super) struct Comparison {
    /// In words, how closely they agree or how they do not.
    pub(super) outcome: Result<String, String>,
    pub(super) disagreements: Vec<Disagreement>,
}

/// An output in which some values disagree.
pub(super) struct Disagreement {
    pub(super) output: usize,
    /// The user's.
    pub(super) bounds: Vec<Bound>,
    pub(super) outside: Vec<usize>,
}

/// One of the user's references.
#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    Shader(&'a Against),
    /// By its place under `[expect]`.
    File(usize),
    Closure(Closure<'a>),
}

/// The bounds that a reference gives, for each output of which it speaks.
type Outputs = Vec<(usize, Vec<Bound>)>;

pub(super) fn compare(loaded: &Loaded, own: &Reference) -> Result<Vec<Comparison>, Error> {
    Expected::all(loaded).map(|expected| expected.compare(loaded, own)).collect()
}

impl<'a> Expected<'a> {
    pub(super) fn all(loaded: &'a Loaded) -> impl Iterator<Item = Self> {
        let shaders = loaded.case.against.iter().map(Self::Shader);
        let files = (0..loaded.case.expected.len()).map(Self::File);
        shaders.chain(files).chain(loaded.closure.map(Self::Closure))
    }

    pub(super) fn name(self, loaded: &Loaded) -> String {
        match self {
            Self::Shader(against) => against.name.clone(),
            Self::File(index) => loaded.case.expected[index].1.path.display().to_string(),
            Self::Closure(_) => "the closure".to_owned(),
        }
    }

    /// On the inputs of `own`.
    pub(super) fn bounds(self, loaded: &Loaded, own: &Reference) -> Result<Outputs, Error> {
        let views = own.views();
        match self {
            Self::Shader(against) => of_shader(loaded, against, own),
            Self::File(index) => {
                let (name, file) = &loaded.case.expected[index];
                let output = View::find(&views, name)?;
                Ok(vec![(output, file.bounds(own, output)?)])
            }
            Self::Closure(closure) => Ok(vec![(0, of_closure(closure, &own.launch, &views)?)]),
        }
    }

    fn compare(self, loaded: &Loaded, own: &Reference) -> Result<Comparison, Error> {
        let (name, outputs) = (self.name(loaded), self.bounds(loaded, own)?);
        let worst = self.search(loaded, own, Difference::greatest(own, &outputs))?;
        let lost = Lost::find(loaded, own, &outputs);
        let (mut counts, mut disagreements) = (Vec::new(), Vec::new());
        for (output, bounds) in outputs {
            let judgement = own.gate(output).compare(&bounds);
            counts.push(judgement.counts);
            let mut outside: Vec<_> = judgement.outside.iter().map(|it| it.index).collect();
            outside.extend(lost.iter().filter(|it| it.output == output).map(|it| it.index));
            disagreements.extend((!outside.is_empty()).then_some(Disagreement {
                output,
                bounds,
                outside,
            }));
        }

        let counts: Counts = counts.into_iter().sum();
        let [narrow, outside, total] = [counts.narrow, counts.outside, counts.total()].map(grouped);
        let outcome = match worst {
            Some(worst) if worst.is_outside && counts.outside == 0 => Err(format!(
                "a closer search found a value that differs from {name}\n{}",
                worst.words
            )),
            Some(worst) if worst.is_outside => {
                Err(format!("{outside} of {total} values differ from {name}\n{}", worst.words))
            }
            _ if counts.narrow == 0 => {
                Err(format!("no value is narrow both here and in {name}, so nothing was compared"))
            }
            Some(worst) => {
                Ok(format!("{name}, in {narrow} narrow values of {total}\n{}", worst.words))
            }
            None => Ok(format!("{name}, in {narrow} narrow values of {total}")),
        };
        let outcome = match (outcome, Lost::words(&lost, own, &name, counts)) {
            (Err(differs), Some(lost)) => Err(format!("{differs}\n{lost}")),
            (outcome, lost) => lost.map_or(outcome, Err),
        };
        Ok(Comparison { outcome, disagreements })
    }

    /// Looks round the worst call of a function for a worse one.
    fn search(
        self,
        loaded: &Loaded,
        own: &Reference,
        mut worst: Option<Difference>,
    ) -> Result<Option<Difference>, Error> {
        // A file has values only for the calls that it was made from.
        let rounds = if let Self::File(_) = self { 0 } else { SEARCH_ROUNDS };
        let mut holder = own.launch.clone();
        for round in 0..rounds {
            let Some(near) = worst.as_ref().and_then(|it| holder.near(it.call?, round)) else {
                break;
            };
            let near = Reference::new(&loaded.case, &loaded.case.shader, near, &|_| {})?;
            if !near.is_finished() {
                break;
            }
            let found = Difference::greatest(&near, &self.bounds(loaded, &near)?);
            if found.as_ref().map(Difference::rank) > worst.as_ref().map(Difference::rank) {
                (worst, holder) = (found, near.launch);
            }
        }
        Ok(worst)
    }
}

/// A value on which the shader and the user's reference are not the same.
struct Difference {
    is_outside: bool,
    /// How far apart the two are or, if they agree, the share of their ranges that this takes.
    size: f64,
    call: Option<usize>,
    words: String,
}

impl Difference {
    fn rank(&self) -> (bool, f64) {
        (self.is_outside, self.size)
    }

    fn greatest(own: &Reference, outputs: &Outputs) -> Option<Self> {
        let rank = |output: usize, index: usize, theirs: Bound| {
            let gate = own.gate(output);
            let ours = gate.bounds.bound(index).widened(gate.margin);
            let gap = Bound::exactly(ours.expected).distance(theirs.expected);
            let is_narrow = ours.class == Class::Narrow && theirs.class == Class::Narrow;
            let room = (ours.high - ours.low) + (theirs.high - theirs.low);
            (gap > 0.0 && is_narrow).then_some((false, gap / room, output, index, theirs))
        };
        let of_output = |(output, bounds): &(usize, Vec<Bound>)| {
            let furthest = own.gate(*output).compare(bounds).worst(1).pop();
            let outside =
                furthest.map(|it| (true, it.distance, *output, it.index, bounds[it.index]));
            outside.or_else(|| {
                let ranks = bounds.iter().enumerate().filter_map(|(at, &it)| rank(*output, at, it));
                ranks.max_by(|a, b| a.1.total_cmp(&b.1))
            })
        };
        let (is_outside, size, output, index, theirs) = outputs
            .iter()
            .filter_map(of_output)
            .max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;

        let view = &own.views()[output];
        let (ours, theirs) = (view.output.values[index], theirs.expected);
        let place = place(view, index);
        let ratio = ours / theirs;
        let ratio = match is_outside && ratio.is_finite() && ratio != 0.0 {
            true => format!(" ({} times it)", number((ratio * 1e4).round() / 1e4)),
            false => String::new(),
        };
        let [ours, theirs] = [ours, theirs].map(number);
        let words = format!("the worst is {place}: {ours} in place of {theirs}{ratio}");
        Some(Self { is_outside, size, call: view.call(index), words })
    }
}

/// A value that the user's reference defines, and the shader does not.
struct Lost {
    output: usize,
    index: usize,
    theirs: f64,
}

impl Lost {
    /// There are none if the case allows every hazard that could be their cause.
    fn find(loaded: &Loaded, own: &Reference, outputs: &Outputs) -> Vec<Self> {
        let counts = |hazard: &Hazard| {
            !hazard.advisory
                && hazard.kind != HazardKind::Unstable
                && hazards::of_case(loaded, hazard).allowed.is_none()
        };
        if !own.bounds.hazards.iter().any(counts) {
            return Vec::new();
        }
        let mut lost = Vec::new();
        for &(output, ref bounds) in outputs {
            let ours = OutputBounds::of(&own.bounds, output);
            let is_lost = |&(index, theirs): &(usize, &Bound)| {
                ours.is_undefined(index) && (theirs.high - theirs.low).is_finite()
            };
            let found = bounds.iter().enumerate().filter(is_lost);
            lost.extend(found.map(|(index, it)| Self { output, index, theirs: it.expected }));
        }
        lost
    }

    fn words(all: &[Self], own: &Reference, name: &str, counts: Counts) -> Option<String> {
        let &Self { output, index, theirs } = all.first()?;
        let [count, total] = [all.len() as u64, counts.total()].map(grouped);
        let (place, theirs) = (place(&own.views()[output], index), number(theirs));
        Some(format!(
            "{count} of {total} values are undefined here, but not in {name}\nthe first is {place}, where {theirs} is due"
        ))
    }
}

fn place(view: &View, index: usize) -> String {
    match view.arguments(index) {
        Some(arguments) => format!("for {arguments}"),
        None => view.label(index),
    }
}

/// Outputs are paired by name or, failing that, by their order.
fn of_shader(loaded: &Loaded, against: &Against, own: &Reference) -> Result<Outputs, Error> {
    let launch = against.launch.with_calls_of(&own.launch);
    let observer = &loaded.observer;
    let progress = |_| observer.announce("running the reference", 0.6);
    let theirs = Reference::new(&loaded.case, &against.shader, launch, &progress)?;
    let fault = |why: String| Error::bad_input(format!("{}: {why}", against.name));
    if !theirs.is_finished() {
        return Err(fault(endless().message));
    }
    let (our_views, their_views) = (own.views(), theirs.views());
    let names = |views: &[View]| views.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let (our_names, their_names) = (names(&our_views), names(&their_views));
    let is_paired_by_name = their_names.iter().all(|name| our_names.contains(name));
    if !is_paired_by_name && our_names.len() != their_names.len() {
        let [theirs, ours] = [their_names, our_names].map(|names| names.join(", "));
        return Err(fault(format!("it writes {theirs}, but the shader writes {ours}")));
    }

    let pair = |(at, their): (usize, &View)| {
        let output = if is_paired_by_name { View::find(&our_views, &their.name)? } else { at };
        let (values, count) = (&their.output.values, our_views[output].output.values.len());
        if values.len() != count {
            let (name, their_count) = (&their.name, values.len());
            return Err(fault(format!(
                "its `{name}` has {their_count} values, and the shader's {count}"
            )));
        }
        // What was appended in another order leaves its range behind.
        let mut arranged = values.clone();
        own.bounds.ranges[output].arrange(&mut arranged);
        let (ranges, moved) = (OutputBounds::of(&theirs.bounds, at), bounds_of(their, &arranged));
        let stays = |index: usize| arranged[index].to_bits() == values[index].to_bits();
        let bound = |index| if stays(index) { ranges.bound(index) } else { moved[index] };
        Ok((output, (0..count).map(bound).collect()))
    };
    their_views.iter().enumerate().map(pair).collect()
}

fn of_closure(closure: Closure, launch: &Launch, views: &[View]) -> Result<Vec<Bound>, Error> {
    let name = launch.name();
    let calls = views.first().and_then(|view| view.call(view.output.values.len().checked_sub(1)?));
    let Some(calls) = calls.map(|last| last + 1) else {
        return Err(Error::bad_input(format!(
            "`{name}` is no plain function that returns a value"
        )));
    };
    let arity @ (takes, gives) =
        (launch.argument_values(0).len(), views[0].output.values.len() / calls);
    if arity != closure.arity {
        let (its_takes, its_gives) = closure.arity;
        return Err(Error::bad_input(format!(
            "`{name}` takes {takes} scalars and returns {gives}, but the closure takes {its_takes} and returns {its_gives}"
        )));
    }
    let values = (0..calls).flat_map(|call| (closure.call)(&launch.argument_values(call)));
    Ok(bounds_of(&views[0], &values.collect::<Vec<_>>()))
}
