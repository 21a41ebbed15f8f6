//! The sweep of the five terms of the BRDF.

mod allowed;
mod cause;
mod describe;
mod input;
mod inputs;
mod locate;

use lantern_gpu::Term;
use lantern_verdict::{Bound, Error, Range};

use self::allowed::Brdf;
use self::cause::Failure;
use self::input::{Input, Surface};
use super::plot::Plot;
use super::swept::Swept;
use super::{Bench, Sweep};
use crate::TermCase;

pub(super) fn sweep(bench: &Bench) -> Result<Sweep, Error> {
    let (TermCase { own, against, domain, .. }, scene) = (bench.case, &bench.scene.scene);
    let (term, function) = (own.term, &bench.function);
    let brdf =
        Brdf { term, float: function.float, conventions: scene.conventions, may_cancel: true };
    let arguments =
        |inputs: &[Input]| inputs.iter().map(|input| input.arguments(term)).collect::<Vec<_>>();
    let inputs = inputs::covering(term, domain);
    // A user's reference holds where the formula does not, and takes only its room from that.
    let bounds = match against {
        Some(_) => brdf.bounds(&inputs.iter().map(Input::stand_in).collect::<Vec<_>>()),
        None => brdf.bounds(&inputs),
    };
    let mut sweep = bench.run(arguments(&inputs), bounds)?;
    let edge = cause::edge_of_non_finite(&brdf, &inputs, &sweep.swept);
    bench.diagnose(&mut sweep, edge, |swept, diagnosis| {
        let failure = Failure { brdf, inputs: &inputs, swept, function };
        match against {
            None => failure.explain(diagnosis),
            Some(_) => diagnosis.causes.push(failure.describe_whole()),
        }
    });
    if sweep.swept.wrong.is_empty() && against.is_none() {
        let warning = cancellation(&brdf, &inputs, &sweep.swept);
        sweep.cancels = warning.is_some();
        sweep.warnings.extend(warning);
    }

    let (surface, n_dot_v) = match sweep.swept.worst().filter(|_| !sweep.passed()) {
        Some(index) => (inputs[index].surface, inputs[index].n_dot_v()),
        None => (Surface::of(&scene.materials[0], term, domain), 0.8),
    };
    // Nearer the horizon than this, the lobe would leave the plot.
    let n_dot_v = n_dot_v.clamp(0.1, 1.0);
    let (angles, slice): (Vec<_>, Vec<_>) = inputs::slice(term, surface, n_dot_v).unzip();
    let plot = plot(term, surface, n_dot_v);
    sweep.plot = bench.plot(&plot, &angles, &arguments(&slice), &brdf.bounds(&slice));
    Ok(sweep)
}

/// A warning, if some of the function's values are right only because cancellation is allowed for.
fn cancellation(brdf: &Brdf, inputs: &[Input], swept: &Swept) -> Option<String> {
    let stable = Brdf { may_cancel: false, ..*brdf }.bounds(inputs);
    let error = |(bound, &value): (&Bound, &f64)| {
        let is_off = value.is_finite() && bound.widened(swept.gate.margin).distance(value) > 0.0;
        is_off.then(|| (value - bound.expected).abs() / bound.expected.max(1.0))
    };
    let errors = stable.iter().zip(&swept.values).filter_map(error);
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
