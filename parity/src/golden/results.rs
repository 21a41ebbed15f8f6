//! What a golden stores of each kind of case.

use std::borrow::Cow;

use lantern_core::Picture;
use lantern_image::{Metrics, encode_png_small, grouped, sha256_hex};
use lantern_shader::Snapshot;
use lantern_verdict::Moved;

use crate::Error;

/// A case's result on the CPU.
pub(crate) trait Golden {
    fn sha256(&self) -> String;

    /// How the names of its files end.
    fn endings(&self) -> Vec<String>;

    /// The contents of one of those files.
    fn encode(&self, file: usize) -> Vec<u8>;

    /// How an earlier version of that file differs. It is an error if that cannot be read.
    fn difference(&self, file: usize, name: &str, stored: Vec<u8>) -> Result<Option<Moved>, Error>;
}

impl Golden for Cow<'_, Picture> {
    fn sha256(&self) -> String {
        sha256_hex(self.bytes())
    }

    fn endings(&self) -> Vec<String> {
        vec!["png".into()]
    }

    fn encode(&self, _: usize) -> Vec<u8> {
        encode_png_small(self.size().width, self.size().height, self.bytes())
    }

    fn difference(&self, _: usize, _: &str, stored: Vec<u8>) -> Result<Option<Moved>, Error> {
        let (golden, size) = (lantern_image::decode_rgba8(&stored)?, self.size());
        if golden.size() != size {
            let words =
                format!("the reference has moved: it is {size}, and its golden {}", golden.size());
            return Ok(Some(Moved::Size(words)));
        }
        Ok((golden != **self).then(|| {
            let Metrics { differing_pixels, max, .. } = Metrics::of_rgba8(golden.pixels(), self.pixels());
            let pixels = grouped(differing_pixels);
            Moved::Values(format!(
                "the reference has moved: {pixels} pixels differ from its golden, by up to {max} levels"
            ))
        }))
    }
}

impl Golden for Snapshot<'_> {
    fn sha256(&self) -> String {
        self.sha256()
    }

    fn endings(&self) -> Vec<String> {
        self.endings()
    }

    fn encode(&self, file: usize) -> Vec<u8> {
        self.encode(file)
    }

    fn difference(&self, file: usize, name: &str, stored: Vec<u8>) -> Result<Option<Moved>, Error> {
        self.difference(file, name, stored)
    }
}
