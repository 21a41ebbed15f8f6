//! What the steps so far have written.

use std::collections::BTreeMap;
use std::sync::Arc;

use lantern_interp::{Layout, Target};
use lantern_sampling::{Dimension, Texture};

use crate::shape::Shape;
use crate::view::View;
use crate::{Actual, Input, Launch, Settled};

#[derive(Clone)]
pub(super) struct Store {
    /// By `STEP.OUTPUT`. A step that is repeated has its last turn's.
    pub(super) written: BTreeMap<String, Arc<Written>>,
    /// For each buffer and storage texture, the last of those that it is.
    pub(super) kept: BTreeMap<String, String>,
    /// By step.
    pub(super) launches: BTreeMap<String, Launch>,
    pub(super) settled: Vec<Settled>,
    /// Of all turns so far.
    pub(super) invocations: u64,
}

/// One output.
pub(super) struct Written {
    pub(super) target: Target,
    pub(super) content: Content,
    /// Of a buffer.
    pub(super) shape: Option<Shape>,
    /// The made-up inputs behind it.
    pub(super) made_up: Vec<String>,
}

#[derive(PartialEq)]
pub(super) enum Content {
    /// As a host has it. The stride is that of its elements, if it is an array.
    Buffer {
        bytes: Vec<u8>,
        stride: Option<usize>,
    },
    Texture(Arc<Texture>),
}

impl Store {
    pub(super) fn new(settled: Vec<Settled>) -> Self {
        Self {
            written: BTreeMap::new(),
            kept: BTreeMap::new(),
            launches: BTreeMap::new(),
            settled,
            invocations: 0,
        }
    }

    /// Once a step has given `actual` for the outputs of these `views`.
    pub(super) fn after(&self, step: &str, views: &[View], actual: &Actual) -> Self {
        let mut next = self.clone();
        for (view, values) in views.iter().zip(&actual.0) {
            let (file, target) = (format!("{step}.{}", view.name), view.output.target);
            let content = content(view, view.launch.raw_bytes(view.output, values));
            next.kept.extend(
                matches!(target, Target::Variable(_)).then(|| (view.name.clone(), file.clone())),
            );
            next.written.insert(
                file,
                Arc::new(Written {
                    target,
                    content,
                    shape: shape(view).cloned(),
                    made_up: view.launch.made_up(),
                }),
            );
        }
        if let Some(View { launch, .. }) = views.first() {
            let is_new = |own: &Settled| {
                self.settled.iter().all(|it| (&it.key, &it.type_name) != (&own.key, &own.type_name))
            };
            next.settled.extend(launch.settled().into_iter().filter(is_new));
            next.invocations += launch.invocations();
            next.launches.insert(step.to_owned(), Launch::clone(launch));
        }
        next
    }

    pub(super) fn has_bytes_of(&self, other: &Self) -> bool {
        self.written.values().map(|it| &it.content).eq(other.written.values().map(|it| &it.content))
    }
}

fn shape<'a>(view: &'a View) -> Option<&'a Shape> {
    view.launch.port_of(view.output)?.shape()
}

fn content(view: &View, mut bytes: Vec<u8>) -> Content {
    if let Some((format, grid)) = view.output.format.zip(view.texels()) {
        // A picture is an array of rows, inside an array of slices if there are several.
        let slices = match &view.output.layout {
            Layout::Array { element, length, .. } if matches!(&**element, Layout::Array { element, .. } if matches!(**element, Layout::Array { .. })) => {
                *length as u32
            }
            _ => 1,
        };
        let size = [grid.width, grid.height / slices, slices];
        return Content::Texture(Arc::new(Texture {
            dimension: Dimension::D2,
            format,
            size,
            samples: 1,
            levels: vec![bytes],
        }));
    }
    let stride = shape(view).and_then(|shape| {
        let (tail, length) = (shape.stored.tail(), shape.length_for(view.output.values.len())?);
        bytes.resize(shape.stored_bytes + tail.map_or(0, |(_, stride)| (length - 1) * stride), 0);
        match &view.output.layout {
            Layout::Array { stride, .. } => Some(*stride),
            _ => tail.filter(|it| it.0 == 0).map(|it| it.1),
        }
    });
    Content::Buffer { bytes, stride }
}

impl Written {
    pub(super) fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Buffer { bytes, .. } => bytes,
            Content::Texture(texture) => &texture.levels[0],
        }
    }

    /// `input`, with the keys that say how to read it as a raw file.
    pub(super) fn describe(&self, input: Input) -> Input {
        match &self.content {
            Content::Buffer { stride, .. } => {
                stride.iter().fold(input, |input, &it| input.or("stride", it as u32))
            }
            Content::Texture(texture) => input
                .or("size", Input::numbers(texture.size))
                .or("format", texture.format.name())
                .or("levels", 1_u32),
        }
    }
}
