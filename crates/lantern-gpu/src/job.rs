//! What an adapter is asked to do, and what comes back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use lantern_core::Mesh;
use lantern_sampling::{Format, Sampler, Texture};
use serde::{Deserialize, Serialize};
use serde_with::base64::Base64;
use serde_with::serde_as;

use crate::Entry;

/// A draw or a dispatch, with all that it reads.
#[derive(Clone)]
pub struct Job {
    /// What is run.
    pub work: Work,
    /// What the shaders declare. Those that the entry points do not use are ignored.
    pub bindings: Bindings,
    /// The bytes of a `var<immediate>`.
    pub immediates: Vec<u8>,
}

/// Resources, by their group and binding.
pub type Bindings = BTreeMap<(u32, u32), Resource>;

/// The value of one binding. The shader's declaration says how it is bound.
#[derive(Clone)]
pub enum Resource {
    /// A uniform or storage buffer.
    Buffer(Vec<u8>),
    /// A sampled or storage texture. One that is only read stays on the device while jobs use it.
    Texture(Arc<Texture>),
    /// A scene's texture, read in this format. It may be too large to copy into a [`Texture`].
    Map(Arc<lantern_core::Texture>, Format),
    /// A sampler.
    Sampler(Sampler),
    /// A binding array, which is only read.
    Array(Vec<Resource>),
}

/// What is run.
#[derive(Clone)]
pub enum Work {
    /// A compute shader.
    Dispatch {
        /// The shader.
        entry: Entry,
        /// How many workgroups, along each axis.
        workgroups: [u32; 3],
    },
    /// Triangles.
    Draw(Draw),
}

/// Triangles, drawn without culling or blending into targets that are cleared to 0.
#[derive(Clone)]
pub struct Draw {
    /// The vertex shader.
    pub vertex: Entry,
    /// The fragment shader.
    pub fragment: Entry,
    /// Of the targets.
    pub size: [u32; 2],
    /// What clip space is stretched over, from the targets' top-left corner.
    pub viewport: [u32; 2],
    /// The one pixel to draw and read, or else all.
    pub only: Option<[u32; 2]>,
    /// By location.
    pub targets: Vec<Option<Format>>,
    /// A depth target, cleared to 1.
    pub depth: Option<Depth>,
    /// Indexed vertices, as `shape.wgsl` reads them. Without it, a vertex has only its index.
    pub mesh: Option<Arc<Mesh>>,
    /// What differs from batch to batch.
    pub variants: Vec<Variant>,
    /// In the order in which they are drawn.
    pub batches: Vec<Batch>,
}

/// What a depth target is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// The nearest fragment is kept and, of two as near, the later.
    Test,
    /// Every fragment is kept, and its depth is read back.
    Output,
}

/// What some of a draw's triangles have to themselves.
#[derive(Clone, Default)]
pub struct Variant {
    /// The values of `override` constants, by name.
    pub overrides: Vec<(&'static str, u32)>,
    /// More bindings, which are only read.
    pub bindings: Bindings,
}

/// Triangles that are drawn alike.
#[derive(Clone)]
pub struct Batch {
    /// Three for each triangle.
    pub vertices: Range<u32>,
    /// An index into [`Draw::variants`].
    pub variant: usize,
}

/// What a job wrote, as tightly packed bytes.
#[serde_as]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outputs {
    /// By location; empty where there is no target.
    #[serde_as(as = "Vec<Base64>")]
    pub targets: Vec<Vec<u8>>,
    /// An `f32` for each pixel, for [`Depth::Output`].
    #[serde_as(as = "Option<Base64>")]
    pub depth: Option<Vec<u8>>,
    /// Each writable buffer and storage texture that an entry point uses.
    #[serde_as(as = "Vec<(_, Base64)>")]
    pub written: BTreeMap<(u32, u32), Vec<u8>>,
    /// From recording the work to the end of readback. A software adapter compiles on the first
    /// run of each pipeline, so only a second run is free of that.
    pub elapsed: Duration,
}

impl Job {
    /// `work`, with no immediates.
    pub fn new(work: Work, bindings: Bindings) -> Self {
        Self { work, bindings, immediates: Vec::new() }
    }
}

impl Draw {
    /// One triangle, of vertices 0, 1 and 2.
    pub fn new(
        vertex: Entry,
        fragment: Entry,
        size: [u32; 2],
        targets: Vec<Option<Format>>,
    ) -> Self {
        Self {
            vertex,
            fragment,
            size,
            viewport: size,
            only: None,
            targets,
            depth: None,
            mesh: None,
            variants: vec![Variant::default()],
            batches: vec![Batch { vertices: 0..3, variant: 0 }],
        }
    }
}
