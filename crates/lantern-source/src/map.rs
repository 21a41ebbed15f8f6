//! The way back from a span of the module to the user's own file and line.
//!
//! naga reads something that the user did not write: linked WGSL, or SPIR-V. Each token or
//! instruction of that is a *piece*, which knows the place that it came from. A span's place runs
//! from that of its first piece to that of its last.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use naga::Span;

use crate::error::Problem;
use crate::listing::{Numbering, Section};
use crate::quote::render;
use crate::{Error, File, Location};

/// Some bytes of one of the files that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Place {
    /// From here to the end of `last`, if that follows in the same file.
    pub(crate) fn until(self, last: Self) -> Self {
        match last.file == self.file && last.end > self.end {
            true => Self { end: last.end, ..self },
            false => self,
        }
    }
}

/// Where a piece came from.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Text(Place),
    /// A line of a file whose text is not known.
    Line {
        file: String,
        line: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    pub files: Vec<File>,
    /// Ranges of what naga read, in order.
    pub pieces: Vec<(Range<usize>, Origin)>,
    /// The same for whole functions, with their names.
    pub functions: Vec<(Range<usize>, String)>,
    /// What `#line` has said.
    pub numberings: BTreeMap<Section, Numbering>,
    /// Where an import that was not found could have been.
    pub sought: BTreeSet<PathBuf>,
}

impl SourceMap {
    fn pieces_of(&self, span: Span) -> &[(Range<usize>, Origin)] {
        let Some(span) = span.to_range() else { return &[] };
        let first = self.pieces.partition_point(|(piece, _)| piece.end <= span.start);
        let end = self.pieces.partition_point(|(piece, _)| piece.start < span.end);
        self.pieces.get(first..end).unwrap_or_default()
    }

    /// The first of two tokens that follow each other within a span.
    pub(crate) fn find(&self, span: Span, texts: [&str; 2]) -> Option<Span> {
        let is =
            |origin: &Origin, text| matches!(*origin, Origin::Text(it) if self.text(it) == text);
        let found = self
            .pieces_of(span)
            .array_windows()
            .find(|[one, next]| is(&one.1, texts[0]) && is(&next.1, texts[1]));
        Some(found?[0].0.clone().into())
    }

    /// A span for something that naga has not read.
    pub(crate) fn add_span(&mut self, place: Place) -> Span {
        let start = self.pieces.last().map_or(0, |(piece, _)| piece.end);
        self.pieces.push((start..start + 1, Origin::Text(place)));
        (start..start + 1).into()
    }

    pub(crate) fn place(&self, span: Span) -> Option<Place> {
        match self.pieces_of(span) {
            [(_, Origin::Text(first)), .., (_, Origin::Text(last))] => Some(first.until(*last)),
            [(_, Origin::Text(first)), ..] => Some(*first),
            _ => None,
        }
    }

    pub(crate) fn relocate(&mut self, name: &str, text: &str, host: &File, within: Range<usize>) {
        let Some(from) = self.files.iter().position(|file| file.name() == name) else { return };
        let file = self.files.iter().position(|file| file == host).unwrap_or_else(|| {
            self.files.push(host.clone());
            self.files.len() - 1
        });
        let written = host.text().get(within.clone()).and_then(|written| written.find(text));
        let starts = self.files[from].text().rfind(text).zip(written);
        let moved = |offset: usize| {
            starts.map(|(old, new)| within.start + new + offset.saturating_sub(old).min(text.len()))
        };
        for (_, origin) in &mut self.pieces {
            if let Origin::Text(place) = origin
                && place.file == from
            {
                let start = moved(place.start).unwrap_or(within.start);
                *place = Place { file, start, end: moved(place.end).unwrap_or(within.end) };
            }
        }
    }

    /// A line of a file, numbered from 1.
    pub(crate) fn line(&self, file: usize, number: u32) -> Option<Place> {
        self.files[file].line(number).map(|Range { start, end }| Place { file, start, end })
    }

    /// The line on which a place begins.
    pub(crate) fn line_of(&self, place: Place) -> Option<Place> {
        self.line(place.file, self.files[place.file].line_number(place.start))
    }

    pub(crate) fn text(&self, place: Place) -> &str {
        self.files[place.file].text().get(place.start..place.end).unwrap_or_default()
    }

    pub(crate) fn locate(&self, span: Span) -> Option<Location> {
        let start = span.to_range()?.start;
        let function = self.functions.iter().find(|(range, _)| range.contains(&start));
        let function = function.map(|(_, name)| name.clone());
        Some(match &self.pieces_of(span).first()?.1 {
            Origin::Text(place) => Location { function, ..self.location(*place) },
            Origin::Line { file, line } => {
                let line = (*line > 0).then_some(*line);
                Location { file: file.clone(), line, column: None, function }
            }
        })
    }

    fn location(&self, place: Place) -> Location {
        Location {
            file: self.section_name(self.section(place)).into(),
            line: Some(self.line_number(place)),
            column: Some(self.files[place.file].column(place.start)),
            function: None,
        }
    }

    /// The same problem in the user's files. A label with no text to stand under becomes a note.
    pub(crate) fn trace(&self, problem: Problem<Span>) -> Problem {
        let mut traced = Problem::new(problem.message);
        for (span, label) in problem.labels {
            match (self.place(span), self.locate(span)) {
                (Some(place), _) => traced.labels.push((place, label)),
                (None, Some(at)) if label.is_empty() => traced.notes.push(format!("at {at}")),
                (None, Some(at)) => traced.notes.push(format!("at {at}: {label}")),
                (None, None) => {}
            }
        }
        traced.notes.extend(problem.notes);
        traced
    }

    pub(crate) fn show(&self, severity: Severity, problem: &Problem) -> String {
        // The heading gives the place of the primary label.
        let labels = problem.labels.iter().enumerate().map(|(index, (place, text))| {
            let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            Label::new(style, self.section(*place), place.start..place.end).with_message(text)
        });
        let diagnostic = Diagnostic::new(severity)
            .with_message(&problem.message)
            .with_labels(labels.collect())
            .with_notes(problem.notes.clone());
        render(self, &diagnostic)
    }

    /// Its place and its message.
    pub(crate) fn in_one_line(&self, Problem { message, labels, .. }: &Problem) -> String {
        let place = labels.first().map(|&(place, _)| format!("{}: ", self.location(place)));
        place.unwrap_or_default() + message
    }

    pub(crate) fn error(&self, problem: &Problem) -> Error {
        let places = problem.labels.iter().map(|&(place, _)| place);
        let read = self.files.iter().filter_map(|file| file.path().map(PathBuf::from));
        Error {
            shown: self.show(Severity::Error, problem).replacen("error: ", "", 1),
            message: [std::slice::from_ref(&problem.message), &problem.notes].concat().join("\n"),
            quotes: places.map(|place| (self.location(place), self.text(place).into())).collect(),
            paths: read.chain(self.sought.iter().cloned()).collect(),
            is_bad_input: true,
            span: Span::UNDEFINED,
        }
    }
}
