//! The sweep of the `normal` term.

use glam::{DMat3, DVec2, DVec3, EulerRot};
use lantern_core::{Conventions, Q30, Scene};
use lantern_gpu::{Error, Term};

use super::bench::{Bench, Precision};
use super::plot::Plot;
use super::trial::{Band, Trial, UNSEEN, explained, worst};
use super::{Domain, Sweep};

/// Of red and green. 218 in both lies just outside the unit circle, and 127.5 is a filter's zero.
const CODES: [f64; 13] =
    [127.5, 0.0, 1.0, 37.0, 64.0, 96.0, 127.0, 128.0, 160.0, 192.0, 218.0, 254.0, 255.0];
const BLUES: [f64; 5] = [255.0, 224.0, 170.0, 128.0, 0.0];
const SCALES: [f64; 4] = [-1.0, 0.0, 0.5, 1.0];
/// A shorter vector has no direction to speak of.
const LEAST_LENGTH: f64 = 0.05;

#[derive(Clone, Copy)]
struct Input {
    texel: DVec3,
    /// Its columns are the tangent, the bitangent and the normal.
    frame: DMat3,
    scale: f64,
}

impl Input {
    fn arguments(&self) -> Vec<f32> {
        let arguments = [&self.texel.to_array()[..], &self.frame.to_cols_array(), &[self.scale]];
        arguments.concat().into_iter().map(|argument| argument as f32).collect()
    }

    fn is_outside_circle(&self) -> bool {
        (self.texel.truncate() * 2.0 - 1.0).length_squared() > 1.0 - 1e-6
    }
}

#[derive(Clone, Copy)]
struct Judge {
    conventions: Conventions,
    precision: Precision,
    rebuilds_z: bool,
    heeds_scale: bool,
}

impl Judge {
    /// The normal in tangent space, before it is normalised.
    fn local(&self, input: &Input) -> DVec3 {
        let Conventions { normal_gain, normal_bias, normal_signs, .. } = self.conventions;
        let decoded = input.texel * normal_gain.to_num::<f64>() + normal_bias.to_num::<f64>();
        let xy = decoded.truncate() * DVec2::from(normal_signs.map(Q30::to_num));
        let z =
            if self.rebuilds_z { (1.0 - xy.length_squared()).max(0.0).sqrt() } else { decoded.z };
        (xy * if self.heeds_scale { input.scale } else { 1.0 }).extend(z)
    }

    fn allowed(&self, inputs: &[Input]) -> Vec<Vec<Band>> {
        let bands = |input: &Input| {
            let (local, rounding) = (self.local(input), 8.0 * self.precision.step());
            let frame = match self.conventions.transpose_frame {
                true => input.frame.transpose(),
                false => input.frame,
            };
            let world =
                frame * if self.conventions.renormalise { local.normalize() } else { local };
            // Near the circle, the root magnifies the rounding of 1 − x² − y².
            let root = (local.z * local.z + 2.0 * rounding).sqrt() - local.z.abs();
            let local_error = rounding + if self.rebuilds_z { root } else { 0.0 };
            let error = UNSEEN + local_error / local.length();
            world.to_array().map(|expected| Band::around(expected, error)).into()
        };
        inputs.iter().map(bands).collect()
    }
}

pub(super) fn sweep(bench: &mut Bench, scene: &Scene, domain: &Domain) -> Result<Sweep, Error> {
    let (conventions, precision) = (scene.conventions, bench.precision);
    let mut judge = Judge { conventions, precision, rebuilds_z: false, heeds_scale: true };
    let mut run = |judge: &Judge, inputs: &[Input]| {
        bench.run(scene, inputs.iter().map(Input::arguments).collect(), judge.allowed(inputs))
    };
    let mut inputs = covering(domain);
    inputs.retain(|input| {
        let length = |rebuilds_z| Judge { rebuilds_z, ..judge }.local(input).length();
        length(false).min(length(true)) >= LEAST_LENGTH
    });
    let mut trials = run(&judge, &inputs)?;
    judge.rebuilds_z = domain.rebuilds_z.unwrap_or_else(|| ignores_blue(&trials));
    trials.iter_mut().zip(judge.allowed(&inputs)).for_each(|(trial, bands)| trial.allowed = bands);

    let non_finite_causes = || {
        let mut pairs = inputs.iter().zip(&trials);
        let only_outside =
            pairs.all(|(input, trial)| trial.is_finite() || input.is_outside_circle());
        let cause = "Where x² + y² > 1, as compression and filtering can leave a two-channel \
            normal, z is the root of a negative number: take `sqrt(max(1 - dot(xy, xy), 0))`.";
        only_outside.then_some(cause).into_iter().collect()
    };
    let wrong_cause = || cause(&judge, &inputs, &trials).map(Into::into);
    let mut sweep = Sweep::of(Term::Normal, &trials, non_finite_causes, wrong_cause);
    sweep.rebuilds_z = judge.rebuilds_z;
    if judge.rebuilds_z && domain.rebuilds_z.is_none() {
        let warning = "The function ignores blue, so it was judged as one that rebuilds z from x \
            and y. If that is meant, set `rebuilds_z = true` under `[shader.domain]`.";
        sweep.warnings.push(warning.into());
    }
    if let Some(&centre) = worst(&trials).map(|index| &inputs[index]) {
        let reds: Vec<_> = (0..=255).map(|code| f64::from(code) / 255.0).collect();
        // At either end of green, the whole slice would lie outside the unit circle.
        let centre =
            Input { texel: centre.texel.with_y(centre.texel.y.clamp(0.25, 0.75)), ..centre };
        let slice = reds.iter().map(|&red| Input { texel: centre.texel.with_x(red), ..centre });
        sweep.plot = plot(&centre).draw(&reds, &run(&judge, &slice.collect::<Vec<_>>())?);
    }
    Ok(sweep)
}

/// Inputs that differ only in blue stand together.
fn covering(domain: &Domain) -> Vec<Input> {
    let turned = DMat3::from_euler(EulerRot::XYZ, 0.7, -1.9, 0.4);
    let mirrored = DMat3::from_euler(EulerRot::XYZ, 2.6, 0.3, -1.1);
    let frames = [DMat3::IDENTITY, turned, DMat3 { y_axis: -mirrored.y_axis, ..mirrored }];
    let mut scales = domain.scale.points(&SCALES);
    // Of equally bad inputs the first is reported, so the plainest come first.
    scales.sort_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()));
    let mut inputs = Vec::new();
    for (frame, scale) in frames.iter().flat_map(|&it| scales.iter().map(move |&scale| (it, scale)))
    {
        for (red, green) in CODES.into_iter().flat_map(|red| CODES.map(|green| (red, green))) {
            let texels = BLUES.map(|blue| DVec3::new(red, green, blue) / 255.0);
            inputs.extend(texels.map(|texel| Input { texel, frame, scale }));
        }
    }
    inputs
}

fn ignores_blue(trials: &[Trial]) -> bool {
    let bits = |trial: &Trial| trial.actual.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
    let alike = |a: &[f32], b: &[f32]| a[..2] == b[..2] && a[3..] == b[3..];
    trials.array_windows().all(|[a, b]| !alike(&a.arguments, &b.arguments) || bits(a) == bits(b))
}

fn cause(judge: &Judge, inputs: &[Input], trials: &[Trial]) -> Option<&'static str> {
    type Edit = fn(&mut Judge);
    let edits: [(Edit, &str); 7] = [
        (
            |it| it.conventions.normal_signs[1] *= -1,
            "Green has the other sign. If that is meant, change `green` under `[normal_map]`.",
        ),
        (|it| it.conventions.normal_signs[0] *= -1, "Red has the other sign."),
        (
            |it| (it.conventions.normal_gain, it.conventions.normal_bias) = (Q30::ONE, Q30::ZERO),
            "The texel is used as it is, without 2·t − 1.",
        ),
        (|it| it.conventions.transpose_frame = true, "The tangent frame is transposed."),
        (|it| it.conventions.renormalise = false, "The result is not normalised."),
        (
            |it| it.heeds_scale = false,
            "`scale` is ignored. If the engine has none, set `scale = [1, 1]` under `[shader.domain]`.",
        ),
        (
            |it| it.rebuilds_z = !it.rebuilds_z,
            "It does the opposite of what `rebuilds_z` under `[shader.domain]` says.",
        ),
    ];
    let fits = |(edit, _): &(Edit, _)| {
        let mut judge = *judge;
        edit(&mut judge);
        explained(trials, judge.allowed(inputs))
    };
    let mut wrong = inputs.iter().zip(trials).filter(|(_, trial)| trial.is_wrong());
    let mirrored = "It is wrong only in a mirrored frame, as if the bitangent's sign were lost.";
    (edits.into_iter().find(fits).map(|(_, cause)| cause))
        .or_else(|| wrong.all(|(input, _)| input.frame.determinant() < 0.0).then_some(mirrored))
}

fn plot(Input { texel, scale, .. }: &Input) -> Plot {
    Plot {
        title: format!("Normal at green {:.2}, blue {:.2} and scale {scale}", texel.y, texel.z),
        x_label: "red",
        components: &["world x", "world y", "world z"],
        logarithmic: false,
    }
}
