//! Decodes files. The content decides the format, never the name.
//!
//! PNG, JPEG and WebP go through the `image` crate. EXR does not, since that crate would drop its
//! further channels and parts.

mod container;
mod exr;
mod integer;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use ::image::ImageFormat;
use lantern_core::{Picture, Size};

use crate::Error;
use crate::image::{Depth, Image};

/// The longest side of an image that is read.
pub(crate) const MAX_SIDE: u32 = 16_384;

const INTEGER_FORMATS: &str = "PNG, JPEG or WebP";

/// An 8-bit picture, as a file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Screenshot {
    /// Opaque, if the file has no alpha.
    pub picture: Picture,
    /// Whether the file has an alpha channel or a transparent colour.
    pub has_alpha: bool,
}

/// A picture at its full precision, as a file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texels {
    /// In pixels.
    pub size: Size,
    /// In row order, on the scale where white is 1. Opaque, if the file has no alpha.
    pub values: Vec<[f32; 4]>,
    /// How the file stores a channel.
    pub depth: Depth,
    /// Whether the file has an alpha channel or a transparent colour.
    pub has_alpha: bool,
}

/// What is known of [`Texels`] before they are decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PictureHeader {
    /// In pixels.
    pub size: Size,
    /// Whether a channel has more than eight bits.
    pub is_deep: bool,
}

/// Reads the header of what [`decode_texels`] takes.
pub fn read_header(mut file: impl BufRead + Seek) -> Result<PictureHeader, Error> {
    match any_format(&mut file)? {
        Some(format) => integer::header(file, format),
        None => Ok(PictureHeader { size: exr::size(file)?, is_deep: true }),
    }
}

/// Decodes a PNG, JPEG, WebP or EXR, whichever the content is. No colour is converted.
pub fn decode_texels(bytes: &[u8]) -> Result<Texels, Error> {
    let Image { size, pixels, depth, has_alpha, .. } = read_any(Cursor::new(bytes))?;
    Ok(Texels { size, values: pixels.widened(size)?.to_vec(), depth, has_alpha })
}

/// Decodes a PNG, JPEG or WebP, whichever the content is. 16-bit samples go to the nearest level.
/// Gamma and colour profiles are not applied.
pub fn decode_screenshot(bytes: &[u8]) -> Result<Screenshot, Error> {
    let image = integer::read(Cursor::new(bytes), integer_format(bytes, INTEGER_FORMATS)?)?;
    Ok(Screenshot { picture: image.to_rgba8(std::convert::identity)?, has_alpha: image.has_alpha })
}

/// The picture of [`decode_screenshot`].
pub fn decode_rgba8(bytes: &[u8]) -> Result<Picture, Error> {
    decode_screenshot(bytes).map(|screenshot| screenshot.picture)
}

/// The width and height of what [`decode_rgba8`] would give, from the header alone.
pub fn decoded_size(bytes: &[u8]) -> Result<[u32; 2], Error> {
    integer::size(Cursor::new(bytes), integer_format(bytes, INTEGER_FORMATS)?)
}

pub(crate) fn read_file(path: &Path) -> Result<Image, Error> {
    read_any(BufReader::with_capacity(1 << 16, File::open(path).map_err(Error::bad_input)?))
}

fn read_any(mut file: impl BufRead + Seek) -> Result<Image, Error> {
    match any_format(&mut file)? {
        Some(format) => integer::read(file, format),
        None => exr::read(file),
    }
}

/// None for EXR.
fn any_format(file: &mut impl BufRead) -> Result<Option<ImageFormat>, Error> {
    let start = file.fill_buf().map_err(Error::bad_input)?;
    let is_exr = start.starts_with(&::exr::meta::magic_number::BYTES);
    (!is_exr).then(|| integer_format(start, "PNG, JPEG, WebP or EXR")).transpose()
}

/// The format that a file's first bytes announce, if it is one that [`integer`] reads.
fn integer_format(start: &[u8], expected: &str) -> Result<ImageFormat, Error> {
    // Formats that renderers and asset pipelines write, and that `image` does not know.
    const OTHERS: [(&[u8], &str); 5] = [
        (b"\xabKTX 20", "KTX2"),
        (b"\xabKTX 11", "KTX"),
        (b"sB", "Basis"),
        (b"\xff\x0a", "JPEG XL"),
        (b"\0\0\0\x0cJXL ", "JPEG XL"),
    ];
    let found = match ::image::guess_format(start) {
        _ if start.is_empty() => return Err(Error::bad_input("the file is empty")),
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => {
            return Ok(format);
        }
        Ok(other) => format!("{other:?}").to_uppercase(),
        Err(_) => match OTHERS.iter().find(|(magic, _)| start.starts_with(magic)) {
            Some(&(_, name)) => name.into(),
            None => return Err(Error::bad_input(format!("the file is not a {expected} image"))),
        },
    };
    Err(Error::bad_input(format!("the file's format is {found}, and only {expected} is read")))
}
