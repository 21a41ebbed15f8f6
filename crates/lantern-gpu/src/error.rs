//! Why a job was not run.

/// Why a job was not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The job is too much for this adapter.
    #[error("{0}")]
    Limit(String),
    /// The job needs a feature that this adapter lacks.
    #[error("this adapter lacks {0}")]
    Unsupported(String),
    /// The module was refused, or its bindings do not fit it.
    #[error("the shader does not compile on this adapter: {0}")]
    Shader(String),
    /// The driver failed, ran out of memory or lost its device.
    #[error("the adapter failed: {0}")]
    Driver(String),
}

impl Error {
    pub(crate) fn driver(cause: impl std::fmt::Display) -> Self {
        Self::Driver(cause.to_string())
    }

    /// `limit` is the name in wgpu of what is `allowed`.
    pub(crate) fn check_limit(
        what: &str,
        needed: u64,
        limit: &str,
        allowed: u64,
    ) -> Result<(), Self> {
        let words = || format!("{what} is {needed}, but this adapter's limit {limit} is {allowed}");
        if needed <= allowed { Ok(()) } else { Err(Self::Limit(words())) }
    }
}

impl From<Error> for lantern_verdict::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Driver(_) => Self::could_not_run(error),
            _ => Self::bad_input(error),
        }
    }
}

/// An error and its causes, on one line.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
