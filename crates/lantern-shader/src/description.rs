//! What a case says of a shader, as plain data. Whoever reads the case also opens its files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lantern_image::Texels;
use lantern_sampling::Format;
use serde::{Deserialize, Serialize};

use crate::{Array, Before, Draw, Header, Launch};

/// What a case says of a shader. Whatever it leaves out is chosen to fit.
#[derive(Clone, Default)]
pub struct Description {
    /// An entry point or a plain function. It is needed if there are several entry points.
    pub entry: Option<String>,
    /// The size of a fragment shader's targets. A plain function or a vertex shader is called once
    /// for each of its pixels, and a compute shader's made-up textures get it.
    pub size: Option<[u32; 2]>,
    /// The size that the command line puts in its place.
    pub resized: Option<[u32; 2]>,
    /// The format of a fragment shader's targets.
    pub format: Option<Format>,
    /// Or that of each, by location.
    pub formats: Vec<Format>,
    /// A compute shader's workgroups.
    pub dispatch: Option<[u32; 3]>,
    /// The sizes of subgroup that must give one result, if not all.
    pub subgroup_sizes: Option<BTreeSet<u32>>,
    /// Bindings, overrides, immediates and parameters, by the shader's own names.
    pub inputs: Table,
    /// The sizes of the files that those name, so that too much is refused before any is opened.
    pub headers: BTreeMap<String, Header>,
    /// Whether a plain function may take derivatives, across each four calls in a row.
    pub calls_make_quads: bool,
    /// If the entry is the fragment shader of a draw.
    pub draw: Option<Arc<Draw>>,
    /// If it is one of a case's steps.
    pub before: Option<Arc<Before>>,
    /// Whether its indirect counts are 0, so that it leaves all as it was.
    pub is_idle: bool,
    /// The inputs that are meant for other steps too, so that this one need not take them.
    pub shared: BTreeSet<String>,
    /// What has been made up for an earlier step or stage. An input of that name and type gets the same.
    pub settled: Vec<Settled>,
    /// For each file that an earlier step has written, the made-up inputs behind it. Those with no file's name are
    /// behind a draw's varyings and targets.
    pub inherited: BTreeMap<String, Vec<String>>,
    /// The steps whose depths a draw goes on from, by name.
    pub earlier_draws: Vec<(String, Launch)>,
}

/// The value that an input has been given in the place of a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settled {
    /// Below `[inputs]`.
    pub key: Vec<String>,
    pub(crate) type_name: String,
    /// As a case spells it.
    #[serde(with = "crate::case_text::as_toml")]
    pub value: Input,
}

/// Inputs by name, or the keys that describe one.
pub type Table = BTreeMap<String, Input>;

/// An input as a case writes it. The shader's type decides how it is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, a boolean, a string, a list or a table")]
pub enum Input {
    /// `true` or `false`.
    Bool(bool),
    /// Any number. Every 32-bit integer is exact here.
    Number(f64),
    /// A file's name, or a word such as `"bilinear"`.
    Text(String),
    /// Components, columns or elements.
    List(Vec<Input>),
    /// A struct's members, or keys such as `range`.
    Table(Table),
}

/// A file that an input names.
#[derive(Clone, Debug)]
pub enum File {
    /// A decoded picture, with no colour conversion.
    Image(Texels),
    /// A NumPy array.
    Array(Array),
    /// Bytes as they lie in a buffer or a texture.
    Raw(Vec<u8>),
}

/// Opens a file by the name that the case gives it, or says why it cannot.
pub type Open<'a> = &'a dyn Fn(&str) -> Result<File, String>;

/// One input with nothing left to choose, as `lantern init` writes it down.
#[derive(Clone, Debug, PartialEq)]
pub struct SpelledInput {
    /// Its key below `[inputs]`, such as `["params", "tint"]`.
    pub key: Vec<String>,
    /// What a case writes to get exactly this input.
    pub value: Input,
    /// Its type, as WGSL spells it.
    pub type_name: String,
    /// The value in words, such as "256 random values from -1 to 1".
    pub words: String,
    /// Whether the case says nothing of it, though a result depends on it.
    pub made_up: bool,
    /// Whether a result depends on it.
    pub is_read: bool,
}

impl Input {
    pub(crate) fn numbers(numbers: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        Self::List(numbers.into_iter().map(|number| Self::Number(number.into())).collect())
    }

    pub(crate) fn table<const N: usize>(keys: [(&str, Self); N]) -> Self {
        Self::Table(keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub(crate) fn range(low: impl Into<f64>, high: impl Into<f64>) -> Self {
        Self::table([("range", Self::numbers([low.into(), high.into()]))])
    }

    /// This table with one more key, unless it has that key already.
    pub(crate) fn or(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Self::Table(table) = &mut self {
            table.entry(key.to_owned()).or_insert_with(|| value.into());
        }
        self
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Table(table) => table.get(key),
            _ => None,
        }
    }

    pub(crate) fn at(&self, path: &[String]) -> Option<&Self> {
        path.iter().try_fold(self, |input, key| input.get(key))
    }

    pub(crate) fn at_mut(&mut self, path: &[String]) -> Option<&mut Self> {
        path.iter().try_fold(self, |input, key| match input {
            Self::Table(table) => table.get_mut(key),
            _ => None,
        })
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(value.into()),
            Self::Number(value) => Some(value),
            _ => None,
        }
    }

    /// The file that it names, as a string or under `file`.
    pub(crate) fn file(&self) -> Option<&str> {
        match self.get("file").unwrap_or(self) {
            Self::Text(name) => Some(name),
            _ => None,
        }
    }

    /// Every string within it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(items) => items.iter().flat_map(Self::texts).collect(),
            Self::Table(table) => table.values().flat_map(Self::texts).collect(),
            Self::Bool(_) | Self::Number(_) => Vec::new(),
        }
    }

    /// With each of those replaced.
    #[must_use]
    pub fn with_texts(&self, new: &dyn Fn(&str) -> String) -> Self {
        match self {
            Self::Text(text) => Self::Text(new(text)),
            Self::List(items) => Self::List(items.iter().map(|it| it.with_texts(new)).collect()),
            Self::Table(table) => Self::Table(
                table.iter().map(|(key, it)| (key.clone(), it.with_texts(new))).collect(),
            ),
            Self::Bool(_) | Self::Number(_) => self.clone(),
        }
    }

    /// This in the place of `shared`. Of a struct, the members that it leaves out stay.
    #[must_use]
    pub fn over(&self, shared: &Self) -> Self {
        let is_struct = |it: &Table| {
            ["range", "file", "from", "turns", "pattern", "each", "length"]
                .iter()
                .all(|key| !it.contains_key(*key))
        };
        let (Self::Table(own), Self::Table(shared)) = (self, shared) else { return self.clone() };
        let member = |(key, it): (&String, &Self)| {
            (key.clone(), shared.get(key).map_or_else(|| it.clone(), |other| it.over(other)))
        };
        let kept = shared.clone().into_iter().filter(|_| is_struct(own) && is_struct(shared));
        Self::Table(kept.chain(own.iter().map(member)).collect())
    }

    /// Whether any part of it is drawn from a range.
    pub(crate) fn has_range(&self) -> bool {
        matches!(self, Self::Table(table) if table.contains_key("range") || table.values().any(Self::has_range))
    }

    /// How many lists enclose its first number.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.first().map_or(0, Self::depth),
            _ => 0,
        }
    }

    /// What it is, for an error message.
    pub(crate) fn kind(&self) -> String {
        match self {
            Self::Bool(_) => "a boolean".into(),
            Self::Number(_) => "a number".into(),
            Self::Text(_) => "a string".into(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".into(),
        }
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<u32> for Input {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Input {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Input {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}
