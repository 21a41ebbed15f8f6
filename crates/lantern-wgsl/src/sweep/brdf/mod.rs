//! The sweep of the five terms of the BRDF.

mod allowed;
mod cause;
mod input;
mod inputs;

use lantern_core::Scene;
use lantern_gpu::{Error, Term};

use self::allowed::Judge;
use self::input::{Input, Surface};
use super::bench::Bench;
use super::plot::Plot;
use super::trial::{Trial, worst};
use super::{Domain, Sweep};

pub(super) fn sweep(bench: &mut Bench, scene: &Scene, domain: &Domain) -> Result<Sweep, Error> {
    let (term, precision) = (bench.term, bench.precision);
    let judge = Judge { term, precision, conventions: scene.conventions, may_cancel: true };
    let mut run = |inputs: &[Input]| {
        let arguments = inputs.iter().map(|input| input.arguments(term)).collect();
        bench.run(scene, arguments, judge.allowed(inputs))
    };
    let inputs = inputs::covering(term, domain);
    let trials = run(&inputs)?;
    let mut sweep = Sweep::of(
        term,
        &trials,
        || cause::of_non_finite(&judge, &inputs, &trials),
        || cause::of_wrong(&judge, &inputs, &trials),
    );
    if sweep.wrong == 0 {
        sweep.warnings.extend(cancellation(&judge, &inputs, &trials));
        sweep.cancels = !sweep.warnings.is_empty();
    }

    let (surface, n_dot_v) = match worst(&trials).filter(|_| !sweep.passed()) {
        Some(index) => (inputs[index].surface, inputs[index].n_dot_v()),
        None => (Surface::of(&scene.materials[0], term, domain), 0.8),
    };
    // Nearer the horizon than this, the lobe would leave the plot.
    let n_dot_v = n_dot_v.clamp(0.1, 1.0);
    let (angles, slice): (Vec<_>, Vec<_>) = inputs::slice(term, surface, n_dot_v).unzip();
    sweep.plot = plot(term, surface, n_dot_v).draw(&angles, &run(&slice)?);
    Ok(sweep)
}

/// A warning, if some values are right only because cancellation is allowed for.
fn cancellation(judge: &Judge, inputs: &[Input], trials: &[Trial]) -> Option<String> {
    let stable = Judge { may_cancel: false, ..*judge }.allowed(inputs);
    let cancelled = trials.iter().zip(stable).filter(|(trial, bands)| trial.lies_outside(bands));
    let errors = cancelled.flat_map(|(trial, _)| trial.components());
    let errors =
        errors.map(|(band, actual)| (actual - band.expected).abs() / band.expected.max(1.0));
    let percent = 100.0 * errors.reduce(f64::max)?;
    Some(format!(
        "The formula is right, but 1 − (n·h)² cancels in f32, so a smooth surface's highlight is \
         up to {percent:.1}% off. This form is stable: `let c = cross(n, h); let a = alpha * \
         dot(n, h); let k = alpha / (dot(c, c) + a * a); return k * k / PI;`"
    ))
}

fn plot(term: Term, Surface { roughness, .. }: Surface, n_dot_v: f64) -> Plot {
    let components: &[_] = match term {
        Term::Distribution => &["D"],
        Term::Visibility => &["V"],
        _ => &["red", "green", "blue"],
    };
    let name = match term {
        Term::Distribution => "Distribution",
        Term::Visibility => "Visibility",
        Term::Specular => "Specular lobe",
        Term::Brdf => "BRDF",
        _ => {
            let (title, x_label) = ("Fresnel".into(), "angle from h to v, in degrees");
            return Plot { title, x_label, components, logarithmic: false };
        }
    };
    let view = n_dot_v.acos().to_degrees();
    Plot {
        title: format!("{name} at roughness {roughness:.3}, seen from {view:.0}°"),
        x_label: "angle from n to l, in degrees",
        components,
        logarithmic: true,
    }
}
