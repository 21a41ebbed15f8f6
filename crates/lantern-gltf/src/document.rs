//! The JSON of a `.gltf` or `.glb` file.
//!
//! The `gltf` crate's validator and readers panic on some broken files and refuse some valid ones.
//! So only its types are used, and each reference is checked where it is followed.

use std::borrow::Cow;

use gltf::json::{self, Index, validation::Checked};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::{Error, Result, broken};
use crate::own_camera::Lens;
use crate::{Options, Warnings, extension, json_text};

/// The parts of a file that are drawn, and the presence of those that are not.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Document {
    pub(crate) accessors: Vec<json::Accessor>,
    pub(crate) buffers: Vec<json::Buffer>,
    pub(crate) buffer_views: Vec<json::buffer::View>,
    pub(crate) cameras: Vec<Lens>,
    pub(crate) images: Vec<json::Image>,
    pub(crate) materials: Vec<json::Material>,
    pub(crate) meshes: Vec<json::Mesh>,
    pub(crate) nodes: Vec<json::Node>,
    pub(crate) samplers: Vec<json::texture::Sampler>,
    pub(crate) scene: Option<Index<Roots>>,
    pub(crate) scenes: Vec<Roots>,
    pub(crate) skins: Vec<json::Skin>,
    pub(crate) textures: Vec<json::Texture>,
    animations: Vec<IgnoredAny>,
    extensions_used: Vec<String>,
    extensions_required: Vec<String>,
}

/// One of the file's scenes.
#[derive(Deserialize)]
pub(crate) struct Roots {
    #[serde(default)]
    pub(crate) nodes: Vec<Index<json::Node>>,
}

/// Read first: another version or a required extension may change the shape of all the rest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
struct Demands {
    asset: json::Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

/// The binary chunk of a `.glb` file.
pub(crate) type Binary<'a> = Option<Cow<'a, [u8]>>;

impl Document {
    pub(crate) fn parse<'a>(
        bytes: &'a [u8],
        options: &Options,
        warnings: &mut Warnings,
    ) -> Result<(Self, Binary<'a>)> {
        let (text, binary) = split(bytes)?;
        let text = json_text::respelled(&text);
        json_text::parse::<Demands>(&text)?.check(options)?;
        let document: Self = json_text::parse(&text)?;
        document.warn_of_omissions(options, warnings);
        Ok((document, binary))
    }

    /// The names of the extensions that the file declares.
    pub(crate) fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions_used.iter().chain(&self.extensions_required).map(String::as_str)
    }

    fn warn_of_omissions(&self, options: &Options, warnings: &mut Warnings) {
        if !self.animations.is_empty() {
            warnings.insert("animations are not played: nodes keep their own transforms".into());
        }
        if !self.cameras.is_empty() && options.own_camera.is_none() {
            let hint = "`from_model = 0` in a case's [camera] takes the first";
            warnings.insert(format!("the model's cameras are not used: {hint}"));
        }
        let ignored = self.extensions().filter(|name| !extension::is_read(name));
        warnings.extend(
            ignored.map(|name| format!("the extension {} is ignored", name.escape_debug())),
        );
    }
}

impl Demands {
    fn check(self, options: &Options) -> Result<()> {
        let json::Asset { version, min_version, .. } = self.asset;
        let too_new = min_version.filter(|least| least != "2.0");
        if let Some(version) = too_new.or((!version.starts_with("2.")).then_some(version)) {
            return Err(Error::Unsupported(format!("glTF version {}", version.escape_debug())));
        }
        let missing = self.extensions_required.iter().filter(|name| !extension::is_read(name));
        let (of_materials, others): (Vec<_>, Vec<_>) = missing
            .map(|name| name.escape_debug().to_string())
            .partition(|name| extension::is_of_materials(name));
        if !others.is_empty() {
            return Err(Error::Unsupported(format!(
                "the required extension {}",
                others.join(" or ")
            )));
        }
        if !of_materials.is_empty() && !options.core_material {
            return Err(Error::Refused(format!(
                "the required extension {} is not supported. With `core_material = true` in a \
                 case's [geometry], glTF's core material is drawn instead",
                of_materials.join(" or ")
            )));
        }
        Ok(())
    }
}

fn split(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, Binary<'_>)> {
    const HEADER_BYTES: usize = 12;
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let Some(&[.., a, b, c, d]) = bytes.first_chunk::<HEADER_BYTES>() else {
        return Err(broken!("the file is cut off in its header"));
    };
    let (length, present) = (u32::from_le_bytes([a, b, c, d]) as usize, bytes.len());
    if length > present {
        return Err(broken!("the file is cut off: it has {present} of its {length} bytes"));
    }
    if length < HEADER_BYTES {
        return Err(broken!("the header gives the file a length of only {length} bytes"));
    }
    let glb = gltf::Glb::from_slice(&bytes[..length]).map_err(|cause| broken!("GLB: {cause}"))?;
    Ok((glb.json, glb.bin))
}

/// Follows a reference into one of the document's lists.
pub(crate) fn element<'a, T>(list: &'a [T], kind: &str, index: Index<T>) -> Result<&'a T> {
    let missing = || broken!("{kind} {index} is out of range: the file has {}", list.len());
    list.get(index.value()).ok_or_else(missing)
}

/// The value of an enumerated property.
pub(crate) fn known<T>(value: Checked<T>, property: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(broken!("{property} has a value that glTF does not define")),
    }
}
