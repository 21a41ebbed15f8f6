//! Why a scene was not drawn.

/// Why a scene was not drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene is too much for this adapter.
    #[error("{what} is {needed}, but this adapter's limit {limit} is {allowed}")]
    Limit {
        /// What is too large.
        what: &'static str,
        /// How large it is.
        needed: u64,
        /// The limit's name in wgpu.
        limit: &'static str,
        /// The limit.
        allowed: u64,
    },
    /// The WGSL was refused.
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

    pub(crate) fn check_limit(
        what: &'static str,
        needed: u64,
        limit: &'static str,
        allowed: u64,
    ) -> Result<(), Self> {
        if needed <= allowed { Ok(()) } else { Err(Self::Limit { what, needed, limit, allowed }) }
    }
}
