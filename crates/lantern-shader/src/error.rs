//! Why a shader cannot be judged as described.

use crate::Input;

/// A message lists no more names than this, which leaves room for every texture format.
const MOST_CHOICES: usize = 50;

/// Why a shader cannot be judged as described. It is always the fault of the case or the shader.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// The key in the case, such as `["inputs", "params", "radius"]`. Empty if none is to blame.
    pub key: Vec<String>,
    /// The place in the shader, which may be undefined.
    pub span: naga::Span,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), key: Vec::new(), span: naga::Span::UNDEFINED }
    }

    /// Of a key in the case.
    pub fn at(key: &[&str], message: String) -> Self {
        Self::new(message).at_key(key)
    }

    pub(crate) fn at_key(self, key: &[&str]) -> Self {
        Self { key: key.iter().map(|&part| part.to_owned()).collect(), ..self }
    }

    /// Shows the line of `shader` that is at fault, if one is.
    pub fn in_shader(self, shader: &lantern_source::Shader) -> lantern_verdict::Error {
        shader.error(&self.message, &[(self.span, String::new())], &[]).into()
    }

    pub(crate) fn at_span(self, span: naga::Span) -> Self {
        Self { span, ..self }
    }
}

/// The place of an input below `[inputs]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) Vec<String>);

impl Key {
    pub(crate) fn of(name: &str) -> Self {
        Self::default().with(name)
    }

    /// One level down. A block without a name adds none.
    pub(crate) fn with(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain((!name.is_empty()).then(|| name.to_owned())).collect())
    }

    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Error {
        let key = std::iter::once("inputs".to_owned()).chain(self.0.iter().cloned()).collect();
        Error { key, ..Error::new(format!("input `{}`: {message}", self.0.join("."))) }
    }

    /// Refuses any key that is not `known`, if `input` is a table.
    pub(crate) fn check_keys(&self, input: &Input, known: &[&str]) -> Result<(), Error> {
        let Input::Table(table) = input else { return Ok(()) };
        match table.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(self.with(key).error(match key.as_str() {
"from" => "`from` takes `\"STEP.OUTPUT\"`, in a case that has `[[step]]`s".into(),
"turns" => "`turns` takes a list of values, alone in its table, in a step that has `repeat` or lies in its loop".into(),
_ => unknown_name("key", key, known),
})),
            None => Ok(()),
        }
    }
}

impl From<lantern_interp::Error> for Error {
    fn from(error: lantern_interp::Error) -> Self {
        Self::new(error.message).at_span(error.span)
    }
}

/// The one of `choices` that `given` names, in any letter case, or else the words for an error.
pub fn choose<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim()));
    let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
    chosen.map(|&(_, value)| value).ok_or_else(|| unknown_name(what, given, &names))
}

/// Says that `given` is none of `known`, and suggests the nearest if it could be a slip for that.
pub fn unknown_name(what: &str, given: &str, known: &[&str]) -> String {
    if known.is_empty() {
        return format!("unknown {what} `{given}`: there is none");
    }
    let guess =
        nearest(given, known).map_or(".".to_owned(), |name| format!(": did you mean `{name}`?"));
    let listed = known[..known.len().min(MOST_CHOICES)].join(", ");
    let more = if known.len() > MOST_CHOICES { ", …" } else { "" };
    format!("unknown {what} `{given}`{guess} The choices are {listed}{more}")
}

/// The one of `known` that `given` could be a slip for.
pub fn nearest<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let lower = given.to_lowercase();
    let stem = |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&lower, &stem(name));
    // That measure is harsh on short names.
    let is_near =
        |name: &&&str| likeness(name) >= 0.75 || strsim::osa_distance(&lower, &stem(name)) <= 1;
    let near = known.iter().rev().filter(is_near);
    near.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).copied()
}
