//! Finds which file of one folder goes with which of the other.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "exr"];

#[derive(Debug)]
pub(super) struct Pair {
    pub(super) name: String,
    pub(super) reference: Member,
    pub(super) actual: Member,
}

#[derive(Debug)]
pub(super) struct Member {
    pub(super) path: PathBuf,
    pub(super) found: Found,
}

#[derive(Clone, Debug)]
pub(super) enum Found {
    File,
    Nothing,
    /// Something that could not be listed, and why. It may hide images.
    Trouble(String),
}

impl Pair {
    pub(super) fn of_files(reference: &Path, actual: &Path) -> Self {
        let side = |path: &Path| Member { path: path.into(), found: Found::File };
        let name = actual.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, reference: side(reference), actual: side(actual) }
    }
}

/// Pairs equal paths below the folders. The extension's letter case matters only where it is all
/// that tells two files of one folder apart.
pub(super) fn in_folders(reference: &Path, actual: &Path) -> Vec<Pair> {
    let listings = [list(reference), list(actual)];
    let mut spellings = BTreeMap::<_, [BTreeSet<&PathBuf>; 2]>::new();
    for (side, listing) in listings.iter().enumerate() {
        for path in listing.keys() {
            let extension = path.extension().map(|text| text.to_ascii_lowercase());
            spellings.entry((path.with_extension(""), extension)).or_default()[side].insert(path);
        }
    }
    let side = |folder: &Path, listing: &BTreeMap<PathBuf, Found>, path: &PathBuf| Member {
        path: folder.join(path),
        found: listing.get(path).cloned().unwrap_or(Found::Nothing),
    };
    let pair = |in_reference: &PathBuf, in_actual: &PathBuf| Pair {
        name: Vec::from_iter(in_reference.iter().map(|part| part.to_string_lossy())).join("/"),
        reference: side(reference, &listings[0], in_reference),
        actual: side(actual, &listings[1], in_actual),
    };
    let mut pairs = Vec::new();
    for [a, b] in spellings.into_values() {
        match (a.first(), b.first()) {
            (Some(one), Some(other)) if a.len() + b.len() == 2 => pairs.push(pair(one, other)),
            _ => pairs.extend(a.union(&b).map(|path| pair(path, path))),
        }
    }
    pairs.sort_by(|a, b| a.name.cmp(&b.name));
    pairs
}

/// The images in and below `folder`, by their paths within it.
fn list(folder: &Path) -> BTreeMap<PathBuf, Found> {
    let within = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let listed = entries.filter_map(|entry| match entry {
        Ok(entry) => (entry.file_type().is_file() && is_image(entry.path()))
            .then(|| (within(entry.path()), Found::File)),
        Err(error) => {
            let path = error.path().unwrap_or(folder);
            let dangles = error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::NotFound);
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            (!dangles || is_image(path)).then(|| (within(path), Found::Trouble(cause)))
        }
    });
    listed.collect()
}

fn is_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
