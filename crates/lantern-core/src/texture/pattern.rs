//! Textures that need no file.

use crate::{Picture, Pixel, Rgba, Size};

/// A texture made by a formula, at any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Light and dark squares of `cell` texels, the light one first.
    Checker {
        /// The side of a square, at least 1.
        cell: u32,
    },
    /// A hash of position, channel and `seed`, one value for each 2×2 block.
    Noise {
        /// Picks one of many.
        seed: u32,
    },
    /// Red grows with x and green with y, and blue holds the low four bits of each, so a sample
    /// tells where it came from.
    Coordinates,
    /// The normal map of rolling hills that tile every 32 texels.
    Terrain,
    /// A white diagonal under a red row, on black. Any flip changes it, as does moving red.
    Card,
}

impl Pattern {
    /// Every pattern as a case gets it by default, with its name there.
    pub const NAMED: [(&str, Self); 5] = [
        ("checker", Self::Checker { cell: 8 }),
        ("noise", Self::Noise { seed: 0 }),
        ("coordinates", Self::Coordinates),
        ("terrain", Self::Terrain),
        ("card", Self::Card),
    ];

    /// Its size unless a case gives another.
    pub fn default_size(self) -> Size {
        if self == Self::Terrain { Size::new(32, 32) } else { Size::new(64, 64) }
    }

    /// The texels.
    pub fn draw(self, size: Size) -> Picture {
        Picture::from_fn(size, |texel| self.texel(texel, size))
    }

    /// The terrain's normal at a texel, in tangent space and not yet normalised.
    pub fn terrain_slope(texel: Pixel) -> [i32; 3] {
        let (x, z) = (texel.x as i32, texel.y as i32);
        [height(x - 1, z) - height(x + 1, z), height(x, z - 1) - height(x, z + 1), 2 * HEIGHT_UNIT]
    }

    fn texel(self, texel: Pixel, size: Size) -> Rgba {
        let Pixel { x, y } = texel;
        let [red, green, blue] = match self {
            Self::Checker { cell } if (x / cell + y / cell) % 2 == 0 => [240, 240, 240],
            Self::Checker { .. } => [40, 40, 60],
            Self::Noise { seed } => [0, 1, 2].map(|channel| hash([x / 2, y / 2, channel, seed])),
            Self::Coordinates => {
                [x * 256 / size.width, y * 256 / size.height, x % 16 * 16 + y % 16]
                    .map(|code| code as u8)
            }
            Self::Terrain => encode_direction(Self::terrain_slope(texel)),
            Self::Card if y == size.height / 2 => [255, 0, 0],
            Self::Card if x == y => [255, 255, 255],
            Self::Card => [0, 0, 0],
        };
        [red, green, blue, 255]
    }
}

/// Multiplies by the golden ratio's 32 bits and folds the top half down, twice for each word.
fn hash(words: [u32; 4]) -> u8 {
    let mix = |state: u32| {
        let product = state.wrapping_mul(0x9e37_79b9);
        product ^ (product >> 16)
    };
    (words.into_iter().fold(1, |state, word| mix(mix(state ^ word))) >> 24) as u8
}

/// Heights are whole numbers of 1/`HEIGHT_UNIT` texel.
const HEIGHT_UNIT: i32 = 1024;

/// Hills, and a lower ridge across them so that no mirror leaves the field unchanged.
fn height(x: i32, z: i32) -> i32 {
    wave(x) * wave(z + 5) + 12 * wave(x + 2 * z)
}

/// Parabolic arcs from −64 to 64, with a period of 32 and no corner.
fn wave(t: i32) -> i32 {
    let phase = t.rem_euclid(32) - 16;
    phase * (16 - phase.abs())
}

/// The nearest codes to a direction's unit vector.
fn encode_direction(direction: [i32; 3]) -> [u8; 3] {
    // The length gets 16 fraction bits.
    let length = (direction.iter().map(|&part| i64::from(part).pow(2)).sum::<i64>() << 32).isqrt();
    direction
        .map(|part| ((255 * (i64::from(part) << 16) + 256 * length) / (2 * length)).min(255) as u8)
}
