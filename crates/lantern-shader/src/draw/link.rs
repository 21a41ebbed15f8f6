//! Which output of a vertex shader each input of a fragment shader is, and where the two disagree.
//!
//! <https://www.w3.org/TR/webgpu/#abstract-opdef-validating-inter-stage-interfaces>

use std::ops::Range;

use lantern_interp::{Argument, Hazard, HazardKind, Layout, Scalar, Site, Varying};
use lantern_source::{COMPONENT, Language, Shader, Slot};
use naga::common::wgsl::ToWgsl;
use naga::{Binding, BuiltIn, Expression, Interpolation, Sampling, Span, TypeInner};

use super::{Draw, Part, parts, resources};
use crate::Launch;
use crate::judge::hazards::place;
use crate::make_up::Name;
use crate::reflect::{Code, Interface};

/// The words by which the two ends of one varying may differ.
const SIDES: [&str; 12] =
    ["in", "out", "input", "output", "v", "vs", "fs", "vert", "vertex", "frag", "fragment", "var"];

/// What a vertex shader returns, or a member of that.
#[derive(Clone)]
pub(super) struct Output {
    name: String,
    pub(super) binding: Binding,
    /// As the source has it.
    location: Option<u32>,
    layout: Layout,
    /// Among those of one vertex.
    pub(super) scalars: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Link {
    pub(super) outputs: Vec<Output>,
    /// Each input that has a location, with the index of its output if it has one.
    pub(super) varyings: Vec<(Binding, Layout, Option<usize>)>,
    /// For each scalar of the fragment shader's parameters.
    pub(super) arguments: Vec<Argument>,
    pub(super) is_per_sample: bool,
    pub(crate) hazards: Vec<Hazard>,
}

/// The two shaders.
struct Stages<'a> {
    fragment: &'a Shader,
    code: &'a Code,
    interface: &'a Interface,
    vertex: &'a Shader,
    outputs: &'a [Output],
}

impl Link {
    pub(super) fn new(
        (fragment, code, interface): (&Shader, &Code, &Interface),
        draw: &Draw,
        vertex: &Launch,
    ) -> Self {
        let outputs = outputs(&draw.vertex, vertex);
        let stages = Stages { fragment, code, interface, vertex: &draw.vertex, outputs: &outputs };
        let (mut varyings, mut arguments, mut hazards, mut crossed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for part in parts(interface) {
            let scalars = 0..part.shape.scalars();
            if let &Binding::BuiltIn(builtin) = part.binding {
                arguments.extend(scalars.map(|at| of_builtin(builtin, at)));
                continue;
            }
            let partner = stages.partner(&part);
            hazards.extend(stages.mismatch(&part, partner.map(|it| &outputs[it])));
            hazards.extend(stages.longer_array(&part));
            crossed.extend(partner.and_then(|it| stages.crossing(&part, &outputs[it])));
            let partner = partner.filter(|&it| fits(&outputs[it].layout, &part.shape.layout));
            arguments.extend(scalars.map(|at| {
                partner.map_or(Argument::Constant(0.0), |it| {
                    Argument::Varying(varying(part.binding, outputs[it].scalars.start + at))
                })
            }));
            varyings.push((part.binding.clone(), part.shape.layout.clone(), partner));
        }
        // One name may stand for two things. Two that have changed places are no accident.
        let is_lone = crossed.len() == 1;
        hazards.extend(crossed.into_iter().map(|it| Hazard {
            advisory: is_lone,
            is_latent: is_lone,
            ..it
        }));
        hazards
            .extend(resources::between_stages((fragment, code, interface), (&draw.vertex, vertex)));
        let is_per_sample = arguments.iter().any(|it| {
            matches!(
                it,
                Argument::Varying(
                    Varying::SampleIndex | Varying::Smooth { site: Site::Sample, .. }
                )
            )
        });
        Self { outputs, varyings, arguments, is_per_sample, hazards }
    }

    pub(super) fn builtin(&self, is_it: fn(BuiltIn) -> bool) -> Option<&Output> {
        self.outputs.iter().find(|it| matches!(it.binding, Binding::BuiltIn(own) if is_it(own)))
    }

    /// Whether the fragment shader takes varyings, and the vertex shader gives none.
    pub(super) fn is_one_sided(&self) -> bool {
        !self.varyings.is_empty() && self.outputs.iter().all(|it| it.location.is_none())
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.hazards.iter().any(|it| !it.advisory)
    }
}

fn outputs(shader: &Shader, launch: &Launch) -> Vec<Output> {
    let (module, mut end) = (&launch.code.module, 0);
    let Some(result) = &launch.code.function().0.result else { return Vec::new() };
    // A plain function keeps no binding of its result.
    let point = shader.module.entry_points.iter().find(|it| it.name == launch.name());
    let binding = point.and_then(|it| it.function.result.as_ref()?.binding.clone());
    let members = match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|it| (it.name.clone(), it.ty, it.binding.clone())).collect()
        }
        _ => vec![(
            None,
            result.ty,
            binding.or(Some(Binding::BuiltIn(BuiltIn::Position { invariant: false }))),
        )],
    };
    let output = |(name, ty, binding): (Option<String>, _, Option<Binding>)| {
        let layout = Layout::of(module, &module.types[ty].inner)?;
        let scalars = end..end + layout.count();
        end = scalars.end;
        let location = location(shader, launch.name(), binding.as_ref()?);
        Some(Output {
            name: name.unwrap_or_default(),
            binding: binding?,
            location,
            layout,
            scalars,
        })
    };
    members.into_iter().filter_map(output).collect()
}

fn of_builtin(builtin: BuiltIn, component: usize) -> Argument {
    Argument::Varying(match builtin {
        BuiltIn::Position { .. } => Varying::Position(component),
        BuiltIn::PointCoord => Varying::PointCoord(component),
        BuiltIn::FrontFacing => Varying::FrontFacing,
        BuiltIn::SampleIndex => Varying::SampleIndex,
        BuiltIn::SampleMask => Varying::SampleMask,
        BuiltIn::PrimitiveIndex => Varying::PrimitiveIndex,
        _ => return Argument::Constant(0.0),
    })
}

/// With the defaults filled in.
fn how(binding: &Binding) -> (Interpolation, Sampling) {
    match *binding {
        Binding::Location { interpolation: Some(Interpolation::Flat), sampling, .. } => {
            (Interpolation::Flat, sampling.unwrap_or(Sampling::First))
        }
        Binding::Location { interpolation, sampling, .. } => (
            interpolation.unwrap_or(Interpolation::Perspective),
            sampling.unwrap_or(Sampling::Center),
        ),
        Binding::BuiltIn(_) => (Interpolation::Linear, Sampling::Center),
    }
}

fn varying(binding: &Binding, scalar: usize) -> Varying {
    let (interpolation, sampling) = how(binding);
    let site = match sampling {
        Sampling::First | Sampling::Either => {
            return Varying::Flat { scalar, is_either: sampling == Sampling::Either };
        }
        Sampling::Center => Site::Centre,
        Sampling::Centroid => Site::Centroid,
        Sampling::Sample => Site::Sample,
    };
    Varying::Smooth { scalar, is_perspective: interpolation == Interpolation::Perspective, site }
}

/// As the source has it.
fn location(shader: &Shader, entry: &str, binding: &Binding) -> Option<u32> {
    match *binding {
        Binding::Location { location, .. }
            if let Slot::Location(declared) = shader.slot(entry, location) =>
        {
            Some(declared)
        }
        _ => None,
    }
}

fn spelled(location: u32) -> String {
    match (location % COMPONENT, location / COMPONENT) {
        (location, 0) => location.to_string(),
        (location, component) => format!("{location}, component {component}"),
    }
}

/// Whether an input can be cut from an output.
fn fits(output: &Layout, input: &Layout) -> bool {
    output.only_type() == input.only_type() && output.count() >= input.count()
}

/// Its words and its digits, without those that tell the sides apart.
fn bare_name(name: &str) -> Vec<String> {
    let words =
        Name::default().member(name).words.into_iter().filter(|it| !SIDES.contains(&it.as_str()));
    words.chain(name.matches(|it: char| it.is_ascii_digit()).map(String::from)).collect()
}

/// Of a variable of GLSL's or SPIR-V's.
fn declaration(shader: &Shader, name: &str) -> Option<Span> {
    let (globals, whole) =
        (&shader.module.global_variables, name.split(lantern_source::COLUMN).next());
    let first_use =
        || globals.fetch_if(|it| it.name.as_deref() == whole).map(|it| globals.get_span(it));
    shader.varying(name).map(|it| it.span).or_else(first_use)
}

/// Of a scalar or a vector, as the source would have it.
fn type_name(language: Language, layout: &Layout) -> String {
    let (wgsl, glsl, prefix) = match layout.scalar(0).0 {
        Scalar::F16 => ("f16", "float16_t", "f16"),
        Scalar::F32 => ("f32", "float", ""),
        Scalar::I32 => ("i32", "int", "i"),
        Scalar::U32 | Scalar::Bool => ("u32", "uint", "u"),
    };
    match (language, layout.count()) {
        (Language::Wgsl, 1) => wgsl.into(),
        (Language::Wgsl, count) => format!("vec{count}<{wgsl}>"),
        (_, 1) => glsl.into(),
        (_, count) => format!("{prefix}vec{count}"),
    }
}

impl Stages<'_> {
    /// OpenGL matches by name, unless the source gives a location.
    fn is_by_name(&self, part: &Part) -> bool {
        self.fragment.portability.is_for_opengl
            && !self.fragment.varying(part.name()).is_some_and(|it| it.has_location)
    }

    fn location(&self, part: &Part) -> Option<u32> {
        location(self.fragment, &self.interface.name, part.binding)
    }

    fn partner(&self, part: &Part) -> Option<usize> {
        self.outputs.iter().position(|it| match self.is_by_name(part) {
            true => it.name == part.name() && it.location.is_some(),
            false => it.location == self.location(part),
        })
    }

    fn mismatch(&self, part: &Part, partner: Option<&Output>) -> Option<Hazard> {
        let (name, is_wgsl) = (part.name(), self.fragment.language == Language::Wgsl);
        let Some(output) = partner else {
            let is_read = (part.start..part.start + part.shape.scalars())
                .any(|it| self.code.program.reads_argument(it));
            return (is_read || is_wgsl).then(|| self.absence(part));
        };
        let (own, theirs) = (how(part.binding), how(&output.binding));
        let words = |(kind, site): (Interpolation, Sampling)| match site {
            Sampling::Center | Sampling::First => format!("`{}`", kind.to_wgsl()),
            _ => format!("`{}, {}`", kind.to_wgsl(), site.to_wgsl()),
        };
        let example = format!("it meets `{}` of {}", output.name, self.place_of(output));
        if output.layout != part.shape.layout {
            let [own, theirs] = [&part.shape.layout, &output.layout]
                .map(|it| type_name(self.fragment.language, it));
            let message = format!("`{name}` is a {own} here, and a {theirs} in the vertex shader");
            // Vulkan 1.3 lets a fragment shader take the first components of a longer vector.
            let advisory = !is_wgsl
                && !self.fragment.portability.is_for_opengl
                && fits(&output.layout, &part.shape.layout);
            return Some(Hazard {
                advisory,
                is_latent: advisory,
                ..self.hazard(part, message, example, "Give both the same type.")
            });
        }
        let message = format!(
            "`{name}` is interpolated as {} here, and as {} in the vertex shader",
            words(own),
            words(theirs)
        );
        let advisory = !is_wgsl && !self.fragment.portability.matches_interpolation;
        let hazard = || Hazard {
            advisory,
            ..self.hazard(part, message, example, "Give both the same interpolation.")
        };
        (own.0 != theirs.0 || is_wgsl && own != theirs).then(hazard)
    }

    fn absence(&self, part: &Part) -> Hazard {
        let (name, varyings) = (part.name(), || {
            self.outputs.iter().filter_map(|it| Some((it, spelled(it.location?))))
        });
        let listed = |(it, at): (&Output, String)| {
            if self.is_by_name(part) {
                format!("`{}`", it.name)
            } else {
                format!("`{}` at {at}", it.name)
            }
        };
        let given =
            Some(varyings().map(listed).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
        let example =
            format!("the vertex shader gives {}", given.as_deref().unwrap_or("only its position"));
        match self.location(part).filter(|_| !self.is_by_name(part)).map(spelled) {
            Some(at) => self.hazard(
                part,
                format!("the vertex shader gives nothing at location {at}, where `{name}` is read"),
                example,
                "Give both the same location.",
            ),
            None => self.hazard(
                part,
                format!("the vertex shader has no output `{name}`"),
                example,
                "OpenGL links by name, so spell both alike.",
            ),
        }
    }

    /// The hazard of an array's last element, if the vertex shader's array goes on.
    fn longer_array(&self, part: &Part) -> Option<Hazard> {
        let (array, index) = part.name().rsplit_once('_').filter(|_| self.is_by_name(part))?;
        let next = format!("{array}_{}", index.parse::<u32>().ok()?.checked_add(1)?);
        let is_element =
            self.fragment.varying(array)?.span == self.fragment.varying(part.name())?.span;
        let is_last = is_element && parts(self.interface).all(|it| it.name() != next);
        let output = self.outputs.iter().find(|it| is_last && it.name == next)?;
        let message = format!("`{array}` is a longer array in the vertex shader");
        Some(self.hazard(
            part,
            message,
            format!("it is declared at {}", self.place_of(output)),
            "Give both the same type.",
        ))
    }

    /// The hazard of an input that has the name of another output than its own.
    fn crossing(&self, part: &Part, output: &Output) -> Option<Hazard> {
        let namesake = |name: fn(&str) -> Vec<String>| {
            let own =
                Some(name(part.name())).filter(|it| !it.is_empty() && *it != name(&output.name))?;
            let mut all = self
                .outputs
                .iter()
                .filter(|it| name(&it.name) == own && it.layout == part.shape.layout);
            all.find_map(|it| Some((it, spelled(it.location?))))
        };
        let (namesake, at) = namesake(|it| vec![it.to_owned()]).or_else(|| namesake(bare_name))?;
        let message = format!(
            "`{}` gets the vertex shader's `{}`, which has its location",
            part.name(),
            output.name
        );
        let example =
            format!("`{}` is at location {at}, in {}", namesake.name, self.place_of(namesake));
        (output.layout == part.shape.layout)
            .then(|| self.hazard(part, message, example, "Give both the same location."))
    }

    fn place_of(&self, output: &Output) -> String {
        let module = &self.vertex.module;
        let mut result = module.entry_points.iter().filter_map(|it| it.function.result.as_ref());
        let within = result.find_map(|it| self.vertex.member(it.ty, &output.name));
        place(self.vertex, declaration(self.vertex, &output.name).or(within).unwrap_or_default())
            .to_string()
    }

    fn hazard(&self, part: &Part, message: String, example: String, cure: &str) -> Hazard {
        let (function, module) = (self.code.function().0, &self.fragment.module);
        let point = module
            .entry_points
            .iter()
            .find(|it| it.function.name == function.name)
            .map(|it| &it.function);
        let own = point.and_then(|point| match part.key.len() {
            1 => point
                .expressions
                .fetch_if(|it| *it == Expression::FunctionArgument(part.port as u32))
                .map(|it| point.expressions.get_span(it)),
            _ => self.fragment.member(point.arguments.get(part.port)?.ty, part.name()),
        });
        let span = own
            .filter(|it| it.is_defined() && self.fragment.language == Language::Wgsl)
            .or_else(|| declaration(self.fragment, part.name()))
            .unwrap_or_default();
        hazard_at(self.code, span, message, example, cure)
    }
}

/// A `link` hazard of the entry that has this `code`.
pub(super) fn hazard_at(
    code: &Code,
    span: Span,
    message: String,
    example: String,
    cure: &str,
) -> Hazard {
    let function = code.function().0.name.clone().unwrap_or_default();
    Hazard { message, example, cure: cure.into(), ..Hazard::new(HazardKind::Link, span, function) }
}
