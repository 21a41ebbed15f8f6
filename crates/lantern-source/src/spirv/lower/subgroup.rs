//! Subgroup and quad operations. WebGPU has the basic ones, and the rest are made of those.

use naga::BinaryOperator::{
    self as Binary, Add, And, Divide, Equal, Less, LessEqual, Modulo, ShiftRight, Subtract,
};
use naga::ScalarKind::{Float, Sint, Uint};
use naga::{
    BallotFindBitOrder, Block, CollectiveOperation as Collective, Direction, Expression,
    GatherMode, MathFunction as Math, Scalar, ScalarKind, Span, Statement,
    SubgroupOperation as Folding,
};
use spirv::{BuiltIn, GroupOperation, Op, Scope, Word};

use super::Body;
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::constants::Constant;
use crate::spirv::refusal::{Result, named, unsupported};
use crate::spirv::types::Numbers;

/// A bit for each invocation of a subgroup.
const BALLOT: Numbers = Numbers::U32.times(4);

/// What is folded, and the kind that it takes integers as if that matters. Booleans fold as bits.
fn folding(op: Op) -> Option<(Folding, Option<ScalarKind>)> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => (Folding::Add, None),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => (Folding::Mul, None),
        Op::GroupNonUniformFMin => (Folding::Min, None),
        Op::GroupNonUniformSMin => (Folding::Min, Some(Sint)),
        Op::GroupNonUniformUMin => (Folding::Min, Some(Uint)),
        Op::GroupNonUniformFMax => (Folding::Max, None),
        Op::GroupNonUniformSMax => (Folding::Max, Some(Sint)),
        Op::GroupNonUniformUMax => (Folding::Max, Some(Uint)),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (Folding::And, None),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (Folding::Or, None),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (Folding::Xor, None),
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn subgroup(&mut self, it: &Instruction) -> Result<Option<Data>> {
        let result = match (it.op, folding(it.op)) {
            (_, Some((folding, kind))) => self.fold_instruction(it, folding, kind)?,
            (Op::GroupNonUniformElect, _) => {
                let lane = self.builtin(BuiltIn::SubgroupLocalInvocationId)?;
                let first = self.fold(lane, Folding::Min, Collective::Reduce);
                self.binary(lane, Equal, first)
            }
            (Op::GroupNonUniformAll | Op::GroupNonUniformAny, _) => {
                let (vote, folding) = (
                    self.num(it.at(3))?,
                    if it.op == Op::GroupNonUniformAll { Folding::All } else { Folding::Any },
                );
                self.fold(vote, folding, Collective::Reduce)
            }
            (Op::GroupNonUniformAllEqual, _) => {
                let own = self.num(it.at(3))?;
                let first = self.gather(own, GatherMode::BroadcastFirst);
                let equal = self.binary(own, Equal, first);
                let vote = self.all(equal);
                self.fold(vote, Folding::All, Collective::Reduce)
            }
            _ => match self.gather_mode(it)? {
                Some(mode) => self.num(it.at(3)).map(|own| self.gather(own, mode))?,
                None => match self.on_ballots(it)? {
                    Some(result) => result,
                    None => return Ok(None),
                },
            },
        };
        let scope = self.known_word(it.at(2))?;
        if scope != Scope::Subgroup as Word {
            return Err(unsupported(format!(
                "{} with {}",
                it.name(),
                named("scope", scope, Scope::from_u32(scope))
            )));
        }
        self.as_result(it, result).map(Some)
    }

    fn unsigned(&mut self, id: Word) -> Result<Num> {
        let given = self.num(id)?;
        Ok(self.as_kind(given, Uint)?.typed(Numbers::U32))
    }

    fn gather_mode(&mut self, it: &Instruction) -> Result<Option<GatherMode>> {
        let lane = |body: &mut Self| body.builtin(BuiltIn::SubgroupLocalInvocationId);
        Ok(Some(match it.op {
            Op::GroupNonUniformBroadcastFirst => GatherMode::BroadcastFirst,
            // WebGPU's own broadcasts want a constant.
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => {
                GatherMode::Shuffle(self.unsigned(it.at(4))?.handle)
            }
            Op::GroupNonUniformShuffleXor => {
                GatherMode::ShuffleXor(self.unsigned(it.at(4))?.handle)
            }
            Op::GroupNonUniformShuffleUp => GatherMode::ShuffleUp(self.unsigned(it.at(4))?.handle),
            Op::GroupNonUniformShuffleDown => {
                GatherMode::ShuffleDown(self.unsigned(it.at(4))?.handle)
            }
            Op::GroupNonUniformQuadSwap => {
                GatherMode::QuadSwap(match self.known_word(it.at(4))? {
                    0 => Direction::X,
                    1 => Direction::Y,
                    _ => Direction::Diagonal,
                })
            }
            Op::GroupNonUniformQuadBroadcast => {
                let (lane, corner) = (lane(self)?, self.unsigned(it.at(4))?);
                let (first, corner) =
                    (self.with(lane, And, !3_u32), self.checked_index(corner, Some(4)));
                GatherMode::Shuffle(self.binary(first, Add, corner).handle)
            }
            Op::GroupNonUniformRotateKHR => {
                let (lane, step) = (lane(self)?, self.unsigned(it.at(4))?);
                let size = it.operands.get(5).map(|&cluster| self.unsigned(cluster));
                let size = size.unwrap_or_else(|| self.builtin(BuiltIn::SubgroupSize))?;
                let moved = self.binary(lane, Add, step);
                let [own, other] = [lane, moved].map(|it| self.binary(it, Modulo, size));
                let first = self.binary(lane, Subtract, own);
                GatherMode::Shuffle(self.binary(first, Add, other).handle)
            }
            _ => return Ok(None),
        }))
    }

    fn on_ballots(&mut self, it: &Instruction) -> Result<Option<Num>> {
        Ok(Some(match it.op {
            Op::GroupNonUniformBallot => self.num(it.at(3)).map(|vote| self.ballot(Some(vote)))?,
            Op::GroupNonUniformInverseBallot => {
                let (ballot, lane) =
                    (self.num(it.at(3))?, self.builtin(BuiltIn::SubgroupLocalInvocationId)?);
                self.has_bit(ballot, lane)
            }
            Op::GroupNonUniformBallotBitExtract => {
                let (ballot, lane) = (self.num(it.at(3))?, self.unsigned(it.at(4))?);
                self.has_bit(ballot, lane)
            }
            Op::GroupNonUniformBallotBitCount => {
                let (ballot, lane) =
                    (self.num(it.at(4))?, self.builtin(BuiltIn::SubgroupLocalInvocationId)?);
                let end = match GroupOperation::from_u32(it.at(3)) {
                    Some(GroupOperation::InclusiveScan) => self.with(lane, Add, 1),
                    Some(GroupOperation::ExclusiveScan) => lane,
                    _ => self.builtin(BuiltIn::SubgroupSize)?,
                };
                let counted = self.lanes_below(end)?;
                let counted = self.binary(ballot, And, counted);
                let (counts, ones) =
                    (self.math(Math::CountOneBits, &[counted]), self.number(BALLOT, 1));
                self.math(Math::Dot, &[counts, ones]).typed(Numbers::U32)
            }
            Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
                let order = if it.op == Op::GroupNonUniformBallotFindLSB {
                    BallotFindBitOrder::Lsb
                } else {
                    BallotFindBitOrder::Msb
                };
                let (ballot, size) = (self.num(it.at(3))?, self.builtin(BuiltIn::SubgroupSize)?);
                let lanes = self.lanes_below(size)?;
                let argument = self.binary(ballot, And, lanes).handle;
                self.collective(Numbers::U32, |result| Statement::SubgroupBallotFindBit {
                    order,
                    argument,
                    result,
                })
            }
            _ => return Ok(None),
        }))
    }

    fn collective(
        &mut self,
        ty: Numbers,
        statement: impl FnOnce(lantern_ir::Value) -> Statement,
    ) -> Num {
        let result = Expression::SubgroupOperationResult { ty: self.reader.numbers_type(ty) };
        Num { handle: self.giving(result, statement), ty }
    }

    pub(super) fn fold(&mut self, own: Num, op: Folding, collective_op: Collective) -> Num {
        self.collective(own.ty, |result| Statement::SubgroupCollectiveOperation {
            op,
            collective_op,
            argument: own.handle,
            result,
        })
    }

    fn gather(&mut self, own: Num, mode: GatherMode) -> Num {
        let carried =
            if own.ty.scalar == Scalar::BOOL { self.convert(own, Scalar::U32) } else { own };
        let gathered = self.collective(carried.ty, |result| Statement::SubgroupGather {
            mode,
            argument: carried.handle,
            result,
        });
        self.convert(gathered, own.ty.scalar)
    }

    fn ballot(&mut self, vote: Option<Num>) -> Num {
        let predicate = vote.map(|vote| vote.handle);
        let handle = self.giving(Expression::SubgroupBallotResult, |result| {
            Statement::SubgroupBallot { result, predicate }
        });
        Num { handle, ty: BALLOT }
    }

    fn has_bit(&mut self, ballot: Num, lane: Num) -> Num {
        let (index, place) = (self.with(lane, ShiftRight, 5).handle, self.with(lane, And, 31));
        let word = Num {
            handle: self.add(Expression::Access { base: ballot.handle, index }),
            ty: Numbers::U32,
        };
        let shifted = self.binary(word, ShiftRight, place);
        let bit = self.with(shifted, And, 1);
        self.with(bit, Equal, 1)
    }

    /// The ballot of the invocations before `end`.
    pub(super) fn lanes_below(&mut self, end: Num) -> Result<Num> {
        let words = [0, 32, 64, 96].map(|start| {
            let [low, high, all, first] =
                [start, start + 32, u32::MAX, 0].map(|it| self.number(Numbers::U32, it));
            let end = self.math(Math::Clamp, &[end, low, high]);
            let count = self.binary(end, Subtract, low);
            self.math(Math::ExtractBits, &[all, first, count])
        });
        self.vector(&words)
    }

    fn fold_instruction(
        &mut self,
        it: &Instruction,
        folding: Folding,
        kind: Option<ScalarKind>,
    ) -> Result<Num> {
        let given = self.num(it.at(4))?;
        let own = match kind {
            Some(kind) => self.as_kind(given, kind)?,
            None if given.ty.scalar == Scalar::BOOL => self.convert(given, Scalar::U32),
            None => given,
        };
        let has_scans = matches!(folding, Folding::Add | Folding::Mul);
        let result = match GroupOperation::from_u32(it.at(3)) {
            Some(GroupOperation::Reduce) => self.fold(own, folding, Collective::Reduce),
            Some(GroupOperation::InclusiveScan) if has_scans => {
                self.fold(own, folding, Collective::InclusiveScan)
            }
            Some(GroupOperation::ExclusiveScan) if has_scans => {
                self.fold(own, folding, Collective::ExclusiveScan)
            }
            Some(GroupOperation::InclusiveScan) => self.fold_some(own, folding, LessEqual, None)?,
            Some(GroupOperation::ExclusiveScan) => self.fold_some(own, folding, Less, None)?,
            Some(GroupOperation::ClusteredReduce) => {
                let cluster = self.known_word(it.at(5))?.max(1);
                self.fold_some(own, folding, Equal, Some(cluster))?
            }
            other => return Err(unsupported(named("group operation", it.at(3), other))),
        };
        let result = self.wrapped(result);
        Ok(if given.ty.scalar == Scalar::BOOL {
            self.convert(result, Scalar::BOOL)
        } else {
            result
        })
    }

    /// Goes through the active invocations, and folds those whose number, or whose `cluster`, has
    /// `relation` to this one's.
    fn fold_some(
        &mut self,
        own: Num,
        folding: Folding,
        relation: Binary,
        cluster: Option<u32>,
    ) -> Result<Num> {
        let (lane, size) = (
            self.builtin(BuiltIn::SubgroupLocalInvocationId)?,
            self.builtin(BuiltIn::SubgroupSize)?,
        );
        let (active, identity) =
            (self.ballot(None), self.constant(&identity(folding, own.ty), false)?.num()?);
        let (identity, zero) = (self.splat(identity, own.ty.rows), self.number(Numbers::U32, 0));
        let (total, counter) = (
            self.local(None, &own.ty.into(), Span::UNDEFINED)?,
            self.local(None, &Numbers::U32.into(), Span::UNDEFINED)?,
        );
        self.store(total, identity.handle);
        self.store(counter, zero.handle);
        let body = self.nested(|body| {
            let other = Num { handle: body.load(counter), ty: Numbers::U32 };
            let (is_past, next) = (body.binary(size, LessEqual, other), body.with(other, Add, 1));
            body.break_when(is_past)?;
            body.store(counter, next.handle);
            let is_active = body.has_bit(active, other);
            body.when(is_active, |body| {
                let (theirs, so_far) = (
                    body.gather(own, GatherMode::Shuffle(other.handle)),
                    Num { handle: body.load(total), ..own },
                );
                let [other, lane] =
                    [other, lane].map(|it| body.with(it, Divide, cluster.unwrap_or(1)));
                let (counts, folded) =
                    (body.binary(other, relation, lane), body.combine(so_far, folding, theirs));
                let new = body.select(counts, folded, so_far);
                body.store(total, new.handle);
                Ok(())
            })
        })?;
        self.written().push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        Ok(Num { handle: self.load(total), ..own })
    }

    fn combine(&mut self, a: Num, folding: Folding, b: Num) -> Num {
        let op = match folding {
            Folding::Min => return self.math(Math::Min, &[a, b]),
            Folding::Max => return self.math(Math::Max, &[a, b]),
            Folding::Add => Add,
            Folding::Mul => Binary::Multiply,
            Folding::And | Folding::All => And,
            Folding::Or | Folding::Any => Binary::InclusiveOr,
            Folding::Xor => Binary::ExclusiveOr,
        };
        self.binary(a, op, b)
    }
}

/// What a fold of no values gives.
fn identity(folding: Folding, ty: Numbers) -> Constant {
    let half = 2_f64.powi(ty.bits() as i32 - 1);
    let (least, most) = match ty.scalar.kind {
        Float => (f64::NEG_INFINITY, f64::INFINITY),
        Sint => (-half, half - 1.0),
        _ => (0.0, 2.0 * half - 1.0),
    };
    let number = match folding {
        Folding::Min => most,
        Folding::Max => least,
        Folding::Mul => 1.0,
        Folding::And | Folding::All => -1.0,
        _ => 0.0,
    };
    Constant::of_number(ty, number)
}
