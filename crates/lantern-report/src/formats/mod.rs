//! The ways in which a report is written out. They all take their words from [`words`].

mod junit;
mod markdown;
mod page;
mod terminal;
mod text;
mod words;

pub(crate) use junit::junit;
pub(crate) use markdown::markdown;
pub(crate) use page::page;
pub use terminal::{Table, details, summary};
pub use text::printable;

pub(crate) fn json(report: &crate::Report) -> String {
    to_json(report) + "\n"
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key of a report is a string")
}
