//! Finds graphics adapters, and fetches the software ones.
//!
//! [`sources`] lists the places that adapters come from, [`Source::open`] loads one of them, and
//! [`select`] picks among the adapters. [`fetch`] gets lavapipe and SwiftShader on Linux. None of
//! this needs or changes an environment variable, so it is safe in parallel tests.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod adapter;
mod fetch;
#[cfg_attr(not(target_os = "linux"), path = "icd_unsupported.rs")]
mod icd;
mod manifest;
mod select;
mod software;
mod source;

pub use adapter::{Adapter, Kind};
pub use fetch::fetch;
pub use select::select;
pub use source::{LoadError, Opened, Source, likely_sources, skipped_sources, sources};
