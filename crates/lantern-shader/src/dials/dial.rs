//! One input that may have other values, and how a case spells those.

use lantern_interp::Scalar;
use naga::{GlobalVariable, Handle};

use super::Ends;
use crate::error::Key;
use crate::make_up::{Address, Choices, Meaning, Open, Setting, shortest};
use crate::reflect::{Interface, Kind};
use crate::shape::{Numbers, rounded};
use crate::usage::{Root, Uses};
use crate::{Input, Stage, read};

/// Where a dial's values come from in a real program, which says what they may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// One value for all invocations, which the host chooses.
    Uniform,
    /// What a rasteriser hands on.
    Varying,
    /// An attribute, or a member of an array's elements. Someone has made those with care.
    Record,
    /// Of a plain function, which anyone may call.
    Parameter,
    /// The numbers that a kernel works on.
    Data,
    Texels,
    /// Of a runtime-sized array.
    Length,
    /// Of a texture.
    Sides,
    Dispatch,
    /// The target's size, with all that is made up to fit it.
    Target,
}

#[derive(Clone)]
pub(crate) struct Dial {
    pub(crate) class: Class,
    /// Below `[inputs]`.
    pub(crate) key: Vec<String>,
    pub(crate) calm: Ends,
    pub(crate) numbers: Numbers,
    pub(crate) uses: Uses,
    pub(crate) meaning: Meaning,
    /// The range that the case gives it.
    pub(crate) given: Option<Ends>,
    /// Of a length or a size: whether it is made to fit the indices.
    pub(crate) grows: bool,
    pub(crate) global: Option<Handle<GlobalVariable>>,
    pub(super) address: Option<Address>,
    pub(super) place: std::ops::Range<usize>,
}

impl Dial {
    pub(super) fn of_sizes(class: Class, calm: &[u32]) -> Self {
        Self {
            class,
            key: Vec::new(),
            calm: calm.iter().map(|&it| [it.into(); 2]).collect(),
            numbers: Numbers {
                scalar: Scalar::U32,
                rows: calm.len(),
                columns: 1,
                atomic: false,
                limits: None,
            },
            uses: Uses::default(),
            meaning: Meaning::Fixed,
            given: None,
            grows: false,
            global: None,
            address: None,
            place: 0..0,
        }
    }

    pub(super) fn at(self, address: &Address, interface: &Interface) -> Self {
        let port = &interface.ports[address.port];
        let key = [Key::of(&port.name).0, address.path.clone()].concat();
        Self { key, global: port.global(), address: Some(address.clone()), ..self }
    }

    pub(super) fn of_values(open: &Open, interface: &Interface, choices: &Choices) -> Option<Self> {
        let (input, port) = (choices.get(&open.address)?, &interface.ports[open.address.port]);
        // The range of packed floats is theirs, and not their word's.
        let scalar = match input.get("packed") {
            Some(Input::Text(name)) if name == "f16" => Scalar::F16,
            Some(_) => Scalar::F32,
            None => open.numbers.scalar,
        };
        let numbers = Numbers { scalar, ..open.numbers };
        let calm = match input {
            Input::Table(_) => read::ends(numbers, input, &Key::of("")).ok()?,
            _ => read::one(numbers, input).ok()?.into_iter().map(|it| [it; 2]).collect(),
        };
        let class = match open.setting {
            _ if matches!(port.kind, Kind::Texture(_)) => Class::Texels,
            Setting::Single => Class::Uniform,
            Setting::Varying(_) => Class::Varying,
            Setting::Swept if interface.stage == Stage::Function => Class::Parameter,
            Setting::Element { in_kernel: true } if open.is_data => Class::Data,
            Setting::Swept | Setting::Element { .. } => Class::Record,
        };
        let given =
            open.is_given.then(|| calm.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect());
        let (uses, meaning, place) = (open.uses.clone(), open.meaning, open.place.clone());
        let dial =
            Self { calm, numbers, uses, meaning, given, place, ..Self::of_sizes(class, &[]) };
        Some(dial.at(&open.address, interface))
    }

    pub(crate) fn is_float(&self) -> bool {
        self.numbers.scalar.is_float()
    }

    pub(crate) fn is_uniform(&self) -> bool {
        self.class == Class::Uniform
    }

    pub(crate) fn bounds_a_loop(&self) -> bool {
        self.uses.limits.iter().any(|(root, _)| matches!(root, Root::Local(..)))
    }

    /// Whether it is a made-up place in a scene, which may lie anywhere.
    pub(crate) fn is_in_the_world(&self) -> bool {
        let is_world =
            self.key.iter().any(|it| it.to_lowercase().contains("world")) || self.is_uniform();
        self.meaning == Meaning::Position && self.calm.len() > 2 && self.given.is_none() && is_world
    }

    /// Whether it is the length of an array that is made to fit its indices.
    pub(crate) fn is_fitted_length(&self) -> bool {
        self.class == Class::Length && self.grows
    }

    /// A made-up texture of the whole range is clear around its edges, as a sprite is.
    pub(crate) fn is_cut_out(&self, ends: &Ends) -> bool {
        self.class == Class::Texels
            && self.given.is_none()
            && self.is_float()
            && ends.iter().all(|&it| it == [0.0, 1.0])
    }

    /// Whether it is a made-up uniform integer that only chooses between ways.
    pub(crate) fn is_mode(&self) -> bool {
        self.is_uniform() && !self.is_float() && self.given.is_none() && self.uses.is_only_tested()
    }

    /// Whether it only says how much there is of something.
    pub(crate) fn is_size(&self) -> bool {
        matches!(self.class, Class::Length | Class::Sides | Class::Dispatch | Class::Target)
    }

    /// The nearest values that it can have.
    pub(crate) fn held(&self, ends: Ends) -> Ends {
        let least = if self.is_size() { 1.0 } else { f64::MIN };
        let greatest = if self.numbers.scalar == Scalar::F16 {
            f64::from(half::f16::MAX)
        } else {
            f32::MAX.into()
        };
        let limits = self.numbers.limits.unwrap_or([least.max(-greatest), greatest]);
        let hold = |(at, ends): (usize, [f64; 2])| {
            let [low, high] = self.given.as_ref().map_or(limits, |given| given[at]);
            ends.map(|end| match self.is_float() {
                true => shortest(end.clamp(low, high)),
                false => rounded(self.numbers.scalar, end.clamp(low, high)),
            })
        };
        ends.into_iter().enumerate().map(hold).collect()
    }

    /// As a case would give it these `ends`, in the place of its `calm` input.
    pub(super) fn spelled(&self, ends: &Ends, calm: &Input) -> Input {
        let end = |side: usize| {
            let number = |ends: &[f64; 2]| match self.numbers.scalar {
                Scalar::Bool if self.class == Class::Uniform => Input::Bool(ends[side] != 0.0),
                _ => ends[side].into(),
            };
            let column = |rows: &[[f64; 2]]| match rows {
                [only] if self.class != Class::Sides => number(only),
                _ => Input::List(rows.iter().map(number).collect()),
            };
            match self.numbers.columns {
                1 => column(ends),
                _ => Input::List(ends.chunks(self.numbers.rows).map(column).collect()),
            }
        };
        let mut keys = match calm {
            Input::Table(keys) => keys.clone(),
            _ => crate::Table::new(),
        };
        let is_point = ends.iter().all(|[low, high]| low == high);
        let needs_a_table = self.class == Class::Texels
            || ["packed", "length"].iter().any(|&it| keys.contains_key(it));
        if is_point && !needs_a_table && (self.given.is_none() || !keys.contains_key("unit")) {
            return end(0);
        }
        keys.remove("outliers");
        if self.is_cut_out(ends) {
            keys.insert("pattern".into(), "cutout".into());
        }
        keys.insert("range".into(), Input::List(vec![end(0), end(1)]));
        Input::Table(keys)
    }
}
