//! A folder of goldens, and its index `hashes.json`.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use lantern_report::write_whole;
use lantern_shader::Keepsake;
use serde::{Deserialize, Serialize};

use crate::{CaseFile, Error};

const INDEX: &str = "hashes.json";
const FORMAT: u32 = 1;

/// The goldens of a folder, by name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    format: u32,
    /// The SHA-256 of each result's bytes.
    pub(super) hashes: BTreeMap<String, String>,
    /// A golden that has none is known only by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) records: BTreeMap<String, Record>,
}

/// What a golden is of, and how it was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The name of the case, the model or the shader, which lies beside the folder.
    pub(crate) file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) entry: Option<Entry>,
    /// What `--size` said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) resized: Option<[u32; 2]>,
    /// Of a shader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) launch: Option<Keepsake>,
    /// The golden's own, one for each output.
    pub(crate) files: Vec<String>,
}

/// An entry point or a plain function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) stage: lantern_shader::Stage,
    /// Whether it is judged only when `--entry` names it.
    pub(crate) needs_flag: bool,
}

/// The built-in suite's goldens are embedded. A user's lie in a `golden` folder beside the cases.
pub(super) enum Store {
    Embedded,
    Folder(PathBuf),
}

impl Store {
    pub(super) fn of(file: &CaseFile) -> Self {
        if file.is_built_in { Self::Embedded } else { Self::Folder(file.folder().join("golden")) }
    }

    /// The folder that blessing writes to.
    pub(super) fn writable(self) -> Result<PathBuf, Error> {
        if let Self::Folder(folder) = self {
            return Ok(folder);
        }
        let here = std::env::current_dir().map_err(Error::bad_input)?;
        let is_checkout = |folder: &&Path| {
            folder.join("golden/Cargo.toml").is_file() && folder.join("parity/cases").is_dir()
        };
        let checkout = here.ancestors().find(is_checkout).ok_or_else(|| {
            Error::bad_input("the built-in goldens can be blessed only in Lantern's checkout. To bless your own cases, name them")
        })?;
        Ok(checkout.join("golden/references"))
    }

    pub(super) fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        match self {
            Self::Embedded => Ok(lantern_golden::file(name).map(<[u8]>::to_vec)),
            Self::Folder(folder) => match fs::read(folder.join(name)) {
                Ok(bytes) => Ok(Some(bytes)),
                Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
                Err(cause) => Err(Error::in_file(&folder.join(name), cause)),
            },
        }
    }

    /// None if nothing has been blessed.
    pub(super) fn index(&self) -> Result<Option<Index>, Error> {
        let damaged = |cause: String| match self {
            Self::Embedded => Error::in_file(Path::new(INDEX), cause),
            Self::Folder(folder) => Error::in_file(&folder.join(INDEX), cause),
        };
        let is_inside =
            |name: &String| Path::new(name).file_name().is_some_and(|it| it == name.as_str());
        let parse = |bytes: Vec<u8>| match serde_json::from_slice::<Index>(&bytes) {
            Ok(Index { format, .. }) if format != FORMAT => {
                Err(damaged(format!("format {format} needs a newer Lantern")))
            }
            Ok(index) if index.records.values().flat_map(|it| &it.files).all(is_inside) => {
                Ok(index)
            }
            Ok(_) => Err(damaged("it names a file outside its folder".into())),
            Err(cause) => {
                Err(damaged(format!("{cause}. Restore it, or delete the folder and bless again")))
            }
        };
        self.read(INDEX)?.map(parse).transpose()
    }
}

impl Index {
    pub(super) fn write(self, folder: &Path) -> Result<(), Error> {
        let json = serde_json::to_string_pretty(&Self { format: FORMAT, ..self });
        write_whole(&folder.join(INDEX), (json.map_err(Error::bad_input)? + "\n").as_bytes())
    }
}
