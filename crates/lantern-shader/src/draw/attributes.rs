//! Where each parameter of a draw's vertex shader comes from, and the calls that this makes.

use itertools::iproduct;
use lantern_core::Triangles;
use lantern_interp::{Argument, Work};
use naga::{Binding, BuiltIn};

use super::{Draw, Geometry};
use crate::error::{Key, unknown_name};
use crate::make_up::{Choices, Name};
use crate::read::{self, Files};
use crate::reflect::Interface;
use crate::shape::{Shape, rounded};
use crate::{Error, Input, Table, recipe};

/// A parameter of an entry point that has a binding, or such a member of one.
pub(crate) struct Part<'a> {
    /// Below `[inputs]`.
    pub(crate) key: Vec<String>,
    pub(crate) port: usize,
    pub(crate) binding: &'a Binding,
    pub(crate) shape: &'a Shape,
    /// Its first scalar, among those of all parameters.
    pub(crate) start: usize,
}

impl Part<'_> {
    pub(super) fn name(&self) -> &str {
        self.key.last().map_or("", String::as_str)
    }
}

/// In their order.
pub(crate) fn parts(interface: &Interface) -> impl Iterator<Item = Part<'_>> {
    let all = interface.parameters().enumerate().flat_map(|(index, (port, shape))| {
        let members = shape
            .members()
            .iter()
            .map(move |it| (Key::of(&port.name).with(&it.name), &it.binding, &it.shape));
        let all = std::iter::once((Key::of(&port.name), &port.binding, shape)).chain(members);
        all.filter_map(move |(key, binding, shape)| Some((key.0, index, binding.as_ref()?, shape)))
    });
    all.scan(0, |end, (key, port, binding, shape)| {
        Some(Part {
            key,
            port,
            binding,
            shape,
            start: std::mem::replace(end, *end + shape.scalars()),
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn(BuiltIn),
    Mesh(Attribute),
    /// An input with a value for each vertex.
    Vertex,
    /// And one with a value for each instance.
    Instance,
}

/// What a mesh has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv,
    Color,
}

impl Attribute {
    /// The words by which each is known. The first that fits counts.
    const WORDS: [(&str, Self); 5] = [
        ("normal norm nor nrm", Self::Normal),
        ("tangent", Self::Tangent),
        ("uv texcoord tex+coord texture+coord st", Self::Uv),
        ("color colour col", Self::Color),
        ("position pos", Self::Position),
    ];

    fn of(self, mesh: &Triangles, vertex: usize) -> [f32; 4] {
        let padded = |[x, y, z]: [f32; 3], w| [x, y, z, w];
        match self {
            Self::Position => padded(mesh.positions[vertex], 1.0),
            Self::Normal => padded(mesh.normals[vertex], 0.0),
            Self::Tangent => mesh.tangents[vertex],
            Self::Uv => [mesh.uvs[vertex][0], mesh.uvs[vertex][1], 0.0, 1.0],
            Self::Color => mesh.colors[vertex],
        }
    }
}

/// Lets a case give a member of a struct of attributes by its own name.
pub(super) fn nest(interface: &Interface, inputs: &mut Table) {
    for part in parts(interface).filter(|it| it.key.len() > 1) {
        let is_a_binding = interface.ports.iter().any(|it| it.name == part.name());
        if !is_a_binding && let Some(value) = inputs.remove(part.name()) {
            recipe::put(inputs, &part.key, &value);
        }
    }
}

/// `rows` says how many values the case lists for each part, if it does.
pub(super) fn origins(
    draw: &Draw,
    interface: &Interface,
    given: &Input,
    rows: &[Option<usize>],
) -> Result<Vec<Origin>, Error> {
    let is_called =
        |part: &Part, name: &String| *name == part.key.join(".") || part.key.contains(name);
    if let Some(stray) =
        draw.per_instance.iter().find(|name| !parts(interface).any(|it| is_called(&it, name)))
    {
        let all: Vec<_> = parts(interface).map(|it| it.name().to_owned()).collect();
        let cause =
            unknown_name("attribute", stray, &Vec::from_iter(all.iter().map(String::as_str)));
        return Err(Error::new(cause).at_key(&["shader", "per_instance"]));
    }
    let vertices = draw
        .mesh
        .as_ref()
        .map(|it| it.positions.len())
        .or(draw.count.map(|it| it as usize))
        .or_else(|| rows.iter().flatten().copied().find(|&it| it != draw.instances as usize));
    let origin = |(part, rows): (Part, &Option<usize>)| {
        let name = part.key.iter().fold(Name::default(), |outer, it| outer.member(it));
        let fits_instances = rows.map_or(name.is_within("instance"), |it| {
            it == draw.instances as usize && vertices.is_some_and(|all| all != it)
        });
        let is_open = given.at(&part.key).is_none()
            && draw.mesh.is_some()
            && part.shape.layout.scalar(0).0.is_float();
        match (part.binding, Attribute::WORDS.into_iter().find(|it| name.has(it.0))) {
            (&Binding::BuiltIn(builtin), _) => Origin::BuiltIn(builtin),
            _ if fits_instances || draw.per_instance.iter().any(|it| is_called(&part, it)) => {
                Origin::Instance
            }
            (_, Some((_, attribute))) if is_open => Origin::Mesh(attribute),
            _ => Origin::Vertex,
        }
    };
    let mut origins: Vec<_> = parts(interface).zip(rows).map(origin).collect();
    // Whatever it is called, the first vector is the position if no other is.
    let is_fit = |(part, origin): &(Part, &mut Origin)| {
        **origin == Origin::Vertex
            && given.at(&part.key).is_none()
            && part.shape.scalars() > 1
            && part.shape.layout.scalar(0).0.is_float()
    };
    if draw.mesh.is_some() && !origins.contains(&Origin::Mesh(Attribute::Position)) {
        parts(interface)
            .zip(&mut origins)
            .find(is_fit)
            .into_iter()
            .for_each(|(_, it)| *it = Origin::Mesh(Attribute::Position));
    }
    Ok(origins)
}

/// One for each vertex that is drawn, instance after instance.
pub(crate) fn calls(
    geometry: &Geometry,
    interface: &Interface,
    choices: &Choices,
    files: &Files,
) -> Result<Work, Error> {
    let (all, mut arguments) =
        (|| iproduct!(geometry.instances.clone(), geometry.used.iter().copied()), Vec::new());
    for (part, &origin) in parts(interface).zip(&geometry.origins) {
        let (width, key) = (part.shape.scalars(), Key(part.key.clone()));
        let listed = |count: u32| {
            let input = choices.inputs[part.port].at(&part.key[1..]);
            read::listed_values(
                part.shape,
                input.ok_or_else(|| key.error("each attribute is given by itself. To take several from one file, give each the `file`, the `stride` and its `offset`"))?,
                count as usize,
                &key,
                files,
            )
        };
        let values = match origin {
            Origin::Vertex => listed(geometry.vertices)?,
            Origin::Instance => listed(geometry.instances.end)?,
            Origin::BuiltIn(_) | Origin::Mesh(_) => Vec::new(),
        };
        let value = |(instance, vertex): (u32, u32), at: usize| match (origin, &geometry.mesh) {
            (Origin::BuiltIn(BuiltIn::VertexIndex), _) => vertex.into(),
            (Origin::BuiltIn(BuiltIn::InstanceIndex), _) => instance.into(),
            (Origin::Mesh(attribute), Some(mesh)) => rounded(
                part.shape.layout.scalar(0).0,
                attribute.of(mesh, vertex as usize)[at % 4].into(),
            ),
            (Origin::Vertex, _) => values[vertex as usize * width + at],
            (Origin::Instance, _) => values[instance as usize * width + at],
            _ => 0.0,
        };
        arguments.extend(
            (0..width).map(|at| Argument::Listed(all().map(|call| value(call, at)).collect())),
        );
    }
    Ok(Work::Calls { count: (geometry.instances.len() * geometry.used.len()) as u32, arguments })
}
