//! Any shader as a subject of the verdict: its inputs, its job and its mutants.
//!
//! A [`Launch`] is made in four steps.
//!
//! 1. The entry is *reflected*: its overrides are resolved, and its bindings and parameters listed.
//! 2. What the case leaves out is *made up*, from each input's type, its name and what the shader
//!    does with it. The result is spelled as a case would spell it, so `lantern init` loses nothing.
//! 3. Short trial runs *fit* the made-up integers and lengths to each other.
//! 4. The spelled inputs are *read* into bytes and texels, which feed both the CPU and the adapter.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod against;
mod case_text;
mod description;
mod error;
mod fit;
mod harness;
mod job;
mod launch;
mod limits;
mod make_up;
mod mutants;
mod npy;
mod outputs;
mod overrides;
mod read;
mod reflect;
mod scratch;
mod shape;
mod subgroups;
mod sweep;
mod unwritten;
mod usage;

pub use description::{Description, File, Image, Input, Open, SpelledInput, Table};
pub use error::{Error, choose, unknown_name};
pub use harness::calls::without_handles;
pub use launch::Launch;
pub use mutants::{Mutant, mutants};
pub use reflect::Stage;
