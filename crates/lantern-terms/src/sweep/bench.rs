//! A user's function, ready to be tried on the CPU and on one adapter.

use std::sync::Arc;

use lantern_core::{Geometry, Map, Material, Pass, Scene, Slot};
use lantern_gpu::{OwnTerm, Term};
use lantern_interp::{Hazard, HazardKind, Profile};
use lantern_scene::Precision;
use lantern_verdict::{Bound, Class, Range, ValueGate};

use super::against::{Gap, agrees};
use super::cpu::{Arguments, Binding, Cpu};
use super::trials::Trials;
use super::{Evaluate, Subject, Sweep, never_ends, sample};
use crate::Linked;
use crate::signature::Signature;

/// The narrowest float in which a function computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Float {
    Single,
    Half,
}

impl Float {
    /// The gap between two floats just below 1.
    pub(super) fn step(self) -> f64 {
        match self {
            Self::Single => 2f64.powi(-24),
            Self::Half => 2f64.powi(-11),
        }
    }

    /// The least normal number. An adapter may flush smaller ones to zero.
    pub(super) fn least(self) -> f64 {
        match self {
            Self::Single => f32::MIN_POSITIVE.into(),
            Self::Half => 2f64.powi(-14),
        }
    }
}

pub(super) struct Bench<'a, 'e, E> {
    pub(super) subject: Subject<'a>,
    evaluate: &'a mut Evaluate<'e, E>,
    /// Those that a `sample` function reads.
    pub(super) maps: Vec<Map>,
    pub(super) bindings: Arc<[Binding]>,
    /// None if the interpreter cannot run the function.
    pub(super) cpu: Option<Cpu>,
    pub(super) float: Float,
    pub(super) profile: Profile,
    /// Components in a value.
    pub(super) width: usize,
    pub(super) warnings: Vec<String>,
}

impl<'a, 'e, E> Bench<'a, 'e, E> {
    pub(super) fn new(subject: Subject<'a>, evaluate: &'a mut Evaluate<'e, E>) -> Self {
        let (OwnTerm { term, wgsl }, mut warnings) = (subject.own, Vec::new());
        let warn =
            |error| warnings.push(format!("The function was not checked for hazards: {error}."));
        let is_typical = subject.precision.name == Precision::TYPICAL.name;
        let maps = if *term == Term::Sample { sample::maps(subject.scene) } else { Vec::new() };
        let bindings = maps.iter().map(Binding::of).collect();
        Self {
            cpu: Cpu::new(subject.function, &bindings).map_err(warn).ok(),
            maps,
            bindings,
            float: if wgsl.starts_with("enable f16;") { Float::Half } else { Float::Single },
            profile: if is_typical { Profile::Typical } else { Profile::Conformant },
            width: Signature::of(*term).result.width(),
            subject,
            evaluate,
            warnings,
        }
    }

    /// The components of the value of `own` at each input, on the adapter.
    pub(super) fn on_adapter(
        &mut self,
        own: &OwnTerm,
        arguments: &[Arguments],
    ) -> Result<Vec<f64>, E> {
        let (mut scene, mut values) = (self.subject.scene.clone(), Vec::new());
        // One map and one lod at a time: some adapters misread a level that varies between pixels.
        for part in arguments.chunk_by(|a, b| self.maps.is_empty() || a[2..] == b[2..]) {
            if let Some(map) = self.maps.get(part[0][3] as usize) {
                let material = Material::default().with_map(Slot::BaseColor, map.clone());
                scene = Scene::new(scene.size, Pass::Filter, Geometry::Sphere, material);
            }
            values.extend((self.evaluate)(own, &scene, part)?);
        }
        Ok(values.iter().flat_map(|value| &value[..self.width]).map(|&it| f64::from(it)).collect())
    }

    /// Runs the function and judges it. `bounds` are the reference's, unless the user has their own.
    pub(super) fn run(
        &mut self,
        arguments: Vec<Arguments>,
        bounds: Vec<Bound>,
    ) -> Result<Trials, E> {
        let Subject { own, against, margin, .. } = self.subject;
        let on_cpu = self.cpu.as_ref().and_then(|cpu| cpu.bounds(&arguments, self.profile).ok());
        let (own_ranges, mut hazards) = on_cpu.unwrap_or_default();
        // Whether rounding spoils the value is for the reference to say.
        hazards.retain(|hazard| !hazard.advisory && hazard.kind != HazardKind::Unstable);
        let (bounds, gap) = match against {
            Some(against) => self.bounds_from(against, &arguments, &bounds),
            None => (bounds, None),
        };

        let actual = match never_ends(&hazards) {
            true => vec![f64::NAN; bounds.len()],
            false => self.on_adapter(own, &arguments)?,
        };
        let mut trials = Trials::new(arguments, ValueGate { bounds, margin }, actual);
        for (site, own) in own_ranges.into_iter().flatten().enumerate() {
            let right = trials.gate.bounds[site].widened(margin);
            let is_right = if against.is_some() {
                agrees(right, own)
            } else {
                right.distance(own.expected) == 0.0
            };
            trials.formula[site] = own.expected;
            if own.class == Class::Undefined && !hazards.is_empty() {
                (trials.formula[site], trials.actual[site]) = (f64::NAN, f64::NAN);
            } else if is_right && (own.high - own.low).is_finite() {
                let bound = &mut trials.gate.bounds[site];
                (bound.low, bound.high) = (bound.low.min(own.low), bound.high.max(own.high));
            } else if !is_right && right.distance(trials.actual[site]) == 0.0 {
                // Another correct GPU would give the CPU's value.
                trials.actual[site] = own.expected;
            }
        }
        Ok(Trials { hazards, gap, ..trials })
    }

    /// What is said of any term: the counts, the worst input, the hazards and the negative cases.
    ///
    /// `edge` says where the values are not finite. `seek_cause` adds what it can tell, and is asked only if the formula is wrong.
    pub(super) fn conclude(
        &mut self,
        trials: &Trials,
        edge: Option<&str>,
        seek_cause: impl FnOnce(&Self, &mut Sweep),
    ) -> Result<Sweep, E> {
        let mut sweep = trials.summary(self.subject.own.term);
        sweep.causes.extend(trials.hazards.iter().map(|hazard| self.sentence(hazard)));
        if sweep.non_finite > 0 && trials.hazards.is_empty() {
            sweep.causes.push("It gives NaN or infinity for some inputs.".into());
        }
        sweep.causes.extend(edge.map(Into::into));
        if !trials.wrong_sites().is_empty() {
            seek_cause(self, &mut sweep);
            sweep.causes.extend(self.repair(trials));
        } else if sweep.wrong > 0 {
            sweep.causes.push("The function is right, but this adapter's result lies outside what WGSL allows for it.".into());
        }
        match trials.gap.clone() {
            Some(Gap { sentence, fails: true }) => sweep.causes.push(sentence),
            gap => sweep.warnings.extend(gap.map(|it| it.sentence)),
        }
        if sweep.passed() {
            sweep.mutants = self.try_mutants(trials)?;
            let escaped = sweep.mutants.iter().filter(|mutant| mutant.rejected == Some(false));
            sweep.causes.extend(
                escaped
                    .map(|it| format!("The negative case in which {} was not rejected.", it.edit)),
            );
        }
        Ok(sweep)
    }

    fn sentence(&self, Hazard { message, span, .. }: &Hazard) -> String {
        format!(
            "It is undefined for some inputs: {message}{}.",
            place(self.subject.function, *span)
        )
    }
}

/// ", at file:line", if the source has lines.
pub(super) fn place(function: &Linked, span: naga::Span) -> String {
    let location = function.shader.locate(span);
    location.map(|it| format!(", at {}:{}", it.file, it.line)).unwrap_or_default()
}
