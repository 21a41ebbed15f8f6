//! Constants. Those that a host may specialise get their values first, so that they can set sizes.

use std::rc::Rc;

use half::f16;
use naga::{Literal, Scalar, ScalarKind};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op, Word};

use super::OPEN_WORKGROUP_SIZE;
use super::binary::Instruction;
use super::index::Index;
use super::refusal::{Result, invalid, unsupported};
use super::support::check_decorations;
use super::types::{Declarations, Numbers, Ty};

#[derive(Clone, Debug)]
pub(super) struct Constant {
    pub ty: Ty,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// Of a scalar. Those past its width are 0.
    Bits(u32),
    Parts(Rc<[Constant]>),
    Zero,
    Undefined,
}

impl Constant {
    fn scalar(ty: Ty, bits: u32) -> Result<Self> {
        let unused = 32 - ty.numbers()?.bits();
        Ok(Self { ty, content: Content::Bits(bits << unused >> unused) })
    }

    pub(super) fn bits(&self) -> Option<u32> {
        match self.content {
            Content::Bits(bits) => Some(bits),
            Content::Zero => self.ty.length().is_none().then_some(0),
            _ => None,
        }
    }

    /// Those bits, as a signed integer of its width.
    pub(super) fn signed(&self) -> Option<i32> {
        let unused = 32 - self.ty.numbers().ok()?.bits();
        Some((self.bits()? << unused).cast_signed() >> unused)
    }

    pub(super) fn part(&self, index: u32) -> Result<Self> {
        match &self.content {
            Content::Parts(parts) => parts
                .get(index as usize)
                .cloned()
                .ok_or_else(|| invalid("a constant has no such part")),
            content => Ok(Self { ty: self.ty.part(index)?, content: content.clone() }),
        }
    }

    /// The components of a vector, or the scalar that it is.
    pub(super) fn components(&self) -> Result<Vec<Self>> {
        match self.ty.length() {
            Some(length) => (0..length).map(|index| self.part(index)).collect(),
            None => Ok(vec![self.clone()]),
        }
    }

    /// Of a scalar. naga takes none that is infinite or NaN.
    pub(super) fn literal(&self) -> Option<Literal> {
        let (bits, numbers) = (self.bits()?, self.ty.numbers().ok()?);
        Some(match numbers.carrier() {
            Scalar::BOOL => Literal::Bool(bits != 0),
            Scalar::I32 => Literal::I32(self.signed()?),
            Scalar::U32 => Literal::U32(bits),
            Scalar::F16 => Literal::F16(f16::from_bits(bits as u16)),
            _ => Literal::F32(f32::from_bits(bits)),
        })
    }

    pub(super) fn number(&self) -> Option<f64> {
        Some(match self.literal()? {
            Literal::I32(value) => value.into(),
            Literal::F16(value) => value.into(),
            Literal::F32(value) => value.into(),
            _ => self.bits()?.into(),
        })
    }

    /// All its scalars, unless one is undefined or a boolean.
    pub(super) fn numbers(&self) -> Option<Vec<f64>> {
        if self.ty.length().is_none() {
            return self
                .number()
                .filter(|_| self.ty.numbers().is_ok_and(|it| it != Numbers::BOOL))
                .map(|it| vec![it]);
        }
        Some(
            self.components().ok()?.iter().map(Self::numbers).collect::<Option<Vec<_>>>()?.concat(),
        )
    }

    /// The nearest value of a scalar type.
    pub(super) fn of_number(numbers: Numbers, number: f64) -> Self {
        let bits = match (numbers.scalar.kind, numbers.scalar.width) {
            (ScalarKind::Float, 2) => f16::from_f64(number).to_bits().into(),
            (ScalarKind::Float, _) => (number as f32).to_bits(),
            _ => number as i64 as u32 & u32::MAX >> (32 - numbers.bits()),
        };
        Self { ty: numbers.times(1).into(), content: Content::Bits(bits) }
    }
}

/// The specialisation constants that a case may set, each with its name.
///
/// `local_size_x_id` declares a second one under the same number. A host sets both, so the one with a
/// name stands for both.
pub(super) fn settable<'a>(index: &Index<'a>) -> Vec<(String, &'a Instruction)> {
    let mut declared: Vec<_> = (index.header.iter())
        .filter(|it| {
            matches!(it.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
        })
        .filter_map(|&it| Some((spec_id(index, it)?, index.name((it.at(1), None)), it)))
        .collect();
    declared.sort_by_key(|(number, name, _)| (*number, name.is_none()));
    declared.dedup_by_key(|(number, ..)| *number);
    let unnamed =
        |number: Word, id: Word| match workgroup_sides(index).iter().position(|&it| it == id) {
            Some(axis) => format!("local_size_{}", ["x", "y", "z"][axis % 3]),
            None => format!("constant{number}"),
        };
    let named = |(number, name, it): (_, Option<_>, &'a Instruction)| {
        (name.unwrap_or_else(|| unnamed(number, it.at(1))), it)
    };
    declared.into_iter().map(named).collect()
}

/// Whether it is a `local_size_x_id` with no size beside it. glslang writes 1 then, which would hide every race.
pub(super) fn is_left_to_the_host(name: &str, constant: &Instruction) -> bool {
    name == OPEN_WORKGROUP_SIZE.0 && constant.at(2) == 1
}

fn spec_id(index: &Index, constant: &Instruction) -> Option<Word> {
    index.decoration((constant.at(1), None), Decoration::SpecId)
}

/// The constant that is the `WorkgroupSize` builtin, which overrides every execution mode.
pub(super) fn workgroup_size<'a>(index: &Index<'a>) -> Option<&'a Instruction> {
    let composites = index.all(Op::ConstantComposite).chain(index.all(Op::SpecConstantComposite));
    let builtin = |it: &Instruction| index.decoration((it.at(1), None), Decoration::BuiltIn);
    composites.into_iter().find(|it| builtin(it) == Some(BuiltIn::WorkgroupSize as Word))
}

fn workgroup_sides(index: &Index) -> Vec<Word> {
    let modes =
        index.all(Op::ExecutionModeId).filter(|it| it.at(1) == ExecutionMode::LocalSizeId as Word);
    workgroup_size(index).into_iter().chain(modes).flat_map(|it| it.from(2)).copied().collect()
}

impl Declarations<'_> {
    /// None if the id is not that of a constant.
    pub(super) fn try_constant(&mut self, id: Word) -> Result<Option<Constant>> {
        let is_constant = |it: &Instruction| !matches!(it.op, Op::Variable | Op::FunctionParameter);
        self.index.find(id).filter(|it| is_constant(it)).map(|_| self.constant(id)).transpose()
    }

    pub(super) fn constant(&mut self, id: Word) -> Result<Constant> {
        if let Some(known) = self.constants.get(&id) {
            return Ok(known.clone());
        }
        check_decorations(self.index, (id, None))?;
        let constant = self.read_constant(self.index.get(id)?)?;
        self.constants.insert(id, constant.clone());
        Ok(constant)
    }

    fn parts(&mut self, whole: &Instruction, ids: &[Word]) -> Result<Vec<Constant>> {
        ids.iter().map(|&id| self.constant(self.index.part_of(whole, id)?)).collect()
    }

    fn read_constant(&mut self, it: &Instruction) -> Result<Constant> {
        let ty = self.ty(self.index.part_of(it, it.at(0))?)?;
        let settable = spec_id(self.index, it).and_then(|number| {
            settable(self.index).into_iter().find(|(_, it)| spec_id(self.index, it) == Some(number))
        });
        if let Some(&Some(number)) = settable.as_ref().and_then(|(name, _)| self.given.get(name)) {
            return Ok(Constant::of_number(ty.numbers()?, number));
        }
        if settable.as_ref().is_some_and(|(name, it)| is_left_to_the_host(name, it)) {
            return Ok(Constant::of_number(ty.numbers()?, OPEN_WORKGROUP_SIZE.1.into()));
        }
        let it = settable.map_or(it, |(_, named)| named);
        let content = match it.op {
            Op::Constant | Op::SpecConstant => return Constant::scalar(ty, it.at(2)),
            Op::ConstantTrue | Op::SpecConstantTrue => Content::Bits(1),
            Op::ConstantFalse | Op::SpecConstantFalse => Content::Bits(0),
            Op::ConstantNull => Content::Zero,
            Op::Undef => Content::Undefined,
            Op::ConstantComposite | Op::SpecConstantComposite => {
                Content::Parts(self.parts(it, it.from(2))?.into())
            }
            Op::SpecConstantOp => return self.derived(it, ty),
            _ => return Err(unsupported(it.name())),
        };
        Ok(Constant { ty, content })
    }

    fn derived(&mut self, it: &Instruction, ty: Ty) -> Result<Constant> {
        let op = Op::from_u32(it.at(2)).unwrap_or(Op::Nop);
        let count = match op {
            Op::CompositeExtract => 1,
            Op::CompositeInsert | Op::VectorShuffle => 2,
            _ => usize::MAX,
        };
        let (ids, indices) = it.from(3).split_at(count.min(it.from(3).len()));
        let operands = self.parts(it, ids)?;
        let parts: Vec<_> = match (op, &operands[..]) {
            (Op::CompositeExtract, [whole]) => {
                return indices.iter().try_fold(whole.clone(), |whole, &index| whole.part(index));
            }
            (Op::CompositeInsert, [new, whole]) => return inserted(whole, indices, new),
            (Op::VectorShuffle, [first, second]) => {
                let both = [first.components()?, second.components()?].concat();
                let undefined = Constant { ty: ty.part(0)?, content: Content::Undefined };
                indices
                    .iter()
                    .map(|&at| both.get(at as usize).unwrap_or(&undefined).clone())
                    .collect()
            }
            _ if ty.length().is_none() => return computed(op, ty.numbers()?, &operands),
            _ => {
                let component = |index| {
                    let own = operands
                        .iter()
                        .map(|it| it.ty.length().map_or(Ok(it.clone()), |_| it.part(index)));
                    computed(op, ty.numbers()?, &own.collect::<Result<Vec<_>>>()?)
                };
                (0..ty.numbers()?.rows).map(component).collect::<Result<_>>()?
            }
        };
        Ok(Constant { ty, content: Content::Parts(parts.into()) })
    }
}

fn inserted(whole: &Constant, indices: &[Word], new: &Constant) -> Result<Constant> {
    let Some((&index, inner)) = indices.split_first() else { return Ok(new.clone()) };
    let (mut parts, part) = (whole.components()?, inserted(&whole.part(index)?, inner, new)?);
    parts.iter_mut().skip(index as usize).take(1).for_each(|old| *old = part.clone());
    Ok(Constant { ty: whole.ty.clone(), content: Content::Parts(parts.into()) })
}

/// One scalar of an `OpSpecConstantOp`. A division by zero and the like give what is undefined.
fn computed(op: Op, numbers: Numbers, operands: &[Constant]) -> Result<Constant> {
    let undefined = Constant { ty: numbers.times(1).into(), content: Content::Undefined };
    let operand = |at: usize| operands.get(at).or(operands.first()).unwrap_or(&undefined);
    if op == Op::Select {
        return Ok(operand(0)
            .bits()
            .map_or(&undefined, |it| operand(if it == 0 { 2 } else { 1 }))
            .clone());
    }
    let unsigned = operand(0).bits().zip(operand(1).bits());
    let Some(((a, b), (i, j))) = unsigned.zip(operand(0).signed().zip(operand(1).signed())) else {
        return Ok(undefined);
    };
    let ([a, b], [i, j]) = ([a, b].map(i64::from), [i, j].map(i64::from));
    let (is_shift, is_natural) = (b < numbers.bits().into(), i >= 0 && j > 0);
    let whole = match op {
        Op::UConvert => Some(a),
        Op::SConvert => Some(i),
        Op::FConvert | Op::QuantizeToF16 => {
            let number = operand(0).number().unwrap_or(f64::NAN);
            let number = if op == Op::FConvert { number } else { f16::from_f64(number).into() };
            return Ok(Constant::of_number(numbers, number));
        }
        Op::SNegate => Some(-i),
        Op::Not => Some(!a),
        Op::LogicalNot => Some(a ^ 1),
        Op::IAdd => Some(a + b),
        Op::ISub => Some(a - b),
        Op::IMul => Some(i * j),
        Op::UDiv => a.checked_div(b),
        Op::UMod => a.checked_rem(b),
        Op::SDiv => i.checked_div(j),
        Op::SRem | Op::SMod => is_natural.then(|| i % j),
        Op::ShiftLeftLogical => is_shift.then(|| a << b),
        Op::ShiftRightLogical => is_shift.then(|| a >> b),
        Op::ShiftRightArithmetic => is_shift.then(|| i >> b),
        Op::BitwiseAnd | Op::LogicalAnd => Some(a & b),
        Op::BitwiseOr | Op::LogicalOr => Some(a | b),
        Op::BitwiseXor => Some(a ^ b),
        Op::IEqual | Op::LogicalEqual => Some((a == b).into()),
        Op::INotEqual | Op::LogicalNotEqual => Some((a != b).into()),
        Op::ULessThan => Some((a < b).into()),
        Op::ULessThanEqual => Some((a <= b).into()),
        Op::UGreaterThan => Some((a > b).into()),
        Op::UGreaterThanEqual => Some((a >= b).into()),
        Op::SLessThan => Some((i < j).into()),
        Op::SLessThanEqual => Some((i <= j).into()),
        Op::SGreaterThan => Some((i > j).into()),
        Op::SGreaterThanEqual => Some((i >= j).into()),
        _ => return Err(unsupported(format!("`Op{op:?}` of specialisation constants"))),
    };
    whole.map_or(Ok(undefined.clone()), |whole| Constant::scalar(undefined.ty, whole as u32))
}
