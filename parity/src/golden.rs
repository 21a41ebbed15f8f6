//! Goldens: stored references, which show when the reference itself has moved.
//!
//! The built-in suite's are embedded. A user's cases have them once they are blessed, in a `golden`
//! folder beside them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use lantern_core::Picture;
use lantern_image::{Metrics, encode_png_small, grouped, sha256_hex};
use lantern_report::write_whole;
use lantern_shader::{Launch, Snapshot, Stage};
use lantern_verdict::Moved;
use serde::{Deserialize, Serialize};

use crate::case::Reading;
use crate::files::decode_picture;
use crate::{CaseFile, Error};

const HASHES: &str = "hashes.json";
const FORMAT: u32 = 1;

/// A case's reference, as it is stored.
pub(crate) trait Golden {
    /// Its key among the hashes.
    fn name(&self) -> String;

    fn sha256(&self) -> String;

    fn file_names(&self) -> Vec<String>;

    /// The contents of one of those files.
    fn encode(&self, file: usize) -> Vec<u8>;

    /// How an earlier version of that file differs. It is an error if that cannot be read.
    fn difference(&self, file: usize, stored: Vec<u8>) -> Result<Option<Moved>, Error>;
}

pub(crate) struct SceneGolden<'a> {
    pub(crate) file: &'a CaseFile,
    pub(crate) picture: &'a Picture,
}

impl Golden for SceneGolden<'_> {
    fn name(&self) -> String {
        self.file.own_name.clone()
    }

    fn sha256(&self) -> String {
        sha256_hex(self.picture.bytes())
    }

    fn file_names(&self) -> Vec<String> {
        vec![format!("{}.png", self.name())]
    }

    fn encode(&self, _: usize) -> Vec<u8> {
        let size = self.picture.size();
        encode_png_small(size.width, size.height, self.picture.bytes())
    }

    fn difference(&self, _: usize, stored: Vec<u8>) -> Result<Option<Moved>, Error> {
        let (golden, size) = (decode_picture(&stored)?, self.picture.size());
        if golden.size() != size {
            let words =
                format!("the reference has moved: it is {size}, and its golden {}", golden.size());
            return Ok(Some(Moved::Size(words)));
        }
        Ok((golden != *self.picture).then(|| {
            let Metrics { differing_pixels, max, .. } =
                Metrics::of_rgba8(golden.pixels(), self.picture.pixels());
            let pixels = grouped(differing_pixels);
            Moved::Values(format!(
                "the reference has moved: {pixels} pixels differ from its golden, by up to {max} levels"
            ))
        }))
    }
}

pub(crate) struct ShaderGolden<'a> {
    name: String,
    snapshot: Snapshot<'a>,
}

impl<'a> ShaderGolden<'a> {
    /// A shader alone leaves its stem to a case of that name. A plain function that only the command
    /// line names shares its file with others.
    pub(crate) fn new(
        Reading { file, settings, .. }: &Reading,
        launch: &Launch,
        snapshot: Snapshot<'a>,
    ) -> Self {
        let has_namesake = file.folder().join(format!("{}.toml", file.own_name)).exists();
        let name = match file.is_bare_shader() && has_namesake {
            true => format!("{}.{}", file.own_name, file.extension()),
            false => file.own_name.clone(),
        };
        let is_own_entry =
            file.entry.is_some() || file.is_bare_shader() && launch.stage() != Stage::Function;
        let entry = settings.entry.as_ref().filter(|_| !is_own_entry);
        Self { name: entry.map_or(name.clone(), |entry| format!("{name}-{entry}")), snapshot }
    }
}

impl Golden for ShaderGolden<'_> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn sha256(&self) -> String {
        self.snapshot.sha256()
    }

    fn file_names(&self) -> Vec<String> {
        self.snapshot.endings().iter().map(|ending| format!("{}.{ending}", self.name)).collect()
    }

    fn encode(&self, file: usize) -> Vec<u8> {
        self.snapshot.encode(file)
    }

    fn difference(&self, file: usize, stored: Vec<u8>) -> Result<Option<Moved>, Error> {
        self.snapshot.difference(file, stored)
    }
}

/// The SHA-256 of each reference's bytes, by case.
#[derive(Serialize, Deserialize)]
struct Hashes {
    format: u32,
    hashes: BTreeMap<String, String>,
}

/// A folder of goldens.
enum Store {
    Embedded,
    Folder(PathBuf),
}

impl Store {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        match self {
            Self::Embedded => Ok(lantern_golden::file(name).map(<[u8]>::to_vec)),
            Self::Folder(folder) => match fs::read(folder.join(name)) {
                Ok(bytes) => Ok(Some(bytes)),
                Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
                Err(cause) => Err(Error::in_file(&folder.join(name), cause)),
            },
        }
    }

    fn hashes(&self) -> Result<Option<BTreeMap<String, String>>, Error> {
        let damaged = |cause: String| match self {
            Self::Embedded => Error::in_file(Path::new(HASHES), cause),
            Self::Folder(folder) => Error::in_file(&folder.join(HASHES), cause),
        };
        let parse = |bytes: Vec<u8>| match serde_json::from_slice(&bytes) {
            Ok(Hashes { format: FORMAT, hashes }) => Ok(hashes),
            Ok(Hashes { format, .. }) => {
                Err(damaged(format!("format {format} needs a newer Lantern")))
            }
            Err(cause) => {
                Err(damaged(format!("{cause}. Restore it, or delete it and bless again")))
            }
        };
        self.read(HASHES)?.map(parse).transpose()
    }

    /// How what is stored differs from `golden`, if it does.
    fn difference(&self, golden: &dyn Golden) -> Result<Option<Moved>, Error> {
        let stored_hash = self.hashes()?.and_then(|mut hashes| hashes.remove(&golden.name()));
        for (index, file) in golden.file_names().iter().enumerate() {
            let difference = match self.read(file)? {
                None => Some(Moved::Store("the golden is missing".to_owned())),
                Some(_) if stored_hash.is_none() => Some(Moved::Store(format!(
                    "the golden has no hash, and blessing replaces its {file}"
                ))),
                Some(bytes) => golden.difference(index, bytes).unwrap_or_else(|cause| {
                    Some(Moved::Store(format!("the golden is damaged ({cause})")))
                }),
            };
            if difference.is_some() {
                return Ok(difference);
            }
        }
        let is_moved = stored_hash != Some(golden.sha256());
        Ok(is_moved.then(|| {
            Moved::Values("the reference has moved: its hash is not the golden one".to_owned())
        }))
    }
}

/// Why a case's reference does not match what is stored, and how to bless it; `None` if it matches,
/// or if it has never been blessed.
pub(crate) fn objection(
    &Reading { file, settings, .. }: &Reading,
    golden: &dyn Golden,
) -> Result<Option<String>, Error> {
    let (store, command) = match file.is_built_in {
        true => (Store::Embedded, "cargo xtask lantern bless".to_owned()),
        false => {
            (Store::Folder(file.folder().join("golden")), settings.command("bless", file, &[]))
        }
    };
    // In a blessed folder every case file needs a golden. What only a command line names does not.
    let is_optional = file.is_bare_shader() || settings.entry.is_some();
    let is_blessed = match store.hashes()? {
        Some(hashes) => !is_optional || hashes.contains_key(&golden.name()),
        None => golden.file_names().iter().any(|name| matches!(store.read(name), Ok(Some(_)))),
    };
    if !is_blessed {
        return Ok(None);
    }
    Ok(match store.difference(golden)? {
        Some(Moved::Size(_)) if settings.size.is_some() && !file.is_model() => None,
        difference => {
            difference.map(|it| format!("{it}. If the new reference is right, run `{command}`"))
        }
    })
}

/// Rewrites a case's golden, and says how the old one differed; `None` if it did not.
pub(crate) fn bless(file: &CaseFile, golden: &dyn Golden) -> Result<Option<String>, Error> {
    let folder =
        &if file.is_built_in { folder_in_checkout()? } else { file.folder().join("golden") };
    let _turn = lock(folder);
    let store = Store::Folder(folder.to_owned());
    let difference = store.difference(golden)?;
    if difference.is_some() {
        let mut hashes = store.hashes()?.unwrap_or_default();
        hashes.insert(golden.name(), golden.sha256());
        let json = serde_json::to_string_pretty(&Hashes { format: FORMAT, hashes })
            .map_err(Error::bad_input)?;
        for (index, file) in golden.file_names().iter().enumerate() {
            write_whole(&folder.join(file), &golden.encode(index))?;
        }
        write_whole(&folder.join(HASHES), (json + "\n").as_bytes())?;
    }
    Ok(difference.map(|difference| difference.to_string()))
}

/// Makes blesses that share `hashes.json` take turns, where a folder can be locked: on Unix.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::open(folder).and_then(|folder| folder.lock().map(|()| folder))
}

fn folder_in_checkout() -> Result<PathBuf, Error> {
    let here = std::env::current_dir().map_err(Error::bad_input)?;
    let is_checkout = |folder: &&Path| {
        folder.join("golden/Cargo.toml").is_file() && folder.join("parity/cases").is_dir()
    };
    let checkout = here.ancestors().find(is_checkout).ok_or_else(|| {
        Error::bad_input("the built-in goldens can be blessed only in Lantern's checkout. To bless your own cases, name them")
    })?;
    Ok(checkout.join("golden/references"))
}
