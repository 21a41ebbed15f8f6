//! SPIR-V's images as WebGPU's textures.

use naga::{ImageClass, ImageDimension, ScalarKind, StorageAccess, StorageFormat, TypeInner};
use spirv::{Dim, ImageFormat};

use super::reader::Uses;
use super::refusal::{Result, instead, unsupported};
use super::types::Image;

impl Image {
    /// A rectangle and a subpass's input are read as 2D textures, and a texel buffer as a 1D one.
    pub(super) fn dimension(&self) -> Result<ImageDimension> {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => Ok(ImageDimension::D1),
            Dim::Dim2D | Dim::DimRect | Dim::DimSubpassData => Ok(ImageDimension::D2),
            Dim::Dim3D => Ok(ImageDimension::D3),
            Dim::DimCube => Ok(ImageDimension::Cube),
            other => Err(unsupported(format!("an image of the kind `{other:?}`"))),
        }
    }

    /// How many coordinates name a place in one layer.
    pub(super) fn axes(&self) -> Result<u32> {
        Ok(match self.dimension()? {
            ImageDimension::D1 => 1,
            ImageDimension::D2 => 2,
            ImageDimension::D3 | ImageDimension::Cube => 3,
        })
    }

    pub(super) fn class(&self, uses: &Uses) -> Result<ImageClass> {
        let multi = self.is_multisampled;
        let Some(format) = self.format else {
            return Ok(match self.is_depth || uses.compares {
                true => ImageClass::Depth { multi },
                false => ImageClass::Sampled { kind: self.kind, multi },
            });
        };
        let mut access = StorageAccess::empty();
        access.set(StorageAccess::LOAD, uses.is_read || !uses.is_written);
        access.set(StorageAccess::STORE, uses.is_written);
        if !uses.atomics.is_empty() {
            access = StorageAccess::all();
        }
        Ok(ImageClass::Storage { format: storage_format(format, self.kind)?, access })
    }
}

pub(super) fn texture_type(image: &Image, uses: &Uses) -> Result<TypeInner> {
    let (dim, arrayed, class) = (image.dimension()?, image.is_arrayed, image.class(uses)?);
    let is_storage = image.format.is_some();
    Err(match (dim, class) {
        (ImageDimension::D1, _) if arrayed => instead("an array of 1D layers", "use a 2D array"),
        (ImageDimension::D1, ImageClass::Depth { .. }) => {
            instead("a 1D shadow sampler", "use a 2D one")
        }
        (ImageDimension::Cube, _) if is_storage => {
            instead("an `imageCube`", "use an `image2DArray`")
        }
        _ if image.is_multisampled && is_storage => unsupported("a multisampled storage image"),
        _ if image.is_multisampled && arrayed => unsupported("a multisampled array"),
        _ => return Ok(TypeInner::Image { dim, arrayed, class }),
    })
}

/// With no format, the host chooses one. Then it is the one that keeps every value.
fn storage_format(format: ImageFormat, kind: ScalarKind) -> Result<StorageFormat> {
    use {ImageFormat as From, StorageFormat as To};
    Ok(match format {
        From::Unknown if kind == ScalarKind::Uint => To::Rgba32Uint,
        From::Unknown if kind == ScalarKind::Sint => To::Rgba32Sint,
        From::Unknown | From::Rgba32f => To::Rgba32Float,
        From::Rgba16f => To::Rgba16Float,
        From::Rg32f => To::Rg32Float,
        From::Rg16f => To::Rg16Float,
        From::R32f => To::R32Float,
        From::R16f => To::R16Float,
        From::R11fG11fB10f => To::Rg11b10Ufloat,
        From::Rgba16 => To::Rgba16Unorm,
        From::Rgb10A2 => To::Rgb10a2Unorm,
        From::Rgba8 => To::Rgba8Unorm,
        From::Rg16 => To::Rg16Unorm,
        From::Rg8 => To::Rg8Unorm,
        From::R16 => To::R16Unorm,
        From::R8 => To::R8Unorm,
        From::Rgba16Snorm => To::Rgba16Snorm,
        From::Rgba8Snorm => To::Rgba8Snorm,
        From::Rg16Snorm => To::Rg16Snorm,
        From::Rg8Snorm => To::Rg8Snorm,
        From::R16Snorm => To::R16Snorm,
        From::R8Snorm => To::R8Snorm,
        From::Rgba32i => To::Rgba32Sint,
        From::Rgba16i => To::Rgba16Sint,
        From::Rgba8i => To::Rgba8Sint,
        From::Rg32i => To::Rg32Sint,
        From::Rg16i => To::Rg16Sint,
        From::Rg8i => To::Rg8Sint,
        From::R32i => To::R32Sint,
        From::R16i => To::R16Sint,
        From::R8i => To::R8Sint,
        From::Rgba32ui => To::Rgba32Uint,
        From::Rgba16ui => To::Rgba16Uint,
        From::Rgb10a2ui => To::Rgb10a2Uint,
        From::Rgba8ui => To::Rgba8Uint,
        From::Rg32ui => To::Rg32Uint,
        From::Rg16ui => To::Rg16Uint,
        From::Rg8ui => To::Rg8Uint,
        From::R32ui => To::R32Uint,
        From::R16ui => To::R16Uint,
        From::R8ui => To::R8Uint,
        From::R64ui | From::R64i => return Err(unsupported("an image of 64-bit integers")),
    })
}
