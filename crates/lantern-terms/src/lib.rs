//! A user's function as one term of glTF's shading.
//!
//! It is a plain function whose reference is glTF's formula, and is judged as any other. What is
//! left for this crate is to [`link`] it into a render pass, to state the formula, and to name the
//! fault of one that fails.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod case;
mod link;
mod signature;
mod sweep;

pub use case::TermCase;
pub use link::{CALL, LinkError, Linked, Part, link};
pub use sweep::{Diagnosis, Domain, Sweep};
