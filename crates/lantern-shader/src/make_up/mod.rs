//! Completes a case's `[inputs]`, so that nothing is left to choose.

mod extent;
mod floats;
mod integers;
mod matrices;
mod name;
mod textures;

use lantern_source::OPEN_WORKGROUP_SIZE;
use naga::{Binding, BuiltIn, Interpolation};

pub(crate) use extent::{Extent, TARGET_SIZE};
pub(crate) use floats::Meaning;
pub(crate) use integers::limited_axes;
use integers::{DIMENSION, Guess, guess_of, only};
pub(crate) use name::Name;

use crate::error::Key;
use crate::read::Files;
use crate::reflect::{Code, Interface, Kind, Port};
use crate::shape::{Form, Numbers, Shape};
use crate::usage::{Root, Usage, Uses};
use crate::{Description, Error, Input, Stage, Table};

/// The side of a made-up 3D texture.
const VOLUME_SIDE: u32 = 16;

/// Everything that decides a run's inputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) extent: Extent,
    /// For each port.
    pub(crate) inputs: Vec<Input>,
}

/// A place in [`Choices::inputs`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub(crate) port: usize,
    pub(crate) path: Vec<String>,
}

/// An input that is listed on a line of its own: anything but a struct outside arrays.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) address: Address,
    pub(crate) type_name: String,
    pub(crate) made_up: bool,
    pub(crate) is_read: bool,
}

/// A made-up value that may as well be another.
pub(crate) struct Knob {
    pub(crate) address: Address,
    pub(crate) others: Vec<Input>,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A length or a stride of which nothing is known.
    Dimension,
    /// The bound of an id or of a loop.
    Count,
    Other,
}

/// An input that may have other values than it got.
#[derive(Clone)]
pub(crate) struct Open {
    pub(crate) address: Address,
    /// Those of a texture are its four channels.
    pub(crate) numbers: Numbers,
    pub(crate) setting: Setting,
    pub(crate) uses: Uses,
    pub(crate) meaning: Meaning,
    /// Its bytes in the first element of each array, or its scalars among those of all parameters.
    pub(crate) place: std::ops::Range<usize>,
    /// Whether an array of it is worked through, which holds nothing else or is state that the shader writes.
    pub(crate) is_data: bool,
    /// Whether the case gives its range or, for a uniform integer, its value.
    pub(crate) is_given: bool,
}

/// The first guess, and what may be changed of it.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) choices: Choices,
    pub(crate) lines: Vec<Line>,
    pub(crate) knobs: Vec<Knob>,
    /// The numbers and the textures that are read, and that the case leaves out or gives as a range.
    pub(crate) open: Vec<Open>,
    /// Each made-up `length` of an array, and `size` of a texture, that may grow.
    pub(crate) lengths: Vec<Address>,
    /// The other made-up lengths and sizes, which the shader asks for.
    pub(crate) tested_lengths: Vec<Address>,
    pub(crate) is_dispatch_free: bool,
}

impl Choices {
    pub(crate) fn get(&self, address: &Address) -> Option<&Input> {
        self.inputs[address.port].at(&address.path)
    }

    pub(crate) fn set(&mut self, address: &Address, value: Input) {
        if let Some(input) = self.inputs[address.port].at_mut(&address.path) {
            *input = value;
        }
    }
}

impl Address {
    pub(crate) fn with(&self, key: &str) -> Self {
        Self { port: self.port, path: [&self.path[..], &[key.to_owned()]].concat() }
    }
}

/// How many values of a type are needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// One, as of a uniform.
    Single,
    /// One for each element of an array.
    Element { in_kernel: bool },
    /// One for each call.
    Swept,
    /// A plane across the target, for the input at this location.
    Varying(u32),
}

/// A scalar, a vector or a matrix, with all that is known of it.
#[derive(Clone)]
struct Leaf {
    name: Name,
    numbers: Numbers,
    setting: Setting,
    uses: Uses,
    seed: u32,
    builtin: Option<BuiltIn>,
    /// Whether it comes from a vertex buffer.
    is_attribute: bool,
    /// Of the array whose element it is.
    length: Option<usize>,
}

/// Where the completion is within a port's type.
#[derive(Clone)]
struct Cursor {
    address: Address,
    key: Key,
    name: Name,
    members: Vec<usize>,
    setting: Setting,
    binding: Option<Binding>,
    /// The byte in a binding, or the scalar among all parameters'.
    start: usize,
    is_read: bool,
    /// Of the innermost array, and whether this is its very element.
    array: Option<(usize, bool)>,
}

struct Completion<'a> {
    code: &'a Code,
    interface: &'a Interface,
    usage: &'a Usage,
    draft: Draft,
    /// Whether something in the array that is being completed was left out of a given `each`.
    is_incomplete: bool,
    /// What each varying would get, if it were the only one.
    varyings: Vec<Input>,
}

/// The nearest f32, with no more digits than it needs.
pub(crate) fn shortest(value: f64) -> f64 {
    (value as f32 + 0.0).to_string().parse().unwrap_or(value)
}

/// A value for an override that has no default.
pub(crate) fn for_override(name: &str, numbers: Numbers) -> Input {
    let is_size = name == OPEN_WORKGROUP_SIZE.0;
    let (uses, seed, name) = (Uses::default(), Name::seed(name), Name::default().member(name));
    let leaf = Leaf {
        name,
        numbers,
        setting: Setting::Single,
        uses,
        seed,
        builtin: None,
        is_attribute: false,
        length: None,
    };
    match numbers.scalar {
        _ if is_size => OPEN_WORKGROUP_SIZE.1.into(),
        lantern_interp::Scalar::Bool => true.into(),
        scalar if scalar.is_float() => floats::guess(&leaf, [256, 256]),
        _ => DIMENSION.into(),
    }
}

/// What the case gives for each port.
pub(crate) fn given(interface: &Interface, inputs: &Table) -> Vec<Option<Input>> {
    let of_port = |port: &Port| match port.shape().filter(|_| port.name.is_empty()) {
        None => inputs.get(&port.name).cloned(),
        Some(block) => {
            let names = block.members().iter().map(|member| &member.name);
            let given = names.filter_map(|name| Some((name.clone(), inputs.get(name)?.clone())));
            Some(Input::Table(given.collect()))
        }
    };
    interface.ports.iter().map(of_port).collect()
}

pub(crate) fn complete(
    code: &Code,
    interface: &Interface,
    description: &Description,
    files: &Files,
) -> Result<Draft, Error> {
    let (usage, given) = (Usage::of(code, interface), given(interface, &description.inputs));
    let extent = Extent::of((code, interface, &usage), description, &given, files)?;
    let choices = Choices { extent, inputs: Vec::new() };
    let is_dispatch_free = description.dispatch.is_none();
    let draft = Draft { choices, is_dispatch_free, ..Draft::default() };
    let mut completion = Completion {
        code,
        interface,
        usage: &usage,
        draft,
        is_incomplete: false,
        varyings: Vec::new(),
    };
    let mut scalars = 0;
    for (index, port) in interface.ports.iter().enumerate() {
        let is_swept = port.global().is_none() && interface.stage != Stage::Fragment;
        let cursor = Cursor {
            address: Address { port: index, path: Vec::new() },
            key: Key::of(&port.name),
            name: Name::default().member(&port.name),
            members: Vec::new(),
            setting: if is_swept { Setting::Swept } else { Setting::Single },
            binding: port.binding.clone(),
            start: if port.global().is_some() { 0 } else { scalars },
            is_read: port.global().is_none_or(|global| code.program.reads(global, 0..usize::MAX)),
            array: None,
        };
        let input = match &port.kind {
            Kind::Data(shape) => {
                scalars += shape.scalars() * usize::from(port.global().is_none());
                completion.data(shape, given[index].as_ref(), cursor)
            }
            Kind::Texture(ty) => Ok(completion.texture(*ty, given[index].as_ref(), &cursor)),
            Kind::Sampler { comparison } => completion.sampler(*comparison, &given, &cursor),
        };
        completion.draft.choices.inputs.push(input.map_err(|error| error.at_span(port.span))?);
    }
    Ok(completion.draft)
}

impl Completion<'_> {
    fn port(&self, cursor: &Cursor) -> &Port {
        &self.interface.ports[cursor.address.port]
    }

    fn list(&mut self, cursor: &Cursor, type_name: &str, made_up: bool) {
        let (address, type_name) = (cursor.address.clone(), type_name.to_owned());
        self.draft.lines.push(Line { address, type_name, made_up, is_read: cursor.is_read });
    }

    fn data(
        &mut self,
        shape: &Shape,
        given: Option<&Input>,
        mut cursor: Cursor,
    ) -> Result<Input, Error> {
        if cursor.binding.as_ref().is_some_and(|it| self.interface.supplies(it)) {
            return match given {
                Some(_) => Err(cursor.key.error("it is a builtin, which the GPU sets")),
                None => Ok(Input::Table(Table::new())),
            };
        }
        // Anything but a table without a file spells out every value.
        let keys = match given {
            Some(Input::Table(keys)) if !keys.contains_key("file") || shape.has_member("file") => {
                Some(keys)
            }
            _ => None,
        };
        let is_spelled = given.is_some() && keys.is_none();
        let has_line = cursor.array.is_none() && (is_spelled || shape.members().is_empty());
        if has_line {
            cursor.is_read = self.is_read(shape, &cursor);
        }
        let input = match (&shape.form, given.filter(|_| is_spelled)) {
            (Form::Array { length: None, .. }, Some(each)) if each.number().is_some() => {
                self.array(shape, Some(&Table::from([("each".into(), each.clone())])), &cursor)?
            }
            (&Form::Numbers(numbers), Some(spelled))
                if cursor.setting == Setting::Single
                    && cursor.is_read
                    && !numbers.scalar.is_float() =>
            {
                self.open(&self.leaf(numbers, &cursor), &cursor, true);
                spelled.clone()
            }
            (_, Some(spelled)) => spelled.clone(),
            (Form::Numbers(numbers), None) => self.numbers(*numbers, keys, &cursor),
            (Form::Array { .. }, None) => self.array(shape, keys, &cursor)?,
            (Form::Struct { .. }, None) => self.members(shape, keys, &cursor)?,
        };
        if has_line {
            let is_left_out = std::mem::take(&mut self.is_incomplete) | given.is_none();
            self.list(&cursor, &shape.name, is_left_out && cursor.is_read);
        }
        Ok(input)
    }

    fn is_read(&self, shape: &Shape, cursor: &Cursor) -> bool {
        let (program, start) = (&self.code.program, cursor.start);
        match self.port(cursor).global() {
            Some(global) => {
                program.reads(global, start..start.saturating_add(shape.bytes(1 << 30)))
            }
            None => (start..start + shape.scalars()).any(|scalar| program.reads_argument(scalar)),
        }
    }

    fn members(
        &mut self,
        shape: &Shape,
        given: Option<&Table>,
        cursor: &Cursor,
    ) -> Result<Input, Error> {
        let (members, empty) = (shape.members(), Table::new());
        let given = given.unwrap_or(&empty);
        // A key that is no member is meant for all of them, or for the array that the struct ends with.
        let is_for_tail = |key: &str| shape.tail().is_some() && ["length", "each"].contains(&key);
        let shared = given.iter().filter(|(key, _)| !shape.has_member(key));
        let is_shared = |key: &str| is_for_tail(key) || ["range", "seed"].contains(&key);
        shape.check_members(given.keys().filter(|key| !is_shared(key)), &cursor.key)?;
        let (mut completed, mut scalars) = (Table::new(), 0);
        let is_parameter = self.port(cursor).global().is_none();
        let is_bound = is_parameter && self.interface.stage != Stage::Function;
        for (index, member) in members.iter().enumerate() {
            let inherited =
                shared.clone().filter(|(key, _)| !is_for_tail(key) || index + 1 == members.len());
            let inherited = inherited.map(|(key, value)| match (key.as_str(), value.number()) {
                ("seed", Some(seed)) => (key.clone(), Input::from(seed + index as f64)),
                _ => (key.clone(), value.clone()),
            });
            let inherited = Some(inherited.collect::<Table>()).filter(|keys| !keys.is_empty());
            let own = given.get(&member.name).cloned().or(inherited.map(Input::Table));
            self.is_incomplete |= cursor.array.is_some() && own.is_none() && !given.is_empty();
            let inner = Cursor {
                address: cursor.address.with(&member.name),
                key: cursor.key.with(&member.name),
                name: cursor.name.member(&member.name),
                members: [&cursor.members[..], &[index]].concat(),
                binding: member.binding.clone().filter(|_| is_bound),
                start: cursor.start + if is_parameter { scalars } else { member.offset },
                array: cursor.array.map(|(length, _)| (length, false)),
                ..cursor.clone()
            };
            completed.insert(member.name.clone(), self.data(&member.shape, own.as_ref(), inner)?);
            scalars += member.shape.scalars();
        }
        Ok(Input::Table(completed))
    }

    fn array(
        &mut self,
        shape: &Shape,
        given: Option<&Table>,
        cursor: &Cursor,
    ) -> Result<Input, Error> {
        let Form::Array { element, length: fixed, .. } = &shape.form else {
            return Ok(0_u32.into());
        };
        let mut keys = given.cloned().unwrap_or_default();
        let mut completed = Table::from_iter(keys.remove_entry("length"));
        if fixed.is_none() && completed.is_empty() {
            completed.insert("length".into(), self.usual_length(shape, cursor).into());
        }
        let each = match keys.remove("each") {
            Some(Input::Table(each)) => Some(Input::Table(keys.into_iter().chain(each).collect())),
            Some(each) => cursor
                .key
                .check_keys(&Input::Table(keys), &["length", "each"])
                .map(|()| Some(each))?,
            None => (!keys.is_empty()).then_some(Input::Table(keys)),
        };
        let length = completed.get("length").and_then(Input::number).map(|length| length as usize);
        let of_element = Setting::Element { in_kernel: self.interface.stage == Stage::Compute };
        let inner = Cursor {
            address: cursor.address.with("each"),
            setting: if cursor.setting == Setting::Swept { Setting::Swept } else { of_element },
            array: Some((fixed.or(length).unwrap_or(1), true)),
            ..cursor.clone()
        };
        let each = match each {
            None if self.is_only_written(cursor) => 0_u32.into(),
            each => self.data(element, each.as_ref(), inner)?,
        };
        completed.insert("each".into(), each);
        Ok(Input::Table(completed))
    }

    fn is_only_written(&self, cursor: &Cursor) -> bool {
        !cursor.is_read && self.port(cursor).global().is_some_and(|it| self.code.program.writes(it))
    }

    /// One element for each item or, if workgroups' numbers index it, for each workgroup.
    fn usual_length(&mut self, array: &Shape, cursor: &Cursor) -> u32 {
        let Some(global) = self.port(cursor).global() else { return 1 };
        let indexes = |id| self.usage.at(Root::Builtin(id), &[0]).indexes.contains(&global);
        let extent = &self.draft.choices.extent;
        let length = match indexes(BuiltIn::WorkGroupId) && !indexes(BuiltIn::GlobalInvocationId) {
            true => extent.workgroups[0],
            false => extent.items.into_iter().fold(1, u32::saturating_mul),
        };
        // An index past a length that the shader tests is its own fault, and must stay in sight.
        let is_tested = self.usage.at(Root::Length(global), &[]).guards;
        let lengths =
            if is_tested { &mut self.draft.tested_lengths } else { &mut self.draft.lengths };
        lengths.push(cursor.address.with("length"));
        length.min((crate::limits::BUFFER_BYTES as usize / array.bytes(1)) as u32)
    }

    fn leaf(&self, numbers: Numbers, cursor: &Cursor) -> Leaf {
        let (setting, builtin) = match cursor.binding {
            Some(Binding::BuiltIn(builtin)) => (cursor.setting, Some(builtin)),
            Some(Binding::Location { location, interpolation, .. })
                if self.interface.stage == Stage::Fragment
                    && interpolation != Some(Interpolation::Flat) =>
            {
                (Setting::Varying(location), None)
            }
            _ => (cursor.setting, None),
        };
        Leaf {
            name: cursor.name.telling(),
            numbers,
            setting,
            uses: match builtin {
                Some(builtin) => self.usage.at(Root::Builtin(builtin), &[]),
                None => self.usage.at(self.port(cursor).root, &cursor.members),
            },
            seed: Name::seed(&cursor.key.0.join(".")),
            builtin,
            is_attribute: self.interface.stage == Stage::Vertex
                && matches!(cursor.binding, Some(Binding::Location { .. })),
            length: cursor.array.and_then(|(length, is_element)| is_element.then_some(length)),
        }
    }

    fn numbers(&mut self, numbers: Numbers, given: Option<&Table>, cursor: &Cursor) -> Input {
        let leaf @ Leaf { setting, .. } = &self.leaf(numbers, cursor);
        // A plane's seed says which way it slopes. A vector's x and y follow the target's.
        let seed = match *setting {
            Setting::Varying(location) => location * u32::from(numbers.rows == 1),
            _ => leaf.seed,
        };
        let seeded =
            |input: Input| match input.get("range").is_some() && input.get("step").is_none() {
                true => input.or("seed", seed),
                false => input,
            };
        let Guess { value, others, role } = self.guess(leaf, cursor);
        let is_given = given.is_some_and(|it| it.contains_key("range"));
        if cursor.is_read && given.is_none_or(|it| !is_given || !it.contains_key("step")) {
            self.open(leaf, cursor, is_given);
        }
        if let Some(given) = given.filter(|given| !given.is_empty()) {
            let input = Input::Table(given.clone());
            return seeded(match value {
                _ if given.contains_key("range") => input,
                Input::Table(guessed) => {
                    guessed.into_iter().fold(input, |input, (key, value)| input.or(&key, value))
                }
                _ => input.or("range", Input::numbers([0, 1])),
            });
        }
        let others: Vec<_> =
            others.into_iter().filter(|other| *other != value).map(seeded).collect();
        if cursor.is_read && !others.is_empty() {
            self.draft.knobs.push(Knob { address: cursor.address.clone(), others, role });
        }
        seeded(match setting {
            Setting::Varying(_) => self.apart(value),
            // Vertices do not all lie on one point, and few have a size of 0.
            Setting::Swept
                if self.interface.stage == Stage::Vertex && numbers.scalar.is_float() =>
            {
                value.or("edges", false)
            }
            _ => value,
        })
    }

    fn open(&mut self, leaf: &Leaf, cursor: &Cursor, is_given: bool) {
        let Leaf { numbers, setting, .. } = *leaf;
        let size = match self.port(cursor).global() {
            Some(_) => {
                numbers.scalar.bytes()
                    * (numbers.rows.next_power_of_two() * (numbers.columns - 1) + numbers.rows)
            }
            None => numbers.count() * leaf.length.unwrap_or(1),
        };
        let is_state =
            |it| self.code.program.writes(it) && self.usage.at(Root::Global(it), &[]).scanned;
        self.draft.open.push(Open {
            address: cursor.address.clone(),
            numbers,
            setting,
            uses: leaf.uses.clone(),
            meaning: if column(cursor).is_some() { Meaning::Fixed } else { Meaning::of(leaf) },
            place: cursor.start..cursor.start + size,
            is_data: leaf.uses.scanned && leaf.length.is_some()
                || self.port(cursor).global().is_some_and(is_state),
            is_given,
        });
    }

    /// No two varyings get the same values, which would make their difference 0.
    fn apart(&mut self, value: Input) -> Input {
        let twins = self.varyings.iter().filter(|it| **it == value).count();
        self.varyings.push(value.clone());
        floats::narrowed(value, twins)
    }

    fn guess(&self, leaf: &Leaf, cursor: &Cursor) -> Guess {
        let extent = &self.draft.choices.extent;
        let is_padding = !cursor.is_read && leaf.name.has("pad padding unused reserved");
        if is_padding
            || self.is_only_written(cursor)
            || (leaf.numbers.atomic && leaf.setting == Setting::Single)
        {
            only(0_u32)
        } else if let Some(column) = column(cursor).filter(|_| leaf.numbers.scalar.is_float()) {
            only(floats::near_axis(column, leaf))
        } else if leaf.holds_a_size() {
            integers::single(leaf, self.usage, extent)
        } else if leaf.numbers.scalar.is_float() {
            let cases = leaf.uses.cases.iter().filter(|_| leaf.setting == Setting::Single);
            let cases = cases.filter(|_| !leaf.uses.computed && leaf.numbers.count() == 1);
            guess_of(floats::guess(leaf, extent.size), cases.map(|&case| shortest(case)))
        } else if let Some(limits) = leaf.numbers.limits {
            integers::narrow(leaf, limits)
        } else if leaf.setting == Setting::Single {
            integers::single(leaf, self.usage, extent)
        } else {
            integers::many(leaf, self.usage, extent)
        }
    }
}

impl Leaf {
    /// Whether it is a uniform of floats that is used as a count or as the sides of a grid.
    fn holds_a_size(&self) -> bool {
        let Self { numbers, uses, .. } = self;
        let is_counter = |(root, _): &(Root, _)| {
            matches!(
                root,
                Root::Local(..) | Root::Builtin(BuiltIn::GlobalInvocationId | BuiltIn::WorkGroupId)
            )
        };
        self.setting == Setting::Single
            && numbers.scalar.is_float()
            && numbers.columns == 1
            && numbers.rows < 4
            && (uses.whole && uses.addresses || uses.limits.iter().any(is_counter))
    }
}

/// Which column it is, of a matrix that is a varying or an attribute.
fn column(cursor: &Cursor) -> Option<usize> {
    let name = cursor.key.0.last().filter(|_| cursor.binding.is_some())?;
    name.rsplit_once(lantern_source::COLUMN)?.1.parse().ok()
}
