//! Places where a shader will differ between GPUs.

use naga::Span;

use crate::code::OperationId;

/// The kinds of hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    /// An operation gets a value for which it is not defined.
    Domain,
    /// A result, or a step of a builtin's formula, is past the range of its type.
    Overflow,
    /// An index, a texel or a level does not exist.
    OutOfBounds,
    /// A derivative is taken where part of the quad has left.
    DivergentDerivative,
    /// Two invocations touch one place, one of them writes, and nothing orders them.
    Race,
    /// Only part of a workgroup reaches a barrier.
    DivergentBarrier,
    /// Legal errors grow until more than a few outputs are wide.
    Unstable,
    /// A loop runs for long, and does not count to an end.
    EndlessLoop,
    /// A variable is read before it is written, in a language that does not clear it.
    Uninitialised,
    /// The result can be seen to change where `mediump` and `lowp` have fewer bits.
    Precision,
    /// The result depends on the size of a subgroup.
    SubgroupSize,
    /// A value differs between invocations, where the language needs it to be the same in all.
    NonUniform,
    /// A fragment shader's input is not what its vertex shader gives.
    Link,
    /// A draw tests for the depths of another, and nothing promises that the two compute the same.
    Invariance,
}

impl HazardKind {
    /// Every kind.
    pub const ALL: [Self; 14] = [
        Self::Domain,
        Self::Overflow,
        Self::OutOfBounds,
        Self::DivergentDerivative,
        Self::Race,
        Self::DivergentBarrier,
        Self::Unstable,
        Self::EndlessLoop,
        Self::Uninitialised,
        Self::Precision,
        Self::SubgroupSize,
        Self::NonUniform,
        Self::Link,
        Self::Invariance,
    ];

    /// As cases and reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Domain => "domain",
            Self::Overflow => "overflow",
            Self::OutOfBounds => "out-of-bounds",
            Self::DivergentDerivative => "divergent-derivative",
            Self::Race => "race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::Unstable => "unstable",
            Self::EndlessLoop => "endless-loop",
            Self::Uninitialised => "uninitialised",
            Self::Precision => "precision",
            Self::SubgroupSize => "subgroup-size",
            Self::NonUniform => "non-uniform",
            Self::Link => "link",
            Self::Invariance => "invariance",
        }
    }
}

/// A place in the shader whose result differs between GPUs, and reaches an output.
#[derive(Clone, Debug, PartialEq)]
pub struct Hazard {
    /// What goes wrong.
    pub kind: HazardKind,
    /// The operation.
    pub span: Span,
    /// Which one, since a line of SPIR-V holds several.
    pub operation: Option<OperationId>,
    /// The function that holds it, for sources without lines and for `[[allow]]`.
    pub function: String,
    /// The variable that is read before it is written.
    pub unset: Option<String>,
    /// Other places that take part, each with what it does: the write of a race.
    pub related: Vec<(Span, String)>,
    /// "`pow` of a negative number"
    pub message: String,
    /// One real occurrence: "pow(-0.25, 2.5) at pixel 3,4".
    pub example: String,
    /// What is usually done about it, as a sentence.
    pub cure: String,
    /// How many pixels, calls or values of a buffer it spoils.
    pub count: usize,
    /// It spoils nothing on known GPUs, so it is only a warning.
    pub advisory: bool,
    /// Though it is advisory, it breaks a rule on which some GPUs rely. `--strict` makes it fail.
    pub is_latent: bool,
    /// A workgroup's barrier is missing or misplaced, which no input is to blame for.
    pub is_of_a_barrier: bool,
    /// A result hangs on a rounding. The message begins with the operation, for which its text may stand.
    pub is_of_a_rounding: bool,
    /// Its spans are those of a draw's vertex shader, and not of the entry that is judged.
    pub is_in_vertex: bool,
    /// The output and the index of each value that it spoils, rising.
    pub spoilt: Vec<(usize, usize)>,
}

impl Hazard {
    /// One that has no words yet, and spoils nothing.
    pub fn new(kind: HazardKind, span: Span, function: String) -> Self {
        Self {
            kind,
            span,
            operation: None,
            function,
            unset: None,
            related: Vec::new(),
            message: String::new(),
            example: String::new(),
            cure: String::new(),
            count: 0,
            advisory: false,
            is_latent: false,
            is_of_a_barrier: false,
            is_of_a_rounding: false,
            is_in_vertex: false,
            spoilt: Vec::new(),
        }
    }

    /// Whether another is of the same kind, at the same operation.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, self.span, self.operation) == (other.kind, other.span, other.operation)
            && self.is_in_vertex == other.is_in_vertex
    }

    /// Whether it fails a case under `--strict`.
    pub fn can_fail(&self) -> bool {
        !self.advisory || self.is_latent
    }

    /// Whether it spoils the value at `index` of an output.
    pub fn spoils(&self, output: usize, index: usize) -> bool {
        self.spoilt.binary_search(&(output, index)).is_ok()
    }
}
