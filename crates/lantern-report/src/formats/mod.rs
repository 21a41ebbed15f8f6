//! The ways in which a report is written out. They all take their words from [`words`].

mod annotations;
mod junit;
mod markdown;
mod page;
mod repository;
mod sarif;
mod terminal;
mod text;
mod words;

pub use annotations::annotations;
pub(crate) use junit::junit;
pub(crate) use markdown::markdown;
pub(crate) use page::page;
pub(crate) use repository::repository_path;
pub(crate) use sarif::sarif;
pub use terminal::{Table, details, summary};
pub use text::printable;
pub(crate) use text::{levels, percent};

pub(crate) fn json(report: &crate::Report) -> String {
    to_json(report) + "\n"
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key of a report is a string")
}
