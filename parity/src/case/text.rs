//! A case's text, and messages that point into it.

use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFile};
use lantern_report::Place;
use lantern_source::quote;
use toml::Spanned;
use toml::de::DeTable;

use super::toml_value::{BACKSLASH_ADVICE, Remark};
use crate::Error;

pub(super) struct CaseText<'a>(SimpleFile<String, &'a str>);

impl<'a> CaseText<'a> {
    pub(super) fn new(path: &Path, text: &'a str) -> Self {
        Self(SimpleFile::new(path.display().to_string(), text))
    }

    pub(super) fn source(&self) -> &'a str {
        self.0.source()
    }

    pub(super) fn parse(&self) -> Result<Spanned<DeTable<'a>>, Error> {
        let text = self.source();
        DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
            let mut ahead = after.chars();
            let message = match (before.chars().next_back(), ahead.next(), ahead.next()) {
                (Some('0'..='9'), Some(','), Some('0'..='9')) => {
                    "decimals are written with a point, not a comma".to_owned()
                }
                (Some('\\'), ..) => BACKSLASH_ADVICE.to_owned(),
                (_, Some(letter), _) if !letter.is_ascii() => format!(
                    "the character U+{:04X} cannot stand here. Is it a pasted space or quotation mark?",
                    u32::from(letter)
                ),
                _ => error.message().to_owned(),
            };
            self.error(Remark::new(Some(span), message))
        })
    }

    pub(super) fn error(&self, Remark { span, error }: Remark) -> Error {
        let Some(span) = span else { return error };
        let place = self.0.location((), span.start).ok().map(|at| Place {
            file: self.0.name().clone(),
            line: Some(at.line_number as u32),
            column: Some(at.column_number as u32),
            function: None,
        });
        let shown = Diagnostic::error().with_message(&error).with_label(Label::primary((), span));
        Error { message: quote(&self.0, &shown), place: place.map(Box::new), ..error }
    }

    pub(super) fn warning(&self, remark: &Remark) -> String {
        let start = remark.span.as_ref().map_or(0, |span| span.start);
        format!("line {}: {}", self.0.line_index((), start).unwrap_or_default() + 1, remark.error)
    }
}
