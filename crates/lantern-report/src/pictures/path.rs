//! Pictures are named after their content.
//!
//! So no run overwrites a picture that an older page still shows, equal pictures are stored once,
//! and a file whose name matches its content is known to be Lantern's own.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use lantern_image::sha256_hex;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::files::reading;
use crate::staged::Staged;

/// Where pictures lie within a report's folder.
pub(crate) const FOLDER: &str = "pictures";

const MAX_LABEL: usize = 48;
const HASH_DIGITS: usize = 16;

/// A file of a report, as `pictures/CASE-ROLE-HASH.EXTENSION`. It cannot point anywhere else.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PicturePath {
    name: String,
}

impl PicturePath {
    /// Where all such files are, given their report's folder.
    pub fn folder_in(folder: &Path) -> PathBuf {
        folder.join(FOLDER)
    }

    /// Where the file is, given its report's folder.
    pub fn within(&self, folder: &Path) -> PathBuf {
        Self::folder_in(folder).join(&self.name)
    }

    /// Whether `path` is a file that a run stored, and that is still in its report's folder.
    pub fn is_stored(path: &Path) -> bool {
        let folder = path.parent().filter(|it| it.ends_with(FOLDER)).and_then(Path::parent);
        let own = path.file_name().and_then(|name| Self::named(name.to_str()?));
        own.zip(folder).is_some_and(|(own, folder)| own.read(folder).is_ok())
    }

    /// `None` unless Lantern could have chosen this file name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let (stem, extension) = name.split_once('.')?;
        let plain = stem.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        (plain && matches!(extension, "png" | "svg" | "js" | "toml"))
            .then(|| Self { name: name.to_owned() })
    }

    pub(crate) fn store(
        out: &Path,
        case: &str,
        role: &str,
        extension: &str,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let words = case.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty()).chain([role]);
        let mut label = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
        // The end of a long name is kept, since that is where related cases differ.
        label.drain(..label.len().saturating_sub(MAX_LABEL));
        let label = label.trim_start_matches('-');
        let path = Self { name: format!("{label}-{}.{extension}", short_hash(bytes)) };
        path.write(out, bytes)?;
        Ok(path)
    }

    /// The file's bytes, provided that they are the ones its name promises.
    pub(crate) fn read(&self, folder: &Path) -> Result<Vec<u8>, Error> {
        let path = self.within(folder);
        let bytes = fs::read(&path).map_err(reading(&path))?;
        if self.name.contains(&format!("-{}.", short_hash(&bytes))) {
            Ok(bytes)
        } else {
            Err(reading(&path)(io::Error::other("it has changed since it was written")))
        }
    }

    pub(crate) fn copy(&self, from: &Path, out: &Path) -> Result<(), Error> {
        self.write(out, &self.read(from)?)
    }

    fn write(&self, out: &Path, bytes: &[u8]) -> Result<(), Error> {
        if fs::read(self.within(out)).is_ok_and(|stored| stored == bytes) {
            return Ok(());
        }
        Staged::new(&out.join(FOLDER), &self.name, bytes)?.commit()
    }
}

fn short_hash(bytes: &[u8]) -> String {
    sha256_hex(bytes)[..HASH_DIGITS].to_owned()
}

impl TryFrom<String> for PicturePath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/'));
        name.and_then(Self::named).ok_or_else(|| format!("{text:?} is not one of its own pictures"))
    }
}

impl From<PicturePath> for String {
    fn from(path: PicturePath) -> Self {
        format!("{FOLDER}/{}", path.name)
    }
}
