//! The textures and images that a form may name, with their texels and sampler state.

use fastrand::Rng;
use half::f16;
use itertools::iproduct;

/// How a format is spelled, and how it holds a whole number below 1,024.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) name: &'static str,
    /// The internal format, the format and the type.
    pub(crate) gl: [u32; 3],
    channels: usize,
    encode: fn(u16) -> Vec<u8>,
}

const HALVES: Format = Format {
    name: "rgba16float",
    gl: [glow::RGBA16F, glow::RGBA, glow::HALF_FLOAT],
    channels: 4,
    encode: |code| f16::from_f32(f32::from(code) / 1024.0).to_le_bytes().into(),
};
const FLOATS: Format = Format {
    name: "rgba32float",
    gl: [glow::RGBA32F, glow::RGBA, glow::FLOAT],
    channels: 4,
    encode: |code| (f32::from(code) / 1024.0).to_le_bytes().into(),
};
const BYTES: Format = Format {
    name: "rgba8unorm",
    gl: [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
    channels: 4,
    encode: |code| vec![(code / 4) as u8],
};
const INTS: Format = Format {
    name: "rgba32sint",
    gl: [glow::RGBA32I, glow::RGBA_INTEGER, glow::INT],
    channels: 4,
    encode: |code| (i32::from(code) - 512).to_le_bytes().into(),
};
const UINTS: Format = Format {
    name: "rgba32uint",
    gl: [glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT],
    channels: 4,
    encode: |code| u32::from(code).to_le_bytes().into(),
};
const DEPTH: Format = Format {
    name: "depth16unorm",
    gl: [glow::DEPTH_COMPONENT16, glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT],
    channels: 1,
    encode: |code| (code * 64).to_le_bytes().into(),
};
const FLOAT: Format =
    Format { name: "r32float", gl: [glow::R32F, glow::RED, glow::FLOAT], channels: 1, ..FLOATS };
const INT: Format =
    Format { name: "r32sint", gl: [glow::R32I, glow::RED_INTEGER, glow::INT], channels: 1, ..INTS };
const UINT: Format = Format {
    name: "r32uint",
    gl: [glow::R32UI, glow::RED_INTEGER, glow::UNSIGNED_INT],
    channels: 1,
    ..UINTS
};

/// By the qualifier of an image.
const IMAGE_FORMATS: [(&str, Format); 8] = [
    ("rgba16f", HALVES),
    ("rgba32f", FLOATS),
    ("rgba8", BYTES),
    ("rgba32i", INTS),
    ("rgba32ui", UINTS),
    ("r32f", FLOAT),
    ("r32i", INT),
    ("r32ui", UINT),
];

/// How a type's name ends, and the target, the size and the count of levels that go with it.
const SHAPES: [(&str, u32, [u32; 3], usize); 8] = [
    ("1D", glow::TEXTURE_1D, [32, 1, 1], 1),
    ("2D", glow::TEXTURE_2D, [16, 8, 1], 3),
    ("3D", glow::TEXTURE_3D, [16, 8, 4], 3),
    ("2DArray", glow::TEXTURE_2D_ARRAY, [16, 8, 3], 3),
    ("Cube", glow::TEXTURE_CUBE_MAP, [16, 16, 6], 3),
    ("CubeArray", glow::TEXTURE_CUBE_MAP_ARRAY, [16, 16, 12], 3),
    ("2DRect", glow::TEXTURE_RECTANGLE, [16, 8, 1], 1),
    ("Buffer", glow::TEXTURE_BUFFER, [32, 1, 1], 1),
];

#[derive(Clone)]
pub(crate) struct Texture {
    pub(crate) target: u32,
    pub(crate) format: Format,
    /// Each with its size, in which layers and faces are slices.
    pub(crate) levels: Vec<([u32; 3], Vec<u8>)>,
    pub(crate) access: Access,
}

#[derive(Clone)]
pub(crate) enum Access {
    /// With the keys of a case's sampler, such as `("wrap", "repeat")`.
    Sampled(Vec<(String, String)>),
    Image {
        binding: u32,
    },
}

impl Texture {
    /// Random texels for a GLSL type, such as `usampler2DArray`.
    pub(crate) fn sampled(ty: &str, sampler: Vec<(String, String)>, random: &mut Rng) -> Self {
        let format = match ty.split_once("sampler").unwrap() {
            ("i", _) => INTS,
            ("u", _) => UINTS,
            (_, shape) if shape.ends_with("Shadow") => DEPTH,
            (_, "Buffer") => FLOATS,
            _ => HALVES,
        };
        Self::new(ty.trim_end_matches("Shadow"), format, Access::Sampled(sampler), random)
    }

    pub(crate) fn image(ty: &str, qualifier: &str, binding: u32, random: &mut Rng) -> Self {
        let (_, format) = IMAGE_FORMATS.into_iter().find(|it| it.0 == qualifier).unwrap();
        let mut image = Self::new(ty, format, Access::Image { binding }, random);
        image.levels.truncate(1);
        image
    }

    fn new(ty: &str, format: Format, access: Access, random: &mut Rng) -> Self {
        let (_, target, size, count) = SHAPES.into_iter().find(|it| ty.ends_with(it.0)).unwrap();
        // A case gives one level, and the others are its means. Those of multiples of 64 are exact.
        let codes = (0..size.iter().product()).map(|_| [(); 4].map(|()| 64 * random.u16(..16)));
        let first = Level { size, texels: codes.collect() };
        let halved = |level: &Level| Some(level.halved(target == glow::TEXTURE_3D));
        let encode = |Level { size, texels }| {
            let codes = texels.iter().flat_map(|texel| &texel[..format.channels]);
            (size, codes.copied().flat_map(format.encode).collect())
        };
        let levels = std::iter::successors(Some(first), halved).take(count).map(encode).collect();
        Self { target, format, levels, access }
    }
}

struct Level {
    size: [u32; 3],
    texels: Vec<[u16; 4]>,
}

impl Level {
    fn halved(&self, is_volume: bool) -> Self {
        let [width, height, depth] = self.size;
        let deep = if is_volume { 2 } else { 1 };
        let size = [width / 2, height / 2, depth / deep];
        let mean = |(z, y, x): (u32, u32, u32)| {
            let under = iproduct!(z * deep..(z + 1) * deep, 2 * y..2 * y + 2, 2 * x..2 * x + 2);
            let under = under.map(|(z, y, x)| self.texels[((z * height + y) * width + x) as usize]);
            std::array::from_fn(|at| {
                under.clone().map(|it| it[at]).sum::<u16>() / (4 * deep as u16)
            })
        };
        Self { size, texels: iproduct!(0..size[2], 0..size[1], 0..size[0]).map(mean).collect() }
    }
}
