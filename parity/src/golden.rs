//! Goldens: stored references, which show when the reference itself has moved.
//!
//! The built-in suite's are embedded. A user's cases have them once they are blessed, in a `golden`
//! folder beside them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use lantern_compare::{Metrics, encode_png_small, grouped, sha256_hex};
use lantern_core::{Picture, render};
use lantern_report::write_whole;
use serde::{Deserialize, Serialize};

use crate::case::{Case, Purpose};
use crate::files::decode_picture;
use crate::{CaseFile, Error, Settings};

const HASHES: &str = "hashes.json";
const FORMAT: u32 = 1;

/// The SHA-256 of each reference's RGBA bytes, by case.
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

    /// How the golden of the case `name` differs from `reference`, if it does.
    fn difference(&self, name: &str, reference: &Picture) -> Result<Option<String>, Error> {
        let stored_hash = self.hashes()?.and_then(|mut hashes| hashes.remove(name));
        let Some(png) = self.read(&picture_name(name))? else {
            return Ok(Some("the golden is missing".to_owned()));
        };
        let Some(stored_hash) = stored_hash else {
            let picture = picture_name(name);
            return Ok(Some(format!(
                "the golden has no hash, and blessing replaces its {picture}"
            )));
        };
        Ok(match decode_picture(&png) {
            Err(cause) => Some(format!("the golden is damaged ({cause})")),
            Ok(golden) if golden.size() != reference.size() => Some(format!(
                "the reference has moved: it is {}, and its golden {}",
                reference.size(),
                golden.size()
            )),
            Ok(golden) if golden != *reference => {
                let Metrics { differing_pixels, max, .. } =
                    Metrics::of_rgba8(golden.pixels(), reference.pixels());
                Some(format!(
                    "the reference has moved: {} pixels differ from its golden, by up to {max} levels",
                    grouped(differing_pixels)
                ))
            }
            Ok(_) => (stored_hash != sha256_hex(reference.bytes()))
                .then(|| "the reference has moved: its hash is not the golden one".to_owned()),
        })
    }
}

/// Why `reference` does not match the case's golden, and how to bless it; `None` if it matches,
/// or if the case's folder has never been blessed.
pub(crate) fn objection(
    file: &CaseFile,
    settings: &Settings,
    reference: &Picture,
) -> Result<Option<String>, Error> {
    let (store, command) = match file.is_built_in {
        true => (Store::Embedded, "cargo xtask lantern bless".to_owned()),
        false => {
            (Store::Folder(file.folder().join("golden")), settings.command("bless", file, &[]))
        }
    };
    if !file.is_built_in
        && store.hashes()?.is_none()
        && store.read(&picture_name(&file.name))?.is_none()
    {
        return Ok(None);
    }
    let difference = store.difference(&file.name, reference)?;
    Ok(difference
        .map(|difference| format!("{difference}. If the new reference is right, run `{command}`")))
}

/// Rewrites a case's golden, and says how the old one differed; `None` if it did not.
pub fn bless(file: &CaseFile, settings: &Settings) -> Result<Option<String>, Error> {
    let folder =
        if file.is_built_in { folder_in_checkout()? } else { file.folder().join("golden") };
    let reference = render(&Case::load(file, settings, Purpose::ReferenceOnly)?.scene);
    let _turn = lock(&folder);
    let (store, size) = (Store::Folder(folder.clone()), reference.size());
    let difference = store.difference(&file.name, &reference)?;
    if difference.is_some() {
        let mut hashes = store.hashes()?.unwrap_or_default();
        hashes.insert(file.name.clone(), sha256_hex(reference.bytes()));
        let json = serde_json::to_string_pretty(&Hashes { format: FORMAT, hashes })
            .map_err(Error::bad_input)?;
        write_whole(
            &folder.join(picture_name(&file.name)),
            &encode_png_small(size.width, size.height, reference.bytes()),
        )?;
        write_whole(&folder.join(HASHES), (json + "\n").as_bytes())?;
    }
    Ok(difference)
}

/// Makes blesses that share `hashes.json` take turns, where a folder can be locked: on Unix.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::open(folder).and_then(|folder| folder.lock().map(|()| folder))
}

fn picture_name(case: &str) -> String {
    format!("{case}.png")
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
