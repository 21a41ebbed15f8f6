//! A launch's inputs in a form that another shader can take: its reference, or its own later self.
//!
//! Each input goes to the place that has its name, inside a struct or not, or else its binding.

use naga::Binding;
use serde::{Deserialize, Serialize};

use crate::reflect::{Code, Interface, Kind};
use crate::shape::{Form, Shape};
use crate::{Description, Input, Launch, Settled, Stage, Table, case_text, make_up, workgroups};

/// All that decides the inputs of a launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    size: [u32; 2],
    /// Of a compute shader, whose workgroups may change their size.
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<[u32; 3]>,
    pub(crate) inputs: Vec<Ingredient>,
}

/// A value, and the place that had it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ingredient {
    #[serde(flatten)]
    pub(crate) slot: Slot,
    /// As a case spells it, since JSON has no NaN.
    #[serde(with = "case_text::as_toml")]
    pub(crate) value: Input,
}

/// A place that an input can have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// Below `[inputs]`.
    pub(crate) key: Vec<String>,
    /// Where it is bound, and then the way into it by numbers, such as `binding 0 1/each/2`.
    at: String,
    /// A word for its class, and then as much of its type as decides how its value is read.
    holds: String,
}

/// Each ingredient's place in another shader, if it has one.
pub(crate) type Pairing<'a> = Vec<(&'a Ingredient, Option<Slot>)>;

impl Launch {
    /// Its inputs, given or made up. An override's default is the shader's own, and is left out.
    pub(crate) fn recipe(&self) -> Recipe {
        let (setup, mut inputs) = (&self.setup, Table::new());
        for (port, input) in setup.interface.ports.iter().zip(&setup.choices.inputs) {
            match input {
                Input::Table(members) if port.name.is_empty() => inputs.extend(members.clone()),
                _ => _ = inputs.insert(port.name.clone(), input.clone()),
            }
        }
        for it in &setup.interface.overrides {
            if it.made_up || setup.description.inputs.contains_key(&it.key[0]) {
                inputs.insert(it.key[0].clone(), it.value.clone());
            }
        }
        let inputs = Input::Table(inputs);
        let ingredient = |slot: Slot| {
            let value = inputs.at(&slot.key)?;
            let is_spelled_in_parts = matches!(slot.class(), "struct" | "array")
                && matches!(value, Input::Table(_))
                && value.file().is_none();
            (!is_spelled_in_parts).then(|| Ingredient { slot, value: value.clone() })
        };
        let across = self.code.workgroup_size();
        Recipe {
            size: self.size(),
            invocations: self
                .dispatch()
                .map(|it| std::array::from_fn(|axis| it[axis] * across[axis])),
            inputs: slots(&self.code, &setup.interface)
                .into_iter()
                .filter_map(ingredient)
                .collect(),
        }
    }

    /// What a golden keeps: the inputs that the case does not spell out, and a hash of the rest.
    pub fn keepsake(&self) -> Keepsake {
        let (mut recipe, given) = (self.recipe(), &self.setup.description.inputs);
        let by_port = make_up::given(&self.setup.interface, given).into_iter().flatten();
        let hash = lantern_image::sha256_hex(
            case_text::inline(&Input::List(by_port.collect())).as_bytes(),
        );
        let given = Input::Table(given.clone());
        recipe.inputs.retain(|it| given.at(&it.slot.key) != Some(&it.value));
        let of_vertex = self.vertex.iter().flat_map(|it| it.launch.settled());
        let of_step = self.settled().into_iter().filter(|_| self.description().before.is_some());
        let settled =
            self.description().settled.iter().cloned().chain(of_vertex).chain(of_step).collect();
        Keepsake { recipe, given_sha256: hash, settled, is_drawn: self.vertex.is_some() }
    }

    /// The description of this entry on the inputs of a golden. If the case has changed what it
    /// gives, that stands, and the golden supplies only what is made up whole.
    pub(crate) fn as_kept(&self, kept: &Keepsake, description: Description) -> Description {
        let is_same_case = self.keepsake().given_sha256 == kept.given_sha256;
        let given = Input::Table(description.inputs.clone());
        let is_open = |slot: &Slot| {
            let mut lines = self.inputs().iter();
            lines.any(|line| slot.key.starts_with(&line.key) && given.at(&line.key).is_none())
        };
        let mut pairing = kept.recipe.pair(&self.code, &self.setup.interface);
        pairing.retain(|(_, slot)| is_same_case || slot.as_ref().is_some_and(is_open));
        let mut description = kept.recipe.complete(description, &self.code, &pairing);
        description.settled.splice(..0, kept.settled.iter().cloned());
        description.draw.take_if(|it| it.made_up.is_some() && !kept.is_drawn);
        workgroups::keep_invocations(self, kept.recipe.invocations, &mut description);
        description
    }
}

/// The inputs that a golden was blessed with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keepsake {
    #[serde(flatten)]
    recipe: Recipe,
    given_sha256: String,
    /// What was made up for the earlier steps, and for the vertex shader.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    settled: Vec<Settled>,
    /// Whether a vertex shader gave the varyings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_drawn: bool,
}

impl Keepsake {
    /// All that it keeps of what was made up, for the steps before too.
    pub fn settled(&self) -> Vec<Settled> {
        self.settled.clone()
    }
}

impl Recipe {
    /// No place is taken twice, and a closer likeness goes first.
    pub(crate) fn pair(&self, code: &Code, interface: &Interface) -> Pairing<'_> {
        let likenesses: [fn(&Slot, &Slot) -> bool; 5] = [
            |a, b| a.class() == b.class() && a.key == b.key,
            |a, b| a.class() == b.class() && (a.key.ends_with(&b.key) || b.key.ends_with(&a.key)),
            |a, b| a.class() == b.class() && a.own_name() == b.own_name(),
            |a, b| a.holds == b.holds && a.at == b.at,
            // GLSL binds a texture and its sampler as one, so those go in their order.
            |a, b| a.holds == b.holds && matches!(a.class(), "texture" | "sampler"),
        ];
        let mut free = slots(code, interface);
        let mut pairing: Pairing = self.inputs.iter().map(|it| (it, None)).collect();
        for is_like in likenesses {
            for (ours, partner) in pairing.iter_mut().filter(|(_, partner)| partner.is_none()) {
                let found = free.iter().position(|theirs| is_like(&ours.slot, theirs));
                *partner = found.map(|at| free.remove(at));
            }
        }
        pairing
    }

    /// `description`, with what is paired, and with this size and dispatch unless it has its own.
    pub(crate) fn complete(
        &self,
        description: Description,
        code: &Code,
        pairing: &Pairing,
    ) -> Description {
        let groups = |all: [u32; 3]| {
            std::array::from_fn(|axis| all[axis].div_ceil(code.workgroup_size()[axis].max(1)))
        };
        let mut inputs = description.inputs;
        for (Ingredient { value, .. }, slot) in pairing {
            slot.iter().for_each(|slot| put(&mut inputs, &slot.key, value));
        }
        Description {
            size: description.size.or(Some(self.size)),
            dispatch: description.dispatch.or(self.invocations.map(groups)),
            inputs,
            ..description
        }
    }
}

pub(crate) fn put(table: &mut Table, key: &[String], value: &Input) {
    let [first, rest @ ..] = key else { return };
    let mut inner = match table.remove(first) {
        Some(Input::Table(inner)) => inner,
        _ => Table::new(),
    };
    put(&mut inner, rest, value);
    table.insert(first.clone(), if rest.is_empty() { value.clone() } else { Input::Table(inner) });
}

impl Slot {
    fn class(&self) -> &str {
        self.holds.split(' ').next().unwrap_or_default()
    }

    /// Its key without the structs around it. An array keeps its name, which its parts need.
    fn own_name(&self) -> &[String] {
        let part = self.key.iter().skip(1).position(|step| step == "each" || step == "length");
        &self.key[part.unwrap_or(self.key.len() - 1)..]
    }

    fn inner(&self, name: &str, step: impl std::fmt::Display) -> Self {
        let key = [&self.key[..], &[name.to_owned()]].concat();
        Self { key, at: format!("{}/{step}", self.at), holds: "length".into() }
    }
}

fn slots(code: &Code, interface: &Interface) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (index, it) in interface.overrides.iter().enumerate() {
        let (at, holds) = (format!("override {index}"), format!("numbers {}", it.type_name));
        slots.push(Slot { key: it.key.clone(), at, holds });
    }
    for (index, port) in interface.ports.iter().enumerate() {
        let at = match port.global().map(|global| &code.module.global_variables[global].binding) {
            Some(Some(binding)) => format!("binding {} {}", binding.group, binding.binding),
            Some(None) => "immediate".to_owned(),
            None => format!("parameter {index}"),
        };
        let key = Vec::from_iter((!port.name.is_empty()).then(|| port.name.clone()));
        let slot = |holds| Slot { key, at, holds };
        match &port.kind {
            Kind::Texture(_) => slots.push(slot(format!("texture {}", port.type_name))),
            Kind::Sampler { .. } => slots.push(slot(format!("sampler {}", port.type_name))),
            Kind::Data(shape) => {
                add_data(shape, port.binding.as_ref(), slot(String::new()), &mut slots);
            }
        }
    }
    // A block that has no name is given by its members, and only a vertex shader's builtins are given.
    let is_given = |slot: &Slot| match interface.drawn {
        Some(_) => !["parameter", "location", "builtin"].iter().any(|it| slot.at.starts_with(it)),
        None => interface.stage == Stage::Vertex || !slot.at.starts_with("builtin"),
    };
    slots.retain(|slot| !slot.key.is_empty() && is_given(slot));
    slots
}

fn add_data(shape: &Shape, binding: Option<&Binding>, mut slot: Slot, slots: &mut Vec<Slot>) {
    match binding {
        Some(Binding::Location { location, .. }) => slot.at = format!("location {location}"),
        Some(Binding::BuiltIn(builtin)) => slot.at = format!("builtin {builtin:?}"),
        None => {}
    }
    slot.holds = match &shape.form {
        Form::Numbers(_) => {
            let is_varied =
                ["parameter", "location", "builtin"].iter().any(|it| slot.at.starts_with(it));
            format!(
                "{} {}",
                if is_varied { "argument" } else { "numbers" },
                shape.name.replace("f16", "f32")
            )
        }
        Form::Array { element, length, .. } => {
            slots.extend(length.is_none().then(|| slot.inner("length", "length")));
            add_data(element, None, slot.inner("each", "each"), slots);
            format!("array of {}", element.scalars())
        }
        Form::Struct { members, .. } => {
            for (index, it) in members.iter().enumerate() {
                add_data(&it.shape, it.binding.as_ref(), slot.inner(&it.name, index), slots);
            }
            format!("struct of {}", shape.scalars())
        }
    };
    slots.push(slot);
}
