//! Why an image could not be read. The caller adds the file's name.

use std::fmt::Display;

use lantern_core::Size;

use crate::Error;

/// The decoder refused the content.
pub(crate) fn damaged(format: &str, cause: impl Display) -> Error {
    let cause = cause.to_string();
    Error::bad_input(format!("the {format} file is damaged or cut off: {}", cause.trim()))
}

/// The file is valid, but uses a part of its format that is not read.
pub(crate) fn unsupported(feature: impl Display) -> Error {
    Error::bad_input(format!("the file uses a feature that is not supported: {feature}"))
}

/// The pixels do not fit in the memory that this process may have.
pub(crate) fn out_of_memory(size: Size) -> Error {
    Error::bad_input(format!("there is not enough memory for an image of {size}"))
}
