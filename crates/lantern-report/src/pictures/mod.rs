//! The files that show one result.

mod heat;
mod path;
mod shader;
mod values;

use std::path::Path;

use lantern_core::Picture;
use lantern_image::{Exact, Previews, Scope, encode_png};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub(crate) use heat::{SCALE, Scale};
pub(crate) use path::FOLDER;
pub use path::PicturePath;
pub(crate) use shader::store_output_pictures;

use crate::formats::to_json;
use crate::{CaseResult, Error, Source};
use heat::HeatMap;
use values::{Encoding, Layer, Layers};

/// The pictures of one result: RGBA8, top row first, all of one size.
#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// What the picture should be.
    pub reference: &'a [u8],
    /// The picture that was judged.
    pub actual: &'a [u8],
    /// The low and the high bound, read only where the pictures differ. For a significant pixel
    /// they are all that is allowed; for another, as much of it as was needed to accept it.
    pub bounds: Option<[&'a [u8]; 2]>,
    /// The indices, in row order, of the pixels that lie outside the tolerance.
    pub significant: &'a [usize],
    /// What was judged.
    pub scope: &'a Scope,
}

/// The stored pictures of one result, or of one output.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pictures {
    /// What the picture should be. A diff may lack it.
    pub reference: Option<PicturePath>,
    /// The picture that was judged. A diff may lack it, and a skipped result does.
    pub actual: Option<PicturePath>,
    /// Where they differ, and by how much. Pictures of different sizes have none.
    pub heat_map: Option<PicturePath>,
    /// Where a shader's values are narrow, wide and undefined.
    pub class_map: Option<PicturePath>,
    /// The exact values, for the page.
    pub values: Option<PicturePath>,
    /// The `actual` and `values` that a phone may give, if the shader has the hazard `precision`.
    pub phone: Option<Box<Pictures>>,
    /// The baseline's `actual` and `values`, if the result has changed since.
    pub baseline: Option<Box<Pictures>>,
}

impl Pictures {
    /// Those that people open.
    pub(crate) fn images(&self) -> impl Iterator<Item = &PicturePath> {
        let own = [&self.reference, &self.actual, &self.heat_map, &self.class_map];
        own.into_iter().chain(self.phone.iter().map(|phone| &phone.actual)).flatten()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PicturePath> {
        let sets = [self].into_iter().chain(self.baseline.as_deref());
        let of_phone = self.phone.iter().flat_map(|phone| &phone.values);
        sets.flat_map(|set| set.images().chain(&set.values)).chain(of_phone)
    }
}

/// Writes the pictures of a result of `case` into the report's folder `out`.
/// Any number of threads and processes may do so at once.
///
/// # Panics
///
/// If a picture does not have the size given, or a significant pixel lies outside it.
pub fn store_pictures(out: &Path, case: &str, pixels: Pixels) -> Result<Pictures, Error> {
    store_all(out, case, pixels, true, &HeatMap::of_pixels(pixels), &pixels.layers())
}

/// Writes the pictures of a pair of images, or of as much of it as could be read.
pub(crate) fn store_previews(
    out: &Path,
    case: &str,
    previews: &Previews,
    scope: &Scope,
) -> Result<Option<Pictures>, Error> {
    let Previews {
        reference: Some(reference),
        actual: Some(actual),
        differences: Some(differences),
        ..
    } = previews
    else {
        let store = |role, picture: &Option<Picture>| {
            let encode = |it: &Picture| encode_png(it.size().width, it.size().height, it.bytes());
            let png = picture.as_ref().map(encode);
            png.map(|png| PicturePath::store(out, case, role, "png", &png)).transpose()
        };
        let (reference, actual) =
            (store("reference", &previews.reference)?, store("actual", &previews.actual)?);
        let pictures = Pictures { reference, actual, ..Pictures::default() };
        return Ok(Some(pictures).filter(|it| it.images().next().is_some()));
    };
    let pixels = Pixels {
        width: reference.size().width,
        height: reference.size().height,
        reference: reference.bytes(),
        actual: actual.bytes(),
        bounds: None,
        significant: &previews.significant,
        scope,
    };
    let heat = HeatMap::of_differences(pixels, differences.iter().copied());
    let Some(Exact { reference, actual, is_linear }) = &previews.exact else {
        return store_all(out, case, pixels, true, &heat, &pixels.layers()).map(Some);
    };
    let [reference, actual]: [Vec<u8>; 2] = [reference, actual]
        .map(|side| side.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect());
    let encoding = if *is_linear { Encoding::Light } else { Encoding::Codes };
    let layers = Layers {
        encoding,
        reference: Layer::Whole(&reference),
        actual: Layer::Whole(&actual),
        ..pixels.layers()
    };
    store_all(out, case, pixels, true, &heat, &layers).map(Some)
}

impl<'a> Pixels<'a> {
    fn layers(self) -> Layers<'a> {
        let Self { reference, actual, bounds, .. } = self;
        let encoding = Encoding::Bytes;
        Layers {
            encoding,
            channels: 4,
            rounded: false,
            reference: Layer::Whole(reference),
            actual: Layer::Whole(actual),
            bounds,
            classes: None,
            unranged: None,
        }
    }
}

/// Unless something `was_judged`, the actual picture only stands in, and is not stored.
fn store_all(
    out: &Path,
    case: &str,
    pixels: Pixels,
    was_judged: bool,
    heat: &HeatMap,
    layers: &Layers,
) -> Result<Pictures, Error> {
    let Pixels { width, height, reference, actual, .. } = pixels;
    let store = |role, png: Vec<u8>| PicturePath::store(out, case, role, "png", &png).map(Some);
    let mut pictures = Pictures {
        reference: store("reference", encode_png(width, height, reference))?,
        values: Some(store_data(out, case, "values", &layers.pack(heat))?),
        ..Pictures::default()
    };
    if was_judged {
        pictures.heat_map = store("heat", heat.to_png())?;
        pictures.actual = match actual == reference {
            true => pictures.reference.clone(),
            false => store("actual", encode_png(width, height, actual))?,
        };
    }
    Ok(pictures)
}

/// Writes the plot of a sweep into the report's folder `out`.
pub fn store_plot(out: &Path, case: &str, svg: &str) -> Result<PicturePath, Error> {
    PicturePath::store(out, case, "plot", "svg", svg.as_bytes())
}

/// Writes the `text` of a case that repeats a hazard into the report's folder `out`.
pub fn store_case(out: &Path, name: &str, text: &str) -> Result<PicturePath, Error> {
    PicturePath::store(out, name, "case", "toml", text.as_bytes())
}

/// Keeps the `text` of the user's `file` in the report's folder `out`, once for all its results.
pub fn store_source(out: &Path, file: &str, text: &str) -> Result<Source, Error> {
    Ok(Source { file: file.to_owned(), text: store_data(out, file, "source", &text)? })
}

/// A page opened from a file can read no file but a script, so data travels as one.
pub(crate) fn store_data(
    out: &Path,
    name: &str,
    role: &str,
    data: &impl Serialize,
) -> Result<PicturePath, Error> {
    let mut script = to_json(data);
    script.insert_str(0, "document.currentScript.values = ");
    script.push_str(";\n");
    PicturePath::store(out, name, role, "js", script.as_bytes())
}

impl CaseResult {
    /// Its own pictures and those of each output. The first output's may come twice.
    pub(crate) fn all_pictures(&self) -> impl Iterator<Item = &Pictures> {
        self.pictures.iter().chain(self.outputs.iter().flat_map(|output| &output.pictures))
    }

    pub(crate) fn all_pictures_mut(&mut self) -> impl Iterator<Item = &mut Pictures> {
        let of_outputs = self.outputs.iter_mut().flat_map(|output| &mut output.pictures);
        self.pictures.iter_mut().chain(of_outputs)
    }

    /// Every file that this result refers to.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PicturePath> {
        let plots = self.outputs.iter().flat_map(|output| &output.plot);
        let plots = plots.chain(self.sweep.iter().flat_map(|sweep| &sweep.plot));
        let sources = self.sources.iter().map(|source| &source.text);
        let cases = self.hazards.iter().flat_map(|hazard| &hazard.case);
        self.all_pictures().flat_map(Pictures::files).chain(plots).chain(sources).chain(cases)
    }

    pub(crate) fn forget_files(&mut self) {
        self.pictures = None;
        self.sources.clear();
        self.hazards.iter_mut().for_each(|hazard| hazard.case = None);
        self.sweep.iter_mut().for_each(|sweep| sweep.plot = None);
        self.outputs.iter_mut().for_each(|output| (output.pictures, output.plot) = (None, None));
    }
}
