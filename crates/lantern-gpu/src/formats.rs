//! Formats and samplers, in wgpu's words.

use lantern_sampling::{Compare, Filter, Format, Sampler, Wrap};
use wgpu::{AddressMode, CompareFunction, FilterMode, MipmapFilterMode, TextureFormat};

/// Matches the variants that two enums spell alike.
macro_rules! same_variant {
    ($value:expr, $from:ident => $to:ident: $($variant:ident)+) => {
        match $value { $($from::$variant => $to::$variant,)+ }
    };
}

pub(crate) fn texture_format(format: Format) -> TextureFormat {
    same_variant!(format, Format => TextureFormat:
        R8Unorm R8Snorm R8Uint R8Sint R16Unorm R16Snorm R16Uint R16Sint R16Float R32Uint R32Sint
        R32Float Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint Rg16Unorm Rg16Snorm Rg16Uint Rg16Sint Rg16Float
        Rg32Uint Rg32Sint Rg32Float Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm Rgba8Uint Rgba8Sint
        Rgba16Unorm Rgba16Snorm Rgba16Uint Rgba16Sint Rgba16Float Rgba32Uint Rgba32Sint Rgba32Float
        Bgra8Unorm Bgra8UnormSrgb Rgb10a2Unorm Rgb10a2Uint Rg11b10Ufloat Rgb9e5Ufloat Depth16Unorm
        Depth32Float
    )
}

pub(crate) fn sampler_descriptor(sampler: &Sampler) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v, address_mode_w] =
        sampler.address.map(|address| match address {
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
    let compare = sampler.compare.map(|compare| {
        same_variant!(compare, Compare => CompareFunction:
            Never Less Equal LessEqual Greater NotEqual GreaterEqual Always
        )
    });
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: same_variant!(sampler.magnify, Filter => FilterMode: Nearest Linear),
        min_filter: same_variant!(sampler.minify, Filter => FilterMode: Nearest Linear),
        mipmap_filter: same_variant!(sampler.mip, Filter => MipmapFilterMode: Nearest Linear),
        lod_min_clamp: sampler.lod_clamp[0],
        lod_max_clamp: sampler.lod_clamp[1],
        compare,
        ..Default::default()
    }
}
