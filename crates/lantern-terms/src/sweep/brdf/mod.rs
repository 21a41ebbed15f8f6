//! The sweep of the five terms of the BRDF.

mod allowed;
mod cause;
mod describe;
mod input;
mod inputs;
mod locate;

use lantern_gpu::Term;
use lantern_verdict::{Bound, Range};

use self::allowed::Judge;
use self::cause::Failure;
use self::input::{Input, Surface};
use super::bench::Bench;
use super::plot::Plot;
use super::trials::Trials;
use super::{Subject, Sweep};

/// Whether D, V or F is a factor of `term`.
pub(super) fn has(term: Term, factor: Term) -> bool {
    term == factor || matches!(term, Term::Specular | Term::Brdf)
}

pub(super) fn sweep<E>(bench: &mut Bench<E>) -> Result<Sweep, E> {
    let Subject { scene, domain, own, against, .. } = bench.subject;
    let term = own.term;
    let judge =
        Judge { term, float: bench.float, conventions: scene.conventions, may_cancel: true };
    let run = |bench: &mut Bench<E>, inputs: &[Input]| {
        // A user's reference holds where Lantern's does not, and takes only its room from that.
        let bounds = match against {
            Some(_) => judge.bounds(&inputs.iter().map(Input::stand_in).collect::<Vec<_>>()),
            None => judge.bounds(inputs),
        };
        bench.run(inputs.iter().map(|input| input.arguments(term)).collect(), bounds)
    };
    let inputs = inputs::covering(term, domain);
    let trials = run(bench, &inputs)?;
    let edge = cause::edge_of_non_finite(&judge, &inputs, &trials);
    let mut sweep = bench.conclude(&trials, edge, |bench, sweep| {
        let failure = Failure { judge, inputs: &inputs, trials: &trials, cpu: bench.cpu.as_ref() };
        match against {
            None => failure.explain(sweep),
            Some(_) => sweep.causes.push(failure.describe_whole()),
        }
    })?;
    if sweep.wrong == 0 && against.is_none() && bench.cpu.is_some() {
        sweep.warnings.extend(cancellation(&judge, &inputs, &trials));
        sweep.cancels = !sweep.warnings.is_empty();
    }

    let (surface, n_dot_v) = match trials.worst().filter(|_| !sweep.passed()) {
        Some(index) => (inputs[index].surface, inputs[index].n_dot_v()),
        None => (Surface::of(&scene.materials[0], term, domain), 0.8),
    };
    // Nearer the horizon than this, the lobe would leave the plot.
    let n_dot_v = n_dot_v.clamp(0.1, 1.0);
    let (angles, slice): (Vec<_>, Vec<_>) = inputs::slice(term, surface, n_dot_v).unzip();
    sweep.plot = plot(term, surface, n_dot_v).draw(&angles, &run(bench, &slice)?);
    Ok(sweep)
}

/// A warning, if some of the formula's values are right only because cancellation is allowed for.
fn cancellation(judge: &Judge, inputs: &[Input], trials: &Trials) -> Option<String> {
    let stable = Judge { may_cancel: false, ..*judge }.bounds(inputs);
    let error = |(bound, &value): (&Bound, &f64)| {
        let is_off = value.is_finite() && bound.widened(trials.gate.margin).distance(value) > 0.0;
        is_off.then(|| (value - bound.expected).abs() / bound.expected.max(1.0))
    };
    let errors = stable.iter().zip(&trials.formula).filter_map(error);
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
