//! The two layouts of a type: the module's, which is WGSL's, and the one that the binary declares.

use std::num::NonZeroU32;

use lantern_ir::{Stored, add_type};
use naga::proc::Alignment;
use naga::{ArraySize, Handle, Scalar, Span, StructMember, TypeInner, VectorSize};
use spirv::{Decoration, Word};

use super::index::{Index, Target};
use super::reader::Reader;
use super::refusal::{Refusal, Result, invalid, unsupported};
use super::types::{Numbers, Ty, Type};

/// What a uniform buffer aligns its arrays and structs to.
const UNIFORM_ALIGNMENT: Alignment = Alignment::MIN_UNIFORM;

/// Where a type lies.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Placement {
    pub is_uniform: bool,
    /// For each integer that an atomic works on, the members that lead to it.
    pub atomics: Vec<Vec<u32>>,
}

impl Placement {
    fn of_member(&self, member: u32) -> Self {
        let inner = self.atomics.iter().filter_map(|path| path.strip_prefix(&[member]));
        Self { atomics: inner.map(Into::into).collect(), ..*self }
    }
}

pub(super) fn vector_size(count: u32) -> VectorSize {
    match count {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

impl Reader<'_> {
    pub(super) fn numbers_type(&mut self, numbers: Numbers) -> Handle<naga::Type> {
        let (scalar, [rows, columns]) =
            (numbers.carrier(), [numbers.rows, numbers.columns].map(vector_size));
        let inner = match numbers {
            Numbers { rows: 1, .. } => TypeInner::Scalar(scalar),
            Numbers { columns: 1, .. } => TypeInner::Vector { size: rows, scalar },
            _ => TypeInner::Matrix { columns, rows, scalar },
        };
        add_type(&mut self.module, inner)
    }

    /// The module's type for a value, which is in no buffer.
    pub(super) fn value_type(&mut self, ty: &Ty) -> Result<Handle<naga::Type>> {
        self.placed_type(ty, &Placement::default())
    }

    pub(super) fn placed_type(
        &mut self,
        ty: &Ty,
        placement: &Placement,
    ) -> Result<Handle<naga::Type>> {
        match **ty {
            Type::Numbers(numbers) if placement.atomics.is_empty() => {
                Ok(self.numbers_type(numbers))
            }
            Type::Numbers(Numbers { scalar, rows, .. }) => {
                let atomic = add_type(&mut self.module, TypeInner::Atomic(scalar));
                if rows == 1 { Ok(atomic) } else { self.array_type(atomic, Some(rows), placement) }
            }
            Type::Foreign { words, .. } => {
                let word = self.numbers_type(Numbers::U32);
                self.array_type(word, Some(words), placement)
            }
            Type::Array { ref element, length, .. } => {
                let element = self.placed_type(element, placement)?;
                self.array_type(element, length, placement)
            }
            Type::Struct { id, ref members } => {
                let key = (id, placement.clone());
                if let Some(&known) = self.structs.get(&key) {
                    return Ok(known);
                }
                let member = |(index, member)| {
                    let (name, binding) = (self.index.name((id, Some(index))), None);
                    let ty = self.placed_type(member, &placement.of_member(index))?;
                    Ok(StructMember { name, ty, binding, offset: 0 })
                };
                let members = (0..).zip(members).map(member).collect::<Result<_>>()?;
                let ty = self.struct_type(self.index.name((id, None)), members, placement)?;
                Ok(*self.structs.entry(key).or_insert(ty))
            }
            _ => Err(unsupported("a texture or a sampler that is chosen or stored")),
        }
    }

    /// Its size and its alignment there.
    fn measure(
        &mut self,
        ty: Handle<naga::Type>,
        placement: &Placement,
    ) -> Result<(u32, Alignment)> {
        self.layouter
            .update(self.module.to_ctx())
            .map_err(|cause| Refusal::new(cause.inner.to_string()))?;
        let (layout, inner) = (self.layouter[ty], &self.module.types[ty].inner);
        let is_padded = placement.is_uniform
            && matches!(inner, TypeInner::Array { .. } | TypeInner::Struct { .. });
        let alignment =
            if is_padded { layout.alignment.max(UNIFORM_ALIGNMENT) } else { layout.alignment };
        Ok((if is_padded { alignment.round_up(layout.size) } else { layout.size }, alignment))
    }

    fn array_type(
        &mut self,
        base: Handle<naga::Type>,
        length: Option<u32>,
        placement: &Placement,
    ) -> Result<Handle<naga::Type>> {
        let (bytes, alignment) = self.measure(base, placement)?;
        let alignment =
            if placement.is_uniform { alignment.max(UNIFORM_ALIGNMENT) } else { alignment };
        let size = length.and_then(NonZeroU32::new).map_or(ArraySize::Dynamic, ArraySize::Constant);
        Ok(add_type(
            &mut self.module,
            TypeInner::Array { base, size, stride: alignment.round_up(bytes) },
        ))
    }

    /// Gives the members their offsets.
    pub(super) fn struct_type(
        &mut self,
        name: Option<String>,
        mut members: Vec<StructMember>,
        placement: &Placement,
    ) -> Result<Handle<naga::Type>> {
        let (mut end, mut widest) = (0_u32, Alignment::ONE);
        for member in &mut members {
            let (bytes, alignment) = self.measure(member.ty, placement)?;
            member.offset = alignment.round_up(end);
            (end, widest) = (member.offset + bytes, widest.max(alignment));
            if end > naga::valid::MAX_TYPE_SIZE {
                return Err(Refusal::new("a struct is too large"));
            }
        }
        let inner = TypeInner::Struct { members, span: widest.round_up(end) };
        Ok(self.module.types.insert(naga::Type { name, inner }, Span::UNDEFINED))
    }
}

/// The declared layout of a block, or of a part of one. `member` is the innermost that holds it.
pub(super) fn stored(index: &Index, ty: &Type, member: Target) -> Result<Stored> {
    let bytes = |target, decoration| {
        let bytes = index.decoration(target, decoration).map(|bytes: Word| bytes as usize);
        bytes.ok_or_else(|| invalid(format!("a block lacks the decoration `{decoration:?}`")))
    };
    Ok(match *ty {
        Type::Numbers(Numbers { scalar, rows, columns }) => {
            let scalar = if scalar == Scalar::BOOL { Scalar::U32 } else { scalar };
            let (one, width) = (Stored::Scalar(scalar), usize::from(scalar.width));
            let [rows, columns] = [rows, columns].map(|count| Some(count as usize));
            match (rows, columns, index.has(member, Decoration::RowMajor)) {
                (Some(1), ..) => one,
                (_, Some(1), _) => one.repeated(rows, width),
                (.., true) => one
                    .repeated(rows, bytes(member, Decoration::MatrixStride)?)
                    .repeated(columns, width),
                (.., false) => one
                    .repeated(rows, width)
                    .repeated(columns, bytes(member, Decoration::MatrixStride)?),
            }
        }
        Type::Foreign { words, .. } => {
            Stored::Scalar(Scalar::U32).repeated(Some(words as usize), 4)
        }
        Type::Array { id, ref element, length } => {
            // Each block of an array of blocks has a buffer of its own. Here they lie side by side.
            let element = stored(index, element, member)?;
            let stride = match member.1 {
                None => element.end(0).max(1).next_multiple_of(16),
                Some(_) => bytes((id, None), Decoration::ArrayStride)?,
            };
            if stride < element.end(0).max(1) {
                return Err(invalid("the elements of an array overlap"));
            }
            element.repeated(length.map(|length| length as usize), stride)
        }
        Type::Struct { id, ref members } => {
            let member = |(at, member): (u32, &Ty)| {
                Ok((
                    bytes((id, Some(at)), Decoration::Offset)?,
                    stored(index, member, (id, Some(at)))?,
                ))
            };
            Stored::Struct((0..).zip(members).map(member).collect::<Result<_>>()?)
        }
        _ => return Err(invalid("a block holds what is no number")),
    })
}
