//! The most that a model may ask for.

use lantern_core::Texture;

use crate::error::{Error, Result};

/// A ceiling on one count.
pub(crate) struct Limit {
    what: &'static str,
    pub(crate) most: u64,
}

pub(crate) const TRIANGLES: Limit =
    Limit { what: "triangles, with every instance counted", most: 4_000_000 };

pub(crate) const DEFORMATIONS: Limit =
    Limit { what: "triangles times their morph targets and sets of joints", most: 1 << 27 };

pub(crate) const NESTING: Limit = Limit { what: "levels of nested nodes", most: 1024 };

pub(crate) const BUFFER_BYTES: Limit =
    Limit { what: "bytes in buffers, once they are decoded", most: 1 << 30 };

pub(crate) const FILE_BYTES: Limit = Limit { what: "bytes in one file", most: 1 << 30 };

pub(crate) const IMAGE_SIDE: Limit =
    Limit { what: "texels along one side of an image", most: Texture::MAX_SIDE as u64 };

/// Sixteen maps of 4096×4096.
pub(crate) const TEXELS: Limit = Limit { what: "texels in all textures together", most: 1 << 28 };

/// MikkTSpace recurses around a vertex, and takes time in the square of this count.
pub(crate) const VALENCE: Limit = Limit {
    what: "triangles around one vertex to generate tangents (export the model with its own)",
    most: 2048,
};

/// Products of three coordinates, or of their inverses, stay far inside an `f64`.
pub(crate) const COORDINATE: f64 = 1e30;

impl Limit {
    pub(crate) fn check(&self, count: u64) -> Result<()> {
        if count > self.most {
            return Err(Error::Refused(format!(
                "too many {}: the limit is {}",
                self.what, self.most
            )));
        }
        Ok(())
    }
}
