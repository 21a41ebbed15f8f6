//! The commands, each a thin shell over the libraries.

pub(crate) mod adapters;
pub(crate) mod bless;
pub(crate) mod compare;
pub(crate) mod one_case;
pub(crate) mod run;
pub(crate) mod study;
