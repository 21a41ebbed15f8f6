//! The three types in which a channel's value is held.

use bytemuck::Pod;

use crate::PictureFault;
use crate::metrics::Tally;

pub(crate) trait Channel: Pod + PartialEq + Send + Sync {
    /// Whether files of this type hold linear light, and not sRGB codes.
    const IS_LINEAR: bool = false;

    /// The value on the scale where black is 0 and white is 1.
    fn unit(self) -> f64;

    /// The value on the scale where white is 255.
    fn levels(self) -> f64 {
        self.unit() * 255.0
    }

    /// The nearest value that this type holds.
    fn from_unit(unit: f64) -> Self;

    /// The difference in levels; `None` where it has no finite size.
    fn difference(self, other: Self) -> Option<f64>;

    /// Measures two runs of pixels. Those that differ by more than `max` are significant.
    fn tally(reference: &[[Self; 4]], actual: &[[Self; 4]], max: f64) -> Tally {
        Tally::of(reference, actual, max)
    }

    /// Applies a fault's colour map to a run of pixels.
    fn recolorer(fault: PictureFault) -> impl Fn(&mut [[Self; 4]]) + Sync {
        move |pixels| {
            for pixel in pixels {
                *pixel = fault.map_color(*pixel, |value| Self::from_unit(fault.tone(value.unit())));
            }
        }
    }
}

impl Channel for u8 {
    fn unit(self) -> f64 {
        f64::from(self) / 255.0
    }

    fn from_unit(unit: f64) -> Self {
        (unit * 255.0 + 0.5) as u8
    }

    fn difference(self, other: Self) -> Option<f64> {
        Some(self.abs_diff(other).into())
    }

    fn tally(reference: &[[u8; 4]], actual: &[[u8; 4]], max: f64) -> Tally {
        Tally::of_rgba8(reference, actual, max)
    }

    fn recolorer(fault: PictureFault) -> impl Fn(&mut [[u8; 4]]) + Sync {
        let recolor = fault.recolor();
        move |pixels| pixels.iter_mut().for_each(|pixel| *pixel = recolor(*pixel))
    }
}

impl Channel for u16 {
    fn unit(self) -> f64 {
        f64::from(self) / 65535.0
    }

    fn from_unit(unit: f64) -> Self {
        (unit * 65535.0 + 0.5) as u16
    }

    fn difference(self, other: Self) -> Option<f64> {
        Some(f64::from(self.abs_diff(other)) / 257.0)
    }
}

impl Channel for f32 {
    const IS_LINEAR: bool = true;

    fn unit(self) -> f64 {
        self.into()
    }

    fn from_unit(unit: f64) -> Self {
        unit as f32
    }

    fn difference(self, other: Self) -> Option<f64> {
        float_difference(self.into(), other.into())
    }
}

/// Two NaNs are the same, and so are two infinities of one sign.
pub(crate) fn float_difference(a: f64, b: f64) -> Option<f64> {
    if a == b || (a.is_nan() && b.is_nan()) {
        return Some(0.0);
    }
    Some((a - b).abs() * 255.0).filter(|levels| levels.is_finite())
}
