//! Texel formats. A texel is a little-endian word, with its channels from the lowest bits up.

use serde::{Deserialize, Serialize};

use crate::channel::{Channel, Encoding, SRGB8, UNORM8};
use crate::interval::{floor, power_of_two};
use crate::{Interval, SamplerModel};

/// The type that a shader reads from a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    /// `f32`.
    Float,
    /// `u32`.
    Uint,
    /// `i32`.
    Sint,
}

macro_rules! formats {
    ($($variant:ident = $name:literal, $encoding:ident, $bits:expr;)*) => {
        /// An uncompressed format of WebGPU.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Format {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// In WebGPU's spelling.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        static LAYOUTS: &[Layout] = &[$(Layout::new(Encoding::$encoding, $bits)),*];
    };
}

formats! {
    R8Unorm = "r8unorm", Unorm, [8, 0, 0, 0];
    R8Snorm = "r8snorm", Snorm, [8, 0, 0, 0];
    R8Uint = "r8uint", Uint, [8, 0, 0, 0];
    R8Sint = "r8sint", Sint, [8, 0, 0, 0];
    R16Unorm = "r16unorm", Unorm, [16, 0, 0, 0];
    R16Snorm = "r16snorm", Snorm, [16, 0, 0, 0];
    R16Uint = "r16uint", Uint, [16, 0, 0, 0];
    R16Sint = "r16sint", Sint, [16, 0, 0, 0];
    R16Float = "r16float", Float, [16, 0, 0, 0];
    R32Uint = "r32uint", Uint, [32, 0, 0, 0];
    R32Sint = "r32sint", Sint, [32, 0, 0, 0];
    R32Float = "r32float", Float, [32, 0, 0, 0];
    Rg8Unorm = "rg8unorm", Unorm, [8, 8, 0, 0];
    Rg8Snorm = "rg8snorm", Snorm, [8, 8, 0, 0];
    Rg8Uint = "rg8uint", Uint, [8, 8, 0, 0];
    Rg8Sint = "rg8sint", Sint, [8, 8, 0, 0];
    Rg16Unorm = "rg16unorm", Unorm, [16, 16, 0, 0];
    Rg16Snorm = "rg16snorm", Snorm, [16, 16, 0, 0];
    Rg16Uint = "rg16uint", Uint, [16, 16, 0, 0];
    Rg16Sint = "rg16sint", Sint, [16, 16, 0, 0];
    Rg16Float = "rg16float", Float, [16, 16, 0, 0];
    Rg32Uint = "rg32uint", Uint, [32, 32, 0, 0];
    Rg32Sint = "rg32sint", Sint, [32, 32, 0, 0];
    Rg32Float = "rg32float", Float, [32, 32, 0, 0];
    Rgba8Unorm = "rgba8unorm", Unorm, [8, 8, 8, 8];
    Rgba8UnormSrgb = "rgba8unorm-srgb", Srgb, [8, 8, 8, 8];
    Rgba8Snorm = "rgba8snorm", Snorm, [8, 8, 8, 8];
    Rgba8Uint = "rgba8uint", Uint, [8, 8, 8, 8];
    Rgba8Sint = "rgba8sint", Sint, [8, 8, 8, 8];
    Rgba16Unorm = "rgba16unorm", Unorm, [16, 16, 16, 16];
    Rgba16Snorm = "rgba16snorm", Snorm, [16, 16, 16, 16];
    Rgba16Uint = "rgba16uint", Uint, [16, 16, 16, 16];
    Rgba16Sint = "rgba16sint", Sint, [16, 16, 16, 16];
    Rgba16Float = "rgba16float", Float, [16, 16, 16, 16];
    Rgba32Uint = "rgba32uint", Uint, [32, 32, 32, 32];
    Rgba32Sint = "rgba32sint", Sint, [32, 32, 32, 32];
    Rgba32Float = "rgba32float", Float, [32, 32, 32, 32];
    Bgra8Unorm = "bgra8unorm", Unorm, [8, 8, 8, 8];
    Bgra8UnormSrgb = "bgra8unorm-srgb", Srgb, [8, 8, 8, 8];
    Rgb10a2Unorm = "rgb10a2unorm", Unorm, [10, 10, 10, 2];
    Rgb10a2Uint = "rgb10a2uint", Uint, [10, 10, 10, 2];
    Rg11b10Ufloat = "rg11b10ufloat", Float, [11, 11, 10, 0];
    Rgb9e5Ufloat = "rgb9e5ufloat", SharedExponent, [9, 9, 9, 0];
    Depth16Unorm = "depth16unorm", Unorm, [16, 0, 0, 0];
    Depth32Float = "depth32float", Float, [32, 0, 0, 0];
}

struct Layout {
    encoding: Encoding,
    bits: [u32; 4],
    channels: usize,
    bytes: usize,
}

impl Layout {
    const fn new(encoding: Encoding, bits: [u32; 4]) -> Self {
        let [r, g, b, a] = bits;
        let channels = 1 + (g > 0) as usize + (b > 0) as usize + (a > 0) as usize;
        Self { encoding, bits, channels, bytes: (r + g + b + a).div_ceil(8) as usize }
    }
}

/// What a shader sees in the channels that a format lacks.
pub(crate) const MISSING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// In `rgb9e5ufloat`: the bit at which the exponent starts, and what is taken from it.
const SHARED_EXPONENT: (u32, i32) = (27, 24);

impl Format {
    /// The format that WebGPU spells so.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The type that a shader reads from it.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.layout().encoding {
            Encoding::Uint => Kind::Uint,
            Encoding::Sint => Kind::Sint,
            _ => Kind::Float,
        }
    }

    /// How many channels it stores.
    #[inline]
    pub fn channels(self) -> usize {
        self.layout().channels
    }

    /// The size of a texel.
    #[inline]
    pub fn bytes(self) -> usize {
        self.layout().bytes
    }

    /// Whether it is unorm or snorm.
    #[inline]
    pub fn normalized(self) -> bool {
        self.channel(0).code_of_one().is_some()
    }

    /// Whether its colour is stored sRGB-encoded.
    #[inline]
    pub fn is_srgb(self) -> bool {
        self.layout().encoding == Encoding::Srgb
    }

    /// Whether it holds depths.
    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth16Unorm | Self::Depth32Float)
    }

    /// Red, green, blue and alpha of the texel that `texel` starts with, as a shader sees them.
    #[inline]
    pub fn decode(self, texel: &[u8]) -> [f64; 4] {
        let through = |color: &[f64; 256]| {
            let [r, g, b, a] = [texel[0], texel[1], texel[2], texel[3]];
            [color[r as usize], color[g as usize], color[b as usize], UNORM8[a as usize]]
        };
        match self {
            Self::Rgba8Unorm => through(&UNORM8),
            Self::Rgba8UnormSrgb => through(&SRGB8),
            _ => self.decode_word(texel),
        }
    }

    fn decode_word(self, texel: &[u8]) -> [f64; 4] {
        let bytes = texel[..self.bytes()].iter().rev();
        let mut word = bytes.fold(0, |word, &byte| word << 8 | u128::from(byte));
        let mut values = MISSING;
        for (index, value) in values.iter_mut().enumerate().take(self.channels()) {
            let channel = self.channel(index);
            *value = channel.decode(word as u32 & channel.mask());
            word >>= channel.bits;
        }
        if self == Self::Rgb9e5Ufloat {
            let scale = power_of_two(word as i32 - SHARED_EXPONENT.1);
            values[..3].iter_mut().for_each(|value| *value *= scale);
        }
        self.in_memory_order(values)
    }

    /// Writes the texel nearest to `texel` at the start of `into`.
    pub fn encode(self, texel: [f64; 4], into: &mut [u8]) {
        let mut values = self.in_memory_order(texel);
        let (mut word, mut shift) = (0, 0);
        if self == Self::Rgb9e5Ufloat {
            values = values.map(|value| value.max(0.0).min(self.channel(0).limits().high));
            let greatest = values[0].max(values[1]).max(values[2]);
            let scale = |exponent: i32| power_of_two(SHARED_EXPONENT.1 - exponent);
            let fits = |&exponent: &i32| floor(greatest * scale(exponent) + 0.5) < 512.0;
            let exponent = (0..31).find(fits).unwrap_or(31);
            values = values.map(|value| value * scale(exponent));
            word = (exponent as u128) << SHARED_EXPONENT.0;
        }
        for (index, &value) in values.iter().enumerate().take(self.channels()) {
            let channel = self.channel(index);
            word |= u128::from(channel.encode(value)) << shift;
            shift += channel.bits;
        }
        into[..self.bytes()].copy_from_slice(&word.to_le_bytes()[..self.bytes()]);
    }

    /// What is read back after `value` is written to a channel, and zero to the others.
    #[inline]
    pub fn stored(self, channel: usize, value: f64) -> f64 {
        if channel >= self.channels() {
            return MISSING[channel];
        }
        if self == Self::Rgba8Unorm {
            return UNORM8[(value.clamp(0.0, 1.0) * 255.0 + 0.5) as u8 as usize];
        }
        if self == Self::Rgb9e5Ufloat {
            let mut texel = [0; 4];
            self.encode([value, 0.0, 0.0, 0.0], &mut texel);
            return self.decode(&texel)[0];
        }
        let channel = self.channel(channel);
        channel.decode(channel.encode(value))
    }

    /// What a legal GPU may keep of any of `value`, as decoded values.
    #[inline]
    pub fn stored_range(self, model: &SamplerModel, channel: usize, value: Interval) -> Interval {
        if channel >= self.channels() {
            return Interval::point(MISSING[channel]);
        }
        self.channel(channel).stored_range(model, value)
    }

    /// A bound on the gap between a channel's values: so much, and so much more as a share of the value.
    pub fn step(self, channel: usize) -> (f64, f64) {
        let Channel { encoding, bits } = self.channel(channel);
        let codes = f64::from(self.channel(channel).mask());
        match (encoding, bits) {
            (Encoding::Uint | Encoding::Sint, _) => (1.0, 0.0),
            (Encoding::Unorm, _) => (1.0 / codes, 0.0),
            (Encoding::Snorm, _) => (2.0 / (codes - 1.0), 0.0),
            // A line above the slope of its curve.
            (Encoding::Srgb, _) => (0.55 / codes, 2.3 / codes),
            (Encoding::Float, 32) => (0.0, f32::EPSILON.into()),
            (Encoding::Float, 16) => (power_of_two(-14), power_of_two(-10)),
            (Encoding::Float | Encoding::SharedExponent, _) => {
                (power_of_two(-14), power_of_two(-5))
            }
        }
    }

    /// Every value that a shader can read from a channel.
    #[inline]
    pub fn limits(self, channel: usize) -> Interval {
        if channel >= self.channels() {
            return Interval::point(MISSING[channel]);
        }
        self.channel(channel).limits()
    }

    /// One of the channels that it stores.
    #[inline]
    pub(crate) fn channel(self, index: usize) -> Channel {
        let layout = self.layout();
        let is_srgb_alpha = layout.encoding == Encoding::Srgb && index == 3;
        let encoding = if is_srgb_alpha { Encoding::Unorm } else { layout.encoding };
        Channel { encoding, bits: layout.bits[index] }
    }

    #[inline]
    fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// It is its own inverse.
    #[inline]
    fn in_memory_order(self, [r, g, b, a]: [f64; 4]) -> [f64; 4] {
        match self {
            Self::Bgra8Unorm | Self::Bgra8UnormSrgb => [b, g, r, a],
            _ => [r, g, b, a],
        }
    }
}
