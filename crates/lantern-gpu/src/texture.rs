//! Textures on the device.

use lantern_sampling::{Format, Texture};
use wgpu::{BindingType, StorageTextureAccess, TextureUsages, TextureViewDimension};

use crate::formats::texture_format;
use crate::pieces::{PIECE, bands, volume};
use crate::{Error, Gpu};

/// All of a texture but its texels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextureKind {
    pub(crate) format: Format,
    pub(crate) size: [u32; 3],
    pub(crate) levels: u32,
    pub(crate) samples: u32,
}

impl TextureKind {
    /// Whether its texels cannot be copied to it.
    fn is_drawn(self) -> bool {
        self.format.is_depth() || self.samples > 1
    }

    /// One level of one layer.
    pub(crate) fn flat(format: Format, [width, height]: [u32; 2]) -> Self {
        Self { format, size: [width, height, 1], levels: 1, samples: 1 }
    }
}

/// A texture's bytes, wherever they are kept.
pub(crate) struct Texels<'a> {
    pub(crate) shape: TextureKind,
    pub(crate) levels: Vec<&'a [u8]>,
}

impl<'a> From<&'a Texture> for Texels<'a> {
    fn from(&Texture { format, size, samples, ref levels, .. }: &'a Texture) -> Self {
        let shape = TextureKind { format, size, levels: levels.len() as u32, samples };
        Self { shape, levels: levels.iter().map(Vec::as_slice).collect() }
    }
}

impl<'a> From<(&'a lantern_core::Texture, Format)> for Texels<'a> {
    fn from((map, format): (&'a lantern_core::Texture, Format)) -> Self {
        let (levels, size) = (map.levels(), map.levels()[0].size());
        let flat = TextureKind::flat(format, [size.width, size.height]);
        let shape = TextureKind { levels: levels.len() as u32, ..flat };
        Self { shape, levels: levels.iter().map(|level| level.bytes()).collect() }
    }
}

impl Gpu {
    /// A new texture that holds `texels`, and can be bound as `ty`.
    pub(crate) fn upload_texture(
        &mut self,
        texels: &Texels,
        ty: BindingType,
    ) -> Result<wgpu::TextureView, Error> {
        let storage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let (dimension, usage) = match ty {
            BindingType::StorageTexture { view_dimension, access, .. } => match access {
                StorageTextureAccess::Atomic => {
                    (view_dimension, storage | TextureUsages::STORAGE_ATOMIC)
                }
                _ => (view_dimension, storage),
            },
            BindingType::Texture { view_dimension, .. } => {
                (view_dimension, TextureUsages::TEXTURE_BINDING)
            }
            _ => (TextureViewDimension::D2, TextureUsages::TEXTURE_BINDING),
        };

        let filling = if texels.shape.is_drawn() {
            TextureUsages::RENDER_ATTACHMENT
        } else {
            TextureUsages::COPY_DST
        };
        let texture =
            self.new_texture("a texture's side", texels.shape, dimension, usage | filling)?;
        self.set_texels(&texture, texels)?;
        Ok(texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            mip_level_count: usage.contains(storage).then_some(1),
            ..Default::default()
        }))
    }

    pub(crate) fn set_texels(
        &mut self,
        texture: &wgpu::Texture,
        texels: &Texels,
    ) -> Result<(), Error> {
        if texels.shape.is_drawn() {
            self.fill(texture, texels)
        } else {
            self.write(texture, texels)
        }
    }

    fn write(&self, texture: &wgpu::Texture, texels: &Texels) -> Result<(), Error> {
        let texel = texels.shape.format.bytes();
        for (mip_level, &bytes) in (0..).zip(&texels.levels) {
            let level = texture.size().mip_level_size(mip_level, texture.dimension());
            let mut rest = bytes;
            for (origin, size) in bands(wgpu::Origin3d::ZERO, level, texel as u32) {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(size.width * texel as u32),
                    rows_per_image: Some(size.height),
                };
                let to =
                    wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
                let band = rest.split_off(..volume(size) * texel).unwrap_or_default();
                self.queue.write_texture(to, band, layout, size);
                if bytes.len() >= PIECE {
                    self.flush()?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn new_texture(
        &self,
        what: &'static str,
        TextureKind { format, size: [width, height, layers], levels, samples }: TextureKind,
        dimension: TextureViewDimension,
        usage: TextureUsages,
    ) -> Result<wgpu::Texture, Error> {
        let (side, allowed) = (width.max(height), self.device.limits().max_texture_dimension_2d);
        Error::check_limit(what, side.into(), "max_texture_dimension_2d", allowed.into())?;
        // wgpu makes both on GL without complaint, but a shader then reads wrong texels.
        if (dimension == TextureViewDimension::D1 || samples > 1)
            && self.adapter.get_info().backend == wgpu::Backend::Gl
        {
            return Err(Error::Unsupported("1D and multisampled textures".into()));
        }
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: samples,
            dimension: dimension.compatible_texture_dimension(),
            format: texture_format(format),
            usage,
            view_formats: &[],
            texture_binding_view_dimension: (usage.contains(TextureUsages::TEXTURE_BINDING))
                .then_some(dimension),
        };
        let refused = |why| Error::Unsupported(format!("such a {} texture ({why})", format.name()));
        self.create(refused, |device| device.create_texture(&descriptor))
    }
}
