//! From the file's floats to the scene's fixed point.

use lantern_core::Q16;

use crate::error::{Error, Result};

/// The nearest Q16.16 to a value that is known to fit.
pub(crate) fn q16(value: impl Into<f64>) -> Q16 {
    Q16::from_bits((value.into() * f64::from(Q16::ONE.to_bits())).round() as i32)
}

/// The nearest Q16.16 to a value from the file, which may not fit.
pub(crate) fn checked_q16(value: impl Into<f64>, name: &str) -> Result<Q16> {
    let value = value.into();
    if value.abs() <= f64::from(i16::MAX) {
        return Ok(q16(value));
    }
    Err(Error::Unsupported(format!("{name} of {value:e}, outside ±{},", i16::MAX)))
}
