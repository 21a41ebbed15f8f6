//! A texture and its mip levels, from a file or a pattern.

use itertools::iproduct;
use lantern_core::Size;
use lantern_image::Depth;
use lantern_interp::Scalar;
use lantern_sampling::{Dimension, Format, Texture};
use naga::common::wgsl::ToWgsl;
use naga::{ImageClass, ImageDimension, ScalarKind};

use super::patterns::Fill;
use super::sizes::Headers;
use super::{Files, SAMPLER_KEYS, choice, range, whole};
use crate::error::Key;
use crate::reflect::TextureType;
use crate::shape::Numbers;
use crate::{Error, File, Header, Input, limits};

const KEYS: [&str; 10] = [
    "file",
    "pattern",
    "size",
    "seed",
    "variants",
    "cell",
    "range",
    "format",
    "color_space",
    "levels",
];

/// The one count above 1 that WebGPU has.
const SAMPLES: u32 = 4;

/// The first level, before it has a format.
struct Texels {
    size: [u32; 3],
    texel: Box<dyn Fn(usize) -> [f64; 4]>,
    /// The format that holds them, if they are floats.
    format: Format,
}

pub(crate) fn texel_kind(ty: TextureType) -> ScalarKind {
    match ty.class {
        ImageClass::Sampled { kind, .. } => kind,
        ImageClass::Storage { format, .. } => naga::Scalar::from(format).kind,
        ImageClass::Depth { .. } | ImageClass::External => ScalarKind::Float,
    }
}

/// The format that holds any integers of a kind, or else `of_floats`.
pub(crate) fn format_for(kind: ScalarKind, of_floats: Format) -> Format {
    match kind {
        ScalarKind::Uint => Format::Rgba32Uint,
        ScalarKind::Sint => Format::Rgba32Sint,
        _ => of_floats,
    }
}

/// The width and the height that a case gives a texture.
pub(crate) fn given_size(input: &Input, files: &Files) -> Option<[u32; 2]> {
    if let Some(Input::List(sides)) = input.get("size") {
        return Some([sides.first()?.number()? as u32, sides.get(1)?.number()? as u32]);
    }
    match &*files.get(input.file()?).ok()? {
        File::Image(image) => Some([image.size.width, image.size.height]),
        File::Raw(_) => None,
        File::Array(array) => match array.dimensions[..] {
            [height, width] | [height, width, _] => Some([width as u32, height as u32]),
            _ => None,
        },
    }
}

pub(super) fn read(
    ty: TextureType,
    input: &Input,
    key: &Key,
    files: &Files,
) -> Result<Texture, Error> {
    key.check_keys(input, &[&KEYS[..], &SAMPLER_KEYS].concat())?;
    let stated = stated_format(ty, input, key)?;
    let texels = match (input.file(), input.get("pattern")) {
        (Some(_), Some(_)) => return Err(key.error("it takes either `file` or `pattern`")),
        (Some(name), None) => {
            let file = files.get(name).map_err(|cause| key.error(cause))?;
            let size = size(ty, input, key)?;
            from_file(ty, &file, size, stated)
                .map_err(|cause| key.error(format!("{name}: {cause}")))?
        }
        (None, _) => from_pattern(ty, input, key)?,
    };
    let (mut texture, levels) = plan(ty, input, key, texels.size, texels.format)?;
    texture.levels.push(first_level(&texture, &texels));
    let first = texture.levels[0][..texture.format.bytes()].to_vec();
    let is_flat =
        input.file().is_none() && texture.levels[0].chunks(first.len()).all(|it| it == first);
    for level in 1..levels {
        let count = texture.level_size(level).into_iter().product::<u32>() as usize;
        if is_flat { texture.levels.push(first.repeat(count)) } else { add_level(&mut texture) }
    }
    Ok(texture)
}

/// The bytes that [`read`] would give, or 0 if that is not known. A file with too many texels is refused.
pub(super) fn bytes(ty: TextureType, input: &Input, headers: &Headers) -> Result<usize, String> {
    let key = &Key::of("");
    let Some((size, format)) = unread_level(ty, input, key, headers) else { return Ok(0) };
    let texels = |size: [u32; 3]| size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let refuse = |cause| format!("{}: {cause}", input.file().unwrap_or_default());
    limits::check(texels(size), "texels", limits::TEXELS).map_err(refuse)?;
    let Ok((texture, levels)) = plan(ty, input, key, size, format) else { return Ok(0) };
    let texels: u64 = (0..levels).map(|level| texels(texture.level_size(level))).sum();
    Ok(texels as usize * texture.samples as usize * texture.format.bytes())
}

/// The `size` and the `format` that its [`Texels`] will have.
fn unread_level(
    ty: TextureType,
    input: &Input,
    key: &Key,
    headers: &Headers,
) -> Option<([u32; 3], Format)> {
    let given = size(ty, input, key).ok()?;
    let Some(name) = input.file() else {
        return Some((given?, pattern_format(&pattern_ends(ty, input, key).ok()?)));
    };
    let (found, format) = match headers.get(name)? {
        Header::Image(picture) => (image_size(ty, picture.size), image_format(picture.is_deep)),
        Header::Array(dimensions) => (array_size(ty, dimensions).ok()?.0, Format::Rgba32Float),
        Header::Raw(bytes) => {
            let format = stated_format(ty, input, key).ok()??;
            ([u32::try_from(bytes / format.bytes()).ok()?, 1, 1], format)
        }
    };
    let count = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul);
    let size = given.filter(|&given| count(given) == count(found)).unwrap_or(found);
    (count(size) > 0).then_some((size, format))
}

/// That of a storage texture's type.
fn declared_format(ty: TextureType, key: &Key) -> Result<Option<Format>, Error> {
    match ty.class {
        ImageClass::Storage { format, .. } => {
            let unsupported =
                || key.error(format!("the format {} is not supported", format.to_wgsl()));
            Format::from_name(format.to_wgsl()).ok_or_else(unsupported).map(Some)
        }
        ImageClass::External => Err(key.error("external textures are not supported")),
        _ => Ok(None),
    }
}

fn given_format(input: &Input, key: &Key) -> Result<Option<Format>, Error> {
    let formats: Vec<_> = Format::ALL.iter().map(|&format| (format.name(), format)).collect();
    choice(input, "format", key, &formats)
}

fn stated_format(ty: TextureType, input: &Input, key: &Key) -> Result<Option<Format>, Error> {
    Ok(declared_format(ty, key)?.or(given_format(input, key)?))
}

/// The texture without its levels, and how many it gets. `of_floats` is the format of its [`Texels`].
fn plan(
    ty: TextureType,
    input: &Input,
    key: &Key,
    size: [u32; 3],
    of_floats: Format,
) -> Result<(Texture, u32), Error> {
    let (declared, given) = (declared_format(ty, key)?, given_format(input, key)?);
    let (is_depth, kind) = (matches!(ty.class, ImageClass::Depth { .. }), texel_kind(ty));
    let usual = format_for(kind, if is_depth { Format::Depth16Unorm } else { of_floats });
    let format = match given.or(declared).unwrap_or(usual) {
        Format::Depth32Float if !is_depth => Format::R32Float,
        format => format,
    };
    let suits = format.kind() == usual.kind() && format.is_depth() == is_depth;
    if !suits || declared.is_some_and(|it| it != format) {
        let cause = format!("`{}` does not suit the texture's type", format.name());
        return Err(key.with("format").error(cause));
    }
    let is_srgb =
        choice(input, "color_space", key, &[("linear", false), ("srgb", true)])? == Some(true);
    if is_srgb && (kind != ScalarKind::Float || is_depth || declared.is_some()) {
        return Err(key.with("color_space").error("only a sampled texture of floats can be sRGB"));
    }
    let format = if is_srgb { Format::Rgba8UnormSrgb } else { format };
    let texture = without_levels(ty, size, format);

    let [width, height, depth] = texture.size;
    let longest = width.max(height).max(if texture.dimension == Dimension::D3 { depth } else { 1 });
    let has_mips = declared.is_none() && texture.samples == 1 && texture.dimension != Dimension::D1;
    let most = if has_mips { u64::from(longest.ilog2()) + 1 } else { 1 };
    let levels = whole(input, "levels", key)?.unwrap_or(most);
    if !(1..=most).contains(&levels) {
        return Err(key.with("levels").error(format!("this texture can have from 1 to {most}")));
    }
    Ok((texture, levels as u32))
}

fn without_levels(ty: TextureType, size: [u32; 3], format: Format) -> Texture {
    let dimension = match ty.dimension {
        ImageDimension::D1 => Dimension::D1,
        ImageDimension::D2 => Dimension::D2,
        ImageDimension::D3 => Dimension::D3,
        ImageDimension::Cube => Dimension::Cube,
    };
    let is_multisampled = matches!(
        ty.class,
        ImageClass::Sampled { multi: true, .. } | ImageClass::Depth { multi: true }
    );
    let samples = if is_multisampled { SAMPLES } else { 1 };
    Texture { dimension, format, size, samples, levels: Vec::new() }
}

fn first_level(texture: &Texture, texels: &Texels) -> Vec<u8> {
    let (format, samples) = (texture.format, texture.samples as usize);
    let count = texels.size.iter().product::<u32>() as usize;
    let mut bytes = vec![0; count * samples * format.bytes()];
    for (index, into) in bytes.chunks_exact_mut(format.bytes()).enumerate() {
        // A texel's samples are those of the texels that follow it, so that they differ at edges.
        codes(format).encode((texels.texel)((index / samples + index % samples) % count), into);
    }
    bytes
}

/// An sRGB file's samples are the codes themselves.
fn codes(format: Format) -> Format {
    match format {
        Format::Rgba8UnormSrgb => Format::Rgba8Unorm,
        Format::Bgra8UnormSrgb => Format::Bgra8Unorm,
        other => other,
    }
}

/// Adds the next mip level: the mean of the texels under each new one, weighted by the area covered.
fn add_level(texture: &mut Texture) {
    let last = texture.levels.len() as u32 - 1;
    let (from, to) = (texture.level_size(last), texture.level_size(last + 1));
    let under = |axis: usize, at: u32| {
        let scale = f64::from(from[axis]) / f64::from(to[axis]);
        let (start, end) = (f64::from(at) * scale, f64::from(at + 1) * scale);
        let share = move |at: u32| (end.min(f64::from(at + 1)) - start.max(at.into())) / scale;
        (start as u32..(end.ceil() as u32).min(from[axis])).map(move |at| (at, share(at)))
    };
    let level = Texture::from_fn(texture.dimension, texture.format, to, 1, |at, _| {
        let mut mean = [0.0; 4];
        for ((z, deep), (y, high), (x, wide)) in
            iproduct!(under(2, at[2]), under(1, at[1]), under(0, at[0]))
        {
            let texel = texture.load([x, y, z], last, 0).unwrap_or_default();
            mean.iter_mut().zip(texel).for_each(|(sum, value)| *sum += value * deep * high * wide);
        }
        mean
    });
    texture.levels.extend(level.levels);
}

/// The `size` in a table, with the faces of cubes counted as slices.
fn size(ty: TextureType, input: &Input, key: &Key) -> Result<Option<[u32; 3]>, Error> {
    let refuse = |cause: String| key.with("size").error(cause);
    let sides = match input.get("size") {
        None => return Ok(None),
        Some(Input::List(sides)) if (1..=3).contains(&sides.len()) => sides,
        Some(_) => return Err(refuse("expected a list, such as [64, 64]".into())),
    };
    let mut size = [1; 3];
    for (into, side) in size.iter_mut().zip(sides) {
        let side = side.number().filter(|side| *side >= 0.0 && side.fract() == 0.0);
        *into = side.ok_or_else(|| refuse("its sides must be whole numbers".into()))? as u32;
    }
    size[2] = size[2].saturating_mul(if ty.dimension == ImageDimension::Cube { 6 } else { 1 });
    check_size(ty, size).map(Some).map_err(refuse)
}

fn check_size(ty: TextureType, size: [u32; 3]) -> Result<[u32; 3], String> {
    limits::check_extent(&size, "texels")?;
    let [width, height, depth] = size;
    match ty.dimension {
        ImageDimension::D1 if height * depth > 1 => Err("a 1D texture has one row".into()),
        ImageDimension::D2 if !ty.arrayed && depth > 1 => Err("this texture has one layer".into()),
        ImageDimension::Cube if width != height || depth % 6 != 0 || (!ty.arrayed && depth > 6) => {
            Err("a cube has six square faces".into())
        }
        _ => Ok(size),
    }
}

fn from_pattern(ty: TextureType, input: &Input, key: &Key) -> Result<Texels, Error> {
    let fill = choice(input, "pattern", key, &Fill::named())?;
    let fill = fill.ok_or_else(|| key.error("it needs either `file` or `pattern`"))?;
    let side = if matches!(fill, Fill::Scene(lantern_core::Pattern::Terrain)) { 32 } else { 64 };
    let usual = match ty.dimension {
        ImageDimension::D1 => [side, 1, 1],
        ImageDimension::Cube => [side, side, 6],
        _ => [side, side, 1],
    };
    let size = size(ty, input, key)?.unwrap_or(usual);
    let (seed, cell) =
        (whole(input, "seed", key)?.unwrap_or(0), whole(input, "cell", key)?.unwrap_or(8));
    let ends = pattern_ends(ty, input, key)?;
    let format = pattern_format(&ends);
    let fill = if ends.iter().all(|[low, high]| low == high) { Fill::Blank } else { fill };
    let shares = fill.texels(size, seed as u32, cell.clamp(1, limits::SIDE) as u32);
    let texel = move |index: usize| {
        std::array::from_fn(|at| {
            ends[at][0] + (ends[at][1] - ends[at][0]) * f64::from(shares[index][at])
        })
    };
    Ok(Texels { size, texel: Box::new(texel), format })
}

/// What a pattern's 0 and 1 become in each channel.
fn pattern_ends(ty: TextureType, input: &Input, key: &Key) -> Result<Vec<[f64; 2]>, Error> {
    let is_float = texel_kind(ty) == ScalarKind::Float;
    let rgba = Numbers { scalar: Scalar::F32, rows: 4, columns: 1, atomic: false, limits: None };
    match input.get("range") {
        Some(_) => range::ends(rgba, input, key),
        None => Ok(vec![[0.0, if is_float { 1.0 } else { 255.0 }]; 4]),
    }
}

fn pattern_format(ends: &[[f64; 2]]) -> Format {
    let is_unit = ends.iter().flatten().all(|end| (0.0..=1.0).contains(end));
    if is_unit { Format::Rgba8Unorm } else { Format::Rgba16Float }
}

fn image_format(is_deep: bool) -> Format {
    if is_deep { Format::Rgba16Float } else { Format::Rgba8Unorm }
}

/// Slices and faces lie one below another.
fn image_size(ty: TextureType, Size { width, height }: Size) -> [u32; 3] {
    match ty.dimension {
        ImageDimension::Cube if height.is_multiple_of(6 * width.max(1)) => {
            [width, width, height / width]
        }
        _ => [width, height, 1],
    }
}

/// With the channels of a texel.
fn array_size(ty: TextureType, dimensions: &[usize]) -> Result<([u32; 3], usize), String> {
    let mut dimensions = dimensions.to_vec();
    let axes = match ty.dimension {
        ImageDimension::D1 => 1,
        ImageDimension::D2 if !ty.arrayed => 2,
        _ => 3,
    };
    let channels = if dimensions.len() > axes { dimensions.pop().unwrap_or(1) } else { 1 };
    if dimensions.len() != axes || !(1..=4).contains(&channels) {
        return Err(format!("its shape must have {axes} axes, and may end with 1 to 4 channels"));
    }
    let side = |_| dimensions.pop().map_or(1, |side| side.min(u32::MAX as usize) as u32);
    Ok((std::array::from_fn(side), channels))
}

fn from_file(
    ty: TextureType,
    file: &File,
    size: Option<[u32; 3]>,
    format: Option<Format>,
) -> Result<Texels, String> {
    let (found, format, channels, values): (_, _, _, Vec<f64>) = match file {
        File::Image(image) => {
            let scale = if texel_kind(ty) == ScalarKind::Float { 1.0 } else { 255.0 };
            let values =
                image.values.iter().flatten().map(|&value| f64::from(value) * scale).collect();
            (image_size(ty, image.size), image_format(image.depth > Depth::Eight), 4, values)
        }
        File::Array(array) => {
            let (found, channels) = array_size(ty, &array.dimensions)?;
            (found, Format::Rgba32Float, channels, array.values.clone())
        }
        File::Raw(bytes) => {
            let (size, format) =
                size.zip(format).ok_or("raw texels need a `size` and a `format`")?;
            let texels = bytes.chunks_exact(format.bytes());
            (size, format, 4, texels.flat_map(|it| codes(format).decode(it)).collect())
        }
    };
    let size = check_size(ty, size.unwrap_or(found))?;
    let count = |sides: [u32; 3]| sides.into_iter().fold(1, u32::saturating_mul) as usize;
    let (needed, given, [row, ..]) = (count(size), values.len() / channels, found);
    if size[0] != row && needed == count(found) {
        return Err(format!("its rows have {row} texels, and those of its `size` {}", size[0]));
    }
    if values.len() != needed * channels {
        return Err(format!("it has {given} texels, and its `size` has {needed}"));
    }
    let texel = move |index: usize| {
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        texel[..channels].copy_from_slice(&values[index * channels..][..channels]);
        texel
    };
    Ok(Texels { size, texel: Box::new(texel), format })
}
