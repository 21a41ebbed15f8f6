//! What a file holds around its pixels: its colour tags, and its end.
//!
//! The decoders stop at the last pixel, and paint what a JPEG lacks grey. So a file that is cut off
//! is found here, by walking to the place where its format says that it ends.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use crate::Error;
use crate::error::damaged;
use crate::image::checked_size;

/// What a file says beside its pixels.
#[derive(Default)]
pub(super) struct Container {
    /// How to show the pixels, in words.
    pub(super) tags: Vec<String>,
    pub(super) is_animated: bool,
}

pub(super) fn png(file: impl BufRead + Seek) -> Result<Container, Error> {
    let refused = |cause| damaged("PNG", cause);
    let mut decoder = png::Decoder::new(file);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(refused)?.size();
    checked_size(width.into(), height.into())?;
    let mut reader = decoder.read_info().map_err(refused)?;
    reader.finish().map_err(refused)?;
    Ok(Container { tags: png_tags(reader.info()), is_animated: reader.info().is_animated() })
}

fn png_tags(info: &png::Info) -> Vec<String> {
    let chromaticities = info.chrm_chunk.map(|chunk| {
        let points = [chunk.red, chunk.green, chunk.blue, chunk.white];
        format!("cHRM {:?}", points.map(|(x, y)| (x.into_value(), y.into_value())))
    });
    let code_points = info.coding_independent_code_points.map(|chunk| {
        let range = if chunk.is_video_full_range_image { "full" } else { "narrow" };
        format!("cICP {}/{} ({range} range)", chunk.color_primaries, chunk.transfer_function)
    });
    let tags = [
        info.gama_chunk.map(|gamma| format!("gamma (gAMA) {}", gamma.into_value())),
        chromaticities,
        info.srgb.map(|intent| format!("sRGB ({intent:?})")),
        code_points,
    ];
    tags.into_iter().flatten().collect()
}

/// Goes from marker to marker (ITU-T T.81, B.1.1). A segment is skipped whole, since it may hold a
/// thumbnail with an end of its own.
pub(super) fn jpeg(mut file: impl BufRead + Seek) -> Result<Container, Error> {
    const END_OF_IMAGE: u8 = 0xd9;
    let mut walk = || -> io::Result<Container> {
        loop {
            file.skip_until(0xff)?;
            let mut marker = 0xff;
            // Any number of fill bytes may come before a marker.
            while marker == 0xff {
                [marker] = next(&mut file)?;
            }
            match marker {
                END_OF_IMAGE => return Ok(Container::default()),
                // A stuffed zero, and the markers that have no length.
                0x00 | 0x01 | 0xd0..=0xd8 => {}
                _ => {
                    let length = u16::from_be_bytes(next(&mut file)?);
                    file.seek_relative(length.saturating_sub(2).into())?;
                }
            }
        }
    };
    walk().map_err(|_| damaged("JPEG", "it has no end-of-image marker"))
}

/// The layout is that of RFC 9649, sections 2.4 and 2.7.
pub(super) fn webp(mut file: impl BufRead + Seek) -> Result<Container, Error> {
    const ANIMATION: u8 = 2;
    let header: [u8; 21] = next(&mut file).map_err(|cause| damaged("WebP", cause))?;
    let length = 8 + u64::from(u32::from_le_bytes([header[4], header[5], header[6], header[7]]));
    let present = file.seek(SeekFrom::End(0)).map_err(Error::bad_input)?;
    if present < length {
        return Err(damaged("WebP", format!("it has {present} of its {length} bytes")));
    }
    let is_animated = &header[12..16] == b"VP8X" && header[20] & ANIMATION != 0;
    Ok(Container { tags: Vec::new(), is_animated })
}

fn next<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}
