//! What a run gives back.

use std::sync::Arc;

use lantern_sampling::Format;
use naga::{GlobalVariable, Handle, Span};

use crate::plain::Screening;
use crate::sets::Set;
use crate::{Blame, Hazard, Layout, Numbers, Ranges, Scalar, Selection};

/// The result of a run without errors, which is the same on every machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    /// Colour targets by location, the depth, the sample mask or the result; then the variables.
    pub outputs: Vec<Output>,
    /// False if a loop does not end, or is too long. Such a shader must not be run on an adapter.
    pub finished: bool,
    /// If it is only too long.
    pub overrun: Option<Overrun>,
    /// Whether only part of a workgroup came to a barrier, which may hang an adapter too.
    pub splits_at_barrier: bool,
    /// The most instructions that a batch of invocations took.
    pub steps: u64,
    /// The most turns that an invocation's loops took together. Mesa 22 stops at 65,535.
    pub loop_turns: u64,
}

/// A loop that may well end, but not within [`Options::step_limit`](crate::Options::step_limit).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overrun {
    /// The loop.
    pub span: Span,
    /// About how many steps it would take, if that can be told.
    pub needed: Option<u64>,
}

/// Where a shader's values go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The colour target at this location.
    Color(u32),
    /// A `depth32float` target, if the shader writes the depth.
    Depth,
    /// What each call returns, then what it leaves behind each pointer parameter. If there are
    /// any of those, each call is a struct whose first member is `result`.
    Result,
    /// A storage buffer or a storage texture.
    Variable(Handle<GlobalVariable>),
}

/// The values of one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// Where they go.
    pub target: Target,
    /// A picture is an array of rows of texels, inside an array of slices if there are several.
    pub layout: Layout,
    /// Of a picture. Each texel has as many values as the format has channels.
    pub format: Option<Format>,
    /// In the layout's order. Those of a picture are what its format keeps.
    pub values: Numbers,
    /// Which of them this run wrote, if it left out invocations.
    pub computed: Option<Vec<bool>>,
}

impl Output {
    /// The values in what an adapter returned for this target: a buffer, or tightly packed texels.
    pub fn decode(&self, bytes: &[u8]) -> Numbers {
        match self.format {
            Some(Format::Rgba8Unorm) => Numbers::Levels(bytes.to_vec()),
            Some(format) => {
                let (mut values, channels) = (
                    Numbers::zeros(bytes.len() / format.bytes() * format.channels()),
                    format.channels(),
                );
                for (first, texel) in
                    (0..).step_by(channels).zip(bytes.chunks_exact(format.bytes()))
                {
                    (first..)
                        .zip(&format.decode(texel)[..channels])
                        .for_each(|(index, &it)| values.set(index, it));
                }
                values
            }
            None => self.layout.decode(bytes),
        }
    }

    /// The reverse of [`Self::decode`].
    pub fn encode(&self, values: &Numbers) -> Vec<u8> {
        let format = match (self.format, values) {
            (Some(Format::Rgba8Unorm), Numbers::Levels(levels)) => return levels.clone(),
            (Some(format), _) => format,
            (None, _) => return self.layout.encode(values.iter()),
        };
        let channels = format.channels();
        let mut bytes = vec![0; values.len() / channels * format.bytes()];
        for (first, into) in (0..).step_by(channels).zip(bytes.chunks_exact_mut(format.bytes())) {
            format.encode(
                std::array::from_fn(|at| if at < channels { values.at(first + at) } else { 0.0 }),
                into,
            );
        }
        bytes
    }

    /// How the source names a value, after the target's name: `[3].position.x`.
    pub fn path(&self, index: usize) -> String {
        self.layout.path(index)
    }

    /// The type of a value.
    pub fn scalar(&self, index: usize) -> Scalar {
        self.layout.scalar(index).0
    }
}

/// What the plain run alone shows of some inputs.
pub struct Sketch {
    /// The result.
    pub values: Values,
    /// Those of its values that are written.
    pub written: Selection,
    /// The share of the invocations that may have a hazard of their own.
    pub suspect_share: f64,
    /// Whether a barrier may be missing or misplaced, or an index differ that must not.
    pub may_race_or_split: bool,
    /// Whether what one invocation writes is touched by another that it cannot wait for.
    pub has_contested_writes: bool,
    /// Whether an index is out of bounds, if only for a value that is thrown away.
    pub has_strayed: bool,
    /// What the ranged machine would spend on an invocation, in simple instructions.
    pub effort: u64,
    /// As in [`Bounds`].
    pub unreached: Vec<Span>,
}

/// What any correct GPU may give.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// The reference.
    pub values: Arc<Values>,
    /// For each of its outputs. Empty if the run did not finish.
    pub ranges: Vec<Ranges>,
    /// Those that spoil the most come first.
    pub hazards: Vec<Hazard>,
    /// What most of the wide values come from, if they are no hazard.
    pub widened_by: Option<Blame>,
    /// Statements that no invocation ran, in the source's order.
    pub unreached: Vec<Span>,
    pub(crate) sets: Vec<Set>,
    /// Unless every value has a range.
    pub(crate) screening: Option<Arc<Screening>>,
}

impl Bounds {
    pub(crate) fn of_unfinished(values: Values, cause: Option<Hazard>) -> Self {
        Self {
            values: Arc::new(Values { finished: false, ..values }),
            ranges: Vec::new(),
            hazards: Vec::from_iter(cause),
            widened_by: None,
            unreached: Vec::new(),
            sets: Vec::new(),
            screening: None,
        }
    }

    /// Whether some values have no range yet. [`Program::derive`](crate::Program::derive) gives them one.
    pub fn is_partial(&self) -> bool {
        self.screening.is_some()
    }

    /// The values that have a range.
    pub fn ranged(&self) -> Selection {
        Selection(self.ranges.iter().map(|it| it.bounds.present().clone()).collect())
    }

    /// Whether some values of an output were appended through an atomic counter, and may be in any order.
    pub fn is_unordered(&self, output: usize) -> bool {
        self.sets.iter().any(|set| set.is_in(output))
    }

    /// Puts those into the reference's order. Call it on actual values before they are held to the
    /// bounds. There is a list for each output, which is empty if that is not given.
    pub fn arrange(&self, outputs: &mut [Numbers]) {
        self.sets.iter().for_each(|set| set.arrange(&self.ranges, outputs));
    }
}
