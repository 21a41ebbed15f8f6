//! One source, from a file, a program's output or memory.

use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Error, command};

/// The most that one file or command may give.
pub(crate) const MAX_BYTES: u64 = 4 << 20;

const SPIRV_MAGIC: u32 = 0x0723_0203;

/// A shader's text, or a SPIR-V binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    name: String,
    path: Option<PathBuf>,
    /// Where the search for its imports starts.
    folder: Option<PathBuf>,
    text: String,
    line_starts: Vec<usize>,
    spirv: Option<Vec<u32>>,
}

impl File {
    /// Text that is not on disk. The extension of `name`, if it has one, tells the language.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into().trim_start_matches('\u{feff}').to_owned();
        let line_starts = codespan_reporting::files::line_starts(&text).collect();
        Self { name: name.into(), path: None, folder: None, text, line_starts, spirv: None }
    }

    /// Reads a file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is too long, is in UTF-16, or is broken SPIR-V.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = open(path).and_then(read_to_limit).map_err(|it| unreadable(&name, &it))?;
        let folder = path.parent().map(Path::to_owned);
        Ok(Self { path: Some(path.to_owned()), folder, ..Self::from_bytes(name, &bytes)? })
    }

    /// What a program prints. `command` is the program, then its arguments; no shell reads them.
    /// It runs in `folder`, where a relative path to it starts too.
    ///
    /// # Errors
    ///
    /// If it cannot start, fails, takes over a minute, or prints what [`Self::read`] would refuse.
    pub fn from_command(command: &[String], folder: &Path) -> Result<Self, Error> {
        let Some((program, arguments)) = command.split_first() else {
            return Err(Error::new("`command` is empty; it needs at least a program"));
        };
        let mut command = command::new(Path::new(program), folder)?;
        command.args(arguments);
        let output = command::run(command, program, command::TIME_LIMIT)?;
        if !output.status.success() {
            let message = format!("`{program}` failed ({})\n{}", output.status, output.stderr);
            return Err(Error::new(message.trim_end()));
        }
        let file = Self::from_bytes(format!("the output of `{program}`"), &output.stdout)?;
        Ok(Self { folder: Some(folder.to_owned()), ..file })
    }

    fn from_bytes(name: String, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(too_long(&name));
        }
        let (words, rest) = bytes.as_chunks();
        for word_from in [u32::from_le_bytes, u32::from_be_bytes] {
            if words.first().is_some_and(|&word| word_from(word) == SPIRV_MAGIC) {
                if !rest.is_empty() {
                    return Err(unreadable(&name, &"this SPIR-V is cut off"));
                }
                let spirv = Some(words.iter().map(|&word| word_from(word)).collect());
                return Ok(Self { spirv, ..Self::new(name, "") });
            }
        }
        if Path::new(&name)
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("spv"))
        {
            return Err(unreadable(&name, &"it does not begin with SPIR-V's magic number"));
        }
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes {
            return Err(unreadable(&name, &"it is in UTF-16; save it as UTF-8"));
        }
        // Outside its comments a shader is ASCII, which other encodings spell as UTF-8 does.
        Ok(Self::new(name, String::from_utf8_lossy(bytes)))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it was read, if it is on disk.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its text, which is empty for SPIR-V.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(crate) fn spirv(&self) -> Option<&[u32]> {
        self.spirv.as_deref()
    }

    /// The line of a byte, from 1.
    pub(crate) fn line_number(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The column of a byte, from 1.
    pub(crate) fn column(&self, offset: usize) -> u32 {
        let start = self.line_starts[self.line_number(offset) as usize - 1];
        self.text.get(start..offset).unwrap_or_default().chars().count() as u32 + 1
    }

    /// The bytes of a line, numbered from 0, with its end.
    pub(crate) fn whole_line(&self, index: usize) -> Option<Range<usize>> {
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(*self.line_starts.get(index)?..end)
    }

    /// The bytes of a line, numbered from 1, without the white space around it.
    pub(crate) fn line(&self, number: u32) -> Option<Range<usize>> {
        let start = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        let line = self.text[start..].lines().next()?;
        let start = start + line.len() - line.trim_start().len();
        Some(start..start + line.trim().len())
    }
}

/// Opening a pipe would wait for ever.
fn open(path: &Path) -> io::Result<fs::File> {
    match path.metadata()?.is_file() {
        true => fs::File::open(path),
        false => Err(io::Error::other("this is not a file")),
    }
}

pub(crate) fn read_to_limit(file: fs::File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn unreadable(name: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::new(format!("cannot read {name}: {cause}"))
}

pub(crate) fn too_long(name: &str) -> Error {
    Error::new(format!("{name} is longer than the limit of {} MiB", MAX_BYTES >> 20))
}
