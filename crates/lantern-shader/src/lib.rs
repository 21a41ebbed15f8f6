//! Any shader as a subject of the verdict: its inputs, its job, its mutants and its references.
//!
//! A [`Launch`] is made in four steps.
//!
//! 1. The entry is *reflected*: its overrides are resolved, and its bindings and parameters listed.
//! 2. What the case leaves out is *made up*, from each input's type, its name and what the shader
//!    does with it. The result is spelled as a case would spell it, so `lantern init` loses nothing.
//! 3. Short trial runs *fit* the made-up integers and lengths to each other.
//! 4. The spelled inputs are *read* into bytes and texels, which feed both the CPU and the adapter.
//!
//! A [`ShaderCase`] adds the rules for judging it, and the CPU works out its [`Findings`]. With an
//! adapter, those make a [`ShaderSubject`].
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod against;
mod arrays;
mod case;
mod case_text;
mod description;
mod dials;
mod draw;
mod error;
mod explain;
mod fit;
mod flat;
mod harness;
mod header;
mod hold;
mod job;
mod judge;
mod launch;
mod launcher;
mod limits;
mod make_up;
mod measure;
mod mutants;
mod npy;
mod oracle;
mod outputs;
mod overrides;
mod precision;
mod prediction;
mod raw;
mod read;
mod recipe;
mod reflect;
mod render;
mod scratch;
mod search;
mod settled;
mod shape;
mod snapshot;
mod spelling;
mod steps;
mod subgroups;
mod sweep;
mod trials;
mod unwritten;
mod usage;
mod view;
mod work_limit;
mod workgroups;

pub use arrays::DataFile;
pub use case::{Allowance, Policy, ShaderCase};
pub use case_text::document;
pub use description::{Description, File, Input, Open, Settled, SpelledInput, Table};
pub use draw::{Draw, Topology};
pub use error::{Error, choose, nearest, unknown_name};
pub use explain::{Spot, explain};
pub use header::Header;
pub use judge::{
    Findings, MutantCount, ShaderSubject, Submission, Witnesses, check, store_sources,
};
pub use lantern_gpu::Window;
pub use launch::Launch;
pub use launcher::{Launcher, Run};
pub use measure::{Measurement, measure};
pub use mutants::Mutant;
pub use npy::Array;
pub use oracle::{Against, Claim, Closure, Comparison, Expected, Meeting, Oracle, Testimony};
pub use prediction::{Actual, Prediction};
pub use recipe::Keepsake;
pub use reflect::Stage;
pub use snapshot::Snapshot;
pub use steps::{Before, Chain, Drift, Repeat, Step, Trouble, Turn};
pub use subgroups::SUBGROUP_SIZES;
