//! A compiled entry, and the things to ask of it.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use lantern_sampling::{FixedFunction, Format, Interval};
use naga::valid::ModuleInfo;
use naga::{Barrier, Function, GlobalVariable, Handle, Module, Span};
use rayon::prelude::*;

use crate::code::{Action, Atomic, Code, Input, Node, Place, Space, Symbols, VariableId, walk};
use crate::compile::{Purpose, compile, finish, pruned, without_colors};
use crate::dependence::Dependence;
use crate::image::ImageKind;
use crate::protocol::Protocol;
use crate::run::Run;
use crate::{
    At, Bounds, Demand, Error, Explanation, Goals, Inputs, Loss, Options, Relaxation, Scalar,
    Selection, Sketch, Values, bound, plain,
};

/// The most scalars in the variables of one invocation, and in those of one workgroup.
const MOST_CELLS: usize = 1 << 16;

/// What is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// By its index in the module.
    Point(usize),
    /// A plain function.
    Function(Handle<Function>),
    /// A fragment entry point, run for each fragment that a raster brings to a pixel.
    Pipeline(usize, Merger),
}

/// What becomes of a pipeline's fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merger {
    /// By location.
    pub targets: [Option<Format>; 8],
    /// Its depth test, its blend and its samples.
    pub state: FixedFunction,
}

/// Whose rules hold where the languages differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Variables start as zero, and every operation on integers has a result.
    Wgsl,
    /// They do not. `discard` ends the invocation, a plain access to an atomic is plain, and a barrier
    /// needs a fence. SPIR-V and HLSL agree with it.
    Glsl,
}

/// An entry that is ready to run on any inputs.
#[derive(Debug)]
pub struct Program {
    pub(crate) symbols: Symbols,
    pub(crate) rules: Rules,
    pub(crate) plain: Code,
    pub(crate) written: BTreeSet<VariableId>,
    pub(crate) private_cells: usize,
    /// Whether the invocations of a unit may hear of each other, other than through a buffer.
    pub(crate) is_sociable: bool,
    pub(crate) has_atomics: bool,
    pub(crate) has_global_atomics: bool,
    pub(crate) has_subgroup_barriers: bool,
    /// The kinds of memory whose writes some barrier orders only after a fence.
    pub(crate) needs_fences: Barrier,
    pub(crate) protocol: Protocol,
    pub(crate) whole: Code,
    screened: OnceLock<Code>,
    /// By whether the colours are left out.
    leaning: [OnceLock<Leaning>; 2],
    ranged: OnceLock<Code>,
    goals: OnceLock<Goals>,
    has_firm_places: OnceLock<bool>,
}

/// What a run that leans goes through.
#[derive(Debug)]
pub(crate) struct Leaning {
    pub(crate) code: Code,
    /// Of a draw whose pixels help each other with derivatives.
    pub(crate) needless_in_helpers: Option<FixedBitSet>,
}

impl Program {
    /// `module` has been validated, and its overrides have their values.
    pub fn compile(
        module: &Module,
        info: &ModuleInfo,
        entry: Entry,
        rules: Rules,
    ) -> Result<Self, Error> {
        Self::compile_relaxed(module, info, entry, rules, &Relaxation::default())
    }

    /// The same with some instructions below `highp`. The plain values then have the fewest bits that
    /// are allowed, and the ranges hold every precision from that up.
    pub fn compile_relaxed(
        module: &Module,
        info: &ModuleInfo,
        entry: Entry,
        rules: Rules,
        relaxation: &Relaxation,
    ) -> Result<Self, Error> {
        let (whole, symbols) = compile(module, info, entry, rules, relaxation)?;
        let private_cells = cells_in(&symbols, Space::Invocation, "an invocation")?;
        cells_in(&symbols, Space::Workgroup, "a workgroup")?;
        let purpose = if relaxation.is_probe { Purpose::Trace } else { Purpose::Values };
        let plain = finish(&whole, &symbols, purpose);
        let mut written = BTreeSet::new();
        walk(&plain.body, &mut |node| written.extend(node.writes().map(|place| place.variable)));
        let has_global_atomics = plain.any(|node| match node.action {
            Action::Atomic(place, _) => symbols[place.variable].space != Space::Workgroup,
            _ => false,
        });
        let (mut has_subgroup_barriers, mut needs_fences) = (false, Barrier::empty());
        walk(&plain.body, &mut |node| match node.action {
            Action::Barrier(Barrier::SUB_GROUP) => has_subgroup_barriers = true,
            Action::Barrier(named) if rules == Rules::Glsl => needs_fences |= !named,
            _ => {}
        });
        let protocol = Protocol::new(module, &whole, &symbols, rules);
        let has_atomics = plain.any(|node| matches!(node.action, Action::Atomic(..)));
        let is_sociable = has_atomics
            || plain.any(|node| match node.action {
                Action::Load(place) | Action::Store(place) => {
                    symbols[place.variable].space == Space::Workgroup
                }
                Action::Quad { .. } | Action::Shuffle | Action::Fold(..) | Action::Barrier(_) => {
                    true
                }
                _ => false,
            });
        let (screened, leaning, ranged, goals, has_firm_places) = Default::default();
        Ok(Self {
            symbols,
            rules,
            plain,
            written,
            private_cells,
            is_sociable,
            has_atomics,
            has_global_atomics,
            has_subgroup_barriers,
            needs_fences,
            protocol,
            whole,
            screened,
            leaning,
            ranged,
            goals,
            has_firm_places,
        })
    }

    /// The result without errors.
    pub fn values(&self, inputs: &Inputs, options: &Options) -> Result<Values, Error> {
        Ok(plain::values(&Run::new(self, inputs)?, options, plain::Schedule::InOrder).0)
    }

    /// The result if invocations meet the atomics in other orders, as far as those runs end.
    pub fn reordered(&self, inputs: &Inputs, options: &Options) -> Result<Vec<Values>, Error> {
        let run = Run::new(self, inputs)?;
        let runs = plain::Schedule::others(self)
            .into_par_iter()
            .map(|it| plain::values(&run, options, it).0);
        Ok(runs.filter(|values| values.finished).collect())
    }

    /// What each instruction of a [probe](Relaxation::probed) loses, in some pixels or calls, or else in all.
    pub fn losses(
        &self,
        inputs: &Inputs,
        options: &Options,
        sites: Option<&[usize]>,
    ) -> Result<Vec<Loss>, Error> {
        Ok(plain::losses(&Run::new(self, inputs)?, options, sites))
    }

    /// The result, and what can be told of it with no range at all.
    pub fn sketch(&self, inputs: &Inputs, options: &Options) -> Result<Sketch, Error> {
        let run = Run::new(self, inputs)?;
        let (values, _, seen) = plain::screen(&run, &Options { every: 1, ..*options });
        Ok(Sketch {
            values,
            suspect_share: seen.suspect_invocations as f64 / run.grid.count() as f64,
            may_race_or_split: seen.may_race_or_split,
            effort: seen.effort / u64::from(seen.party_size),
            has_contested_writes: seen.is_entangled && !self.has_atomics && !seen.may_race_or_split,
            has_strayed: seen.has_strayed,
            unreached: bound::unreached(&run, &seen.reached),
            written: seen.written,
        })
    }

    /// The result and its hazards, and what a correct GPU may give in its place: for every value, or
    /// [for a sample](Bounds::is_partial).
    pub fn bounds(&self, inputs: &Inputs, options: &Options) -> Result<Bounds, Error> {
        Ok(bound::bounds(&Run::new(self, inputs)?, &Options { every: 1, ..*options }))
    }

    /// Adds ranges to the `bounds` of these inputs. What they stand for in a count stays as it is.
    pub fn derive(
        &self,
        inputs: &Inputs,
        options: &Options,
        bounds: &mut Bounds,
        demand: Demand,
    ) -> Result<(), Error> {
        bound::derive(&Run::new(self, inputs)?, options, bounds, demand);
        Ok(())
    }

    /// Tries cheap ranges on some values of partial `bounds`, and gives the values for which none is
    /// `enough`. Each lies within the range that would be derived.
    pub fn vouch(
        &self,
        inputs: &Inputs,
        options: &Options,
        (bounds, disputed): (&Bounds, &Selection),
        enough: impl Fn(At, Interval) -> bool + Sync,
    ) -> Result<Selection, Error> {
        Ok(bound::vouch(Run::new(self, inputs)?, options, (bounds, disputed), enough))
    }

    /// Its plain values in the sample that the `bounds` of a program like it have. None if it does not end, or
    /// has other outputs.
    pub fn values_beside(
        &self,
        inputs: &Inputs,
        options: &Options,
        bounds: &Bounds,
    ) -> Option<Vec<(At, f64)>> {
        bound::values_beside(Run::new(self, inputs).ok()?, options, bounds)
    }

    /// Whether no legal error can change where it reads and writes the buffers that it writes. If one can,
    /// a party that has not been bounded may widen the range of another's value.
    pub fn has_firm_places(&self) -> bool {
        *self.has_firm_places.get_or_init(|| {
            let is_bound = |place: Place| {
                self.written.contains(&place.variable)
                    && matches!(
                        self.symbols[place.variable].space,
                        Space::Buffer(_) | Space::Texture(..)
                    )
            };
            let code = Dependence::new(&self.whole);
            let is_access = |&at: &usize| {
                code.node(at).reads().or(code.node(at).writes()).is_some_and(is_bound)
            };
            !code.placing(&code.all().filter(is_access).collect::<Vec<_>>()).into_iter().any(|at| {
                match &code.node(at).action {
                    Action::Compute(_, scalar) | Action::Fold(_, scalar, _) => scalar.is_float(),
                    _ => false,
                }
            })
        })
    }

    /// How the value at `index` of an output comes about.
    pub fn explain(
        &self,
        inputs: &Inputs,
        options: &Options,
        output: usize,
        index: usize,
    ) -> Result<Explanation, Error> {
        let run = Run::new(self, inputs)?;
        if run.sinks.get(output).is_none_or(|sink| index >= sink.layout.count()) {
            return Err(Error::new("the shader's outputs have no such value"));
        }
        let code = finish(&self.whole, &self.symbols, Purpose::Trace);
        Ok(bound::explain(&run, &code, options, output, index))
    }

    /// What a search for inputs can aim at.
    pub fn goals(&self) -> &Goals {
        self.goals.get_or_init(|| Goals::new(self))
    }

    /// For each stretch of statements that are run together, their places in the source.
    pub fn statements(&self) -> &[Vec<Span>] {
        &self.symbols.stretches
    }

    pub(crate) fn screened(&self) -> &Code {
        self.screened.get_or_init(|| finish(&self.whole, &self.symbols, Purpose::Screen))
    }

    /// Without its colours, nothing is left of most shaders.
    pub(crate) fn leaning(&self, depths_alone: bool) -> &Leaning {
        self.leaning[usize::from(depths_alone)].get_or_init(|| {
            let trimmed = depths_alone.then(|| without_colors(&self.whole, &self.symbols));
            let whole = trimmed.as_ref().unwrap_or(&self.whole);
            let has_quads =
                self.is_sociable && self.symbols.alive.is_some() && !self.uses_subgroups();
            let needless =
                || plain::needless_in_helpers(&pruned(whole, &self.symbols, Purpose::Screen));
            Leaning {
                code: finish(whole, &self.symbols, Purpose::Screen),
                needless_in_helpers: has_quads.then(needless),
            }
        })
    }

    pub(crate) fn ranged(&self) -> &Code {
        self.ranged.get_or_init(|| finish(&self.whole, &self.symbols, Purpose::Bounds))
    }

    /// Whether the result may depend on a binding, or on these bytes of it if it is a buffer.
    pub fn reads(&self, global: Handle<GlobalVariable>, bytes: Range<usize>) -> bool {
        let overlaps = |place: Place| {
            let variable = &self.symbols[place.variable];
            let offset = |cell: u32| variable.layout.scalar(cell as usize).1;
            let last = match place.within {
                Some(array) if array.end == u32::MAX => usize::MAX,
                Some(array) => offset(array.end - 1),
                None => offset(place.base),
            };
            self.binds(place.variable, global)
                && offset(place.base) < bytes.end
                && bytes.start <= last
        };
        self.plain.any(|node| match &node.action {
            Action::Image(image) => match image.kind {
                ImageKind::Sample(sampling) => [image.texture, sampling.sampler].contains(&global),
                _ => image.texture == global && !self.writes(global),
            },
            _ => node.reads().is_some_and(overlaps),
        })
    }

    /// Whether the result may depend on this scalar of the parameters.
    pub fn reads_argument(&self, index: usize) -> bool {
        self.plain
            .any(|node| matches!(node.action, Action::Input(Input::Argument(it), _) if it == index))
    }

    /// See [`Drawing::has_late_tests`](crate::Drawing::has_late_tests).
    pub fn has_late_tests(&self) -> bool {
        self.symbols.has_late_tests
    }

    /// Whether a binding is one of the outputs.
    pub fn writes(&self, global: Handle<GlobalVariable>) -> bool {
        self.written.iter().any(|&variable| self.binds(variable, global))
    }

    /// Whether the size of a subgroup can change the result.
    pub fn uses_subgroups(&self) -> bool {
        self.has_subgroup_barriers
            || self.plain.any(|Node { action, .. }| {
                matches!(
                    action,
                    Action::Shuffle | Action::Fold(..) | Action::Input(Input::SubgroupSize, _)
                )
            })
    }

    /// Whether a loop may wait for another workgroup, and so take any number of turns.
    pub fn waits(&self) -> bool {
        self.protocol.waits_on_buffers
    }

    /// Whether it has a loop or a barrier, so that only a run of every invocation shows that it ends.
    pub fn may_hang(&self) -> bool {
        self.plain.any(|node| matches!(node.action, Action::Loop(_) | Action::Barrier(_)))
    }

    /// Whether its invocations wait for each other.
    pub fn has_barriers(&self) -> bool {
        self.plain.any(|node| matches!(node.action, Action::Barrier(_)))
    }

    /// Whether a loop repeats an atomic until it likes the answer. Only its bounds show that it ends in any order.
    pub fn polls(&self) -> bool {
        !self.protocol.polls.is_empty()
    }

    pub(crate) fn reads_atomics(&self) -> bool {
        self.plain.any(|node| matches!(node.action, Action::Atomic(..)) && !node.results.is_empty())
    }

    /// Whether only one atomic both changes its cell and gives a result that is used.
    pub(crate) fn has_one_dispenser(&self) -> bool {
        let mut count = 0;
        walk(&self.plain.body, &mut |node| {
            let is_atomic = matches!(node.action, Action::Atomic(..));
            count += u32::from(is_atomic && node.writes().is_some() && !node.results.is_empty());
        });
        count == 1
    }

    /// Whether a compare-and-exchange writes to it.
    pub(crate) fn swaps(&self, variable: VariableId) -> bool {
        self.plain.any(|node| {
            matches!(node.action, Action::Atomic(place, Atomic::CompareExchange) if place.variable == variable)
        })
    }

    pub(crate) fn has_storage_texture(&self, global: Handle<GlobalVariable>) -> bool {
        self.symbols
            .variables
            .iter()
            .any(|it| matches!(it.space, Space::Texture(own, _) if own == global))
    }

    pub(crate) fn uses_halves(&self) -> bool {
        self.plain.any(|node| matches!(node.action, Action::Compute(_, Scalar::F16)))
    }

    fn binds(&self, variable: VariableId, global: Handle<GlobalVariable>) -> bool {
        let space = self.symbols[variable].space;
        matches!(space, Space::Buffer(it) | Space::Texture(it, _) if it == global)
    }
}

/// The instructions that compute the values, as text for people. Its form may change.
impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.plain.text(&self.symbols).fmt(out)
    }
}

fn cells_in(symbols: &Symbols, space: Space, owner: &str) -> Result<usize, Error> {
    let variables = || symbols.variables.iter().filter(|variable| variable.space == space);
    let cells = variables().fold(0usize, |all, it| all.saturating_add(it.layout.count()));
    match variables().max_by_key(|variable| variable.layout.count()) {
        Some(largest) if cells > MOST_CELLS => Err(Error::new(format!(
            "the variables of {owner} hold {cells} values, and the limit is {MOST_CELLS}; \
             the largest is `{}`",
            largest.name
        ))),
        _ => Ok(cells),
    }
}
