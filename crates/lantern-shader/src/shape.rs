//! A shader's data type, reduced to what is needed to fill it.
//!
//! A value is a flat list of `f64`, one for each scalar, in the order of members, elements, columns
//! and components.

use half::f16;
use lantern_interp::{Layout, Scalar};
use lantern_ir::Stored;
use naga::common::wgsl::TypeContext;
use naga::{ArraySize, Binding, Handle, Module, Type, TypeInner};

use crate::error::{Error, Key, unknown_name};

/// A type that holds only numbers.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// As WGSL spells it.
    pub(crate) name: String,
    pub(crate) form: Form,
    /// In the module, and so on the CPU and on an adapter.
    pub(crate) layout: Layout,
    /// In the host's memory, with the bytes that it takes there with one element in a runtime-sized array.
    pub(crate) stored: Stored,
    pub(crate) stored_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Numbers(Numbers),
    /// With no `length`, it is runtime-sized.
    Array {
        element: Box<Shape>,
        length: Option<usize>,
        stride: usize,
    },
    Struct {
        members: Vec<Member>,
        bytes: usize,
    },
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbers {
    pub(crate) scalar: Scalar,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) atomic: bool,
    /// Of an integer of 8 or 16 bits, its least and its greatest value.
    pub(crate) limits: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) offset: usize,
    pub(crate) binding: Option<Binding>,
    pub(crate) shape: Shape,
}

impl Numbers {
    pub(crate) fn count(self) -> usize {
        self.rows * self.columns
    }

    /// How many lists enclose a number of it.
    pub(crate) fn depth(self) -> usize {
        usize::from(self.rows > 1) + usize::from(self.columns > 1)
    }
}

impl Shape {
    /// The shape of a type, or of what it points to.
    pub(crate) fn of(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        let (name, inner) = (module.to_ctx().type_to_string(ty), &module.types[ty].inner);
        let unsupported = || format!("the type `{name}` is not supported");
        let layout = Layout::of(module, inner).ok_or_else(unsupported)?;
        let numbers = |rows, columns| {
            let atomic = matches!(inner, TypeInner::Atomic(_));
            Form::Numbers(Numbers {
                scalar: layout.scalar(0).0,
                rows,
                columns,
                atomic,
                limits: None,
            })
        };
        let form = match *inner {
            TypeInner::Pointer { base, .. } => return Self::of(module, base),
            TypeInner::Scalar(_) | TypeInner::Atomic(_) => numbers(1, 1),
            TypeInner::Vector { size, .. } => numbers(size as usize, 1),
            TypeInner::Matrix { columns, rows, .. } => numbers(rows as usize, columns as usize),
            TypeInner::Array { base, size, stride } => Form::Array {
                element: Box::new(Self::of(module, base)?),
                length: fixed_length(size),
                stride: stride as usize,
            },
            TypeInner::Struct { ref members, span } => {
                let member = |(index, member): (usize, &naga::StructMember)| {
                    Ok(Member {
                        name: member.name.clone().unwrap_or_else(|| format!("member{index}")),
                        offset: member.offset as usize,
                        binding: member.binding.clone(),
                        shape: Self::of(module, member.ty)?,
                    })
                };
                let members = members.iter().enumerate().map(member);
                let members = members.collect::<Result<_, String>>()?;
                Form::Struct { members, bytes: span as usize }
            }
            _ => return Err(unsupported()),
        };
        let shape = Self { name, form, layout, stored: Stored::of(module, inner), stored_bytes: 0 };
        Ok(Self { stored_bytes: shape.bytes(1), ..shape })
    }

    /// Takes on the layout that SPIR-V declares.
    pub(crate) fn store_as(&mut self, stored: &Stored) {
        if self.stored == *stored {
            return;
        }
        self.stored_bytes = match (stored.tail(), stored, &self.form) {
            (Some((offset, stride)), ..) => offset + stride,
            (_, Stored::Repeated { length: Some(length), stride, .. }, Form::Array { .. }) => {
                length * stride
            }
            _ => stored.end(0),
        };
        self.stored = stored.clone();
        let parts: Vec<_> = match &mut self.form {
            Form::Numbers(numbers) => {
                return stored.scalars(0, &mut |scalar, _| numbers.limits = limits(scalar));
            }
            Form::Array { element, .. } => vec![&mut **element],
            Form::Struct { members, .. } => {
                members.iter_mut().map(|member| &mut member.shape).collect()
            }
        };
        for (index, part) in parts.into_iter().enumerate() {
            stored.part(index).into_iter().for_each(|(_, stored)| part.store_as(stored));
        }
    }

    pub(crate) fn members(&self) -> &[Member] {
        match &self.form {
            Form::Struct { members, .. } => members,
            _ => &[],
        }
    }

    pub(crate) fn has_member(&self, name: &str) -> bool {
        self.members().iter().any(|member| member.name == name)
    }

    /// Refuses the first of `names`, which are below `key`, that is no member.
    pub(crate) fn check_members<'a>(
        &self,
        mut names: impl Iterator<Item = &'a String>,
        key: &Key,
    ) -> Result<(), Error> {
        let Some(stray) = names.find(|name| !self.has_member(name)) else { return Ok(()) };
        let known: Vec<_> = self.members().iter().map(|member| member.name.as_str()).collect();
        Err(key.with(stray).error(unknown_name("member", stray, &known)))
    }

    /// How many scalars it holds, apart from those of a runtime-sized array.
    pub(crate) fn scalars(&self) -> usize {
        self.layout.count()
    }

    /// The element and the stride of the runtime-sized array that it is, or ends with.
    pub(crate) fn tail(&self) -> Option<(&Self, usize)> {
        match &self.form {
            Form::Array { element, length: None, stride } => Some((element, *stride)),
            _ => self.members().last()?.shape.tail(),
        }
    }

    /// How many bytes it takes, with `length` elements in its runtime-sized array.
    pub(crate) fn bytes(&self, length: usize) -> usize {
        match &self.form {
            Form::Numbers(_) => self.layout.end(),
            Form::Array { length: fixed, stride, .. } => {
                fixed.unwrap_or(length).saturating_mul(*stride)
            }
            Form::Struct { members, bytes } => match members.last() {
                Some(last) if self.tail().is_some() => {
                    last.shape.bytes(length).saturating_add(last.offset)
                }
                _ => *bytes,
            },
        }
    }

    /// The length of its runtime-sized array at which it holds exactly `scalars`.
    pub(crate) fn length_for(&self, scalars: usize) -> Option<usize> {
        let rest = scalars.checked_sub(self.scalars())?;
        match self.tail() {
            Some((element, _)) => {
                (rest > 0 && rest % element.scalars() == 0).then(|| rest / element.scalars())
            }
            None => (rest == 0).then_some(0),
        }
    }

    /// Where the scalar at a byte lies, if it were in the first element of each array.
    pub(crate) fn in_first_elements(&self, byte: usize) -> usize {
        match &self.form {
            Form::Numbers(_) => byte,
            Form::Array { element, stride, .. } => element.in_first_elements(byte % stride),
            Form::Struct { members, .. } => match members.iter().rfind(|it| it.offset <= byte) {
                Some(it) => it.offset + it.shape.in_first_elements(byte - it.offset),
                None => byte,
            },
        }
    }

    /// The layout of `scalars` values of it.
    pub(crate) fn layout_for(&self, scalars: usize) -> Layout {
        self.layout.clone().fitted(self.bytes(self.length_for(scalars).unwrap_or(0)))
    }

    /// A value as it lies in a buffer. Padding is zero.
    pub(crate) fn pack(&self, values: &[f64]) -> Vec<u8> {
        // A binding is never smaller than its type with one element, and is copied in whole words.
        let least = match self.form {
            Form::Struct { bytes, .. } => bytes,
            _ => 0,
        };
        let needed = self.bytes(self.length_for(values.len()).unwrap_or(0));
        let mut bytes = self.layout_for(values.len()).encode(values.iter().copied());
        bytes.resize(needed.max(least).next_multiple_of(4), 0);
        bytes
    }

    /// The value in a buffer.
    pub(crate) fn unpack(&self, bytes: &[u8]) -> Vec<f64> {
        self.layout.clone().fitted(bytes.len()).decode(bytes).to_vec()
    }
}

/// An array's length, in a module whose overrides are resolved.
pub(crate) fn fixed_length(size: ArraySize) -> Option<usize> {
    match size {
        ArraySize::Constant(length) => Some(length.get() as usize),
        ArraySize::Pending(_) | ArraySize::Dynamic => None,
    }
}

/// The least and the greatest value of an integer of 8 or 16 bits.
pub(crate) fn limits(naga::Scalar { kind, width }: naga::Scalar) -> Option<[f64; 2]> {
    let count = 256_f64.powi(width.into());
    match kind {
        naga::ScalarKind::Uint if width < 4 => Some([0.0, count - 1.0]),
        naga::ScalarKind::Sint if width < 4 => Some([-count / 2.0, count / 2.0 - 1.0]),
        _ => None,
    }
}

/// Refuses a value that lies outside those.
pub(crate) fn check_limits(limits: Option<[f64; 2]>, value: f64) -> Result<(), String> {
    match limits.filter(|&[low, high]| !(low..=high).contains(&value)) {
        Some([low, high]) => Err(format!("{value} is not a whole number from {low} to {high}")),
        None => Ok(()),
    }
}

/// The nearest value of a type.
pub(crate) fn rounded(scalar: Scalar, value: f64) -> f64 {
    match scalar {
        Scalar::Bool => (value != 0.0).into(),
        Scalar::I32 => (value.round() as i32).into(),
        Scalar::U32 => (value.round() as u32).into(),
        Scalar::F16 => f16::from_f64(value).into(),
        Scalar::F32 => (value as f32).into(),
    }
}

/// The nearest value of a type, if `value` is one that a user may mean by it.
pub(crate) fn checked(scalar: Scalar, value: f64) -> Result<f64, String> {
    let nearest = rounded(scalar, value);
    let (fits, wanted) = match scalar {
        Scalar::Bool => (nearest == value, "true or false"),
        Scalar::I32 => (nearest == value, "a whole number that fits an i32"),
        Scalar::U32 => (nearest == value, "a whole number from 0 to 4294967295"),
        Scalar::F16 => (nearest.is_finite() == value.is_finite(), "within an f16's ±65504"),
        Scalar::F32 => (nearest.is_finite() == value.is_finite(), "within the range of an f32"),
    };
    if fits { Ok(nearest) } else { Err(format!("{value} is not {wanted}")) }
}
