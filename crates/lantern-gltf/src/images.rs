//! Decodes the images that materials use, once each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use gltf::json::{self, Index};
use lantern_core::{ColorSpace, MipRule, Texture};
use rayon::prelude::*;

use crate::codec::basis;
use crate::error::{Error, Result};
use crate::limits;
use crate::material::MaterialPlan;
use crate::storage::Storage;

/// An image has one mip chain for each colour space in which it is read.
pub(crate) type TextureKey = (Index<json::Image>, ColorSpace);

pub(crate) type Textures = HashMap<TextureKey, Arc<Texture>>;

/// The longer side of each image.
pub(crate) type Sides = BTreeMap<Index<json::Image>, u32>;

/// Reads the images' headers alone, and checks the limits on texels.
pub(crate) fn measure(storage: &Storage, materials: &[MaterialPlan]) -> Result<Sides> {
    let (mut sides, mut texels) = (Sides::new(), 0);
    for (image, color_spaces) in uses(materials) {
        let [width, height] = read(storage, image, basis::size, lantern_image::decoded_size)?;
        limits::IMAGE_SIDE.check(width.max(height).into())?;
        texels += u64::from(width * height) * color_spaces.len() as u64;
        limits::TEXELS.check(texels)?;
        sides.insert(image, width.max(height));
    }
    Ok(sides)
}

/// The textures of these materials.
pub(crate) fn decode<'a>(
    storage: &Storage,
    materials: impl IntoIterator<Item = &'a MaterialPlan>,
) -> Result<Textures> {
    let decode = |(image, color_spaces): (_, HashSet<_>)| -> Result<Vec<_>> {
        let picture = Arc::new(read(storage, image, basis::decode, lantern_image::decode_rgba8)?);
        let chain = |space| ((image, space), Texture::new(picture.clone(), MipRule::Area(space)));
        Ok(color_spaces.into_iter().map(chain).collect())
    };
    // All are tried before one is blamed, so that the error does not depend on threads.
    let decoded: Vec<_> = uses(materials).into_par_iter().map(decode).collect();
    Ok(decoded.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn uses<'a>(
    materials: impl IntoIterator<Item = &'a MaterialPlan>,
) -> BTreeMap<Index<json::Image>, HashSet<ColorSpace>> {
    let mut uses = BTreeMap::<_, HashSet<_>>::new();
    for (image, color_space) in materials.into_iter().flat_map(MaterialPlan::textures) {
        uses.entry(image).or_default().insert(color_space);
    }
    uses
}

/// Gives an image's bytes to the reader that their content calls for.
fn read<T>(
    storage: &Storage,
    image: Index<json::Image>,
    ktx2: fn(&[u8]) -> Result<T, basis::Error>,
    other: fn(&[u8]) -> Result<T, lantern_verdict::Error>,
) -> Result<T> {
    let file = storage.image(image)?;
    let read = match basis::is_ktx2(&file) {
        true => ktx2(&file).map_err(|cause| cause.to_string()),
        false => other(&file).map_err(|cause| cause.message),
    };
    read.map_err(|cause| {
        Error::Refused(format!("{} cannot be decoded: {cause}", storage.image_name(image)))
    })
}
