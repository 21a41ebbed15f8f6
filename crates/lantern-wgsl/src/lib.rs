//! A user's own WGSL: [`link`] fits one of their functions into Lantern's passes, and [`sweep`]
//! tries it on an adapter over its whole domain.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod link;
mod quote;
mod signature;
mod sweep;
mod syntax;

pub use link::{Error, Part, Request, Sources, link};
pub use quote::quote;
pub use sweep::{Domain, Sweep, Worst, sweep};
