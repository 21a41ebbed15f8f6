//! Typed reads from buffers. Elements are read in place, since primitives may share long lists.

use gltf::json::accessor::ComponentType::{self, F32, I8, I16, U8, U16, U32};
use gltf::json::accessor::{Type, sparse::Sparse};
use gltf::json::{self, Index};

use crate::document::{element, known};
use crate::error::{Result, Within, broken};
use crate::storage::{Storage, span};

/// The types that glTF allows for one use of an accessor.
pub(crate) struct Format {
    shapes: &'static [Type],
    components: &'static [ComponentType],
    /// Whether integers stand for 0 to 1.
    normalized: bool,
}

impl Format {
    pub(crate) const INDEX: Self = Self::new(&[Type::Scalar], &[U8, U16, U32], false);
    pub(crate) const VECTOR: Self = Self::new(&[Type::Vec3], &[F32], false);
    pub(crate) const TANGENT: Self = Self::new(&[Type::Vec4], &[F32], false);
    pub(crate) const UV: Self = Self::new(&[Type::Vec2], &[F32, U8, U16], true);
    pub(crate) const COLOR: Self = Self::new(&[Type::Vec3, Type::Vec4], &[F32, U8, U16], true);

    const fn new(
        shapes: &'static [Type],
        components: &'static [ComponentType],
        normalized: bool,
    ) -> Self {
        Self { shapes, components, normalized }
    }

    fn layout_of(&self, accessor: &json::Accessor) -> Result<Layout> {
        let shape = known(accessor.type_, "type")?;
        let component = known(accessor.component_type, "componentType")?.0;
        let Self { shapes, components, normalized } = *self;
        if !shapes.contains(&shape) || !components.contains(&component) {
            let wanted = format!("{shapes:?} of {components:?}");
            return Err(broken!("its type is {shape:?} of {component:?}, and must be {wanted}"));
        }
        if component != F32 && accessor.normalized != normalized {
            return Err(broken!("`normalized` must be {normalized} for these integers"));
        }
        Ok(Layout { component, width: shape.multiplicity() })
    }
}

/// What one element is made of.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    width: usize,
}

/// Equally spaced elements, all known to lie within `bytes`.
struct Run<'a> {
    bytes: &'a [u8],
    stride: usize,
    layout: Layout,
}

impl<'a> Run<'a> {
    fn new(
        view: (&'a [u8], Option<usize>),
        offset: u64,
        count: u64,
        layout: Layout,
    ) -> Result<Self> {
        let size = layout.component.size() * layout.width;
        let (bytes, stride) = (view.0, view.1.unwrap_or(size));
        if stride < size {
            return Err(broken!("a stride of {stride} bytes is less than an element's {size}"));
        }
        let length = count.saturating_mul(stride as u64).saturating_sub((stride - size) as u64);
        let bytes = span(bytes, offset, length)
            .filter(|bytes| count <= bytes.len() as u64)
            .ok_or_else(|| broken!("its {count} elements run past the end of the buffer view"))?;
        Ok(Self { bytes, stride, layout })
    }

    fn bits(&self, element: usize, component: usize) -> u32 {
        let bytes = &self.bytes[element * self.stride + component * self.layout.component.size()..];
        match self.layout.component {
            I8 | U8 => bytes[0].into(),
            I16 | U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            U32 | F32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }
}

/// An accessor whose type and extent have been checked.
pub(crate) struct Accessor<'a> {
    pub(crate) count: u64,
    layout: Layout,
    /// Without one, the elements are zero.
    dense: Option<Run<'a>>,
    /// The elements that are replaced, in rising order, and their values.
    sparse: Option<(Vec<u32>, Run<'a>)>,
}

impl<'a> Accessor<'a> {
    pub(crate) fn open(
        storage: &'a Storage,
        index: Index<json::Accessor>,
        format: &Format,
    ) -> Result<Self> {
        let accessor = element(&storage.document.accessors, "accessor", index)?;
        let open = || {
            let (layout, count) = (format.layout_of(accessor)?, accessor.count.0);
            let offset = accessor.byte_offset.unwrap_or_default().0;
            let dense = |view| Run::new(storage.view(view)?, offset, count, layout);
            let sparse = |sparse| replacements(storage, sparse, layout, count).within("sparse");
            Ok(Self {
                count,
                layout,
                dense: accessor.buffer_view.map(dense).transpose()?,
                sparse: accessor.sparse.as_ref().map(sparse).transpose()?,
            })
        };
        open().within(format_args!("accessor {index}"))
    }

    /// An element of [`Format::INDEX`].
    pub(crate) fn index(&self, element: u32) -> u32 {
        self.locate(element).map_or(0, |(run, place)| run.bits(place, 0))
    }

    /// An element as finite numbers. Components that it lacks are 1, as a colour's alpha is.
    pub(crate) fn floats<const N: usize>(&self, element: u32) -> Result<[f32; N]> {
        let found = self.locate(element);
        let values: [f32; N] = std::array::from_fn(|component| {
            if component >= self.layout.width {
                return 1.0;
            }
            let bits = found.map_or(0, |(run, place)| run.bits(place, component));
            match self.layout.component {
                U8 => bits as f32 / f32::from(u8::MAX),
                U16 => bits as f32 / f32::from(u16::MAX),
                _ => f32::from_bits(bits),
            }
        });
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(broken!("element {element} holds {value}, not a finite number")),
            None => Ok(values),
        }
    }

    fn locate(&self, element: u32) -> Option<(&Run<'a>, usize)> {
        let replaced = self.sparse.as_ref().and_then(|(elements, values)| {
            elements.binary_search(&element).ok().map(|place| (values, place))
        });
        replaced.or(self.dense.as_ref().map(|run| (run, element as usize)))
    }
}

fn replacements<'a>(
    storage: &'a Storage,
    Sparse { count, indices, values, .. }: &Sparse,
    layout: Layout,
    elements: u64,
) -> Result<(Vec<u32>, Run<'a>)> {
    let run = |view, offset, layout| Run::new(storage.view(view)?, offset, count.0, layout);
    let component = known(indices.component_type, "componentType")?.0;
    let indices = run(indices.buffer_view, indices.byte_offset.0, Layout { component, width: 1 })?;
    let values = run(values.buffer_view, values.byte_offset.0, layout)?;

    let indices: Vec<u32> = (0..count.0 as usize).map(|place| indices.bits(place, 0)).collect();
    let past_the_end = indices.last().is_some_and(|&last| u64::from(last) >= elements);
    if past_the_end || !indices.is_sorted_by(|a, b| a < b) {
        return Err(broken!("its indices must rise, and stay below {elements}"));
    }
    Ok((indices, values))
}
