//! The names and numbers that `#line` gives to the lines of a file, in any language.

use std::collections::BTreeMap;
use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use crate::File;
use crate::map::{Place, SourceMap};

/// A listing leaves out a line with a higher number, since it has all the empty ones before it.
const MAX_LISTED_LINE: u32 = 1 << 20;

/// What the lines of a file are called from some line on.
#[derive(Clone, Debug)]
pub(crate) struct Numbering {
    name: String,
    first: u32,
}

/// A file, and its line from which on one numbering holds.
pub(crate) type Section = (usize, u32);

impl SourceMap {
    /// Follows a `#line`: the next line has the number `first`. `source` is the directive's second
    /// operand as it is written, a name in quotes or a number.
    pub(crate) fn renumber(&mut self, directive: Place, first: u32, source: Option<&str>) {
        let file = &self.files[directive.file];
        let name = match source {
            None => self.section_name(self.section(directive)).into(),
            Some("0") => file.name().into(),
            Some(name) if name.starts_with('"') => name.trim_matches('"').replace(r"\\", r"\"),
            Some(number) => format!("source {number} of {}", file.name()),
        };
        let section = (directive.file, file.line_number(directive.end) + 1);
        self.numberings.insert(section, Numbering { name, first });
    }

    pub(crate) fn section(&self, place: Place) -> Section {
        self.section_of_line(place.file, self.files[place.file].line_number(place.start))
    }

    fn section_of_line(&self, file: usize, line: u32) -> Section {
        let last = self.numberings.range((file, 0)..=(file, line)).next_back();
        last.map_or((file, 1), |(&section, _)| section)
    }

    pub(crate) fn section_name(&self, section: Section) -> &str {
        self.numberings.get(&section).map_or(self.files[section.0].name(), |it| &it.name)
    }

    fn number(&self, file: usize, line: u32) -> u32 {
        let section = self.section_of_line(file, line);
        // `#line 0` is legal, but no editor and no report has such a line.
        let renumbered = self.numberings.get(&section);
        renumbered.map_or(line, |it| it.first.saturating_add(line - section.1).max(1))
    }

    /// What messages call the line on which a place begins.
    pub(crate) fn line_number(&self, place: Place) -> u32 {
        self.number(place.file, self.files[place.file].line_number(place.start))
    }

    /// A text for each name that a location may have, with each line at the number that it has there.
    pub(crate) fn listings(&self) -> Vec<File> {
        if self.numberings.is_empty() {
            return self.files.clone();
        }
        let mut listings = Vec::<(&str, BTreeMap<u32, &str>)>::new();
        for (index, file) in self.files.iter().enumerate() {
            for (text, line) in file.text().lines().zip(1..) {
                let name = self.section_name(self.section_of_line(index, line));
                let at = listings.iter().rposition(|it| it.0 == name).unwrap_or_else(|| {
                    listings.push((name, BTreeMap::new()));
                    listings.len() - 1
                });
                // Of two lines with one number, the earlier is likely an engine's own.
                if !text.trim().is_empty() && !self.numberings.contains_key(&(index, line + 1)) {
                    listings[at].1.insert(self.number(index, line), text);
                }
            }
        }
        let listing = |(name, lines): (&str, BTreeMap<u32, &str>)| {
            let last = lines.range(..=MAX_LISTED_LINE).next_back().map_or(0, |(&last, _)| last);
            let lines = (1..=last).flat_map(|number| [lines.get(&number).unwrap_or(&""), "\n"]);
            File::new(name, lines.collect::<String>())
        };
        listings.into_iter().map(listing).collect()
    }
}

/// A message quotes the text that was compiled, under the name and numbers that it was given.
impl<'a> Files<'a> for SourceMap {
    type FileId = Section;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, section: Section) -> Result<&'a str, Error> {
        Ok(self.section_name(section))
    }

    fn source(&'a self, (file, _): Section) -> Result<&'a str, Error> {
        Ok(self.files[file].text())
    }

    fn line_index(&'a self, (file, _): Section, byte: usize) -> Result<usize, Error> {
        Ok(self.files[file].line_number(byte) as usize - 1)
    }

    fn line_number(&'a self, (file, _): Section, index: usize) -> Result<usize, Error> {
        Ok(self.number(file, index as u32 + 1) as usize)
    }

    fn line_range(&'a self, (file, _): Section, index: usize) -> Result<Range<usize>, Error> {
        self.files[file].whole_line(index).ok_or(Error::FileMissing)
    }
}
