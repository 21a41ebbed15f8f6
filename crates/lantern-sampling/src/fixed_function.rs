//! What a draw does between and after its shaders, in WebGPU's words. The CPU and the adapters read the same.
//!
//! <https://www.w3.org/TR/webgpu/#render-pipeline>

use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};

use crate::Compare;

/// Where the samples of a pixel lie, from its centre, if it has four.
pub const SAMPLE_OFFSETS: [[f64; 2]; 4] =
    [[-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125], [0.125, 0.375]];

/// All of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FixedFunction {
    /// What is drawn.
    pub primitive: Primitive,
    /// The triangles that are left out.
    pub cull: Option<Face>,
    /// Whether a triangle's front is its clockwise side.
    pub is_front_clockwise: bool,
    /// 1 or 4.
    pub samples: u32,
    /// Without it, there is no depth target.
    pub depth: Option<DepthTest>,
    /// Of triangles, before that test.
    pub depth_bias: DepthBias,
    /// For every target of floats.
    pub blend: Option<Blend>,
}

impl Default for FixedFunction {
    fn default() -> Self {
        Self {
            primitive: Primitive::Triangle,
            cull: None,
            is_front_clockwise: false,
            samples: 1,
            depth: None,
            depth_bias: DepthBias::default(),
            blend: None,
        }
    }
}

/// Each stands for the number of its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Primitive {
    Point = 1,
    Line = 2,
    Triangle = 3,
}

/// A side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are WebGPU's")]
pub enum Face {
    Front,
    Back,
}

/// Which fragments are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DepthTest {
    /// Of the fragment's depth with the target's.
    pub compare: Compare,
    /// Whether one that is kept leaves its depth.
    pub writes: bool,
}

/// What is added to a triangle's depths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DepthBias {
    /// In units of the last place of its furthest depth.
    pub units: i32,
    /// A multiple of what its depth changes from one pixel to the next.
    pub slope: OrderedFloat<f32>,
}

/// How a fragment's colour is mixed with the target's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Blend {
    /// For red, green and blue.
    pub color: Mix,
    /// For alpha.
    pub alpha: Mix,
    /// What [`Factor::Constant`] stands for.
    pub constant: [OrderedFloat<f32>; 4],
}

impl Blend {
    /// The usual ones, with their names in a case.
    pub const NAMED: [(&str, Self); 3] = {
        use Factor::{One, OneMinusSrcAlpha, SrcAlpha};
        let (over, sum) = (Mix::sum(One, OneMinusSrcAlpha), Mix::sum(One, One));
        [
            ("alpha", Self::of(Mix::sum(SrcAlpha, OneMinusSrcAlpha), over)),
            ("premultiplied", Self::of(over, over)),
            ("additive", Self::of(sum, sum)),
        ]
    };

    const fn of(color: Mix, alpha: Mix) -> Self {
        Self { color, alpha, constant: [OrderedFloat(0.0); 4] }
    }
}

/// One half of a [`Blend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mix {
    /// What is done with the two products.
    pub operation: Operation,
    /// What the fragment's value is multiplied by.
    #[serde(alias = "srcFactor")]
    pub src_factor: Factor,
    /// And the target's.
    #[serde(alias = "dstFactor")]
    pub dst_factor: Factor,
}

impl Mix {
    const fn sum(src_factor: Factor, dst_factor: Factor) -> Self {
        Self { operation: Operation::Add, src_factor, dst_factor }
    }
}

impl Default for Mix {
    fn default() -> Self {
        Self::sum(Factor::One, Factor::Zero)
    }
}

/// `Min` and `Max` take no notice of the factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are WebGPU's")]
pub enum Operation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

/// `Src` is the fragment, and `Dst` the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are WebGPU's")]
pub enum Factor {
    Zero,
    One,
    Src,
    OneMinusSrc,
    SrcAlpha,
    OneMinusSrcAlpha,
    Dst,
    OneMinusDst,
    DstAlpha,
    OneMinusDstAlpha,
    SrcAlphaSaturated,
    Constant,
    OneMinusConstant,
}
