//! OpenEXR. One layer's R, G, B or Y, and A, are the picture; every other channel is kept by name.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock, CompressedTileBlock};
use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{IntegerBounds, LevelMode, SampleType};
use exr::meta::{BlockDescription, MetaData, header::Header};
use exr::prelude::{Compression, Error as ExrError, Vec2, f16};
use lantern_core::Size;

use crate::error::{damaged, unsupported};
use crate::image::{Buffer, Depth, Image, Pixels, checked_size};
use crate::{Error, MAX_SIDE};

/// As many values as the largest picture has.
const MAX_OTHER_VALUES: u64 = 4 * (MAX_SIDE as u64).pow(2);

/// A channel of the file, and where its values go.
struct Route {
    name: String,
    sample_type: SampleType,
    /// Which of R, G, B and A it fills.
    slots: &'static [usize],
    /// Its values, unless the picture holds them exactly.
    values: Option<Buffer<f64>>,
}

pub(super) fn size(file: impl Read + Seek) -> Result<Size, Error> {
    canvas(exr::block::read(file, false).map_err(refused)?.headers()).map(|(_, size)| size)
}

pub(super) fn read(file: impl Read + Seek) -> Result<Image, Error> {
    let reader = exr::block::read(file, false).map_err(refused)?;
    let headers = reader.headers().to_vec();
    if headers.iter().any(|header| header.deep) {
        return Err(refused(ExrError::NotSupported("deep data".into())));
    }
    let (origin, size) = canvas(&headers)?;
    let mut parts = routes(&headers, size)?;

    let mut pixels = Buffer::<[f32; 4]>::zeroed(size)?;
    let has_alpha = parts.iter().flatten().any(|route| route.slots == [3]);
    if !has_alpha {
        pixels.iter_mut().for_each(|pixel| pixel[3] = 1.0);
    }
    let chunks = reader.filter_chunks(false, |_, _, block| block.level == Vec2(0, 0));
    let mut chunks = chunks.map_err(refused)?;
    while let Some(chunk) = chunks.next() {
        let block =
            chunk.and_then(|chunk| decompress(chunk, chunks.meta_data())).map_err(refused)?;
        let header = &headers[block.index.layer];
        let Vec2(left, top) = header.own_attributes.layer_position - origin;
        for line in block.lines(&header.channels) {
            let Vec2(x, y) = line.location.position;
            let start = (top as usize + y) * size.width as usize + left as usize + x;
            let route = &mut parts[block.index.layer][line.location.channel];
            let values = line_values(line, route.sample_type).map_err(refused)?;
            for (pixel, &value) in pixels[start..].iter_mut().zip(&values) {
                route.slots.iter().for_each(|&slot| pixel[slot] = value as f32);
            }
            if let Some(kept) = &mut route.values {
                kept[start..][..values.len()].copy_from_slice(&values);
            }
        }
    }

    let mut shown = parts.iter().flatten().filter(|route| !route.slots.is_empty());
    let all_half = shown.all(|route| route.sample_type == SampleType::F16);
    let others = parts.into_iter().flatten().filter_map(|route| Some((route.name, route.values?)));
    Ok(Image {
        size,
        pixels: Pixels::Float(pixels),
        depth: if all_half { Depth::Half } else { Depth::Single },
        has_alpha,
        tags: tags(&headers[0], origin, size),
        unread: headers.iter().any(has_levels).then_some("the smaller mip levels"),
        other_channels: BTreeMap::from_iter(others),
    })
}

/// The smallest rectangle around the display window and all data, so that nothing goes unseen.
fn canvas(headers: &[Header]) -> Result<(Vec2<i32>, Size), Error> {
    let display = headers[0].shared_attributes.display_window;
    let windows = || headers.iter().map(Header::data_window).chain([display]);
    let origin = windows().map(|window| window.position).fold(display.position, Vec2::min);
    let end = windows().map(IntegerBounds::end).fold(display.end(), Vec2::max);
    let size = checked_size(end.0.abs_diff(origin.0).into(), end.1.abs_diff(origin.1).into())?;
    if size.area() == 0 {
        return Err(damaged("EXR", "it has no pixels"));
    }
    Ok((origin, size))
}

/// For each part of the file, the routes of its channels.
fn routes(headers: &[Header], size: Size) -> Result<Vec<Vec<Route>>, Error> {
    let mut parts: Vec<Vec<Route>> = Vec::new();
    for header in headers {
        let part = header.own_attributes.layer_name.as_ref().filter(|_| headers.len() > 1);
        let prefix = part.map(|name| format!("{name}.")).unwrap_or_default();
        let routes = header.channels.list.iter().map(|channel| Route {
            name: format!("{prefix}{}", channel.name),
            sample_type: channel.sample_type,
            slots: &[],
            values: None,
        });
        parts.push(routes.collect());
    }

    let names: Vec<_> = parts.iter().flatten().map(|route| route.name.clone()).collect();
    let mut kept_values = 0;
    for (route, slots) in parts.iter_mut().flatten().zip(slots(&names)) {
        route.slots = slots;
        if slots.is_empty() || route.sample_type == SampleType::U32 {
            kept_values += size.area() as u64;
            if kept_values > MAX_OTHER_VALUES {
                return Err(Error::bad_input(format!(
                    "the channels beside the picture hold more than the limit of {MAX_OTHER_VALUES} values"
                )));
            }
            route.values = Some(Buffer::zeroed(size)?);
        }
    }
    Ok(parts)
}

/// Which of R, G, B and A each channel fills. The picture is the unnamed layer if that has colour,
/// else the first layer that has; a file with no colour at all shows its first channel in grey.
fn slots(names: &[String]) -> Vec<&'static [usize]> {
    const GREY: &[usize] = &[0, 1, 2];
    let channels: Vec<_> =
        names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
    let layer_with = |wanted: &[&str]| {
        let layers = channels.iter().filter(|(_, channel)| wanted.contains(channel));
        layers.map(|&(layer, _)| layer).min_by_key(|layer| !layer.is_empty())
    };
    let colored = layer_with(&["R", "G", "B"]);
    let picture = colored.or_else(|| layer_with(&["Y"]));
    let slots = channels.iter().enumerate().map(|(index, &(layer, channel))| match channel {
        _ if picture.is_none() && index == 0 => GREY,
        _ if picture != Some(layer) => &[],
        "R" => &[0],
        "G" => &[1],
        "B" => &[2],
        "A" => &[3],
        "Y" if colored.is_none() => GREY,
        _ => &[],
    });
    slots.collect()
}

/// The DWA decoder allocates what the eleven counters at the start of a chunk ask for, so one
/// damaged byte there would abort the process.
fn decompress(chunk: Chunk, meta_data: &MetaData) -> Result<UncompressedBlock, ExrError> {
    let header = &meta_data.headers[chunk.layer_index];
    if let Compression::DWAA(_) | Compression::DWAB(_) = header.compression
        && let CompressedBlock::ScanLine(CompressedScanLineBlock {
            compressed_pixels_le: bytes,
            ..
        })
        | CompressedBlock::Tile(CompressedTileBlock { compressed_pixels_le: bytes, .. }) =
            &chunk.compressed_block
    {
        let place = header.get_block_data_indices(&chunk.compressed_block)?;
        let area = header.get_absolute_block_pixel_coordinates(place)?.size.area();
        let raw_length = area * header.channels.bytes_per_pixel;
        // At worst each value is padded to a block of 8×8.
        let is_too_high = |&counter| u64::from_le_bytes(counter) > 64 * raw_length as u64;
        if bytes.len() != raw_length && bytes.as_chunks().0.iter().take(11).any(is_too_high) {
            return Err(ExrError::Invalid("DWA counter".into()));
        }
    }
    UncompressedBlock::decompress_chunk(chunk, meta_data, false)
}

fn line_values(line: LineRef, sample_type: SampleType) -> Result<Vec<f64>, ExrError> {
    match sample_type {
        SampleType::F16 => line.read_samples().map(|value| value.map(f16::to_f64)).collect(),
        SampleType::F32 => line.read_samples::<f32>().map(|value| value.map(f64::from)).collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|value| value.map(f64::from)).collect(),
    }
}

fn has_levels(header: &Header) -> bool {
    matches!(header.blocks, BlockDescription::Tiles(tiles) if tiles.level_mode != LevelMode::Singular)
}

fn tags(header: &Header, origin: Vec2<i32>, size: Size) -> Vec<String> {
    let chromaticities = header.shared_attributes.chromaticities.map(|tag| {
        let points = [tag.red, tag.green, tag.blue, tag.white];
        format!("chromaticities {:?}", points.map(|Vec2(x, y)| (x, y)))
    });
    let display = header.shared_attributes.display_window;
    let IntegerBounds { position: Vec2(x, y), size: Vec2(width, height) } = display;
    let is_plain = origin == Vec2(0, 0) && display.size.area() == size.area();
    let window = (!is_plain).then(|| format!("display window {width}×{height} at {x},{y}"));
    chromaticities.into_iter().chain(window).collect()
}

fn refused(cause: ExrError) -> Error {
    match cause {
        ExrError::NotSupported(feature) => unsupported(feature),
        cause => damaged("EXR", cause),
    }
}
