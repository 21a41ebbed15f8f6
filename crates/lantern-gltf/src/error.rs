//! Why a model is refused.

use std::fmt::Display;

/// Why a model is refused. In each case the input is at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file breaks glTF's rules. The text says where and how.
    #[error("broken glTF: {0}")]
    Broken(String),
    /// The file needs something that Lantern does not draw.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The model is too large, or a file, an image or an extension that it needs cannot be used.
    #[error("{0}")]
    Refused(String),
    /// The view does not define a picture.
    #[error("bad camera: {0}")]
    Camera(String),
    /// The model has no triangles.
    #[error("the model has nothing to draw: {0}")]
    Empty(&'static str),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An [`Error::Broken`], formatted.
macro_rules! broken {
    ($($text:tt)*) => { $crate::Error::Broken(format!($($text)*)) };
}
pub(crate) use broken;

/// Adds to an error the place in the file where it arose.
pub(crate) trait Within {
    fn within(self, place: impl Display) -> Self;
}

impl<T> Within for Result<T> {
    fn within(self, place: impl Display) -> Self {
        self.map_err(|error| match error {
            Error::Broken(cause) => broken!("{place}: {cause}"),
            Error::Unsupported(what) => Error::Unsupported(format!("{place}: {what}")),
            other => other,
        })
    }
}
