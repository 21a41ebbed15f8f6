//! The largest error of each builtin that GPUs approximate.

use std::f32::consts::PI;

use lantern_gpu::Device;
use lantern_verdict::Error;

use super::{Measurement, Readings, function, shares};

/// How WGSL states a builtin's accuracy.
#[derive(Clone, Copy)]
enum Unit {
    Absolute,
    Ulp,
}

/// An expression, the ends of `x`, and the unit of its error.
type Builtin = (&'static str, [f32; 2], Unit, fn(f64) -> f64);

const BUILTINS: [Builtin; 12] = [
    ("1.0 / x", [0.01, 100.0], Unit::Ulp, f64::recip),
    ("sqrt(x)", [0.01, 100.0], Unit::Ulp, f64::sqrt),
    ("inverseSqrt(x)", [0.01, 100.0], Unit::Ulp, |x| x.sqrt().recip()),
    ("exp(x)", [-10.0, 10.0], Unit::Ulp, f64::exp),
    ("log(x)", [0.5, 2.0], Unit::Absolute, f64::ln),
    ("pow(x, 2.2)", [0.01, 1.0], Unit::Ulp, |x| x.powf(2.2f32.into())),
    ("sin(x)", [-PI, PI], Unit::Absolute, f64::sin),
    ("sin(x)", [-1000.0, 1000.0], Unit::Absolute, f64::sin),
    ("asin(x)", [-1.0, 1.0], Unit::Absolute, f64::asin),
    ("acos(x)", [-1.0, 1.0], Unit::Absolute, f64::acos),
    ("atan(x)", [-10.0, 10.0], Unit::Ulp, f64::atan),
    ("tanh(x)", [-10.0, 10.0], Unit::Absolute, f64::tanh),
];

pub(super) fn measure(device: &mut Device) -> Result<Vec<Measurement>, Error> {
    let measure = |(expression, [low, high], unit, ideal): Builtin| {
        let inputs = shares().map(|share| [low * (1.0 - share) + high * share]);
        let readings = Readings::of(&function("x: f32", expression, inputs.clone())?, device)?;
        // The CPU's values are rounded to f32, which would hide the last ULP.
        let readings = Readings { ideal: inputs.map(|[x]| ideal(x.into())).collect(), ..readings };
        let [low, high] = [low, high].map(|end| (100.0 * end).round() / 100.0);
        let name = format!("{expression} from {low} to {high}");
        Ok(match unit {
            Unit::Absolute => {
                readings.errors(&name, |_| 1.0, |it| format!("{:.1e}", it.magnitude()))
            }
            Unit::Ulp => readings.errors(&name, ulp, |it| format!("{:.1} ULP", it.magnitude())),
        })
    };
    BUILTINS.into_iter().map(measure).collect()
}

fn ulp(value: f64) -> f64 {
    let size = value.abs() as f32;
    (size.next_up() - size).into()
}
