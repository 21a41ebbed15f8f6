//! The one verdict. It knows nothing of scenes or shaders, only what a *subject* tells it.
//!
//! A subject's output is a value at each of many *sites*: the pixels of a picture, or the numbers
//! in a buffer. Its reference gives an [`Expectation`]: for each site, the ranges in which a correct
//! GPU's value lies. A fault gives another expectation. Three questions follow from that:
//!
//! 1. Is an output right? [`Expectation::hold`] finds the sites outside their ranges.
//! 2. Could it have failed? [`Detectability`] finds the faults whose ranges lie apart from the right
//!    ones somewhere, and checks that the output of each is rejected.
//! 3. What is wrong? [`FaultSearch`] finds the faults whose ranges hold an output that failed.
//!
//! [`ValueGate`] is the expectation of any subject whose values are plain numbers.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod bound;
mod cause;
mod expectation;
mod negatives;
mod profile;
mod spread;
mod values;

pub use bound::{Bound, Bounded, Class, Margin};
pub use cause::{FaultSearch, Fit, pairs};
pub use expectation::{Allowed, Expectation, Held, Output, Range};
pub use negatives::{Detectability, DetectedFault, Detection, Subject};
pub use profile::Profile;
pub use spread::{sample, spread};
pub use values::{Counts, Judgement, Outlier, ValueGate};
