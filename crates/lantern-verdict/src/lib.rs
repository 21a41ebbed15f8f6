//! The one verdict. It knows nothing of scenes or shaders, only what a [`Subject`] tells it.
//!
//! A [`Trial`] runs a subject twice, then its negative cases, and then looks at its references, its
//! golden and its known failures. [`Evidence`] holds the rule for a pass, and [`Scale`] tells narrow
//! ranges from wide ones.
//!
//! The rest serves the subjects. An output is a value at each of many *sites*: the pixels of a
//! picture, or the numbers in a buffer.
//!
//! 1. Is it right? [`ValueGate`] holds plain numbers to their ranges, and [`Expectation`] holds
//!    sites whose ranges are derived only when they are asked for.
//! 2. Could it have failed? [`Detectability`] finds the faults whose ranges lie apart from the right
//!    ones somewhere.
//! 3. What is wrong? [`FaultSearch`] finds the faults whose ranges hold an output that failed.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod bound;
mod cause;
mod error;
mod evidence;
mod expectation;
mod figures;
mod negatives;
mod numbers;
mod profile;
mod progress;
mod scale;
mod spread;
mod trial;
mod values;

pub use bound::{Bound, Bounded, Class, Margin};
pub use cause::{FaultSearch, Fit, pairs};
pub use error::{Cause, Error, Place};
pub use evidence::{Evidence, Standing, Tally};
pub use expectation::{Allowed, Expectation, Held, Output, Range};
pub use figures::{grouped, percent};
pub use negatives::{Detectability, DetectedFault, Detection};
pub use numbers::Numbers;
pub use profile::Profile;
pub use progress::{Observer, Progress};
pub use scale::{Field, GROSS, NARROW, Reading, Scale};
pub use spread::{sample, spread};
pub use trial::{Halt, KnownFailure, Moved, Ruling, Subject, Trial, Verdict};
pub use values::ValueGate;
