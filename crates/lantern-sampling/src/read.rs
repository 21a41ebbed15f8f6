//! A sampler's state, and the operands of one read.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// How texels, or mip levels, are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// The nearest one is taken.
    #[default]
    Nearest,
    /// The two nearest along each axis are blended.
    Linear,
}

impl Filter {
    /// Linear if it `blends`, and else nearest.
    pub fn linear_if(blends: bool) -> Self {
        if blends { Self::Linear } else { Self::Nearest }
    }
}

/// What lies beyond a texture's edge. Lantern's own shaders know each mode by its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texel at the edge.
    #[default]
    Clamp,
    /// The texture again, flipped every other time.
    Mirror,
}

impl Wrap {
    /// Every mode, with its name in a case.
    pub const NAMED: [(&str, Self); 3] =
        [("repeat", Self::Repeat), ("clamp", Self::Clamp), ("mirror", Self::Mirror)];

    /// The texel that `index` stands for, in a row of `size`.
    #[inline]
    pub(crate) fn wrap(self, index: i64, size: u32) -> u32 {
        let size = i64::from(size);
        let wrapped = match self {
            _ if (0..size).contains(&index) => index,
            Self::Clamp => index.clamp(0, size - 1),
            Self::Repeat => index.rem_euclid(size),
            Self::Mirror => {
                let within_pair = index.rem_euclid(2 * size);
                within_pair.min(2 * size - 1 - within_pair)
            }
        };
        wrapped as u32
    }
}

/// The test of a comparison sampler: the reference on the left, the texel on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are WebGPU's, and say it all")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    /// All, with their names in a case.
    pub const NAMED: [(&str, Self); 8] = [
        ("never", Self::Never),
        ("less", Self::Less),
        ("equal", Self::Equal),
        ("less-equal", Self::LessEqual),
        ("greater", Self::Greater),
        ("not-equal", Self::NotEqual),
        ("greater-equal", Self::GreaterEqual),
        ("always", Self::Always),
    ];

    /// Whether it takes a new value that stands in this `order` to the stored one.
    pub fn passes(self, order: Ordering) -> bool {
        match self {
            Self::Never => false,
            Self::Less => order.is_lt(),
            Self::Equal => order.is_eq(),
            Self::LessEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::NotEqual => order.is_ne(),
            Self::GreaterEqual => order.is_ge(),
            Self::Always => true,
        }
    }
}

/// A sampler. The default is WebGPU's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampler {
    /// Within a level, where the lod is 0 or less.
    pub magnify: Filter,
    /// Within a level, where the lod is above 0.
    pub minify: Filter,
    /// Between levels.
    pub mip: Filter,
    /// For u, v and w. A cube ignores them.
    pub address: [Wrap; 3],
    /// The least and the greatest lod.
    pub lod_clamp: [f32; 2],
    /// Makes it a comparison sampler.
    pub compare: Option<Compare>,
}

impl Sampler {
    /// With one filter for everything, and one address mode.
    pub const fn new(filter: Filter, address: Wrap) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mip: filter,
            address: [address; 3],
            lod_clamp: [0.0, 32.0],
            compare: None,
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::new(Filter::Nearest, Wrap::Clamp)
    }
}

/// Where a read's lod comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level<T> {
    /// The shader gives it.
    Exact(T),
    /// It follows from how the coordinate changes from one pixel to the next.
    Gradients {
        /// The change along a row.
        x: [T; 3],
        /// The change down a column.
        y: [T; 3],
        /// Added to the lod.
        bias: T,
    },
}

/// One read through a sampler. `T` is a number, or an interval that holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Read<T> {
    /// Normalised, or a direction for a cube. Axes that the texture lacks are ignored.
    pub coordinate: [T; 3],
    /// Of an array. The read clamps it.
    pub layer: i64,
    /// A gather ignores it, and reads the first mip level.
    pub level: Level<T>,
    /// In texels of each level that is read.
    pub offset: [i32; 3],
    /// What a comparison sampler compares with. The result is in the first channel.
    pub depth_reference: Option<T>,
    /// Gives this channel of the four texels around the coordinate, instead of filtering them.
    pub gather: Option<usize>,
    /// Keeps the coordinate half a texel inside, as `textureSampleBaseClampToEdge` does.
    pub clamp_to_edge: bool,
}

impl<T: Copy> Read<T> {
    /// A plain read of the first layer.
    pub const fn new(coordinate: [T; 3], level: Level<T>) -> Self {
        Self {
            coordinate,
            layer: 0,
            level,
            offset: [0; 3],
            depth_reference: None,
            gather: None,
            clamp_to_edge: false,
        }
    }

    /// With every operand converted: `read.map(Interval::point)` is the same read, in intervals.
    #[inline]
    pub fn map<U>(&self, convert: impl Fn(T) -> U + Copy) -> Read<U> {
        Read {
            coordinate: self.coordinate.map(convert),
            layer: self.layer,
            level: match self.level {
                Level::Exact(lod) => Level::Exact(convert(lod)),
                Level::Gradients { x, y, bias } => {
                    Level::Gradients { x: x.map(convert), y: y.map(convert), bias: convert(bias) }
                }
            },
            offset: self.offset,
            depth_reference: self.depth_reference.map(convert),
            gather: self.gather,
            clamp_to_edge: self.clamp_to_edge,
        }
    }
}
