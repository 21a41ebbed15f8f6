//! What a file's length and first bytes say of its size.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;

use lantern_image::{PictureHeader, read_header};

use crate::arrays::is_raw;
use crate::npy;

/// The size of a [`File`](crate::File) that has not been read.
#[derive(Clone, Debug, PartialEq)]
pub enum Header {
    /// Of a picture.
    Image(PictureHeader),
    /// The dimensions of a NumPy array.
    Array(Vec<usize>),
    /// The count of raw bytes.
    Raw(usize),
}

impl Header {
    /// None if it is no such file. Reading it in full then says why.
    pub fn read(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for ever.
        let length = path.metadata().ok().filter(fs::Metadata::is_file)?.len();
        let mut file = BufReader::new(fs::File::open(path).ok()?);
        if npy::is_npy(file.fill_buf().ok()?) {
            let shape = npyz::NpyFile::new(file).ok()?.shape().to_vec();
            let is_whole = shape.iter().copied().fold(1, u64::saturating_mul) <= length;
            is_whole.then(|| Self::Array(shape.into_iter().map(|side| side as usize).collect()))
        } else if is_raw(path.to_str()?) {
            Some(Self::Raw(length as usize))
        } else {
            read_header(file).ok().map(Self::Image)
        }
    }
}
