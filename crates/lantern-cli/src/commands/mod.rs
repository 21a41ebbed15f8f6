//! The commands, each a thin shell over the libraries.

pub(crate) mod adapters;
pub(crate) mod bless;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod diff;
pub(crate) mod one_case;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod study;
