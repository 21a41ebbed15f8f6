//! A term's function against its formula, over the whole domain.
//!
//! All of this happens on the CPU, so the cause of a failure is the same on every adapter.

mod brdf;
mod describe;
mod domain;
mod formula;
mod function;
mod normal;
mod plot;
mod repair;
mod sample;
mod swept;

use lantern_gpu::Term;
use lantern_report::{Number, SweepSample};
use lantern_scene::{Fault, SceneCase};
use lantern_shader::{Actual, Findings};
use lantern_verdict::{Bound, Bounded, Class, Error, ValueGate};

pub use self::domain::Domain;
use self::formula::Formula;
use self::function::{Arguments, Float, Function};
use self::plot::Plot;
use self::swept::Swept;
use crate::TermCase;
use crate::signature::Signature;

impl TermCase {
    /// One for each map that a `sample` term reads, up to the first that fails. Other terms have one.
    pub fn sweep(&self, scene: &SceneCase) -> Result<Vec<Sweep>, Error> {
        let bench =
            Bench { case: self, scene, function: Function::new(&self.function.launch, &self.own) };
        match self.own.term {
            Term::Sample => sample::sweep(bench),
            Term::Normal => Ok(vec![normal::sweep(&bench)?]),
            _ => Ok(vec![brdf::sweep(&bench)?]),
        }
    }
}

/// What the CPU finds in a function over its domain.
pub struct Sweep {
    pub(crate) findings: Findings,
    pub(crate) swept: Swept,
    /// Why it fails, if it does.
    pub diagnosis: Diagnosis,
    /// What passes but could be better.
    pub(crate) warnings: Vec<String>,
    /// Whether D is right only up to the cancellation in 1 − (n·h)², which a picture must allow too.
    pub cancels: bool,
    /// Whether a `normal` function was judged as one that takes z from x and y.
    pub rebuilds_z: bool,
    /// The formula's curve and the function's, as SVG.
    pub plot: Option<String>,
    function: Function,
}

/// What can be told of a failure.
#[derive(Default)]
pub struct Diagnosis {
    /// In sentences.
    pub causes: Vec<String>,
    /// The faults of the catalogue that account for it.
    pub faults: Vec<&'static str>,
}

impl Diagnosis {
    /// Records the faults that fit, and says the first.
    fn blame(&mut self, faults: &[&Fault]) {
        self.faults.extend(faults.iter().map(|fault| fault.name));
        self.causes.extend(faults.first().map(|Fault { name, detail, advice, .. }| {
            let detail = detail.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            format!("This is `{name}`{detail}. {advice}")
        }));
    }
}

impl Sweep {
    pub(crate) fn passed(&self) -> bool {
        self.findings.prediction.is_finished()
            && self.swept.wrong.is_empty()
            && self.swept.broken.is_empty()
    }

    /// The counts, and the worst input with what the adapter gave there.
    pub(crate) fn summary(&self, term: Term, actual: Option<&Actual>) -> lantern_report::Sweep {
        let swept = &self.swept;
        let shown = |(input, actual): (usize, &Actual)| {
            let mut arguments = swept.arguments[input].iter().copied().map(Number);
            let scope = Signature::of(term).scope.into_iter().filter(|(_, kind)| kind.width > 0);
            let numbers = |value: &dyn Fn(usize) -> f64| {
                swept.sites(input).map(|it| Number(value(it) as f32)).collect()
            };
            SweepSample {
                inputs: scope
                    .map(|(name, kind)| {
                        (name.into(), arguments.by_ref().take(kind.width).collect())
                    })
                    .collect(),
                expected: numbers(&|site| swept.gate.bounds[site].expected),
                actual: numbers(&|site| actual.0[0].at(self.function.index_of(site))),
            }
        };
        lantern_report::Sweep {
            samples: swept.arguments.len() as u64,
            non_finite: swept.broken.len() as u64,
            wrong: swept.wrong_inputs().len() as u64,
            worst: swept.worst().zip(actual).map(shown),
            plot: None,
        }
    }
}

/// A function, and the case that it is swept in.
struct Bench<'a> {
    case: &'a TermCase,
    scene: &'a SceneCase,
    function: Function,
}

impl Bench<'_> {
    /// Judges the function. `bounds` are the formula's at `arguments`.
    fn run(&self, arguments: Vec<Arguments>, bounds: Vec<Bound>) -> Result<Sweep, Error> {
        if bounds.iter().all(|bound| bound.class == Class::Untouched) {
            return Err(Error::proves_nothing(
                "its domain leaves no input whose value can be judged",
            ));
        }
        let (Self { case, function, .. }, against) = (self, self.case.against.as_ref());
        let formula =
            Formula { bounds: function.for_every_call(&bounds), against: against.map(|it| &it.0) };
        let findings = Findings::new(&case.function, function.called(&arguments), Some(&formula))?;

        let mut swept = Swept {
            arguments: arguments.into(),
            width: function.width,
            values: vec![f64::NAN; bounds.len()],
            gate: ValueGate { bounds, margin: case.function.policy.margin },
            wrong: Vec::new(),
            broken: Vec::new(),
        };
        if let Some(meeting) = findings.comparisons.first().map(|it| &it.meetings[0]) {
            let own = &findings.prediction.bounds;
            for (site, bound) in swept.gate.bounds.iter_mut().enumerate() {
                let at = function.index_of(site);
                let is_defined = own.ranges[0].bound(at).class != Class::Undefined;
                let value = if is_defined { own.values.outputs[0].values.at(at) } else { f64::NAN };
                (*bound, swept.values[site]) = (meeting.claim.bounds[at], value);
                let is_listed = |list: &[usize]| list.binary_search(&at).is_ok();
                if is_listed(&meeting.outside) || is_listed(&meeting.lost) {
                    match value.is_finite() {
                        true => swept.wrong.push(site),
                        false => swept.broken.push(site / function.width),
                    }
                }
            }
            swept.broken.dedup();
        }
        let half = "The function uses f16, so all of it is judged at that precision.";
        Ok(Sweep {
            findings,
            swept,
            diagnosis: Diagnosis::default(),
            warnings: Vec::from_iter((function.float == Float::Half).then(|| half.to_owned())),
            cancels: false,
            rebuilds_z: false,
            plot: None,
            function: function.clone(),
        })
    }

    /// Puts the cause of a failure in the place of the comparison's own words.
    ///
    /// `edge` says where the values are not finite. `seek_cause` is asked only if some are wrong.
    fn diagnose(
        &self,
        sweep: &mut Sweep,
        edge: Option<&str>,
        seek_cause: impl FnOnce(&Swept, &mut Diagnosis),
    ) {
        let Sweep { findings, swept, diagnosis, .. } = sweep;
        if !swept.broken.is_empty() {
            let words = match findings.hazards.iter().find(|hazard| hazard.fails) {
                Some(hazard) => format!(
                    "It is undefined for some inputs: {}, at {}.",
                    hazard.message, hazard.place
                ),
                None => "It gives NaN or infinity for some inputs.".into(),
            };
            diagnosis.causes.extend([words].into_iter().chain(edge.map(Into::into)));
        }
        if !swept.wrong.is_empty() {
            seek_cause(swept, diagnosis);
            diagnosis.causes.extend(self.repair(swept));
        }
        for objection in findings.comparisons.iter_mut().flat_map(|it| &mut it.objection) {
            *objection = format!("the sweep failed. {}", diagnosis.causes.join("\n"));
        }
    }

    /// The reference's curve and the function's. `bounds` are the formula's at `arguments`.
    fn plot(
        &self,
        plot: &Plot,
        positions: &[f64],
        arguments: &[Arguments],
        bounds: &[Bound],
    ) -> Option<String> {
        let expected = match &self.case.against {
            Some((against, own)) => Function::new(&against.launch, own).values(arguments)?,
            None => bounds.iter().map(|bound| bound.expected).collect(),
        };
        plot.draw(positions, &expected, &self.function.values(arguments)?)
    }
}
