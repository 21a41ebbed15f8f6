//! A texture in memory, and reads of it that use no sampler.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::channel::{Encoding, SRGB8};
use crate::interval::power_of_two;
use crate::{Format, Interval, SamplerModel, srgb};

/// How a texture is addressed. A 2D texture or a cube may have several layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    /// By u.
    D1,
    /// By u and v.
    D2,
    /// By u, v and w.
    D3,
    /// By a direction. The faces are +X, −X, +Y, −Y, +Z and −Z.
    Cube,
}

impl Dimension {
    /// The axes along which it is filtered.
    #[inline]
    pub(crate) fn axes(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Cube => 2,
            Self::D3 => 3,
        }
    }
}

/// A texture with its mip levels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// How it is addressed.
    pub dimension: Dimension,
    /// Of its texels.
    pub format: Format,
    /// Width, height, and then the depth, the layers, or six times the layers of a cube. None is 0.
    pub size: [u32; 3],
    /// For each texel. They lie one after another.
    pub samples: u32,
    /// At least one. Each is tightly packed, row by row and slice by slice.
    pub levels: Vec<Vec<u8>>,
}

impl Texture {
    /// A single-sampled texture whose texels are given by their position and mip level.
    pub fn from_fn(
        dimension: Dimension,
        format: Format,
        size: [u32; 3],
        levels: u32,
        mut texel: impl FnMut([u32; 3], u32) -> [f64; 4],
    ) -> Self {
        let mut texture = Self { dimension, format, size, samples: 1, levels: Vec::new() };
        for level in 0..levels {
            let [width, height, depth] = texture.level_size(level).map(|side| side as usize);
            let mut bytes = vec![0; width * height * depth * format.bytes()];
            for (index, into) in bytes.chunks_exact_mut(format.bytes()).enumerate() {
                let at = [index % width, index / width % height, index / width / height];
                format.encode(texel(at.map(|index| index as u32), level), into);
            }
            texture.levels.push(bytes);
        }
        texture
    }

    /// The size of a mip level. Layers and faces are not halved.
    #[inline]
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let halved = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        let depth = if self.dimension == Dimension::D3 { halved(depth) } else { depth };
        [halved(width), halved(height), depth]
    }

    /// One texel, if it exists.
    #[inline]
    pub fn load(&self, at: [u32; 3], level: u32, sample: u32) -> Option<[f64; 4]> {
        let (bytes, size) = (self.levels.get(level as usize)?, self.level_size(level));
        if at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2] || sample >= self.samples {
            return None;
        }
        let start =
            (index_of(at, size) * self.samples as usize + sample as usize) * self.format.bytes();
        bytes.get(start..start + self.format.bytes()).map(|texel| self.format.decode(texel))
    }

    /// What a legal GPU may make of one texel, if it exists.
    #[inline]
    pub fn load_range(
        &self,
        model: &SamplerModel,
        at: [u32; 3],
        level: u32,
        sample: u32,
    ) -> Option<[Interval; 4]> {
        let texel = self.load(at, level, sample)?;
        Some(decoded_range(model, self.format, texel.map(Interval::point)))
    }

    #[inline]
    pub(crate) fn last_level(&self) -> u32 {
        self.levels.len().saturating_sub(1) as u32
    }
}

#[inline]
pub(crate) fn index_of([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> usize {
    (z as usize * height as usize + y as usize) * width as usize + x as usize
}

/// What a GPU may decode in place of texels that lie within `ideal`, or of a blend of them.
#[inline]
pub(crate) fn decoded_range(
    model: &SamplerModel,
    format: Format,
    mut ideal: [Interval; 4],
) -> [Interval; 4] {
    for (index, range) in ideal.iter_mut().enumerate().take(format.channels()) {
        let channel = format.channel(index);
        let error = |value: f64| match channel.encoding {
            Encoding::Srgb => model.srgb_decoding * srgb_step(value),
            // Direct3D §3.2.3.5 wants 0 and 1 exact. The rest may be multiplied by a reciprocal.
            Encoding::Unorm | Encoding::Snorm if value.abs() < 1.0 => {
                value.abs() * power_of_two(-(model.float_bits as i32))
            }
            Encoding::Float if value.abs() < f64::from(f32::MIN_POSITIVE) => value.abs(),
            _ => 0.0,
        };
        *range = if range.has_nan() {
            Interval::EVERYTHING
        } else {
            Interval::new(range.low - error(range.low), range.high + error(range.high))
                .clamped(channel.limits())
        };
    }
    ideal
}

/// The size of one sRGB code at a linear value, or a little more.
///
/// The bound is concave, so the bound of a blend of texels covers the blend of their errors. It
/// is a line from black that touches the curve of sizes, and from there on that curve.
fn srgb_step(linear: f64) -> f64 {
    static STEPS: LazyLock<[f64; 256]> = LazyLock::new(|| {
        let step = |code: usize| srgb::decode((code + 1) as f64 / 255.0) - SRGB8[code];
        let slope = |code: usize| (step(code) - step(0)) / SRGB8[code];
        let touch = (1..256).max_by(|&a, &b| slope(a).total_cmp(&slope(b))).unwrap_or(0);
        std::array::from_fn(|code| {
            if code < touch { step(0) + slope(touch) * SRGB8[code] } else { step(code) }
        })
    });
    STEPS[SRGB8.partition_point(|&decoded| decoded < linear).min(255)]
}
