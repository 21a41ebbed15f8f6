//! SPIR-V's types.

use std::collections::HashMap;
use std::rc::Rc;

use naga::{Scalar, ScalarKind};
use spirv::{Dim, ImageFormat, Op, StorageClass, Word};

use super::Given;
use super::binary::Instruction;
use super::constants::Constant;
use super::index::Index;
use super::refusal::{Refusal, Result, instead, invalid, unsupported};
use super::support::check_decorations;

/// Far more than a buffer may hold.
const MAX_SCALARS: u64 = 1 << 27;

pub(super) type Ty = Rc<Type>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Void,
    Numbers(Numbers),
    /// With no length, it is runtime-sized.
    Array {
        id: Word,
        element: Ty,
        length: Option<u32>,
    },
    Struct {
        id: Word,
        members: Vec<Ty>,
    },
    Image(Image),
    Sampler,
    /// An image with its sampler, such as a `sampler2D`.
    Combined(Image),
    /// A block may hold it, as so many words, as long as nothing computes with it.
    Foreign {
        what: &'static str,
        words: u32,
    },
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Numbers {
    /// An integer's width may be 1 or 2.
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Image {
    pub kind: ScalarKind,
    pub dim: Dim,
    pub is_depth: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// Of a storage image.
    pub format: Option<ImageFormat>,
}

impl Numbers {
    pub(super) const BOOL: Self = Self::one(Scalar::BOOL);
    pub(super) const U32: Self = Self::one(Scalar::U32);
    pub(super) const I32: Self = Self::one(Scalar::I32);
    pub(super) const F32: Self = Self::one(Scalar::F32);

    pub(super) const fn one(scalar: Scalar) -> Self {
        Self { scalar, rows: 1, columns: 1 }
    }

    pub(super) const fn times(self, rows: u32) -> Self {
        Self { rows, columns: 1, ..self }
    }

    pub(super) const fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub(super) fn bits(self) -> u32 {
        8 * u32::from(self.scalar.width)
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self.scalar.kind, ScalarKind::Sint | ScalarKind::Uint)
    }

    /// Whether it is an integer of 8 or 16 bits. That rides in one of 32, extended by its own sign.
    pub(super) fn is_narrow(self) -> bool {
        self.is_integer() && self.bits() < 32
    }

    /// The scalar that it is in the module.
    pub(super) fn carrier(self) -> Scalar {
        Scalar { width: if self.is_narrow() { 4 } else { self.scalar.width }, ..self.scalar }
    }
}

impl From<Numbers> for Ty {
    fn from(numbers: Numbers) -> Self {
        Self::new(Type::Numbers(numbers))
    }
}

impl Type {
    pub(super) fn numbers(&self) -> Result<Numbers> {
        match *self {
            Self::Numbers(numbers) => Ok(numbers),
            _ => Err(self.refusal().unwrap_or_else(|| invalid("an operand is no number"))),
        }
    }

    /// Why no value can have this type.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let Self::Foreign { what, .. } = self else { return None };
        Some(unsupported(what))
    }

    /// How many components, columns, elements or members it has, if that is fixed.
    pub(super) fn length(&self) -> Option<u32> {
        match *self {
            Self::Numbers(Numbers { rows: 1, .. }) => None,
            Self::Numbers(Numbers { rows, columns: 1, .. }) => Some(rows),
            Self::Numbers(Numbers { columns, .. }) => Some(columns),
            Self::Array { length, .. } => length,
            Self::Struct { ref members, .. } => Some(members.len() as u32),
            _ => None,
        }
    }

    /// The type of one of those.
    pub(super) fn part(&self, index: u32) -> Result<Ty> {
        match self {
            Self::Numbers(vector @ Numbers { rows: 2.., columns: 1, .. }) => {
                Ok(vector.times(1).into())
            }
            Self::Numbers(matrix @ Numbers { columns: 2.., .. }) => {
                Ok(matrix.times(matrix.rows).into())
            }
            Self::Array { element, .. } => Ok(element.clone()),
            Self::Struct { members, .. } if (index as usize) < members.len() => {
                Ok(members[index as usize].clone())
            }
            _ => Err(self.refusal().unwrap_or_else(|| invalid("an index leads to no part"))),
        }
    }

    /// What is left of it inside all its arrays.
    pub(super) fn innermost(&self) -> &Self {
        match self {
            Self::Array { element, .. } => element.innermost(),
            other => other,
        }
    }

    /// How many locations some inputs or outputs take together.
    pub(super) fn locations(all: &[Ty]) -> u32 {
        let own = |ty: &Ty| match &**ty {
            Self::Numbers(numbers) => numbers.columns,
            Self::Array { element, length, .. } => {
                Self::locations(std::slice::from_ref(element)).saturating_mul(length.unwrap_or(1))
            }
            Self::Struct { members, .. } => Self::locations(members),
            _ => 1,
        };
        all.iter().map(own).fold(0, u32::saturating_add)
    }

    /// Whether it is an image, a sampler or an array of them.
    pub(super) fn is_handle(&self) -> bool {
        matches!(self.innermost(), Self::Image(_) | Self::Sampler | Self::Combined(_))
    }

    fn scalars(&self) -> u64 {
        match self {
            Self::Array { element, length, .. } => {
                element.scalars() * u64::from(length.unwrap_or(1))
            }
            Self::Struct { members, .. } => members.iter().map(|member| member.scalars()).sum(),
            _ => 1,
        }
    }
}

/// The types and the constants that have been asked for. Each may depend on the other.
pub(super) struct Declarations<'a> {
    pub index: &'a Index<'a>,
    pub given: &'a Given,
    pub types: HashMap<Word, Ty>,
    pub constants: HashMap<Word, Constant>,
}

impl Declarations<'_> {
    pub(super) fn ty(&mut self, id: Word) -> Result<Ty> {
        if let Some(known) = self.types.get(&id) {
            return Ok(known.clone());
        }
        check_decorations(self.index, (id, None))?;
        let ty = Ty::new(self.read_type(self.index.get(id)?)?);
        if ty.scalars() > MAX_SCALARS {
            return Err(Refusal::new(format!("a type holds more than {MAX_SCALARS} values")));
        }
        self.types.insert(id, ty.clone());
        Ok(ty)
    }

    /// The class and the pointee of a type, if it is a pointer to a variable.
    pub(super) fn pointer_type(&mut self, id: Word) -> Result<Option<(StorageClass, Ty)>> {
        let it = self.index.get(id)?;
        match StorageClass::from_u32(it.at(1)).filter(|_| it.op == Op::TypePointer) {
            None | Some(StorageClass::PhysicalStorageBuffer) => Ok(None),
            Some(class) => Ok(Some((class, self.ty(it.at(2))?))),
        }
    }

    fn part_type(&mut self, whole: &Instruction, id: Word) -> Result<Ty> {
        // A buffer's address may be declared after the struct that holds it.
        let is_address = self.index.get(id)?.op == Op::TypeForwardPointer;
        self.ty(if is_address { id } else { self.index.part_of(whole, id)? })
    }

    fn read_type(&mut self, it: &Instruction) -> Result<Type> {
        let number = |kind| Type::Numbers(Numbers::one(Scalar { kind, width: it.at(1) as u8 / 8 }));
        let foreign = |what| Type::Foreign { what, words: 2 };
        Ok(match (it.op, it.from(1)) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Numbers(Numbers::BOOL),
            (Op::TypeInt, [8 | 16 | 32, 0]) => number(ScalarKind::Uint),
            (Op::TypeInt, [8 | 16 | 32, _]) => number(ScalarKind::Sint),
            (Op::TypeInt, [64, _]) => foreign("a 64-bit integer"),
            (Op::TypeFloat, [16 | 32]) => number(ScalarKind::Float),
            (Op::TypeFloat, [64]) => foreign("a `double`"),
            (Op::TypeFloat, _) => return Err(unsupported("a `bfloat16_t` or a float of 8 bits")),
            (Op::TypeVector | Op::TypeMatrix, &[part, count @ 2..=4]) => {
                match (it.op, &*self.part_type(it, part)?) {
                    (_, &Type::Foreign { what, words }) => {
                        Type::Foreign { what, words: words * count }
                    }
                    (Op::TypeVector, Type::Numbers(one @ Numbers { rows: 1, .. })) => {
                        Type::Numbers(one.times(count))
                    }
                    (
                        Op::TypeMatrix,
                        &Type::Numbers(column @ Numbers { rows: 2.., columns: 1, .. }),
                    ) => Type::Numbers(Numbers { columns: count, ..column }),
                    _ => return Err(invalid("a vector or a matrix has parts of a wrong type")),
                }
            }
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                let length = length.first().map(|&id| self.array_length(it, id)).transpose()?;
                Type::Array { id: it.at(0), element: self.part_type(it, element)?, length }
            }
            (Op::TypeStruct, members) => {
                let member = |(index, &member)| {
                    check_decorations(self.index, (it.at(0), Some(index)))?;
                    self.part_type(it, member)
                };
                let members: Vec<_> = (0..).zip(members).map(member).collect::<Result<_>>()?;
                if members.iter().any(|member| member.is_handle()) {
                    let construct = "a struct that holds a sampler or a texture";
                    return Err(instead(construct, "make that a uniform of its own"));
                }
                Type::Struct { id: it.at(0), members }
            }
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeImage, _) => Type::Image(self.image_type(it)?),
            (Op::TypeSampledImage, &[image]) => match *self.part_type(it, image)? {
                Type::Image(image) => Type::Combined(image),
                _ => return Err(invalid("a sampled image has no image")),
            },
            (Op::TypeForwardPointer, _) => foreign("a buffer's address"),
            (Op::TypePointer, &[class, _])
                if class == StorageClass::PhysicalStorageBuffer as Word =>
            {
                foreign("a buffer's address")
            }
            (Op::TypePointer, _) => return Err(unsupported("a pointer that is chosen or stored")),
            (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, _) => {
                return Err(unsupported("a cooperative matrix"));
            }
            (Op::TypeRayQueryKHR | Op::TypeAccelerationStructureKHR, _) => {
                return Err(unsupported("a ray query"));
            }
            _ => return Err(unsupported(format!("the type of {}", it.name()))),
        })
    }

    fn array_length(&mut self, array: &Instruction, id: Word) -> Result<u32> {
        let length = self.constant(self.index.part_of(array, id)?)?.bits();
        length.filter(|&length| length > 0).ok_or_else(|| {
            Refusal::new("the specialisation constants leave an array with no length")
        })
    }

    fn image_type(&mut self, it: &Instruction) -> Result<Image> {
        const STORAGE: Word = 2;
        let kind = self.part_type(it, it.at(1))?.numbers()?.scalar.kind;
        let (dim, format) = Dim::from_u32(it.at(2))
            .zip(ImageFormat::from_u32(it.at(7)))
            .ok_or_else(|| unsupported("this kind of image"))?;
        let format = (it.at(6) == STORAGE && dim != Dim::DimSubpassData).then_some(format);
        let [is_depth, is_arrayed, is_multisampled] = [3, 4, 5].map(|at| it.at(at) == 1);
        Ok(Image { kind, dim, is_depth, is_arrayed, is_multisampled, format })
    }
}
