//! What the machines run: instructions on scalars, in a tree of structured control flow.
//!
//! The types state their invariants, and [`verify`] checks them under debug assertions.

#[cfg(test)]
pub(crate) mod tests;
mod text;
mod verify;

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use lantern_sampling::Format;
use naga::{Barrier, CollectiveOperation, GlobalVariable, Handle, Span};

pub(crate) use self::verify::verify;
use crate::image::ImageOp;
use crate::ops::{IntOp, Op};
use crate::{Layout, Scalar, Target};

macro_rules! indices {
    ($($(#[$doc:meta])* $seen:vis $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $seen struct $name(pub(crate) u32);

        impl $name {
            #[inline]
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// Holds one scalar for each invocation of a batch.
    pub(crate) Register,
    /// Of an operation of the source.
    pub OperationId,
    /// Of a [`Variable`].
    pub(crate) VariableId,
    /// Of an [`Action::Block`].
    pub(crate) Label,
}

/// An operation of the source. All the instructions that it becomes share it.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub(crate) span: Span,
    pub(crate) function: Arc<str>,
    /// In WGSL's spelling: `pow`, `*`, `[]`.
    pub(crate) name: &'static str,
}

/// Who sees a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Invocation,
    Workgroup,
    Buffer(Handle<GlobalVariable>),
    /// A storage texture, with one cell for each channel of each texel.
    Texture(Handle<GlobalVariable>, Format),
}

/// Memory, as a list of scalars that are called its cells.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) space: Space,
    pub(crate) layout: Layout,
}

/// The cell at `base` plus an offset, which is the first operand of the node that uses it.
///
/// The cell lies within its array, and the array within the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) variable: VariableId,
    pub(crate) scalar: Scalar,
    pub(crate) base: u32,
    /// None if the offset is always 0.
    pub(crate) within: Option<Indexed>,
    /// It is accessed alone, and not with the rest of its vector.
    pub(crate) is_component: bool,
}

/// The outermost array that a place is in, by an index that is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Indexed {
    pub(crate) start: u32,
    /// `u32::MAX` if the array goes on to the end of its buffer.
    pub(crate) end: u32,
    /// The cells of one element.
    pub(crate) stride: u32,
    /// Every offset is a multiple of this.
    pub(crate) step: u32,
}

impl Place {
    /// Whether some offset leads to `cell`.
    pub(crate) fn covers(&self, cell: u32) -> bool {
        self.within.map_or(cell == self.base, |array| {
            (self.base..array.end).contains(&cell) && (cell - self.base).is_multiple_of(array.step)
        })
    }
}

/// What an invocation is told about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Argument(usize),
    /// False for a pixel that only fills up a quad.
    Covered,
    LocalIndex,
    Workgroup(usize),
    Workgroups(usize),
    SubgroupSize,
    Raster(Question),
}

/// What a pipeline asks of its raster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// How many fragments the pixel has left. It then takes the first of them, of which the rest speak.
    Next,
    /// Its number in the draw.
    Primitive,
    /// By sample.
    Covers(usize),
    Depth(usize),
    /// By location and channel.
    ColorBefore(usize, usize),
    DepthBefore,
    /// False, unless a primitive may be anywhere. Then that is not known.
    Astray,
    /// 0, or on a GPU anything from -1 to 1. It makes the error of what is not a shader's arithmetic.
    Leeway,
}

/// What an atomic does with its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Load,
    Exchange,
    /// Exchanges if the cell equals the third operand.
    CompareExchange,
    Combine(IntOp),
}

impl Atomic {
    /// What the cell holds afterwards.
    pub(crate) fn apply(self, scalar: Scalar, old: u32, value: u32, expected: u32) -> u32 {
        match self {
            Self::Exchange => value,
            Self::CompareExchange if old == expected => value,
            Self::Load | Self::CompareExchange => old,
            Self::Combine(op) => op.apply(scalar == Scalar::I32, old, value),
        }
    }
}

/// An instruction. It has as many operands and results as its action takes and gives, and no
/// register is both. Every id in it is one of the [`Symbols`].
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) action: Action,
    pub(crate) operands: Vec<Register>,
    pub(crate) results: Vec<Register>,
    pub(crate) operation: OperationId,
    /// Its place in the text of finished code, counted from 0.
    pub(crate) number: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// With the type that it works on.
    Compute(Op, Scalar),
    Input(Input, Scalar),
    /// How many elements of `stride` cells a buffer has from the cell `start` on.
    Length {
        variable: VariableId,
        start: u32,
        stride: u32,
    },
    /// The first operand says which of the others.
    Pick,
    Load(Place),
    /// Of the second operand.
    Store(Place),
    /// The same, to a fixed place of an invocation's variable. No `If` around it has another side that
    /// reads the old value, and of the blocks around it only these are followed by a read.
    Overwrite(Place, Vec<Label>),
    /// Starts the life of an invocation's variable: as zero, or as nothing that may be read.
    Declare {
        variable: VariableId,
        zeroed: bool,
    },
    /// Its operands are the offset, a value and what is expected. It gives the old value.
    Atomic(Place, Atomic),
    Image(Box<ImageOp>),
    /// Its operand, an index into `array` that must be the same in the invocations that come to this `site`
    /// together. No other node has that site.
    UniformIndex {
        site: usize,
        array: Arc<str>,
    },
    /// Reads the invocation at `(corner & keep) ^ flip` of the quad.
    Quad {
        keep: usize,
        flip: usize,
    },
    /// Reads the first operand in the invocation of the subgroup that the second names.
    Shuffle,
    /// Folds the first operand over the subgroup. The second is the result if there is none to fold.
    Fold(Op, Scalar, CollectiveOperation),
    /// Waits for the workgroup, or for the subgroup alone. It is a fence for the memory that it names.
    Barrier(Barrier),
    /// The next barrier hands the invocation's earlier writes to this memory to its workgroup.
    Fence(Barrier),
    /// A later atomic hands them to other workgroups too.
    DeviceFence(Barrier),
    If(Vec<Node>, Vec<Node>),
    /// Only an [`Action::Exit`] ends it.
    Loop(Vec<Node>),
    Block(Label, Vec<Node>),
    /// Goes to the end of a block that it is inside.
    Exit(Label),
    /// The statements of this item of [`Symbols::stretches`] are run.
    Reach(usize),
    /// What the operation was given, for the example of a hazard: each argument's type and length.
    Arguments(Vec<(Scalar, usize)>),
    /// A variable of the source is given the operands.
    Watch(String, Vec<Scalar>),
}

impl Node {
    pub(crate) fn bodies(&self) -> impl DoubleEndedIterator<Item = &Vec<Node>> {
        let bodies = match &self.action {
            Action::If(accept, reject) => [Some(accept), Some(reject)],
            Action::Loop(body) | Action::Block(_, body) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    pub(crate) fn bodies_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Vec<Node>> {
        let bodies = match &mut self.action {
            Action::If(accept, reject) => [Some(accept), Some(reject)],
            Action::Loop(body) | Action::Block(_, body) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    fn place(&self) -> Option<Place> {
        match self.action {
            Action::Load(place) | Action::Store(place) | Action::Atomic(place, _) => Some(place),
            Action::Overwrite(place, _) => Some(place),
            _ => None,
        }
    }

    pub(crate) fn reads(&self) -> Option<Place> {
        let is_blind = matches!(
            self.action,
            Action::Store(_) | Action::Overwrite(..) | Action::Atomic(_, Atomic::Exchange)
        );
        self.place().filter(|_| !is_blind || !self.results.is_empty())
    }

    pub(crate) fn writes(&self) -> Option<Place> {
        let only_reads = matches!(self.action, Action::Load(_) | Action::Atomic(_, Atomic::Load));
        self.place().filter(|_| !only_reads)
    }
}

/// Visits every node, each before those inside it.
pub(crate) fn walk<'a>(nodes: &'a [Node], visit: &mut impl FnMut(&'a Node)) {
    for node in nodes {
        visit(node);
        node.bodies().for_each(|body| walk(body, visit));
    }
}

/// Nodes, with the registers that they need.
///
/// As compiled, each register is a constant or the result of one node, which every path to a reader
/// has run. A result is not read outside its `If` or `Loop`, nor after a block that an exit may leave
/// before it.
///
/// Once registers are shared, each still holds its value at every reader, in every turn of a loop.
/// That is so even if both sides of each `If` run and no `Exit` does: a machine may write a result to
/// lanes that are not active.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub(crate) body: Vec<Node>,
    pub(crate) registers: usize,
    /// The registers that no node writes.
    pub(crate) constants: Vec<(Register, Scalar, u32)>,
}

impl Code {
    pub(crate) fn any(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        walk(&self.body, &mut |node| found |= test(node));
        found
    }
}

/// All that the nodes refer to, and where an invocation leaves its results.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) operations: Vec<Operation>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) labels: usize,
    /// Statements that are run together or not at all.
    pub(crate) stretches: Vec<Vec<Span>>,
    /// How many scalars the parameters have.
    pub(crate) arguments: usize,
    /// What the source calls each of them, by the operation that gives it: `in.uv.x`.
    pub(crate) parameters: BTreeMap<OperationId, String>,
    /// Of a compute shader.
    pub(crate) workgroup_size: Option<[u32; 3]>,
    pub(crate) ports: Vec<Port>,
    /// Of a fragment shader: whether the pixel is written.
    pub(crate) alive: Option<VariableId>,
    /// Whether it is a pipeline's, whose ports hold the targets' values even where nothing is written.
    pub(crate) is_pipeline: bool,
    /// Whether it may discard, mask samples or set the depth.
    pub(crate) has_late_tests: bool,
}

impl Index<OperationId> for Symbols {
    type Output = Operation;

    fn index(&self, id: OperationId) -> &Operation {
        &self.operations[id.index()]
    }
}

impl Index<VariableId> for Symbols {
    type Output = Variable;

    #[inline]
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

/// A variable of each invocation that goes to an output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub(crate) target: Target,
    pub(crate) variable: VariableId,
}
