//! A user's function, called with a term's inputs.

use itertools::iproduct;
use lantern_core::{ColorSpace, Map};
use lantern_gpu::{OwnTerm, sampler_of};
use lantern_interp::Options;
use lantern_sampling::{Dimension, Format, Texture};
use lantern_shader::{Launch, Mutant};
use lantern_verdict::Bound;

use super::formula::any_finite;
use crate::signature::Signature;

/// The components of the names in scope, in order. For `sample` they are u, v and the lod.
pub(super) type Arguments = Vec<f32>;

/// The narrowest float in which a function computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Float {
    Single,
    Half,
}

impl Float {
    /// The gap between two floats just below 1.
    pub(super) fn step(self) -> f64 {
        2f64.powi(if self == Self::Single { -24 } else { -11 })
    }

    /// The least normal number. An adapter may flush smaller ones to zero.
    pub(super) fn least(self) -> f64 {
        2f64.powi(if self == Self::Single { -126 } else { -14 })
    }
}

#[derive(Clone)]
pub(super) struct Function {
    pub(super) launch: Launch,
    pub(super) float: Float,
    /// Components in a value.
    pub(super) width: usize,
    /// Calls for each input: the four of a quad if it takes derivatives, and else one.
    calls: usize,
    /// Of the map that it reads.
    map_size: [u32; 2],
}

impl Function {
    pub(super) fn new(launch: &Launch, OwnTerm { term, wgsl }: &OwnTerm) -> Self {
        Self {
            float: if wgsl.starts_with("enable f16;") { Float::Half } else { Float::Single },
            width: Signature::of(*term).result.width,
            calls: if launch.takes_derivatives() { 4 } else { 1 },
            launch: launch.clone(),
            map_size: [1; 2],
        }
    }

    pub(super) fn reading(&self, map: &Map) -> Self {
        let (levels, is_srgb) = (map.texture.levels(), map.color_space == ColorSpace::Srgb);
        let map_size @ [width, height] = [levels[0].size().width, levels[0].size().height];
        let texture = Texture {
            dimension: Dimension::D2,
            format: if is_srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm },
            size: [width, height, 1],
            samples: 1,
            levels: levels.iter().map(|level| level.bytes().to_vec()).collect(),
        };
        Self { launch: self.launch.with_map(&texture.into(), sampler_of(map)), map_size, ..*self }
    }

    pub(super) fn mutated(&self, mutant: &Mutant) -> Option<Self> {
        Some(Self { launch: self.launch.mutated(mutant)?, ..*self })
    }

    /// Across a quad, uv moves as far as the lod says.
    pub(super) fn called(&self, arguments: &[Arguments]) -> Launch {
        let column = |at: usize| {
            let value = |(input, corner): (&Arguments, usize)| match at < 2 && corner >> at & 1 == 1
            {
                true => f64::from(input[at] + input[2].exp2() / self.map_size[at] as f32),
                false => input[at].into(),
            };
            iproduct!(arguments, 0..self.calls).map(value).collect()
        };
        let columns = (0..self.launch.argument_values(0).len()).map(column).collect();
        self.launch.with_calls((arguments.len() * self.calls) as u32, columns)
    }

    /// Where a component of an input's value is among those of all calls.
    pub(super) fn index_of(&self, site: usize) -> usize {
        site / self.width * self.calls * self.width + site % self.width
    }

    /// `bounds` are for each input's first call. Any other need only be finite.
    pub(super) fn for_every_call(&self, bounds: &[Bound]) -> Vec<Bound> {
        let mut all = vec![any_finite(0.0); bounds.len() * self.calls];
        bounds.iter().enumerate().for_each(|(site, &bound)| all[self.index_of(site)] = bound);
        all
    }

    /// The components of its plain value at each input, if it ends at all of them.
    pub(super) fn values(&self, arguments: &[Arguments]) -> Option<Vec<f64>> {
        // A term is a formula, so far fewer steps than a whole shader's mean that it never ends.
        let options = Options { step_limit: 1 << 18, ..Options::default() };
        let run = self.called(arguments).values(&options).ok().filter(|it| it.finished)?;
        let sites = 0..arguments.len() * self.width;
        Some(sites.map(|site| run.outputs[0].values.at(self.index_of(site))).collect())
    }

    /// Every number that it gives a name to on the way, for one input.
    pub(super) fn named_values(&self, arguments: Arguments) -> Vec<f64> {
        let steps =
            self.called(&[arguments]).explain(&Options::default(), 0, 0).unwrap_or_default().steps;
        steps.into_iter().flat_map(|step| step.values).map(|(_, bound)| bound.expected).collect()
    }
}
