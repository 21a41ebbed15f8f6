//! Typed reading of TOML, where every value remembers its place in the file.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use lantern_core::Q16;
use lantern_shader::unknown_name;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// Something to say about a part of the case file.
#[derive(Debug)]
pub(super) struct Remark {
    pub(super) span: Option<Range<usize>>,
    pub(super) error: Error,
}

impl Remark {
    pub(super) fn new(span: Option<Range<usize>>, message: impl Display) -> Self {
        Self { span, error: Error::bad_input(message) }
    }
}

/// For an error that says where it is by itself.
impl From<Error> for Remark {
    fn from(error: Error) -> Self {
        Self { span: None, error }
    }
}

pub(super) type Result<T, E = Remark> = std::result::Result<T, E>;

/// All that Q16.16 holds.
pub(super) const ANY: RangeInclusive<f64> = -32_767.0..=32_767.0;
pub(super) const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=32_767.0;
pub(super) const UNIT: RangeInclusive<f64> = 0.0..=1.0;

pub(super) const BACKSLASH_ADVICE: &str =
    "in double quotes a backslash starts an escape: use `/`, or single quotes";

/// A table whose keys are all known.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    /// `None` for a table that the case leaves out.
    entries: Option<&'a DeTable<'a>>,
    /// Where it starts.
    span: (usize, usize),
}

/// The value of one key, or an item of it.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(entries: &'a DeTable<'a>, span: Range<usize>, keys: &[&str]) -> Result<Self> {
        let unknown = entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        match unknown.min_by_key(|key| key.span().start) {
            Some(key) => {
                Err(Remark::new(Some(key.span()), unknown_name("key", key.get_ref(), keys)))
            }
            None => Ok(Self { entries: Some(entries), span: (span.start, span.end) }),
        }
    }

    pub(super) fn get(self, key: &'static str) -> Option<Value<'a>> {
        Some(Value { key, value: self.entries?.get(key)? })
    }

    pub(super) fn require(self, key: &'static str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.remark(format!("`{key}` is missing")))
    }

    /// Reads `key` if it is there.
    pub(super) fn optional<T>(
        self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads `key` over a default, if it is there.
    pub(super) fn update<T>(
        self,
        key: &'static str,
        slot: &mut T,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<()> {
        if let Some(value) = self.optional(key, read)? {
            *slot = value;
        }
        Ok(())
    }

    /// The one of `named` that `key` chooses, or else `usual`.
    pub(super) fn choice<T: Copy>(
        self,
        key: &'static str,
        named: &[(&str, T)],
        usual: T,
    ) -> Result<T> {
        self.get(key).map_or(Ok(usual), |value| value.choice(named))
    }

    /// The table under `key`, or an empty one.
    pub(super) fn table(self, key: &'static str, keys: &[&str]) -> Result<Self> {
        self.get(key).map_or(Ok(Self { entries: None, ..self }), |value| value.table(keys))
    }

    /// The tables under `[[key]]`.
    pub(super) fn tables(self, key: &'static str, keys: &[&str]) -> Result<Vec<Self>> {
        match self.get(key) {
            Some(value) if value.value.get_ref().is_table() => {
                Err(value.remark(format!("write `[[{key}]]`, since there may be several")))
            }
            Some(value) => value.list(|item| item.table(keys)),
            None => Ok(Vec::new()),
        }
    }

    /// The place of the deepest value that is there, on the way that `keys` lead.
    pub(super) fn span_of(self, keys: &[String]) -> Option<Range<usize>> {
        let (first, rest) = keys.split_first()?;
        let mut value = self.entries?.get(first.as_str())?;
        for key in rest {
            let Some(inner) = value.get_ref().get(key.as_str()) else { break };
            value = inner;
        }
        Some(value.span())
    }

    pub(super) fn remark(self, message: impl Display) -> Remark {
        Remark::new(Some(self.span.0..self.span.1), message)
    }
}

impl<'a> Value<'a> {
    pub(super) fn span(self) -> Range<usize> {
        self.value.span()
    }

    pub(super) fn remark(self, message: impl Display) -> Remark {
        Remark::new(Some(self.span()), message)
    }

    fn wanted(self, what: impl Display) -> Remark {
        self.remark(format!("`{}` takes {what}", self.key))
    }

    pub(super) fn table(self, keys: &[&str]) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.wanted("a table"))?;
        Table::new(entries, self.value.span(), keys)
    }

    /// The entries of a table whose keys are the user's own names.
    pub(super) fn entries(self) -> Result<impl Iterator<Item = (&'a str, Self)>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.wanted("a table"))?;
        Ok(entries.iter().map(move |(name, value)| (&**name.get_ref(), Self { value, ..self })))
    }

    pub(super) fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.wanted("text in quotes"))
    }

    /// A path, with either kind of slash.
    pub(super) fn path(self) -> Result<PathBuf> {
        match self.text()? {
            text if text.contains(char::is_control) => Err(self.remark(BACKSLASH_ADVICE)),
            text => Ok(text.replace('\\', "/").into()),
        }
    }

    /// One of `named`, in any letter case.
    pub(super) fn choice<T: Copy>(self, named: &[(&str, T)]) -> Result<T> {
        lantern_shader::choose(self.key, self.text()?, named).map_err(|it| self.remark(it))
    }

    pub(super) fn real(self, range: RangeInclusive<f64>) -> Result<f64> {
        let (low, high) = (range.start(), range.end());
        Err(self.wanted(match self.deserialize::<f64>() {
            Ok(number) if range.contains(&number) => return Ok(number),
            Ok(number) if !number.is_finite() => format!("a finite number, not {number}"),
            Ok(number) => format!("a number from {low} to {high}, not {number}"),
            Err(_) => "a number".into(),
        }))
    }

    /// A number, rounded to the nearest Q16.16.
    pub(super) fn number(self, range: RangeInclusive<f64>) -> Result<Q16> {
        self.real(range).map(Q16::saturating_from_num)
    }

    pub(super) fn numbers<const N: usize>(self, range: RangeInclusive<f64>) -> Result<[Q16; N]> {
        self.array(|item| item.number(range.clone()))
    }

    pub(super) fn whole(self, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.real(f64::from(*range.start())..=f64::from(*range.end()))?;
        if number.fract() == 0.0 { Ok(number as u32) } else { Err(self.wanted("a whole number")) }
    }

    pub(super) fn array<T, const N: usize>(
        self,
        read: impl Fn(Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let count = self.value.get_ref().as_array().map(|items| items.len());
        let miscounted = || match count {
            Some(count) if count > N => self.wanted(format!(
                "{N} numbers, not {count}. Decimals are written with a point, not a comma"
            )),
            _ => self.wanted(format!("a list of {N} numbers")),
        };
        if count != Some(N) {
            return Err(miscounted());
        }
        self.list(read)?.try_into().map_err(|_| miscounted())
    }

    pub(super) fn list<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.wanted("a list"))?;
        items.iter().map(|value| read(Self { value, ..self })).collect()
    }

    /// Refuses a list of more than `most` items.
    pub(super) fn at_most(self, most: usize) -> Result<Self> {
        match self.value.get_ref().as_array().map(|items| items.len()) {
            Some(count) if count > most => Err(self
                .remark(format!("`{}` has {count} entries, over the limit of {most}", self.key))),
            _ => Ok(self),
        }
    }

    pub(super) fn deserialize<T: serde::Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(toml::de::ValueDeserializer::from(self.value.clone()))
            .map_err(|error| Remark::new(error.span().or(Some(self.value.span())), error.message()))
    }
}
