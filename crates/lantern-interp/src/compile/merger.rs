//! A pipeline's pixel: a loop over its fragments, each of which is shaded, tested and blended.
//!
//! All of it is code like the shader's own. So a hazard travels into the target only with a fragment that is seen, and
//! where coverage or depth is in doubt, a range takes both sides as it does of any branch.
//!
//! <https://www.w3.org/TR/webgpu/#output-merging>

use std::sync::Arc;

use lantern_sampling::{Blend, Compare, Factor, FixedFunction, Format, Interval, Kind, Operation};
use naga::valid::FunctionInfo;
use naga::{Binding, BuiltIn, Function, Span};

use super::Compiler;
use super::pointer::Pointer;
use super::term::Term;
use crate::code::{Action, Input, Question};
use crate::ops::Op;
use crate::{Error, Layout, Merger, Passage, Rules, Scalar, Target};

const COVERAGE: &str = "coverage";
pub(crate) const DEPTH_TEST: &str = "the depth test";
const BLEND: &str = "blending";
/// The names of the operations that are no shader's.
pub(crate) const FIXED_FUNCTION: [&str; 3] = [COVERAGE, DEPTH_TEST, BLEND];

/// What a pixel holds, sample by sample.
struct Pixel<'b> {
    /// Each target's location and format.
    colors: Vec<(usize, Format, Vec<Pointer<'b>>)>,
    depths: Vec<Pointer<'b>>,
    is_drawn: Pointer<'b>,
}

/// What the shader has made of a fragment.
#[derive(Default)]
struct Shaded<'b> {
    /// By location.
    colors: Vec<(usize, Pointer<'b>)>,
    depth: Option<Pointer<'b>>,
    mask: Option<Pointer<'b>>,
}

impl<'b> Compiler<'b> {
    pub(super) fn pipeline(
        &self,
        function: &'b Function,
        info: &'b FunctionInfo,
        merger: Merger,
    ) -> Result<(), Error> {
        let name: Arc<str> = function.name.as_deref().unwrap_or_default().into();
        let at = |operation| self.builder.at(Span::UNDEFINED, &name, operation);
        at(COVERAGE);
        let pixel = self.pixel_before(merger)?;
        self.builder.block(|done| {
            let turn = self.builder.enclosed(|| {
                self.builder.forget_variables();
                let is_last = self.ask(Question::Next, Scalar::U32).at_most(0);
                self.builder.when(is_last, || {
                    self.builder.effect(Action::Exit(done), &[]);
                    Ok(())
                })?;
                self.mark(Passage::Beside);
                let (is_kept, shaded) = self.shade(function, info)?;
                (0..merger.state.samples as usize).try_for_each(|sample| {
                    at(COVERAGE);
                    self.builder.when(self.ask(Question::Covers(sample), Scalar::Bool), || {
                        self.merge((&pixel, sample), (&is_kept, &shaded), merger, &at)
                    })
                })
            })?;
            self.builder.effect(Action::Loop(turn), &[]);
            Ok(())
        })?;
        at(BLEND);
        self.resolve(&pixel, merger)?;
        at(COVERAGE);
        let is_drawn = pixel.is_drawn.load()?[0] ^ self.ask(Question::Astray, Scalar::Bool);
        self.builder
            .symbols(|it| (it.alive, it.is_pipeline) = (Some(pixel.is_drawn.variable), true));
        pixel.is_drawn.store(&[is_drawn])
    }

    fn ask(&self, question: Question, scalar: Scalar) -> Term<'b> {
        self.builder.value(Action::Input(Input::Raster(question), scalar), &[], scalar)
    }

    /// Tells an explanation how far the fragment has come.
    fn mark(&self, passage: Passage) {
        let primitive = self.ask(Question::Primitive, Scalar::U32);
        self.builder.effect(Action::Watch(passage.mark().into(), vec![Scalar::U32]), &[primitive]);
    }

    fn holding(&self, values: &[Term<'b>]) -> Result<Pointer<'b>, Error> {
        let variable = self.builder.private("", Layout::Vector(values[0].scalar(), values.len()));
        let pointer = Pointer::to(self.builder, variable);
        pointer.store(values).map(|()| pointer)
    }

    fn pixel_before(&self, Merger { targets, state }: Merger) -> Result<Pixel<'b>, Error> {
        let samples = |values: &[_]| {
            (0..state.samples).map(|_| self.holding(values)).collect::<Result<Vec<_>, _>>()
        };
        let color = |(location, format): (usize, Format)| {
            let scalar = Layout::texel(format).scalar(0).0;
            let channel = |it| self.ask(Question::ColorBefore(location, it), scalar);
            let before = (0..format.channels()).map(channel).collect();
            Ok((location, format, samples(&as_stored(before, format, state))?))
        };
        let targets = targets.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)));
        Ok(Pixel {
            colors: targets.map(color).collect::<Result<_, Error>>()?,
            depths: samples(&[self.ask(Question::DepthBefore, Scalar::F32)])?,
            is_drawn: self.holding(&[self.builder.bits(Scalar::Bool, 0)])?,
        })
    }

    /// Runs the shader. The first answer is whether that has not discarded.
    fn shade(
        &self,
        function: &'b Function,
        info: &'b FunctionInfo,
    ) -> Result<(Pointer<'b>, Shaded<'b>), Error> {
        let is_kept = self.holding(&[self.builder.bits(Scalar::Bool, 1)])?;
        self.alive.set(Some(is_kept.variable));
        self.declare_private_globals(info)?;
        let (arguments, mut shaded, mut outputs) =
            (self.arguments(function)?, Shaded::default(), Vec::new());
        for (ty, binding) in
            function.result.iter().flat_map(|it| self.parts(it.ty, it.binding.as_ref()))
        {
            let variable = self.builder.private("result", self.layout_of(ty)?);
            self.builder.declare(variable, true);
            let output = outputs.push_mut(Pointer::to(self.builder, variable)).clone();
            match binding {
                Some(&Binding::Location { location, .. }) => {
                    shaded.colors.push((location as usize, output));
                }
                Some(Binding::BuiltIn(BuiltIn::FragDepth)) => shaded.depth = Some(output),
                _ => shaded.mask = Some(output),
            }
        }
        self.builder
            .symbols(|it| it.has_late_tests |= shaded.depth.is_some() || shaded.mask.is_some());
        self.builder.block(|end| {
            self.end.set((self.rules == Rules::Glsl).then_some(end));
            let mut terms = self.call(None, function, info, arguments)?;
            outputs.iter().try_for_each(|it| it.store(terms.drain(..it.layout.count()).as_slice()))
        })?;
        Ok((is_kept, shaded))
    }

    /// The depth is tested first, so that what decides a hidden fragment's `discard` decides nothing.
    fn merge(
        &self,
        (pixel, sample): (&Pixel<'b>, usize),
        (is_kept, shaded): (&Pointer<'b>, &Shaded<'b>),
        Merger { state, .. }: Merger,
        at: &dyn Fn(&'static str),
    ) -> Result<(), Error> {
        at(DEPTH_TEST);
        self.mark(Passage::Hidden);
        let depth = match &shaded.depth {
            Some(own) => own.load()?[0],
            None => self.ask(Question::Depth(sample), Scalar::F32),
        };
        let (depth, stored) = (depth.clamp(0.0, 1.0), pixel.depths[sample].load()?[0]);
        let passes =
            self.passes(state.depth.map_or(Compare::Always, |it| it.compare), depth, stored);
        self.builder.when(passes, || {
            self.mark(Passage::Discarded);
            let mut is_kept = is_kept.load()?[0];
            if let Some(mask) = &shaded.mask {
                is_kept = is_kept & !(mask.load()?[0] & (1 << sample)).equals(0);
            }
            self.builder.when(is_kept, || {
                self.mark(Passage::Drawn);
                if state.depth.is_some_and(|it| it.writes) {
                    pixel.depths[sample].store(&[depth])?;
                }
                at(BLEND);
                for (location, output) in &shaded.colors {
                    let Some((_, format, samples)) =
                        pixel.colors.iter().find(|it| it.0 == *location)
                    else {
                        continue;
                    };
                    let scalar = samples[sample].layout.scalar(0).0;
                    let mut color: Vec<_> = output
                        .load()?
                        .into_iter()
                        .map(|it| it.convert(scalar).unary(Op::Apart))
                        .collect();
                    if let Some(blend) = state.blend.filter(|_| format.kind() == Kind::Float) {
                        color = self.blended(blend, *format, &color, &samples[sample].load()?);
                    }
                    samples[sample].store(&as_stored(color, *format, state))?;
                }
                pixel.is_drawn.store(&[self.builder.bits(Scalar::Bool, 1)])
            })
        })
    }

    fn passes(&self, compare: Compare, depth: Term<'b>, stored: Term<'b>) -> Term<'b> {
        match compare {
            Compare::Never | Compare::Always => {
                self.builder.bits(Scalar::Bool, (compare == Compare::Always).into())
            }
            Compare::Less => depth.below(stored),
            Compare::LessEqual => depth.at_most(stored),
            Compare::Greater => stored.below(depth),
            Compare::GreaterEqual => stored.at_most(depth),
            Compare::Equal => depth.equals(stored),
            Compare::NotEqual => !depth.equals(stored),
        }
    }

    fn give_or_take(&self, value: Term<'b>, error: Term<'b>) -> Term<'b> {
        (value + self.ask(Question::Leeway, Scalar::F32) * error).unary(Op::Apart)
    }

    /// `value`, which a GPU may round to a channel's precision.
    fn coarse(&self, value: Term<'b>, format: Format, channel: usize) -> Term<'b> {
        self.give_or_take(value, half_step(value, format, channel))
    }

    /// A fragment's channel as a blender takes it. Rounding leaves 0 and 1 as they are.
    fn incoming(&self, value: Term<'b>, format: Format, channel: usize) -> Term<'b> {
        let channel = channel.min(format.channels() - 1);
        if !format.normalized() {
            return self.coarse(value, format, channel);
        }
        let Interval { low, high } = format.limits(channel);
        let value = value.clamp(low, high);
        let error = half_step(value, format, channel).min(gap_to_whole(value));
        self.give_or_take(value, error).clamp(low, high)
    }

    /// A GPU may blend at the target's precision, and so round the fragment and each product.
    fn blended(
        &self,
        blend: Blend,
        format: Format,
        source: &[Term<'b>],
        target: &[Term<'b>],
    ) -> Vec<Term<'b>> {
        let source: Vec<_> =
            source.iter().enumerate().map(|(at, &it)| self.incoming(it, format, at)).collect();
        let one = source[0].like(1.0);
        let (alpha, target_alpha) = (source[3], target.get(3).copied().unwrap_or(one));
        let mixed = |channel: usize| {
            let mix = if channel == 3 { blend.alpha } else { blend.color };
            let (own, old) = (source[channel], target[channel]);
            let constant =
                || self.incoming(one.like(blend.constant[channel].0.into()), format, channel);
            let weight = |factor| match factor {
                Factor::Zero | Factor::One => None,
                Factor::SrcAlphaSaturated => (channel < 3).then(|| alpha.min(one - target_alpha)),
                Factor::Src => Some(own),
                Factor::OneMinusSrc => Some(one - own),
                Factor::SrcAlpha => Some(alpha),
                Factor::OneMinusSrcAlpha => Some(one - alpha),
                Factor::Dst => Some(old),
                Factor::OneMinusDst => Some(one - old),
                Factor::DstAlpha => Some(target_alpha),
                Factor::OneMinusDstAlpha => Some(one - target_alpha),
                Factor::Constant => Some(constant()),
                Factor::OneMinusConstant => Some(one - constant()),
            };
            let is_fixed_point = format.step(channel).1 == 0.0;
            let product = |value: Term<'b>, factor| match weight(factor) {
                None if factor == Factor::Zero => value.like(0.0),
                None => value,
                Some(weight) if is_fixed_point => value * weight,
                Some(weight) => self.coarse(value * weight, format, channel),
            };
            let products = || (product(own, mix.src_factor), product(old, mix.dst_factor));
            let sum = match (mix.operation, products()) {
                (Operation::Add, (own, old)) => own + old,
                (Operation::Subtract, (own, old)) => own - old,
                (Operation::ReverseSubtract, (own, old)) => old - own,
                (Operation::Min, _) => return own.min(old),
                (Operation::Max, _) => return own.max(old),
            };
            // A sum of codes is a code. So the target's own rounding stands for that of one product, and only the
            // lesser of two is added to it.
            match (weight(mix.src_factor), weight(mix.dst_factor)) {
                (Some(first), Some(second)) if is_fixed_point => {
                    let gap = gap_to_whole(first).min(gap_to_whole(second));
                    self.give_or_take(sum, half_step(sum, format, channel).min(gap))
                }
                _ => sum,
            }
        };
        (0..format.channels()).map(mixed).collect()
    }

    /// Gives each target the mean of its samples. Depths have none, and so are an output only with one sample.
    fn resolve(&self, pixel: &Pixel<'b>, Merger { state, .. }: Merger) -> Result<(), Error> {
        for (location, format, samples) in &pixel.colors {
            let samples = samples.iter().map(Pointer::load).collect::<Result<Vec<_>, _>>()?;
            let mean = |channel: usize| {
                let &[a, b, c, d] = &Vec::from_iter(samples.iter().map(|it| it[channel]))[..]
                else {
                    return samples[0][channel];
                };
                let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
                // It may be taken pair by pair, and of sRGB's codes.
                let mean = self.coarse((a + b + (c + d)) * 0.25, *format, channel);
                let of_codes = || self.ask(Question::Leeway, Scalar::F32) * (most - least) * 0.3;
                if format.is_srgb() && channel < 3 { mean + of_codes() } else { mean }
                    .clamp(least, most)
            };
            let means: Vec<_> = (0..format.channels()).map(mean).collect();
            self.port(Target::Color(*location as u32), Layout::texel(*format)).store(&means)?;
        }
        match state.depth {
            Some(test) if test.writes && state.samples == 1 => self
                .port(Target::Depth, Layout::Scalar(Scalar::F32))
                .store(&pixel.depths[0].load()?),
            _ => Ok(()),
        }
    }
}

/// A colour that a blend or a resolve will read back. The target rounds the last value by itself.
fn as_stored(color: Vec<Term>, format: Format, state: FixedFunction) -> Vec<Term> {
    if format.kind() != Kind::Float || state.blend.is_none() && state.samples == 1 {
        return color;
    }
    (0..format.channels() as u8).zip(color).map(|(at, it)| it.unary(Op::Keep(format, at))).collect()
}

/// The most that rounding to a channel's precision moves `value`.
fn half_step(value: Term, format: Format, channel: usize) -> Term {
    match format.step(channel) {
        (least, 0.0) => value.like(least / 2.0),
        (least, share) => value.abs() * (share / 2.0) + least / 2.0,
    }
}

/// How far `value` is from 0 or 1. A code times either needs no rounding.
fn gap_to_whole(value: Term) -> Term {
    value.abs().min((value - 1.0).abs())
}
