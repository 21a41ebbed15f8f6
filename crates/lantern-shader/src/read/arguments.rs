//! The invocations of a run, and what their parameters are given.

use lantern_interp::{Argument, Scalar, Work};
use lantern_sampling::Format;
use naga::{Binding, BuiltIn, Interpolation};

use super::Files;
use super::data::{Reader, single};
use super::range::Range;
use crate::error::Key;
use crate::harness::varyings::{DEPTH, plane};
use crate::make_up::Choices;
use crate::reflect::{Interface, Port};
use crate::shape::{Form, Member, Shape};
use crate::{Error, Input, Stage, limits};

/// NVIDIA's and Apple's. An adapter's own size replaces it.
pub(crate) const SUBGROUP_SIZE: u32 = 32;

/// The ways in which a plane may slope: the share of its change along x and along y.
const SLOPES: [[f64; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [0.5, 0.5], [0.75, 0.25]];

pub(crate) fn work(interface: &Interface, choices: &Choices, files: &Files) -> Result<Work, Error> {
    if let Some(geometry) = &interface.geometry {
        return crate::draw::calls(geometry, interface, choices, files);
    }
    if let Some(drawn) = &interface.drawn {
        return Ok(drawn.clone());
    }
    let size = choices.extent.size;
    let parameters = interface.parameters().zip(&choices.inputs);
    match interface.stage {
        Stage::Compute => Ok(Work::Dispatch {
            workgroups: choices.extent.workgroups,
            subgroup_size: SUBGROUP_SIZE,
        }),
        Stage::Fragment => {
            let mut arguments = Vec::new();
            for ((Port { name, binding, .. }, shape), input) in parameters {
                arguments.extend(varying(files, size, (shape, binding), input, &Key::of(name))?);
            }
            let targets =
                interface.targets.iter().map(|it| it.unwrap_or(Format::Rgba8Unorm)).collect();
            Ok(Work::Draw { size, arguments, targets, raster: None })
        }
        Stage::Vertex | Stage::Function => {
            let parameters =
                parameters.map(|((port, shape), input)| (shape, input, Key::of(&port.name)));
            calls(&parameters.collect::<Vec<_>>(), size, files)
        }
    }
}

fn calls(
    parameters: &[(&Shape, &Input, Key)],
    [width, height]: [u32; 2],
    files: &Files,
) -> Result<Work, Error> {
    let reader = Reader { files, sweeps: true };
    let listed = parameters.iter().map(|(shape, input, key)| reader.rows(shape, input, key));
    let listed = listed.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().max();
    let is_swept = parameters.iter().any(|(_, input, _)| input.has_range());
    let swept = if is_swept { width as usize * height as usize } else { 1 };
    // A short list is gone through again and again beside a sweep. A file or a `length` sets the count.
    let is_counted =
        parameters.iter().any(|(_, it, _)| it.file().is_some() || it.get("length").is_some());
    let count =
        listed.map_or(swept, |listed| if is_counted { listed } else { listed.max(swept) }).max(1);
    let scalars: usize = parameters.iter().map(|(shape, ..)| shape.scalars()).sum();
    let refuse = |cause| Error::new(cause).at_key(&["size"]);
    limits::check(count as u64, "calls", limits::CALLS).map_err(refuse)?;
    let bytes = (4 * count * scalars) as u64;
    limits::check(bytes, "bytes of arguments", limits::BUFFER_BYTES).map_err(refuse)?;

    let mut arguments = Vec::new();
    for (shape, input, key) in parameters {
        let (values, each) = (reader.values(shape, input, count, key)?, shape.scalars());
        for scalar in 0..each {
            let mut listed: Vec<_> = values.iter().copied().skip(scalar).step_by(each).collect();
            // A function of one number is a curve, and is best seen in order.
            if scalars == 1 && input.has_range() && input.get("step").is_none() {
                listed.sort_by(f64::total_cmp);
            }
            arguments.push(Argument::Listed(listed));
        }
    }
    Ok(Work::Calls { count: count as u32, arguments })
}

fn varying(
    files: &Files,
    size: [u32; 2],
    (shape, binding): (&Shape, &Option<Binding>),
    input: &Input,
    key: &Key,
) -> Result<Vec<Argument>, Error> {
    let (numbers, interpolation) = match (&shape.form, binding, input) {
        (_, Some(Binding::BuiltIn(which)), _) => {
            return builtin(*which, size).map_err(|it| key.error(it));
        }
        (Form::Numbers(numbers), Some(Binding::Location { interpolation, .. }), _) => {
            (*numbers, *interpolation)
        }
        (Form::Struct { members, .. }, _, Input::Table(table)) if input.file().is_none() => {
            let mut arguments = Vec::new();
            for Member { name, shape, binding, .. } in members {
                let Some(input) = table.get(name) else { continue };
                arguments.extend(varying(files, size, (shape, binding), input, &key.with(name))?);
            }
            return Ok(arguments);
        }
        _ => return Err(key.error(format!("`{}` takes a table of its members", shape.name))),
    };
    if interpolation == Some(Interpolation::PerVertex) {
        return Err(key.error("per-vertex inputs are not supported"));
    }
    if interpolation == Some(Interpolation::Flat) {
        return Ok(single(shape, input, key, files)?.into_iter().map(Argument::Constant).collect());
    }
    if input.get("range").is_none() {
        let values = single(shape, input, key, files)?.into_iter();
        return Ok(values.map(|value| plane(numbers.scalar, value, [0.0; 2], size)).collect());
    }
    let range = Range::read(numbers, input, key)?;
    let slopes = SLOPES.into_iter().cycle().skip((range.seed % 4) as usize);
    let sloped = |(&[from, to], slope): (&[f64; 2], [f64; 2])| {
        plane(numbers.scalar, from, slope.map(|share| share * (to - from)), size)
    };
    Ok(range.ends.iter().zip(slopes).map(sloped).collect())
}

/// What the one front-facing triangle gives a builtin, in a target of one sample.
fn builtin(builtin: BuiltIn, size: [u32; 2]) -> Result<Vec<Argument>, String> {
    let pixels = |slope| Argument::Plane { origin: 0.5, slope, error: 0.0 };
    let level = |value| plane(Scalar::F32, value, [0.0; 2], size);
    match builtin {
        BuiltIn::Position { .. } => {
            Ok(vec![pixels([1.0, 0.0]), pixels([0.0, 1.0]), level(DEPTH), level(1.0)])
        }
        BuiltIn::FrontFacing | BuiltIn::SampleMask => Ok(vec![Argument::Constant(1.0)]),
        BuiltIn::SampleIndex | BuiltIn::PrimitiveIndex | BuiltIn::ViewIndex => {
            Ok(vec![Argument::Constant(0.0)])
        }
        other => Err(format!("the builtin {other:?} is not supported in a fragment shader")),
    }
}
