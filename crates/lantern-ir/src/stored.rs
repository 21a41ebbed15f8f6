//! How a buffer lies in its host's memory.

use naga::{ArraySize, Module, Scalar, TypeInner};

/// The bytes of a type, as its source declares them. Its scalars come in the order of the module's type.
///
/// A module's own layout is always WGSL's, with 32 bits for each integer. GLSL also has integers of 8
/// and 16 bits, matrices that lie row by row, and other rules for padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    /// One number, of the width that it has in memory.
    Scalar(Scalar),
    /// The components of a vector, the columns of a matrix or the elements of an array.
    Repeated {
        /// Of each.
        element: Box<Stored>,
        /// None for a runtime-sized array.
        length: Option<usize>,
        /// In bytes.
        stride: usize,
    },
    /// Members, each after its offset.
    Struct(Vec<(usize, Stored)>),
}

impl Stored {
    /// A type as WGSL lays it out. One that holds no numbers has no members.
    pub fn of(module: &Module, ty: &TypeInner) -> Self {
        let of = |handle| Self::of(module, &module.types[handle].inner);
        match *ty {
            TypeInner::Scalar(Scalar::BOOL) => Self::Scalar(Scalar::U32),
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Self::Scalar(scalar),
            TypeInner::Vector { size, scalar } => {
                let component = Self::of(module, &TypeInner::Scalar(scalar));
                let stride = component.end(0);
                component.repeated(Some(size as usize), stride)
            }
            TypeInner::Matrix { columns, rows: size, scalar } => {
                let stride = (size as usize).next_power_of_two() * usize::from(scalar.width);
                Self::of(module, &TypeInner::Vector { size, scalar })
                    .repeated(Some(columns as usize), stride)
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
                of(base).repeated(Some(length.get() as usize), stride as usize)
            }
            TypeInner::Array { base, stride, .. } => of(base).repeated(None, stride as usize),
            TypeInner::Struct { ref members, .. } => {
                Self::Struct(members.iter().map(|it| (it.offset as usize, of(it.ty))).collect())
            }
            _ => Self::Struct(Vec::new()),
        }
    }

    /// So many of it, `stride` bytes apart.
    #[must_use]
    pub fn repeated(self, length: Option<usize>, stride: usize) -> Self {
        Self::Repeated { element: Box::new(self), length, stride }
    }

    /// A member or an element, after its offset.
    pub fn part(&self, index: usize) -> Option<(usize, &Self)> {
        match self {
            Self::Scalar(_) => None,
            Self::Repeated { element, stride, .. } => Some((index * stride, element)),
            Self::Struct(members) => members.get(index).map(|(offset, member)| (*offset, member)),
        }
    }

    /// The offset and the stride of the runtime-sized array that it is, or ends with.
    pub fn tail(&self) -> Option<(usize, usize)> {
        match self {
            Self::Repeated { length: None, stride, .. } => Some((0, *stride)),
            Self::Struct(members) => {
                let (start, last) = members.last()?;
                last.tail().map(|(offset, stride)| (start + offset, stride))
            }
            _ => None,
        }
    }

    /// The offset just past its last byte, with `tail` elements in its runtime-sized array.
    pub fn end(&self, tail: usize) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.width.into(),
            Self::Repeated { element, length, stride } => match length.unwrap_or(tail) {
                0 => 0,
                length => (length - 1) * stride + element.end(0),
            },
            Self::Struct(members) => {
                members.iter().map(|(offset, it)| offset + it.end(tail)).max().unwrap_or(0)
            }
        }
    }

    /// Calls `visit` with the type and the offset of every scalar.
    pub fn scalars(&self, tail: usize, visit: &mut impl FnMut(Scalar, usize)) {
        self.scalars_from(0, tail, visit);
    }

    fn scalars_from(&self, start: usize, tail: usize, visit: &mut impl FnMut(Scalar, usize)) {
        match self {
            Self::Scalar(scalar) => visit(*scalar, start),
            Self::Repeated { element, length, stride } => {
                for index in 0..length.unwrap_or(tail) {
                    element.scalars_from(start + index * stride, 0, visit);
                }
            }
            Self::Struct(members) => {
                members
                    .iter()
                    .for_each(|(offset, it)| it.scalars_from(start + offset, tail, visit));
            }
        }
    }
}
