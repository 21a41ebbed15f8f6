//! Subgroup and quad builtins, as shuffles and folds.

use naga::{
    BallotFindBitOrder, CollectiveOperation, Direction, GatherMode, Statement,
    SubgroupOperation as Folding,
};

use super::math::each;
use super::term::Term;
use super::{Frame, bits};
use crate::code::Action;
use crate::ops::{FloatOp, IntOp, Op};
use crate::{Error, Scalar};

impl<'b> Frame<'_, 'b> {
    pub(super) fn subgroup(&mut self, statement: &Statement) -> Result<Vec<Term<'b>>, Error> {
        if self.builder.symbols(|symbols| symbols.workgroup_size.is_none()) {
            return Err(Error::unsupported("subgroups outside a compute shader"));
        }
        let (builder, lane) = (self.builder, self.compiler.subgroup_lane());
        let reduce = |x, folding| fold(x, folding, CollectiveOperation::Reduce);
        Ok(match *statement {
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, .. } => {
                each(&[&self.data(argument)?], |[x, ..]| fold(x, op, collective_op))
            }
            Statement::SubgroupBallot { predicate, .. } => {
                let votes = predicate.map(|it| self.scalar(it)).transpose()?;
                let bit = votes.map_or(lane.like(1.0), |it| it.convert(Scalar::U32)) << (lane & 31);
                let word = |word| reduce((lane >> 5).equals(word).select(bit, 0), Folding::Or);
                (0u32..4).map(word).collect()
            }
            Statement::SubgroupBallotFindBit { order, argument, .. } => {
                let mut words: Vec<_> = (0u32..).zip(self.data(argument)?).collect();
                let find = match order {
                    BallotFindBitOrder::Lsb => {
                        words.reverse();
                        bits::first_trailing
                    }
                    BallotFindBitOrder::Msb => bits::first_leading,
                };
                vec![words.into_iter().fold(builder.unsigned(u32::MAX), |found, (index, word)| {
                    word.equals(0).select(found, find(word) + 32 * index)
                })]
            }
            Statement::SubgroupGather { mode, argument, .. } => {
                let mut given = |it| self.scalar(it).map(|it| it.convert(Scalar::U32));
                let from = match mode {
                    GatherMode::BroadcastFirst => reduce(lane, Folding::Min),
                    GatherMode::Broadcast(index) | GatherMode::Shuffle(index) => given(index)?,
                    GatherMode::ShuffleDown(delta) => lane + given(delta)?,
                    GatherMode::ShuffleUp(delta) => lane - given(delta)?,
                    GatherMode::ShuffleXor(mask) => lane ^ given(mask)?,
                    GatherMode::QuadBroadcast(corner) => (lane & !3u32) + given(corner)?,
                    GatherMode::QuadSwap(Direction::X) => lane ^ 1,
                    GatherMode::QuadSwap(Direction::Y) => lane ^ 2,
                    GatherMode::QuadSwap(Direction::Diagonal) => lane ^ 3,
                };
                let values = self.data(argument)?;
                let shuffle = |x: Term| builder.value(Action::Shuffle, &[x, from], x.scalar());
                let result = each(&[&values], |[x, ..]| shuffle(x));
                builder.arguments(&[&values, &[from]]);
                result
            }
            _ => Vec::new(),
        })
    }
}

fn fold(x: Term, folding: Folding, kind: CollectiveOperation) -> Term {
    let numeric = |float, int| if x.scalar().is_float() { Op::Float(float) } else { Op::Int(int) };
    let op = match folding {
        Folding::Add => numeric(FloatOp::Add, IntOp::Add),
        Folding::Mul => numeric(FloatOp::Mul, IntOp::Mul),
        Folding::Min => numeric(FloatOp::Min, IntOp::Min),
        Folding::Max => numeric(FloatOp::Max, IntOp::Max),
        Folding::All | Folding::And => Op::Int(IntOp::And),
        Folding::Any | Folding::Or => Op::Int(IntOp::Or),
        Folding::Xor => Op::Int(IntOp::Xor),
    };
    // Only sums and products have an exclusive scan.
    let nothing = x.like(if folding == Folding::Mul { 1.0 } else { 0.0 });
    x.builder.value(Action::Fold(op, x.scalar(), kind), &[x, nothing], x.scalar())
}
