//! A user's own WGSL: [`link`] fits one of their functions into Lantern's passes, and [`sweep`]
//! tries it on an adapter over its whole domain.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod link;
mod signature;
mod sweep;

pub use link::{CALL, Error, Linked, Part, Request, Sources, link, load};
pub use sweep::{Domain, Evaluate, Subject, Sweep, TriedMutant, Worst, ignores, sweep};
