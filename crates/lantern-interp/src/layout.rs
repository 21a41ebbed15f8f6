//! A type as a list of scalars, each with its place in memory and its name.

use std::ops::Range;

use half::f16;
use lantern_verdict::Numbers;
use naga::{ArraySize, Module, ScalarKind, TypeInner};

/// The type of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are WGSL's")]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F16,
    F32,
}

impl Scalar {
    /// None for the 64-bit types and the 16-bit integers, which are not run.
    pub fn of(scalar: naga::Scalar) -> Option<Self> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Some(Self::Bool),
            (ScalarKind::Sint, 4) => Some(Self::I32),
            (ScalarKind::Uint, 4) => Some(Self::U32),
            (ScalarKind::Float, 2) => Some(Self::F16),
            (ScalarKind::Float, 4) => Some(Self::F32),
            _ => None,
        }
    }

    /// As WGSL spells it.
    pub fn name(self) -> &'static str {
        ["bool", "i32", "u32", "f16", "f32"][self as usize]
    }

    /// Whether it is f16 or f32.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    /// Its size in memory, where a boolean is a `u32`.
    pub fn bytes(self) -> usize {
        if self == Self::F16 { 2 } else { 4 }
    }

    /// The number that a register's bits stand for. A register holds an f16 as an f32.
    #[inline]
    pub fn number(self, bits: u32) -> f64 {
        match self {
            Self::Bool | Self::U32 => f64::from(bits),
            Self::I32 => f64::from(bits as i32),
            Self::F16 | Self::F32 => f64::from(f32::from_bits(bits)),
        }
    }

    /// A register's bits for the nearest value of this type.
    #[inline]
    pub fn bits(self, number: f64) -> u32 {
        match self {
            Self::Bool => u32::from(number != 0.0),
            Self::U32 => number as u32,
            Self::I32 => number as i32 as u32,
            Self::F16 => f16::from_f32(number as f32).to_f32().to_bits(),
            Self::F32 => (number as f32).to_bits(),
        }
    }

    /// A register's bits for the value that `bytes` start with.
    pub(crate) fn read(self, bytes: &[u8]) -> u32 {
        match self {
            Self::F16 => f16::from_le_bytes([bytes[0], bytes[1]]).to_f32().to_bits(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn write(self, number: f64, into: &mut [u8]) {
        match self {
            Self::F16 => into[..2].copy_from_slice(&f16::from_f64(number).to_le_bytes()),
            _ => into[..4].copy_from_slice(&self.bits(number).to_le_bytes()),
        }
    }
}

/// The scalars of a type, in order. A matrix is an array of columns, and an atomic is its scalar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One value.
    Scalar(Scalar),
    /// So many values side by side.
    Vector(Scalar, usize),
    /// Elements at even distances.
    Array {
        /// Of each element.
        element: Box<Layout>,
        /// 0 for a runtime-sized array that has not been fitted to a buffer.
        length: usize,
        /// In bytes.
        stride: usize,
    },
    /// Named parts.
    Struct(Vec<Member>),
}

/// A part of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// As in the source.
    pub name: String,
    /// In bytes.
    pub offset: usize,
    /// Of the part.
    pub layout: Layout,
}

impl Layout {
    /// None if the type holds a handle or a scalar that is not run. A pointer gives its pointee.
    pub fn of(module: &Module, ty: &TypeInner) -> Option<Self> {
        let of = |handle| Self::of(module, &module.types[handle].inner);
        Some(match *ty {
            TypeInner::Scalar(scalar)
            | TypeInner::Atomic(scalar)
            | TypeInner::ValuePointer { size: None, scalar, .. } => {
                Self::Scalar(Scalar::of(scalar)?)
            }
            TypeInner::Vector { size, scalar }
            | TypeInner::ValuePointer { size: Some(size), scalar, .. } => {
                Self::Vector(Scalar::of(scalar)?, size as usize)
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let scalar = Scalar::of(scalar)?;
                let stride = (rows as usize).next_power_of_two() * scalar.bytes();
                Self::Vector(scalar, rows as usize).repeated(columns as usize, stride)
            }
            TypeInner::Pointer { base, .. } => of(base)?,
            TypeInner::Array { base, size, stride } => {
                let length = match size {
                    ArraySize::Constant(length) => length.get() as usize,
                    ArraySize::Dynamic => 0,
                    ArraySize::Pending(_) => return None,
                };
                of(base)?.repeated(length, stride as usize)
            }
            TypeInner::Struct { ref members, .. } => {
                let member = |(index, member): (usize, &naga::StructMember)| {
                    let name = member.name.clone().unwrap_or_else(|| format!("member{index}"));
                    Some(Member { name, offset: member.offset as usize, layout: of(member.ty)? })
                };
                Self::Struct(members.iter().enumerate().map(member).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub(crate) fn repeated(self, length: usize, stride: usize) -> Self {
        Self::Array { element: Box::new(self), length, stride }
    }

    /// With its runtime-sized array as long as a buffer of `bytes` allows.
    #[must_use]
    pub fn fitted(mut self, bytes: usize) -> Self {
        match &mut self {
            Self::Array { length: length @ 0, stride, .. } => *length = bytes / (*stride).max(1),
            Self::Struct(members) => {
                if let Some(last) = members.last_mut() {
                    last.layout = last.layout.clone().fitted(bytes.saturating_sub(last.offset));
                }
            }
            _ => {}
        }
        self
    }

    /// Whether it has a runtime-sized array that is not fitted, or that has no room.
    pub fn has_empty_array(&self) -> bool {
        match self {
            Self::Array { length, .. } => *length == 0,
            Self::Struct(members) => members.iter().any(|member| member.layout.has_empty_array()),
            Self::Scalar(_) | Self::Vector(..) => false,
        }
    }

    /// How many scalars it holds.
    pub fn count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_, length) => *length,
            Self::Array { element, length, .. } => element.count().saturating_mul(*length),
            Self::Struct(members) => members.iter().map(|member| member.layout.count()).sum(),
        }
    }

    /// The offset just past its last scalar.
    pub fn end(&self) -> usize {
        self.count().checked_sub(1).map_or(0, |last| {
            let (scalar, offset) = self.scalar(last);
            offset + scalar.bytes()
        })
    }

    /// Whether its scalars lie side by side, each in four bytes.
    pub(crate) fn is_words(&self) -> bool {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => scalar.bytes() == 4,
            Self::Array { element, stride, .. } => {
                element.is_words() && *stride == 4 * element.count()
            }
            Self::Struct(members) => {
                let follows = |end, it: &Member| {
                    (it.offset == end && it.layout.is_words()).then(|| end + 4 * it.layout.count())
                };
                members.iter().try_fold(0, follows).is_some()
            }
        }
    }

    /// Calls `visit` with the type and the byte offset of every scalar.
    pub fn scalars(&self, visit: &mut impl FnMut(Scalar, usize)) {
        self.scalars_from(0, visit);
    }

    fn scalars_from(&self, start: usize, visit: &mut impl FnMut(Scalar, usize)) {
        match self {
            Self::Scalar(scalar) => visit(*scalar, start),
            Self::Vector(scalar, length) => {
                (0..*length).for_each(|index| visit(*scalar, start + index * scalar.bytes()));
            }
            Self::Array { element, length, stride } => match **element {
                // The commonest and the longest arrays are spared a call for each element.
                Self::Scalar(scalar) => {
                    (0..*length).for_each(|index| visit(scalar, start + index * stride));
                }
                _ => (0..*length)
                    .for_each(|index| element.scalars_from(start + index * stride, visit)),
            },
            Self::Struct(members) => {
                for member in members {
                    member.layout.scalars_from(start + member.offset, visit);
                }
            }
        }
    }

    /// The type of every scalar.
    pub fn types(&self) -> Vec<Scalar> {
        let mut types = Vec::with_capacity(self.count());
        self.scalars(&mut |scalar, _| types.push(scalar));
        types
    }

    /// The type of all its scalars, if they have one.
    pub fn only_type(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            Self::Array { element, .. } => element.only_type(),
            Self::Struct(members) => {
                let mut types = members.iter().map(|member| member.layout.only_type());
                types.next()?.filter(|&first| types.all(|it| it == Some(first)))
            }
        }
    }

    /// The type and the byte offset of the scalar at `index`.
    pub fn scalar(&self, index: usize) -> (Scalar, usize) {
        self.descend(index, &mut |_| {})
    }

    /// How the source names the scalar at `index`, after the variable's name: `[3].position.x`.
    pub fn path(&self, index: usize) -> String {
        let mut path = String::new();
        self.descend(index, &mut |step| match step {
            Step::Element(element) => path += &format!("[{element}]"),
            Step::Member(name) => path += &format!(".{name}"),
            Step::Component { at, .. } => path += [".x", ".y", ".z", ".w"][at % 4],
        });
        path
    }

    /// The scalars of the vector that holds the one at `index`, or else that one alone.
    pub(crate) fn vector_around(&self, index: usize) -> Range<usize> {
        let mut vector = index..index + 1;
        self.descend(index, &mut |step| {
            if let Step::Component { at, of } = step {
                vector = index - at..index - at + of;
            }
        });
        vector
    }

    /// How many columns it has. The scalars of a column differ only in their arrays' indices.
    pub(crate) fn columns(&self) -> usize {
        match self {
            Self::Scalar(_) | Self::Vector(..) => self.count(),
            Self::Array { element, .. } => element.columns(),
            Self::Struct(members) => members.iter().map(|member| member.layout.columns()).sum(),
        }
    }

    /// The column of the scalar at `index`.
    pub(crate) fn column(&self, mut index: usize) -> usize {
        match self {
            Self::Scalar(_) | Self::Vector(..) => index,
            Self::Array { element, .. } => element.column(index % element.count().max(1)),
            Self::Struct(members) => {
                let mut before = 0;
                for Member { layout, .. } in members {
                    match index.checked_sub(layout.count()) {
                        Some(rest) => (index, before) = (rest, before + layout.columns()),
                        None => return before + layout.column(index),
                    }
                }
                before
            }
        }
    }

    fn descend(&self, index: usize, visit: &mut impl FnMut(Step)) -> (Scalar, usize) {
        let (inner, index, start) = match self {
            Self::Scalar(scalar) => return (*scalar, 0),
            Self::Vector(scalar, length) => {
                visit(Step::Component { at: index, of: *length });
                return (*scalar, index * scalar.bytes());
            }
            Self::Array { element, stride, .. } => {
                let count = element.count().max(1);
                visit(Step::Element(index / count));
                (&**element, index % count, index / count * stride)
            }
            Self::Struct(members) => {
                let (mut within, mut at) = (index, 0);
                while at + 1 < members.len() && within >= members[at].layout.count() {
                    within -= members[at].layout.count();
                    at += 1;
                }
                visit(Step::Member(&members[at].name));
                (&members[at].layout, within, members[at].offset)
            }
        };
        let (scalar, offset) = inner.descend(index, visit);
        (scalar, start + offset)
    }

    /// The value of every scalar. One that `bytes` are too short for is NaN.
    pub fn decode(&self, bytes: &[u8]) -> Numbers {
        let (mut values, mut index) = (Numbers::zeros(self.count()), 0);
        self.scalars(&mut |scalar, offset| {
            let bytes = bytes.get(offset..offset + scalar.bytes());
            values.set(index, bytes.map_or(f64::NAN, |bytes| scalar.number(scalar.read(bytes))));
            index += 1;
        });
        values
    }

    /// The bytes that hold `values`, up to [`Self::end`], with zeros for padding.
    pub fn encode(&self, values: impl IntoIterator<Item = f64>) -> Vec<u8> {
        let (mut bytes, mut values) = (vec![0; self.end()], values.into_iter());
        self.scalars(&mut |scalar, offset| {
            scalar.write(values.next().unwrap_or(0.0), &mut bytes[offset..]);
        });
        bytes
    }
}

enum Step<'a> {
    Element(usize),
    Member(&'a str),
    Component { at: usize, of: usize },
}
