//! Where two shaders disagree on a resource that they share.
//!
//! Lantern gives each its values by name, so no picture would show what a host's one buffer makes of that.

use std::mem::discriminant;

use itertools::{Itertools, iproduct};
use lantern_interp::Hazard;
use lantern_ir::Qualifier;
use lantern_source::{Language, Shader};
use naga::{AddressSpace, ResourceBinding, Span};

use super::link::hazard_at;
use crate::Launch;
use crate::judge::hazards::place;
use crate::reflect::{Code, Interface, Kind, Port};
use crate::shape::{Form, Shape};

/// A binding or an immediate of one shader.
#[derive(Clone, Copy)]
struct Resource<'a> {
    shader: &'a Shader,
    code: &'a Code,
    port: &'a Port,
}

/// What makes resources of two stages the same one.
#[derive(PartialEq)]
enum Identity<'a> {
    Binding(ResourceBinding),
    Immediate,
    /// In OpenGL.
    Block(&'a str),
}

impl<'a> Resource<'a> {
    fn all((shader, code, interface): (&'a Shader, &'a Code, &'a Interface)) -> Vec<Self> {
        let ports = interface.ports.iter().filter(|it| it.global().is_some());
        ports.map(|port| Self { shader, code, port }).collect()
    }

    /// A block that has none goes by its first member's.
    fn name(self) -> &'a str {
        match self.port.shape().map(Shape::members) {
            Some([first, ..]) if self.port.name.is_empty() => &first.name,
            _ => &self.port.name,
        }
    }

    fn identity(self) -> Option<Identity<'a>> {
        let global = &self.code.module.global_variables[self.port.global()?];
        match global.binding {
            _ if self.shader.portability.is_for_opengl => self
                .shader
                .uniform(self.name())?
                .is_of_a_block
                .then_some(Identity::Block(&self.port.type_name)),
            _ if global.space == AddressSpace::Immediate => Some(Identity::Immediate),
            binding => {
                binding.filter(|&it| self.shader.binds(self.name(), it)).map(Identity::Binding)
            }
        }
    }

    /// The names by which OpenGL links it, each with its type.
    fn uniforms(self) -> Vec<(&'a str, String)> {
        match self.port.shape() {
            Some(block) if self.port.name.is_empty() => {
                block.members().iter().map(|it| (it.name.as_str(), spelled(&it.shape))).collect()
            }
            // A block's instance has a name of its own in each stage.
            _ if self.identity().is_some() => Vec::new(),
            shape => vec![(&self.port.name, shape.map_or(self.port.type_name.clone(), spelled))],
        }
    }

    fn span(self, name: &str) -> Span {
        self.shader.uniform(name).map_or(self.port.span, |it| it.span)
    }

    fn place(self, name: &str) -> String {
        place(self.shader, self.span(name)).to_string()
    }

    fn hazard(self, name: &str, message: String, example: String, cure: &str) -> Hazard {
        hazard_at(self.code, self.span(name), message, example, cure)
    }
}

fn spelled(shape: &Shape) -> String {
    match &shape.form {
        Form::Numbers(_) => shape.name.clone(),
        Form::Array { element, length, .. } => format!("[{}; {length:?}]", spelled(element)),
        Form::Struct { members, .. } => {
            members.iter().map(|it| format!("({}: {})", it.name, spelled(&it.shape))).join("")
        }
    }
}

/// A member that both types have, and that lies elsewhere in the one than in the other.
fn misplaced<'a>(own: &'a Shape, theirs: &Shape) -> Option<&'a str> {
    let shared = |own: &'a Shape, theirs: &Shape| {
        own.members().iter().find(|it| theirs.has_member(&it.name))
    };
    match (&own.form, &theirs.form) {
        (Form::Array { element: ours, .. }, Form::Array { element: others, .. }) => {
            let is_skewed = own.stored.part(1)?.0 != theirs.stored.part(1)?.0;
            misplaced(ours, others)
                .or(shared(ours, others).filter(|_| is_skewed).map(|it| it.name.as_str()))
        }
        (Form::Struct { members, .. }, Form::Struct { members: others, .. }) => {
            let pairs = iproduct!(members.iter().enumerate(), others.iter().enumerate());
            pairs.filter(|(one, other)| one.1.name == other.1.name).find_map(
                |((at, one), (other_at, other))| match own.stored.part(at)?.0
                    == theirs.stored.part(other_at)?.0
                {
                    true => misplaced(&one.shape, &other.shape),
                    false => Some(&one.name),
                },
            )
        }
        // GLSL wraps an array in a block.
        (Form::Struct { members, .. }, Form::Array { .. }) if let [only] = &members[..] => {
            misplaced(&only.shape, theirs)
        }
        (Form::Array { .. }, Form::Struct { members, .. }) if let [only] = &members[..] => {
            misplaced(own, &only.shape)
        }
        _ => None,
    }
}

const SAME_MEMBERS: &str = "Declare the same members in the same order in both.";

/// The hazards of a fragment shader.
pub(super) fn between_stages(
    fragment: (&Shader, &Code, &Interface),
    (source, vertex): (&Shader, &Launch),
) -> Vec<Hazard> {
    let (own, theirs) =
        (Resource::all(fragment), Resource::all((source, &vertex.code, &vertex.setup.interface)));
    let mut hazards = Vec::new();
    for (own, theirs) in iproduct!(own, theirs) {
        if own.identity().is_some() && own.identity() == theirs.identity() {
            hazards.extend(of_one_place(own, theirs));
        }
        if own.shader.portability.is_for_opengl {
            hazards.extend(of_one_name(own, theirs));
        }
    }
    hazards
}

/// Some engines number the GLSL bindings of each stage and of each kind apart, so there a shared number proves less.
fn of_one_place(own: Resource, theirs: Resource) -> Option<Hazard> {
    let (name, is_wgsl) = (own.name(), own.shader.language == Language::Wgsl);
    let example =
        format!("it meets `{}` of {}", theirs.port.whole_name(), theirs.place(theirs.name()));
    match (&own.port.kind, &theirs.port.kind) {
        (Kind::Data(ours), Kind::Data(others)) if is_wgsl || ours.name == others.name => {
            let message = format!(
                "`{}` lies at other bytes of this buffer in the vertex shader",
                misplaced(ours, others)?
            );
            Some(own.hazard(name, message, example, SAME_MEMBERS))
        }
        (ours, others) if discriminant(ours) != discriminant(others) => {
            let message = format!(
                "the vertex shader has another kind of resource at the binding of `{}`",
                own.port.whole_name()
            );
            let hazard = own.hazard(name, message, example, "Give each a binding of its own.");
            Some(Hazard { advisory: !is_wgsl, is_latent: !is_wgsl, ..hazard })
        }
        _ => None,
    }
}

/// <https://registry.khronos.org/OpenGL/specs/es/3.2/GLSL_ES_Specification_3.20.html#matching-of-qualifiers>
fn of_one_name(own: Resource, theirs: Resource) -> Vec<Hazard> {
    let hazard = |((name, ty), (_, other)): ((&str, String), (&str, String))| {
        let example = format!("the vertex shader's is declared at {}", theirs.place(name));
        if ty != other {
            let message = format!("the uniform `{name}` has another type in the vertex shader");
            return Some(own.hazard(name, message, example, "Give both the same type."));
        }
        // A fragment shader that states none may get its precision from an engine.
        let declared = own.shader.uniform(name).filter(|it| !it.is_of_a_block)?;
        let [ours, others] = [Some(declared.qualifier?), theirs.shader.uniform(name)?.qualifier]
            .map(|it| it.map_or("highp", Qualifier::name));
        let message =
            format!("the uniform `{name}` is `{ours}` here, and `{others}` in the vertex shader");
        (ours != others).then(|| {
            own.hazard(
                name,
                message,
                example,
                "OpenGL ES links neither. Give both the same precision.",
            )
        })
    };
    iproduct!(own.uniforms(), theirs.uniforms())
        .filter(|(one, other)| one.0 == other.0)
        .filter_map(hazard)
        .collect()
}

/// The hazards of a step that reads a buffer otherwise than an earlier one has written it.
pub(crate) fn between_steps(shader: &Shader, launch: &Launch) -> Vec<Hazard> {
    let description = launch.description();
    let hazard = |own: Resource| {
        let file = description.inputs.get(own.port.whole_name())?.file()?;
        let member = misplaced(own.port.shape()?, description.before.as_ref()?.shapes.get(file)?)?;
        let message = format!("`{member}` lies at other bytes here than where it was written");
        Some(own.hazard(own.name(), message, format!("this buffer is `{file}`"), SAME_MEMBERS))
    };
    Resource::all((shader, &launch.code, &launch.setup.interface))
        .into_iter()
        .filter_map(hazard)
        .collect()
}
