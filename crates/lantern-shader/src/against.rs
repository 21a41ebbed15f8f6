//! A second shader on the inputs of the first, so that the two can be compared.

use std::sync::Arc;

use lantern_interp::{Resource, Scalar};
use lantern_source::Shader;

use crate::reflect::{Interface, Port, reflect};
use crate::shape::{Form, Shape};
use crate::{Description, Error, Input, Launch, Open, Stage, Table};

impl Launch {
    /// The entry of another shader, on this one's inputs. Parameters are paired in order, and
    /// bindings and members by name. What only the other has is made up.
    ///
    /// # Errors
    ///
    /// As [`Self::new`], and if the two are not of one kind or their parameters differ.
    pub fn against(&self, shader: &Shader, entry: Option<&str>, open: Open) -> Result<Self, Error> {
        let entry = entry.map(Into::into);
        let mut description =
            Description { entry, size: Some(self.size()), ..self.setup.description.clone() };
        let (code, interface) = reflect(shader, &description)?;
        self.check_alike(&interface).map_err(|cause| Error::new(cause).at_key(&["against"]))?;
        // The same invocations, though their workgroups may be of another size.
        description.dispatch = self.dispatch().map(|groups| {
            let (ours, theirs) = (self.code.workgroup_size(), code.workgroup_size());
            std::array::from_fn(|axis| {
                groups[axis].saturating_mul(ours[axis]).div_ceil(theirs[axis])
            })
        });
        description.inputs.extend(self.inputs_for(&interface));
        let mut other = Self::assemble(code, interface, description, Vec::new(), open)?;
        self.share_rounding(&mut other);
        Ok(other.with_calls_of(self))
    }

    fn check_alike(&self, other: &Interface) -> Result<(), String> {
        let own = &self.setup.interface;
        let scalars =
            |it: &Interface| it.parameters().map(|(_, shape)| shape.scalars()).sum::<usize>();
        let (name, other_name) = (&own.name, &other.name);
        if own.stage != other.stage {
            let (stage, other_stage) = (own.stage.words(), other.stage.words());
            Err(format!("`{name}` is {stage}, but the reference `{other_name}` is {other_stage}"))
        } else if own.stage == Stage::Function && scalars(own) != scalars(other) {
            let (ours, theirs) = (scalars(own), scalars(other));
            Err(format!(
                "`{name}` takes {ours} numbers, but the reference `{other_name}` takes {theirs}"
            ))
        } else {
            Ok(())
        }
    }

    /// This launch's inputs, under the names that `other` has for them.
    fn inputs_for(&self, other: &Interface) -> Table {
        let own = self.setup.interface.ports.iter().zip(&self.setup.choices.inputs);
        let mut named = Table::new();
        for (port, input) in own.clone() {
            match input {
                Input::Table(members) if port.name.is_empty() => named.extend(members.clone()),
                _ => _ = named.insert(port.name.clone(), input.clone()),
            }
        }
        let mut inputs = Table::new();
        for port in other.ports.iter().filter(|port| !port.is_builtin()) {
            let is_twin = |(ours, _): &(&Port, _)| {
                port.global().is_none()
                    && ours.root == port.root
                    && !ours.is_builtin()
                    && ours.shape().map(Shape::scalars) == port.shape().map(Shape::scalars)
            };
            let input =
                named.get(&port.name).or_else(|| own.clone().find(is_twin).map(|(_, input)| input));
            match (port.shape(), input) {
                (Some(block), _) if port.name.is_empty() => {
                    inputs.extend(common_members(block, &named));
                }
                (Some(shape), Some(input)) => {
                    _ = inputs.insert(port.name.clone(), common(shape, input));
                }
                (None, Some(input)) => _ = inputs.insert(port.name.clone(), input.clone()),
                (_, None) => {}
            }
        }
        inputs
    }

    /// Where a buffer of ours holds f16, the other's gets the same rounded numbers.
    fn share_rounding(&self, other: &mut Self) {
        let setup = other.setup.clone();
        for theirs in &setup.interface.ports {
            let ours = self.setup.interface.ports.iter().find(|ours| ours.name == theirs.name);
            if let Some((our_shape, our_bytes)) = ours.and_then(|ours| self.buffer(ours))
                && our_shape
                    .layout_for(our_shape.unpack(our_bytes).len())
                    .types()
                    .contains(&Scalar::F16)
                && let Some((shape, bytes)) = other.buffer(theirs)
                && let values = our_shape.unpack(our_bytes)
                && values.len() == shape.unpack(bytes).len()
                && let Some(global) = theirs.global()
            {
                let buffer = Resource::Buffer(shape.pack(&values));
                Arc::make_mut(&mut other.inputs).resources.insert(global, buffer);
            }
        }
    }

    fn buffer<'a>(&'a self, port: &'a Port) -> Option<(&'a Shape, &'a [u8])> {
        match self.inputs.resources.get(&port.global()?)? {
            Resource::Buffer(bytes) => Some((port.shape()?, bytes)),
            _ => None,
        }
    }
}

/// `input`, without the members that `shape` lacks.
fn common(shape: &Shape, input: &Input) -> Input {
    match (&shape.form, input) {
        (Form::Struct { .. }, Input::Table(table)) if input.file().is_none() => {
            Input::Table(common_members(shape, table))
        }
        (Form::Array { element, .. }, Input::Table(table)) => {
            let each = table.get("each").map(|each| ("each".to_owned(), common(element, each)));
            Input::Table(table.clone().into_iter().chain(each).collect())
        }
        _ => input.clone(),
    }
}

fn common_members(shape: &Shape, table: &Table) -> Table {
    // A builtin is completed as an empty table, and a case may not name it.
    let given = |name| table.get(name).filter(|input| **input != Input::Table(Table::new()));
    let members = shape.members().iter();
    members.filter_map(|it| Some((it.name.clone(), common(&it.shape, given(&it.name)?)))).collect()
}
