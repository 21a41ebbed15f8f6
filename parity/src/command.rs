//! Command lines that a user can paste.

use std::borrow::Cow;
use std::path::Path;

/// `lantern` with `arguments`, quoted for a shell.
pub fn line(arguments: &[&str]) -> String {
    let words: Vec<_> = arguments.iter().copied().map(quote).collect();
    format!("lantern {}", words.join(" "))
}

/// The arguments for those of `flags` that have a value.
pub fn flags<'a>(flags: &'a [(&str, Option<String>)]) -> Vec<&'a str> {
    flags.iter().flat_map(|(flag, value)| value.iter().flat_map(|value| [*flag, value])).collect()
}

/// A path as an argument that cannot be taken for a flag.
pub fn path(path: &Path) -> String {
    match path.to_string_lossy() {
        path if path.starts_with('-') => format!("./{path}"),
        path => path.into_owned(),
    }
}

/// One argument, quoted if a shell needs that.
pub fn quote(argument: &str) -> Cow<'_, str> {
    // A comma is special only inside braces, so a pixel such as `3,4` can stay bare.
    let is_pixel =
        argument.contains(',') && argument.chars().all(|c| c == ',' || c.is_ascii_digit());
    // Quoting refuses only a NUL, which no path or name holds.
    if is_pixel { argument.into() } else { shlex::try_quote(argument).unwrap_or_default() }
}
