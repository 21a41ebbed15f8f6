//! A shader and all that it reads, as plain data that both sides are given.

use crate::dialect::Dialect;
use crate::textures::Texture;

pub(crate) struct Experiment {
    pub(crate) dialect: Dialect,
    pub(crate) source: String,
    pub(crate) work: Work,
    /// By their names in the source.
    pub(crate) inputs: Vec<(String, Input)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Into a target of floats and, if the dialect has them, one of signed integers.
    Draw {
        size: [u32; 2],
    },
    Dispatch {
        workgroups: u32,
    },
}

#[derive(Clone)]
pub(crate) enum Input {
    /// A loose uniform array of `vec4`.
    Floats(Vec<f32>),
    /// A loose uniform array of `ivec4`.
    Integers(Vec<i32>),
    /// A loose `int` that changes no result: in how many turns the invocations run a random program.
    ///
    /// When invocations leave a loop in different rounds, llvmpipe 22 may give those that left first
    /// a value of a later round. So it runs them one by one, and Lantern runs them all at once.
    Turns,
    Block(Block),
    Texture(Texture),
    /// An array of samplers.
    Textures(Vec<Texture>),
}

#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) is_uniform: bool,
    pub(crate) binding: u32,
    pub(crate) bytes: Vec<u8>,
}
