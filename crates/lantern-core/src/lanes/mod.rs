//! Fixed-point arithmetic on eight pixels at once.
//!
//! A formula is written once, over [`Fx<M>`]. The [`Machine`] `M` picks the arithmetic and the
//! instruction set, and the instruction set never changes a result.

mod filtering;
mod fx;
#[cfg(test)]
mod tests;
mod vec3;

pub(crate) use filtering::Period;
pub use fx::Fx;
pub(crate) use fx::Mask;
pub use vec3::Vec3;

use fearless_simd::{Level, Simd};

/// Pixels shaded together.
pub(crate) const LANES: usize = 8;

/// An arithmetic, on an instruction set.
pub trait Machine: Copy {
    /// The instruction set.
    type Simd: Simd;
    /// Whether the arithmetic is the classic one.
    const CLASSIC: bool;
    /// How many bits a number has after the point.
    const FRACTION_BITS: u32 = if Self::CLASSIC { 16 } else { 30 };

    /// The machine on that instruction set.
    fn new(simd: Self::Simd) -> Self;
    /// Its instruction set.
    fn simd(self) -> Self::Simd;

    /// The precise arithmetic on the same instruction set.
    #[inline(always)]
    fn wide(self) -> Wide<Self> {
        On(self.simd())
    }
}

/// The precise twin of a machine.
pub(crate) type Wide<M> = Precise<<M as Machine>::Simd>;

/// Q16.16 on the instruction set `S`.
pub type Classic<S> = On<S, true>;

/// 30 fraction bits on the instruction set `S`.
pub(crate) type Precise<S> = On<S, false>;

#[derive(Clone, Copy)]
pub struct On<S, const CLASSIC: bool>(S);

impl<S: Simd, const CLASSIC: bool> Machine for On<S, CLASSIC> {
    type Simd = S;
    const CLASSIC: bool = CLASSIC;

    #[inline(always)]
    fn new(simd: S) -> Self {
        Self(simd)
    }

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }
}

/// Evaluates `$body` with `$machine` bound to `$arithmetic` on the instruction set `$level`.
macro_rules! on_machine {
    ($level:expr, $arithmetic:expr, $machine:ident => $body:expr) => {
        fearless_simd::dispatch!($level, simd => match $arithmetic {
            $crate::Arithmetic::Classic => {
                let $machine = <$crate::lanes::Classic<_> as $crate::lanes::Machine>::new(simd);
                $body
            }
            $crate::Arithmetic::Precise => {
                let $machine = <$crate::lanes::Precise<_> as $crate::lanes::Machine>::new(simd);
                $body
            }
        })
    };
}
pub(crate) use on_machine;

/// Compiles `$body` for the machine's instruction set. All that it calls must be `#[inline(always)]`.
macro_rules! stage {
    ($machine:expr, $body:block) => {
        fearless_simd::Simd::vectorize(
            $machine.simd(),
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use stage;

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel(pub(crate) Level);

impl VectorLevel {
    /// The widest.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every one, narrowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }
}
