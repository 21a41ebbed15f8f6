//! The placeholders that an engine fills in before a compiler sees the text.

/// What stands before a placeholder's name, and what after it.
pub(crate) const BRACKETS: [(&str, &str); 2] = [("${", "}"), ("{{", "}}")];

/// The name in the `${NAME}` or `{{NAME}}` that `text` begins with, and the length of all of it.
pub(crate) fn placeholder(text: &str) -> Option<(&str, usize)> {
    BRACKETS.iter().find_map(|(open, close)| {
        let inner = text.strip_prefix(open)?.trim_start_matches(' ');
        let end = inner.find(|it: char| !it.is_alphanumeric() && it != '_')?;
        let rest = inner[end..].trim_start_matches(' ').strip_prefix(close)?;
        let is_name = inner.starts_with(|first: char| first.is_alphabetic() || first == '_');
        is_name.then_some((&inner[..end], text.len() - rest.len()))
    })
}

/// The names in all the placeholders of a text.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(['$', '{']).filter_map(|(at, _)| Some(placeholder(&text[at..])?.0))
}
