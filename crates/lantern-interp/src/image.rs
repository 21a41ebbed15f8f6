//! A texture instruction, as both machines see it.

use lantern_sampling::{Dimension, Level, Read, Sampler, Texture};
use naga::{GlobalVariable, Handle};

use crate::{Inputs, Resource, Scalar};

/// Its first operand is the texture's index in a binding array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImageOp {
    pub(crate) texture: Handle<GlobalVariable>,
    pub(crate) kind: ImageKind,
    /// Of its results.
    pub(crate) scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageKind {
    /// Of the level in the second operand.
    Size,
    Levels,
    Layers,
    Samples,
    /// Then come x, y, z, the level and the sample, as `i32`.
    Load,
    /// Then comes the sampler's index, and as `f32` what [`Sampling::read`] takes.
    Sample(Sampling),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub(crate) sampler: Handle<GlobalVariable>,
    pub(crate) gather: Option<usize>,
    pub(crate) compares: bool,
    pub(crate) clamp_to_edge: bool,
}

impl Sampling {
    pub(crate) const LAYER: usize = 3;
    /// The operands from this one on only choose the lod.
    pub(crate) const LOD: usize = 8;
    pub(crate) const MOST_OPERANDS: usize = 15;

    /// From the coordinate (3), the layer, the offset (3), the depth reference, the lod or the bias,
    /// and perhaps two gradients (3 each).
    #[inline]
    pub(crate) fn read<T: Copy>(self, operands: &[T], whole: impl Fn(T) -> f64) -> Read<T> {
        let three = |at: usize| [operands[at], operands[at + 1], operands[at + 2]];
        let lod = operands[Self::LOD];
        Read {
            coordinate: three(0),
            layer: whole(operands[Self::LAYER]) as i64,
            level: match operands.len() {
                Self::MOST_OPERANDS => Level::Gradients { x: three(9), y: three(12), bias: lod },
                _ => Level::Exact(lod),
            },
            offset: three(4).map(|offset| whole(offset) as i32),
            depth_reference: self.compares.then_some(operands[7]),
            gather: self.gather,
            clamp_to_edge: self.clamp_to_edge,
        }
    }
}

/// With one level and one filter, a read needs no lod and so no derivative.
pub(crate) fn needs_lod(texture: &Texture, sampler: &Sampler) -> bool {
    texture.levels.len() > 1 || sampler.minify != sampler.magnify
}

impl ImageKind {
    /// What a query answers. None for a level that does not exist.
    pub(crate) fn answer(self, texture: &Texture, level: u32) -> Option<[u32; 3]> {
        let levels = texture.levels.len() as u32;
        let faces = if texture.dimension == Dimension::Cube { 6 } else { 1 };
        match self {
            Self::Size => (level < levels).then(|| texture.level_size(level)),
            Self::Levels => Some([levels; 3]),
            Self::Layers => Some([texture.size[2] / faces; 3]),
            Self::Samples => Some([texture.samples; 3]),
            Self::Load | Self::Sample(_) => None,
        }
    }
}

impl Inputs {
    /// Of a binding array, the item at `index`. One that has no length of its own repeats.
    #[inline]
    fn resource(&self, global: Handle<GlobalVariable>, index: u32) -> Option<&Resource> {
        match self.resources.get(&global)? {
            Resource::Array(items) => items.get((index as usize).checked_rem(items.len())?),
            single => Some(single),
        }
    }

    #[inline]
    pub(crate) fn texture(&self, global: Handle<GlobalVariable>, index: u32) -> Option<&Texture> {
        match self.resource(global, index)? {
            Resource::Texture(texture) => Some(texture),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn sampler(&self, global: Handle<GlobalVariable>, index: u32) -> Option<&Sampler> {
        match self.resource(global, index)? {
            Resource::Sampler(sampler) => Some(sampler),
            _ => None,
        }
    }
}
