//! Compares two images, or two folders of them.

mod comparison;
mod diagnose;
mod differences;
mod judge;
mod pairing;
mod pictures;
mod result;
mod sample;

use std::path::Path;

pub use diagnose::diagnose_picture;
use pairing::Pair;
pub use result::{Exact, LargestDifference, PairResult, Previews, Side};

use crate::{Error, Scope};

/// How much difference passes, in levels. With neither limit, none does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// The largest difference allowed in any channel of any pixel.
    pub max: Option<f64>,
    /// The largest mean difference allowed over R, G and B, and in alpha.
    pub mae: Option<f64>,
}

impl Limits {
    /// The difference past which a pixel is significant.
    fn per_pixel(self) -> f64 {
        self.max.unwrap_or(if self.mae.is_some() { f64::INFINITY } else { 0.0 })
    }
}

/// The pairs of images to compare, of which there is at least one.
#[derive(Debug)]
pub struct Diff {
    pairs: Vec<Pair>,
    /// How much difference passes.
    pub limits: Limits,
    /// What is judged.
    pub scope: Scope,
    /// Whether two folders were given, rather than two files.
    pub of_folders: bool,
}

impl Diff {
    /// Pairs two files, or the images in two folders and below. No image is read yet.
    pub fn new(reference: &Path, actual: &Path, limits: Limits) -> Result<Self, Error> {
        let mut given = limits.max.into_iter().chain(limits.mae);
        if let Some(bad) = given.find(|limit| !(0.0..f64::INFINITY).contains(limit)) {
            return Err(Error::bad_input(format!(
                "a limit must be a finite number, 0 or more, not {bad}"
            )));
        }
        let (first, second) = (reference.display(), actual.display());
        let of_folders = is_folder(reference)?;
        if of_folders != is_folder(actual)? {
            let (folder, file) = if of_folders { (first, second) } else { (second, first) };
            return Err(Error::bad_input(format!(
                "{folder} is a folder and {file} is not: give two images or two folders"
            )));
        }
        let pairs = if of_folders {
            pairing::in_folders(reference, actual)
        } else {
            vec![Pair::of_files(reference, actual)]
        };
        if pairs.is_empty() {
            return Err(Error::bad_input(format!(
                "nothing to compare: no PNG, JPEG, WebP or EXR file in {first} or {second}"
            )));
        }
        Ok(Self { pairs, limits, scope: Scope::default(), of_folders })
    }

    /// Judges only what `scope` does, of every pair.
    #[must_use]
    pub fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Compares one pair at each step, in the order of their names, and then lets its images go.
    pub fn results(&self) -> impl ExactSizeIterator<Item = PairResult> {
        self.pairs.iter().map(|pair| judge::judge(pair, self.limits, &self.scope, None))
    }

    /// Like [`Self::results`], with pictures of each pair for a page.
    pub fn results_with_previews(&self) -> impl ExactSizeIterator<Item = (PairResult, Previews)> {
        self.pairs.iter().map(|pair| {
            let mut previews = Previews::default();
            (judge::judge(pair, self.limits, &self.scope, Some(&mut previews)), previews)
        })
    }
}

fn is_folder(path: &Path) -> Result<bool, Error> {
    let unreadable = |cause| Error::bad_input(format!("cannot read {}: {cause}", path.display()));
    Ok(path.metadata().map_err(unreadable)?.is_dir())
}
