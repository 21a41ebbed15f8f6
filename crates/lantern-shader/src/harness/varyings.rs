//! A vertex shader that covers the target with one triangle, and hands a fragment shader its inputs.

use std::fmt::Write;

use lantern_interp::{Argument, Scalar};
use naga::common::wgsl::ToWgsl;
use naga::{Binding, Interpolation};

use crate::shape::Shape;

pub(crate) const ENTRY: &str = "cover";

/// The depth of the triangle.
pub(crate) const DEPTH: f64 = 0.5;

/// The corners, in widths and heights of the viewport from its top left. They face the front.
const CORNERS: [[f64; 2]; 3] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]];

/// The viewport that holds the whole triangle. Clipping would cut quads in two, and Mesa reads no
/// buffer for the pixels that only help with derivatives.
pub(crate) fn viewport(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| 2 * side.next_multiple_of(2))
}

/// A varying that goes from `from` at the target's top-left corner by `change` along each side.
///
/// No specification bounds interpolation. A GPU rounds the corners, sets up a plane through them,
/// evaluates it and divides by w, so this allows 8 ULP of the largest corner.
pub(crate) fn plane(scalar: Scalar, from: f64, change: [f64; 2], size: [u32; 2]) -> Argument {
    let slope = [0, 1].map(|axis| change[axis] / f64::from(size[axis]));
    let [width, height] = viewport(size).map(f64::from);
    let corners = CORNERS.map(|[u, v]| (from + u * width * slope[0] + v * height * slope[1]).abs());
    let share = if scalar == Scalar::F16 { 2.0 / 1024.0 } else { 8.0 * f64::from(f32::EPSILON) };
    let error = share * corners.into_iter().fold(0.0, f64::max);
    Argument::Plane { origin: from + 0.5 * (slope[0] + slope[1]), slope, error }
}

/// The WGSL, for each input of the fragment shader with its scalars.
pub(crate) fn wgsl<'a>(
    inputs: impl Iterator<Item = (&'a Binding, &'a Shape, &'a [Argument])>,
    size: [u32; 2],
) -> String {
    let (mut enables, mut members, mut corners) = ("", String::new(), CORNERS.map(position));
    for (binding, shape, arguments) in inputs {
        let Binding::Location { location, interpolation, sampling, .. } = binding else { continue };
        let (ty, scalar) = (&shape.name, shape.layout.scalar(0).0);
        if scalar == Scalar::F16 {
            enables = "enable f16;\n";
        }
        let how = interpolation.unwrap_or(Interpolation::Perspective).to_wgsl();
        let at = sampling.map(|it| format!(", {}", it.to_wgsl())).unwrap_or_default();
        let _ =
            writeln!(members, "@location({location}) @interpolate({how}{at}) v{location}: {ty},");
        for (text, corner) in corners.iter_mut().zip(CORNERS) {
            let values = arguments.iter().map(|it| literal(scalar, value_at(it, corner, size)));
            let _ = write!(text, ", {ty}({})", values.collect::<Vec<_>>().join(", "));
        }
    }
    let [first, second, third] = corners;
    format!(
        "{enables}struct Corner {{\n@builtin(position) position: vec4f,\n{members}}}\n\
         @vertex fn {ENTRY}(@builtin(vertex_index) index: u32) -> Corner {{\n\
         if index == 0u {{ return Corner({first}); }}\n\
         if index == 1u {{ return Corner({second}); }}\n\
         return Corner({third});\n}}\n"
    )
}

fn position([u, v]: [f64; 2]) -> String {
    format!("vec4f({:?}, {:?}, {DEPTH:?}, 1.0)", 2.0 * u - 1.0, 1.0 - 2.0 * v)
}

fn value_at(argument: &Argument, corner: [f64; 2], size: [u32; 2]) -> f64 {
    let [x, y] = [0, 1].map(|axis| corner[axis] * f64::from(viewport(size)[axis]) - 0.5);
    match argument {
        Argument::Constant(value) => *value,
        Argument::Listed(values) => values[0],
        Argument::Plane { origin, slope, .. } => origin + slope[0] * x + slope[1] * y,
        Argument::Varying(_) => unreachable!("a draw with a raster has its own vertex shader"),
    }
}

fn literal(scalar: Scalar, value: f64) -> String {
    match scalar {
        Scalar::F16 | Scalar::F32 => format!("{value:?}"),
        Scalar::U32 => format!("{value}u"),
        Scalar::I32 | Scalar::Bool => format!("{value}"),
    }
}
