//! The sweep of the `normal` term.

use glam::{DMat3, DVec3, EulerRot};
use itertools::{Itertools, iproduct};
use lantern_core::{Conventions, NormalInput, Q16, Q30, Scene, mapped_normals};
use lantern_scene::Fault;
use lantern_verdict::{Bound, Error};

use super::describe::{extent, figure, ratio, whereabouts};
use super::formula::UNSEEN;
use super::function::{Arguments, Float};
use super::plot::Plot;
use super::swept::{Swept, pick};
use super::{Bench, Diagnosis, Domain, Sweep};
use crate::TermCase;

/// Of red and green. 218 in both lies just outside the unit circle, and 127.5 is a filter's zero.
const CODES: [f64; 13] =
    [127.5, 0.0, 1.0, 37.0, 64.0, 96.0, 127.0, 128.0, 160.0, 192.0, 218.0, 254.0, 255.0];
const BLUES: [f64; 5] = [255.0, 224.0, 170.0, 128.0, 0.0];
const SCALES: [f64; 4] = [-1.0, 0.0, 0.5, 1.0];
/// A shorter vector has no direction to speak of.
const LEAST_LENGTH: f64 = 0.05;

const OUTSIDE_CIRCLE: &str = "That is only where x² + y² > 1, as compression and filtering can \
    leave a two-channel normal: take `sqrt(max(1 - dot(xy, xy), 0))`.";

#[derive(Clone, Copy)]
struct Input {
    texel: DVec3,
    /// Its columns are the tangent, the bitangent and the normal.
    frame: DMat3,
    scale: f64,
}

impl Input {
    fn arguments(&self) -> Arguments {
        let arguments = [&self.texel.to_array()[..], &self.frame.to_cols_array(), &[self.scale]];
        arguments.concat().into_iter().map(|argument| argument as f32).collect()
    }

    fn is_outside_circle(&self) -> bool {
        (self.texel.truncate() * 2.0 - 1.0).length_squared() > 1.0 - 1e-6
    }
}

/// The formula, under some conventions.
#[derive(Clone, Copy)]
struct Mapping {
    conventions: Conventions,
    float: Float,
    heeds_scale: bool,
}

impl Mapping {
    fn rebuilding_z(self, rebuild_z: bool) -> Self {
        Self { conventions: Conventions { rebuild_z, ..self.conventions }, ..self }
    }

    /// A fault edits a scene, and that of the scale edits its materials.
    fn with(self, fault: &Fault, scene: &Scene) -> Self {
        let mut scene = Scene { conventions: self.conventions, ..scene.clone() };
        scene.materials[0].normal_scale = Q16::ZERO;
        fault.edit_scene(&mut scene);
        Self {
            conventions: scene.conventions,
            heeds_scale: scene.materials[0].normal_scale == 0,
            ..self
        }
    }

    fn normals(&self, inputs: impl Iterator<Item = Input>) -> impl Iterator<Item = DVec3> {
        let fixed = |vector: DVec3| vector.to_array().map(Q30::from_num);
        let for_reference = |Input { texel, frame, scale }| {
            let DMat3 { x_axis: tangent, y_axis: signed, z_axis: normal } = frame;
            // A scene applies the sign as it interpolates the frame, before the map is read.
            let bitangent =
                if self.conventions.use_tangent_sign { signed } else { normal.cross(tangent) };
            NormalInput {
                codes: fixed(255.0 * texel),
                scale: Q30::from_num(if self.heeds_scale { scale } else { 1.0 }),
                frame: [tangent, bitangent, normal].map(fixed),
            }
        };
        let inputs: Vec<_> = inputs.map(for_reference).collect();
        mapped_normals(&self.conventions, &inputs).into_iter().map(|it| it.map(Q30::to_num).into())
    }

    /// The normals in tangent space, before they are normalised.
    fn locals(&self, inputs: &[Input]) -> Vec<DVec3> {
        let raw =
            Self { conventions: Conventions { renormalise: false, ..self.conventions }, ..*self };
        raw.normals(inputs.iter().map(|&input| Input { frame: DMat3::IDENTITY, ..input })).collect()
    }

    fn bounds(&self, inputs: &[Input]) -> Vec<Bound> {
        let rounding = 8.0 * self.float.step();
        let bounds = |(world, local): (DVec3, DVec3)| {
            // Near the circle, the root magnifies the rounding of 1 − x² − y².
            let root = (local.z * local.z + 2.0 * rounding).sqrt() - local.z.abs();
            let root = if self.conventions.rebuild_z { root } else { 0.0 };
            let error = UNSEEN + (rounding + root) / local.length();
            world.to_array().map(|expected| Bound::around(expected, error))
        };
        self.normals(inputs.iter().copied()).zip(self.locals(inputs)).flat_map(bounds).collect()
    }
}

pub(super) fn sweep(bench: &Bench) -> Result<Sweep, Error> {
    let (TermCase { domain, against, .. }, scene) = (bench.case, &bench.scene.scene);
    let mapping =
        Mapping { conventions: scene.conventions, float: bench.function.float, heeds_scale: true };
    let mut inputs = covering(domain);
    for rebuilds_z in [false, true] {
        let mut locals = mapping.rebuilding_z(rebuilds_z).locals(&inputs).into_iter();
        inputs.retain(|_| locals.next().is_some_and(|local| local.length() >= LEAST_LENGTH));
    }
    let arguments: Vec<_> = inputs.iter().map(Input::arguments).collect();
    let ignores_blue = || {
        let values = bench.function.values(&arguments);
        against.is_none() && values.is_some_and(|values| ignores_blue(&arguments, &values))
    };
    let rebuilds_z = domain.rebuilds_z.unwrap_or_else(ignores_blue);
    let mapping = mapping.rebuilding_z(rebuilds_z);

    let mut sweep = bench.run(arguments, mapping.bounds(&inputs))?;
    let is_at_edge = sweep.swept.broken.iter().all(|&it| inputs[it].is_outside_circle());
    bench.diagnose(&mut sweep, is_at_edge.then_some(OUTSIDE_CIRCLE), |swept, diagnosis| {
        let told = diagnosis.causes.len();
        if against.is_none() {
            explain(mapping, scene, &inputs, swept, diagnosis);
        }
        if diagnosis.causes.len() == told {
            diagnosis.causes.push(describe(swept));
        }
    });
    sweep.rebuilds_z = rebuilds_z;
    if rebuilds_z && domain.rebuilds_z.is_none() {
        let warning = "The function ignores blue, so it was judged as one that rebuilds z from x \
            and y. If that is meant, set `rebuilds_z = true` under `[shader.domain]`.";
        sweep.warnings.push(warning.into());
    }
    if let Some(&centre) = sweep.swept.worst().map(|index| &inputs[index]) {
        let reds: Vec<_> = (0..=255).map(|code| f64::from(code) / 255.0).collect();
        // At either end of green, the whole slice would lie outside the unit circle.
        let centre =
            Input { texel: centre.texel.with_y(centre.texel.y.clamp(0.25, 0.75)), ..centre };
        let slice: Vec<_> =
            reds.iter().map(|&red| Input { texel: centre.texel.with_x(red), ..centre }).collect();
        let arguments: Vec<_> = slice.iter().map(Input::arguments).collect();
        sweep.plot = bench.plot(&plot(&centre), &reds, &arguments, &mapping.bounds(&slice));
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
    let input = |(frame, scale, red, green, blue)| Input {
        texel: DVec3::new(red, green, blue) / 255.0,
        frame,
        scale,
    };
    iproduct!(frames, scales, CODES, CODES, BLUES).map(input).collect()
}

fn ignores_blue(arguments: &[Arguments], values: &[f64]) -> bool {
    let bits = values.as_chunks::<3>().0.iter().map(|value| value.map(f64::to_bits));
    let alike = |a: &Arguments, b: &Arguments| a[..2] == b[..2] && a[3..] == b[3..];
    arguments
        .iter()
        .zip(bits)
        .tuple_windows()
        .all(|((a, of_a), (b, of_b))| !alike(a, b) || of_a == of_b)
}

fn explain(
    mapping: Mapping,
    scene: &Scene,
    inputs: &[Input],
    swept: &Swept,
    diagnosis: &mut Diagnosis,
) {
    let bounds = |mapping: &Mapping, at: &[usize]| mapping.bounds(&pick(inputs, at));
    let opposite = mapping.rebuilding_z(!mapping.conventions.rebuild_z);
    diagnosis.blame(
        &swept.fitting(&Fault::of_scenes(), |fault, at| bounds(&mapping.with(fault, scene), at)),
    );
    let remark = match diagnosis.faults.first() {
        Some(&"green-flipped") => "If that is meant, change `green` under `[normal_map]`.",
        Some(&"normal-scale-ignored") => {
            "If the engine has none, set `scale = [1, 1]` under `[shader.domain]`."
        }
        None if !swept.fitting(&[opposite], bounds).is_empty() => {
            "It does the opposite of what `rebuilds_z` under `[shader.domain]` says."
        }
        _ => return,
    };
    diagnosis.causes.push(remark.into());
}

/// How far the wrong normals are turned and stretched, and where.
fn describe(swept: &Swept) -> String {
    let pair = |input: usize| {
        let right = [0, 1, 2].map(|axis| swept.gate.bounds[3 * input + axis].expected);
        (DVec3::from_slice(&swept.values[swept.sites(input)]), DVec3::from(right))
    };
    let pairs: Vec<_> = swept.wrong_inputs().into_iter().map(pair).collect();
    let angles = pairs.iter().map(|(own, right)| own.cross(*right).length().atan2(own.dot(*right)));
    let (_, angle) = extent(angles);
    let lengths: Vec<_> = pairs.iter().map(|(own, right)| own.length() / right.length()).collect();
    let is_stretched = lengths.iter().any(|length| (length - 1.0).abs() > UNSEEN);
    let turn = format!("is up to {}° from the right one", figure(angle.to_degrees()));
    let how = match (angle > UNSEEN, is_stretched) {
        (true, true) => format!("The normal {turn} and its length {}", ratio(lengths)),
        (false, true) => format!("The normal's length {}", ratio(lengths)),
        (_, false) => format!("The normal {turn}"),
    };
    let variables = [("red", 0), ("green", 1), ("blue", 2), ("the scale", 12)];
    format!("{how}, {}.", whereabouts(swept, &variables))
}

fn plot(Input { texel, scale, .. }: &Input) -> Plot {
    Plot {
        title: format!("Normal at green {:.2}, blue {:.2} and scale {scale}", texel.y, texel.z),
        x_label: "red",
        components: &["world x", "world y", "world z"],
        logarithmic: false,
    }
}
