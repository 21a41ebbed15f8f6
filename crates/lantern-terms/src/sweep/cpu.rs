//! A user's function in the interpreter.

use std::sync::Arc;

use lantern_core::{ColorSpace, Map};
use lantern_gpu::sampler_of;
use lantern_interp::{
    Argument, Entry, Error, Hazard, Inputs, Options, Profile, Program, Resource, Rules, Work,
};
use lantern_sampling::{Dimension, Format, Texture};
use lantern_shader::without_handles;
use lantern_source::Language;
use lantern_verdict::{Bound, Class};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, GlobalVariable, Handle, Module, SampleLevel, TypeInner};

use crate::Linked;

/// The components of the names in scope, in order. For `sample` they are u, v, the lod, and which
/// of the maps is read.
pub(super) type Arguments = Vec<f32>;

/// A map, as the interpreter reads it.
pub(super) struct Binding {
    texture: Arc<Texture>,
    sampler: lantern_sampling::Sampler,
}

impl Binding {
    pub(super) fn of(map: &Map) -> Self {
        let (levels, is_srgb) = (map.texture.levels(), map.color_space == ColorSpace::Srgb);
        let texture = Texture {
            dimension: Dimension::D2,
            format: if is_srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm },
            size: [levels[0].size().width, levels[0].size().height, 1],
            samples: 1,
            levels: levels.iter().map(|level| level.bytes().to_vec()).collect(),
        };
        Self { texture: texture.into(), sampler: sampler_of(map) }
    }
}

pub(super) struct Cpu {
    program: Program,
    maps: Arc<[Binding]>,
    /// The variables that stand for `tex` and `samp`, and whether each is the texture.
    handles: Vec<(Handle<GlobalVariable>, bool)>,
    /// Calls for each input: the four of a quad if it takes derivatives, and else one.
    calls: usize,
}

impl Cpu {
    pub(super) fn new(linked: &Linked, maps: &Arc<[Binding]>) -> Result<Self, String> {
        let rules =
            if linked.shader.language == Language::Wgsl { Rules::Wgsl } else { Rules::Glsl };
        let mut module = linked.module.clone();
        let entry = Entry::Function(without_handles(&mut module, linked.function));
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let info = info.map_err(|error| error.to_string())?;
        let handles = module.global_variables.iter().filter_map(|(handle, global)| {
            let ty = &module.types[global.ty].inner;
            ty.is_handle().then_some((handle, matches!(ty, TypeInner::Image { .. })))
        });
        Ok(Self {
            program: Program::compile(&module, &info, entry, rules).map_err(|it| it.to_string())?,
            maps: maps.clone(),
            handles: handles.collect(),
            calls: if !maps.is_empty() && takes_derivatives(&module) { 4 } else { 1 },
        })
    }

    /// The components of its value at each input, if it ends at all of them.
    pub(super) fn values(&self, arguments: &[Arguments]) -> Option<Vec<f64>> {
        let mut all = Vec::new();
        for inputs in self.runs(arguments) {
            let values = self.program.values(&inputs, &options()).ok().filter(|it| it.finished)?;
            let values = &values.outputs.first()?.values;
            all.extend(self.sites(values).map(|site| values[site]));
        }
        Some(all)
    }

    /// The range of each component, or none if the function did not end, and the hazards.
    pub(super) fn bounds(
        &self,
        arguments: &[Arguments],
        profile: Profile,
    ) -> Result<(Option<Vec<Bound>>, Vec<Hazard>), Error> {
        let (mut all, mut hazards) = (Vec::new(), Vec::<Hazard>::new());
        for inputs in self.runs(arguments) {
            let bounds = self.program.bounds(&inputs, &Options { profile, ..options() })?;
            for found in bounds.hazards {
                let count = found.count.div_ceil(self.calls);
                match hazards.iter_mut().find(|it| (it.kind, it.span) == (found.kind, found.span)) {
                    Some(known) => known.count += count,
                    None => hazards.push(Hazard { count, ..found }),
                }
            }
            let Some((ranges, output)) = bounds.ranges.first().zip(bounds.values.outputs.first())
            else {
                return Ok((None, hazards));
            };
            all.extend(self.sites(&output.values).map(|site| {
                let (range, expected) = (ranges.get(site), output.values[site]);
                match range.class {
                    Class::Undefined => Bound::undefined(expected),
                    _ => Bound { low: range.low, high: range.high, ..Bound::exactly(expected) },
                }
            }));
        }
        Ok((Some(all), hazards))
    }

    /// Every number that it gives a name to on the way, for one input.
    pub(super) fn named_values(&self, arguments: Arguments) -> Vec<f64> {
        let explained = self.program.explain(&self.inputs(&[arguments]), &options(), 0, 0);
        let steps = explained.unwrap_or_default().steps;
        steps.into_iter().flat_map(|step| step.values).map(|(_, value, _)| value).collect()
    }

    /// Of a run's values, those of each input's first call. Only a `vec4f` has other calls.
    fn sites(&self, values: &[f64]) -> impl Iterator<Item = usize> {
        (0..values.len()).filter(|site| (site / 4).is_multiple_of(self.calls))
    }

    /// One run for each map.
    fn runs(&self, arguments: &[Arguments]) -> impl Iterator<Item = Inputs> {
        let by_map = arguments.chunk_by(|a, b| self.maps.is_empty() || a[3] == b[3]);
        by_map.map(|arguments| self.inputs(arguments))
    }

    fn inputs(&self, arguments: &[Arguments]) -> Inputs {
        let Some(Binding { texture, sampler }) = self.maps.get(arguments[0][3] as usize) else {
            return Inputs { resources: [].into(), work: calls(arguments) };
        };
        let bound = |is_texture| match is_texture {
            true => Resource::Texture(texture.clone()),
            false => Resource::Sampler(*sampler),
        };
        // As in `sweep.wgsl`, uv moves across the quad as far as the lod says.
        let quads = arguments.iter().flat_map(|input| {
            let moved = move |axis: usize, corner: usize| {
                let step = input[2].exp2() / texture.size[axis] as f32;
                input[axis] + (corner >> axis & 1) as f32 * step
            };
            (0..self.calls).map(move |corner| vec![moved(0, corner), moved(1, corner), input[2]])
        });
        Inputs {
            resources: self.handles.iter().map(|&(handle, it)| (handle, bound(it))).collect(),
            work: calls(&quads.collect::<Vec<_>>()),
        }
    }
}

fn takes_derivatives(module: &Module) -> bool {
    expressions(module).any(|expression| match expression {
        Expression::ImageSample { level, .. } => {
            matches!(level, SampleLevel::Auto | SampleLevel::Bias(_))
        }
        other => matches!(other, Expression::Derivative { .. }),
    })
}

pub(super) fn expressions(module: &Module) -> impl Iterator<Item = &Expression> {
    module.functions.iter().flat_map(|(_, it)| it.expressions.iter()).map(|(_, it)| it)
}

/// A term is a formula, so far fewer steps than a whole shader's mean that it never ends.
fn options() -> Options<'static> {
    Options { step_limit: 1 << 18, ..Options::default() }
}

fn calls(arguments: &[Arguments]) -> Work {
    let column = |index: usize| arguments.iter().map(|input| input[index].into()).collect();
    let columns = (0..arguments[0].len()).map(column).map(Argument::Listed);
    Work::Calls { count: arguments.len() as u32, arguments: columns.collect() }
}
