//! Textures: their levels, and the ways to read them.

mod mip;
mod pattern;

use std::sync::{Arc, OnceLock};

pub use lantern_sampling::Wrap;
pub use mip::MipRule;
pub use pattern::Pattern;

use crate::Picture;

/// A mip chain down to 1×1. Both renderers receive these same 8-bit levels.
#[derive(Debug)]
pub struct Texture {
    levels: Vec<Arc<Picture>>,
    rule: MipRule,
    code_averaged: OnceLock<Arc<Texture>>,
}

impl Texture {
    /// The longest side that a texture may have.
    pub const MAX_SIDE: u32 = 16_384;

    /// Builds the chain under `base`, whose sides are at most [`Self::MAX_SIDE`].
    pub fn new(base: impl Into<Arc<Picture>>, rule: MipRule) -> Arc<Self> {
        let next =
            |level: &Arc<Picture>| (level.size().area() > 1).then(|| rule.halve(level).into());
        let levels = std::iter::successors(Some(base.into()), next).collect();
        Arc::new(Self { levels, rule, code_averaged: OnceLock::new() })
    }

    /// Largest first.
    #[inline]
    pub fn levels(&self) -> &[Arc<Picture>] {
        &self.levels
    }

    /// The space in which the levels were averaged.
    pub fn color_space(&self) -> ColorSpace {
        match self.rule {
            MipRule::Area(color_space) => color_space,
            MipRule::DropOdd | MipRule::ClampOdd => ColorSpace::Linear,
        }
    }

    /// The chain that a renderer builds if it averages sRGB codes as they are.
    pub fn code_averaged(self: &Arc<Self>) -> Arc<Self> {
        let build = || Self::new(self.levels[0].clone(), MipRule::Area(ColorSpace::Linear));
        match self.color_space() {
            ColorSpace::Linear => self.clone(),
            ColorSpace::Srgb => self.code_averaged.get_or_init(build).clone(),
        }
    }
}

/// What a texture's red, green and blue codes mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// code / 255.
    Linear,
    /// sRGB-encoded light.
    Srgb,
}

/// How texels are combined, within a level and between levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// One texel of level 0.
    Nearest,
    /// Four texels of level 0.
    Bilinear,
    /// One texel of the nearest level.
    NearestMip,
    /// Four texels of the nearest level.
    BilinearMip,
    /// One texel from each of two levels.
    NearestMipBlend,
    /// Four texels from each of two levels.
    Trilinear,
}

impl Filter {
    /// Every filter, with its name in a case.
    pub const NAMED: [(&str, Self); 6] = [
        ("nearest", Self::Nearest),
        ("bilinear", Self::Bilinear),
        ("nearest-mip", Self::NearestMip),
        ("bilinear-mip", Self::BilinearMip),
        ("nearest-mip-blend", Self::NearestMipBlend),
        ("trilinear", Self::Trilinear),
    ];

    /// Whether it blends four texels within a level.
    pub const fn is_bilinear(self) -> bool {
        matches!(self, Self::Bilinear | Self::BilinearMip | Self::Trilinear)
    }

    /// Whether it reads any level but 0.
    pub const fn uses_mips(self) -> bool {
        !matches!(self, Self::Nearest | Self::Bilinear)
    }

    /// Whether it blends two levels.
    pub const fn blends_mips(self) -> bool {
        matches!(self, Self::NearestMipBlend | Self::Trilinear)
    }
}
