//! Decodes the images that materials use, once each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use gltf::json::{self, Index};
use lantern_core::{ColorSpace, MipRule, Picture, Size, Texture};
use rayon::prelude::*;

use crate::error::{Error, Result, broken};
use crate::limits;
use crate::material::MaterialPlan;
use crate::storage::Storage;

/// An image has one mip chain for each colour space in which it is read.
pub(crate) type TextureKey = (Index<json::Image>, ColorSpace);

pub(crate) type Textures = HashMap<TextureKey, Arc<Texture>>;

/// Checks the limits on texels, from the images' headers alone.
pub(crate) fn check_size(storage: &Storage, materials: &[MaterialPlan]) -> Result<()> {
    let mut texels = 0;
    for (image, color_spaces) in uses(materials) {
        let size = imagesize::blob_size(&storage.image(image)?);
        let size = size.map_err(|cause| undecodable(image, cause))?;
        limits::IMAGE_SIDE.check(size.width.max(size.height) as u64)?;
        texels += (size.width * size.height * color_spaces.len()) as u64;
        limits::TEXELS.check(texels)?;
    }
    Ok(())
}

/// The textures of these materials.
pub(crate) fn decode<'a>(
    storage: &Storage,
    materials: impl IntoIterator<Item = &'a MaterialPlan>,
) -> Result<Textures> {
    let decode = |(image, color_spaces): (_, HashSet<_>)| -> Result<Vec<_>> {
        let rgba = lantern_compare::decode_rgba8(&storage.image(image)?);
        let rgba = rgba.map_err(|cause| undecodable(image, cause))?;
        let picture = Picture::from_bytes(Size::new(rgba.width, rgba.height), rgba.bytes);
        let picture = Arc::new(picture.ok_or_else(|| undecodable(image, "it has no texels"))?);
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

fn undecodable(image: Index<json::Image>, cause: impl Display) -> Error {
    broken!("image {image} cannot be decoded as PNG or JPEG: {cause}")
}
