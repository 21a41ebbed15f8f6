//! Formats, samplers and fixed functions, in wgpu's words.

use lantern_sampling::{
    Blend, Compare, Face, Factor, Filter, FixedFunction, Format, Kind, Mix, Operation, Primitive,
    Sampler, Wrap,
};
use wgpu::{
    AddressMode, BlendFactor, BlendOperation, CompareFunction, FilterMode, MipmapFilterMode,
    PrimitiveTopology, TextureFormat, VertexFormat,
};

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
    let compare = sampler.compare.map(compare_function);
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

pub(crate) fn compare_function(compare: Compare) -> CompareFunction {
    same_variant!(compare, Compare => CompareFunction:
        Never Less Equal LessEqual Greater NotEqual GreaterEqual Always
    )
}

pub(crate) fn primitive_state(state: &FixedFunction) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: match state.primitive {
            Primitive::Point => PrimitiveTopology::PointList,
            Primitive::Line => PrimitiveTopology::LineList,
            Primitive::Triangle => PrimitiveTopology::TriangleList,
        },
        front_face: if state.is_front_clockwise {
            wgpu::FrontFace::Cw
        } else {
            wgpu::FrontFace::Ccw
        },
        cull_mode: state
            .cull
            .map(|it| if it == Face::Front { wgpu::Face::Front } else { wgpu::Face::Back }),
        ..Default::default()
    }
}

pub(crate) fn blend_state(Blend { color, alpha, .. }: Blend) -> wgpu::BlendState {
    let component = |Mix { operation, src_factor, dst_factor }| {
        // WebGPU wants the factors that have no effect to be 1.
        let is_idle = matches!(operation, Operation::Min | Operation::Max);
        let [src_factor, dst_factor] = [src_factor, dst_factor].map(|factor| {
            same_variant!(if is_idle { Factor::One } else { factor }, Factor => BlendFactor:
                Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha
                SrcAlphaSaturated Constant OneMinusConstant
            )
        });
        let operation = same_variant!(operation, Operation => BlendOperation: Add Subtract ReverseSubtract Min Max);
        wgpu::BlendComponent { src_factor, dst_factor, operation }
    };
    wgpu::BlendState { color: component(color), alpha: component(alpha) }
}

pub(crate) fn vertex_format(kind: Kind, components: usize) -> VertexFormat {
    use VertexFormat as It;
    let formats = match kind {
        Kind::Float => [It::Float32, It::Float32x2, It::Float32x3, It::Float32x4],
        Kind::Uint => [It::Uint32, It::Uint32x2, It::Uint32x3, It::Uint32x4],
        Kind::Sint => [It::Sint32, It::Sint32x2, It::Sint32x3, It::Sint32x4],
    };
    formats[components - 1]
}
