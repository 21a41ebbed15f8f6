//! The files that show one result.

mod heat;
mod path;
mod values;

use std::path::Path;

use lantern_compare::{Previews, Rgba8, encode_png};
use serde::{Deserialize, Serialize};

pub(crate) use heat::{SCALE, Scale};
pub(crate) use path::FOLDER;
pub use path::PicturePath;

use crate::{CaseResult, Error};
use heat::HeatMap;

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
}

/// The stored pictures of one result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pictures {
    /// What the picture should be.
    pub reference: PicturePath,
    /// The picture that was judged.
    pub actual: PicturePath,
    /// Where they differ, and by how much. Pictures of different sizes have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat_map: Option<PicturePath>,
    /// The exact values, for the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<PicturePath>,
}

impl Pictures {
    /// Those that people open.
    pub(crate) fn images(&self) -> impl Iterator<Item = &PicturePath> {
        [&self.reference, &self.actual].into_iter().chain(&self.heat_map)
    }
}

/// Writes the pictures of a result of `case` into the report's folder `out`.
/// Any number of threads and processes may do so at once.
///
/// # Panics
///
/// If a picture does not have the size given, or a significant pixel lies outside it.
pub fn store_pictures(out: &Path, case: &str, pixels: Pixels) -> Result<Pictures, Error> {
    store_with_heat_map(out, case, pixels, &HeatMap::new(pixels))
}

/// Writes the pictures of a pair of images, if both could be read.
pub(crate) fn store_previews(
    out: &Path,
    case: &str,
    previews: &Previews,
    significant: u64,
) -> Result<Option<Pictures>, Error> {
    let Previews { reference: Some(reference), actual: Some(actual), differences, .. } = previews
    else {
        return Ok(None);
    };
    let Some(differences) = differences else {
        let store = |role, Rgba8 { width, height, bytes }: &Rgba8| {
            PicturePath::store(out, case, role, "png", &encode_png(*width, *height, bytes))
        };
        let (reference, actual) = (store("reference", reference)?, store("actual", actual)?);
        return Ok(Some(Pictures { reference, actual, heat_map: None, values: None }));
    };
    let pixels = Pixels {
        width: reference.width,
        height: reference.height,
        reference: &reference.bytes,
        actual: &actual.bytes,
        bounds: None,
        significant: &[],
    };
    let heat = HeatMap::of_differences(reference, differences, significant);
    store_with_heat_map(out, case, pixels, &heat).map(Some)
}

fn store_with_heat_map(
    out: &Path,
    case: &str,
    pixels: Pixels,
    heat: &HeatMap,
) -> Result<Pictures, Error> {
    let Pixels { width, height, reference, actual, .. } = pixels;
    let store =
        |role, extension, bytes: &[u8]| PicturePath::store(out, case, role, extension, bytes);
    let reference_file = store("reference", "png", &encode_png(width, height, reference))?;
    let actual_file = if actual == reference {
        reference_file.clone()
    } else {
        store("actual", "png", &encode_png(width, height, actual))?
    };
    Ok(Pictures {
        reference: reference_file,
        actual: actual_file,
        heat_map: Some(store("heat", "png", &heat.to_png())?),
        values: Some(store("values", "js", values::script(pixels, heat).as_bytes())?),
    })
}

/// Writes the plot of a sweep into the report's folder `out`.
pub fn store_plot(out: &Path, case: &str, svg: &str) -> Result<PicturePath, Error> {
    PicturePath::store(out, case, "plot", "svg", svg.as_bytes())
}

impl CaseResult {
    /// Every file that this result refers to.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PicturePath> {
        let pictures = self.pictures.iter().flat_map(|it| it.images().chain(&it.values));
        pictures.chain(self.sweep.iter().flat_map(|sweep| &sweep.plot))
    }
}
