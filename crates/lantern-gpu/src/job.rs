//! What an adapter is asked to do.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use lantern_core::Mesh;
use lantern_sampling::{Compare, DepthTest, FixedFunction, Format, Kind, Sampler, Texture};
use serde::{Deserialize, Serialize};

use crate::Entry;

/// A draw or a dispatch, with all that it reads. Its clones share their buffers and textures.
#[derive(Clone)]
pub struct Job {
    /// What is run.
    pub work: Work,
    /// What the shaders declare. Those that the entry points do not use are ignored.
    pub bindings: Bindings,
    /// The bytes of a `var<immediate>`.
    pub immediates: Vec<u8>,
    /// What a draw reads beside its bindings.
    pub feeds: BTreeMap<Feed, Resource>,
}

/// Something that a draw reads, and no shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Feed {
    /// The buffer of the [`Draw::streams`] of this index.
    Stream(usize),
    /// A buffer of `u32`.
    Indices,
    /// What the target at this location starts as.
    Color(usize),
    /// Likewise.
    Depth,
}

/// The layout of a vertex buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stream {
    /// Whether it moves on with each instance, and not with each vertex.
    pub is_per_instance: bool,
    /// Side by side: each one's location, and the kind and the number of its 32-bit components.
    pub attributes: Vec<(u32, Kind, usize)>,
}

/// Resources, by their group and binding.
pub type Bindings = BTreeMap<(u32, u32), Resource>;

/// The value of one binding. The shader's declaration says how it is bound.
#[derive(Clone)]
pub enum Resource {
    /// A uniform or storage buffer.
    Buffer(Bytes),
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
#[derive(Clone, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a job has one, and there are few jobs")]
pub enum Work {
    /// A compute shader.
    Dispatch {
        /// The shader.
        entry: Entry,
        /// How many workgroups, along each axis.
        workgroups: [u32; 3],
    },
    /// Primitives.
    Draw(Draw),
}

/// Primitives, drawn into targets that are cleared unless they are [fed](Feed).
#[derive(Clone, Serialize, Deserialize)]
pub struct Draw {
    /// The vertex shader.
    pub vertex: Entry,
    /// The fragment shader.
    pub fragment: Entry,
    /// Of the targets.
    pub size: [u32; 2],
    /// What clip space is stretched over, from the targets' top-left corner.
    pub viewport: [u32; 2],
    /// The pixels to read, or else all. Only the quads that hold them are drawn.
    pub only: Option<Window>,
    /// By location.
    pub targets: Vec<Option<Format>>,
    /// How it is drawn.
    pub state: FixedFunction,
    /// Whether the depths are read back.
    pub reads_depth: bool,
    /// Of every colour target.
    pub clear_color: [f64; 4],
    /// Of the depth target.
    pub clear_depth: f32,
    /// The vertex buffers, if it has no `mesh`.
    pub streams: Vec<Stream>,
    /// Of each batch.
    pub instances: Range<u32>,
    /// Indexed vertices, as `shape.wgsl` reads them.
    #[serde(skip)]
    pub mesh: Option<Arc<Mesh>>,
    /// What differs from batch to batch.
    #[serde(skip, default = "one_variant")]
    pub variants: Vec<Variant>,
    /// In the order in which they are drawn.
    pub batches: Vec<Batch>,
}

/// A rectangle of pixels that is not empty, and lies within its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// Its top-left pixel.
    pub origin: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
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
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    /// Three for each triangle.
    pub vertices: Range<u32>,
    /// An index into [`Draw::variants`].
    pub variant: usize,
}

impl Job {
    /// `work`, with nothing but bindings.
    pub fn new(work: Work, bindings: Bindings) -> Self {
        Self { work, bindings, immediates: Vec::new(), feeds: BTreeMap::new() }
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
            state: FixedFunction::default(),
            reads_depth: false,
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            streams: Vec::new(),
            instances: 0..1,
            mesh: None,
            variants: one_variant(),
            batches: vec![Batch { vertices: 0..3, variant: 0 }],
        }
    }

    /// With a depth target that keeps the fragments which pass `compare`.
    #[must_use]
    pub fn testing_depth(self, compare: Compare) -> Self {
        let depth = Some(DepthTest { compare, writes: true });
        Self { state: FixedFunction { depth, ..self.state }, ..self }
    }

    /// The same draw, of one window only. The targets end where it does, so there is less to clear.
    #[must_use]
    pub fn within(self, window: Window) -> Self {
        let Window { origin, size } = window.in_quads(self.size);
        Self { only: Some(window), size: [0, 1].map(|axis| origin[axis] + size[axis]), ..self }
    }
}

impl Window {
    /// Widened to whole quads, as far as the target goes. Mesa reads no buffer for a pixel that
    /// only helps with derivatives.
    pub(crate) fn in_quads(self, target: [u32; 2]) -> Self {
        let origin = self.origin.map(|start| start & !1);
        let end = |axis: usize| (self.origin[axis] + self.size[axis]).next_multiple_of(2);
        let size = [0, 1].map(|axis| end(axis).min(target[axis]).saturating_sub(origin[axis]));
        Self { origin, size }
    }
}

fn one_variant() -> Vec<Variant> {
    vec![Variant::default()]
}
