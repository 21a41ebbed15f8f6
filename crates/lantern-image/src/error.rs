use lantern_core::Size;

use crate::MAX_SIDE;

/// Why an image could not be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The file could not be opened or read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There are no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// The content is in none of the formats that are read here.
    #[error("the file is not a {expected} image")]
    UnknownFormat {
        /// The formats that would have been read.
        expected: &'static str,
    },
    /// The content is in a format that is known, but not read here.
    #[error("the file's format is {found}, and only {expected} is read")]
    OtherFormat {
        /// The format that the file's first bytes announce.
        found: String,
        /// The formats that would have been read.
        expected: &'static str,
    },
    /// The decoder refused the content.
    #[error("the {format} file is damaged or cut off: {cause}")]
    Damaged {
        /// The format that the file's first bytes announce.
        format: &'static str,
        /// The decoder's own words.
        cause: String,
    },
    /// The file is valid, but uses a part of its format that is not read.
    #[error("the file uses a feature that is not supported: {feature}")]
    Unsupported {
        /// The decoder's own words.
        feature: String,
    },
    /// An EXR has too much beside its picture.
    #[error("the channels beside the picture hold more than the limit of {limit} values")]
    TooManyChannels {
        /// The most values that are read.
        limit: u64,
    },
    /// A side is too long.
    #[error("the image is {width}×{height}, and the limit is {MAX_SIDE} pixels a side")]
    TooLarge {
        /// The width in the file's header.
        width: u64,
        /// The height in the file's header.
        height: u64,
    },
    /// The pixels do not fit in the memory that this process may have.
    #[error("there is not enough memory for an image of {0}")]
    OutOfMemory(Size),
}

impl ImageError {
    pub(crate) fn damaged(format: &'static str, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string().trim().to_owned() }
    }
}
