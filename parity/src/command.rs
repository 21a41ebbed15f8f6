//! Command lines that a user can paste.

use std::borrow::Cow;

/// `lantern` with `arguments`, quoted for a shell.
pub(crate) fn line(arguments: &[&str]) -> String {
    let words: Vec<_> = arguments.iter().copied().map(quote).collect();
    format!("lantern {}", words.join(" "))
}

fn quote(argument: &str) -> Cow<'_, str> {
    // A comma is special only inside braces, so a pixel such as `3,4` can stay bare.
    let is_pixel =
        argument.contains(',') && argument.chars().all(|c| c == ',' || c.is_ascii_digit());
    // Quoting refuses only a NUL, which no path or name holds.
    if is_pixel { argument.into() } else { shlex::try_quote(argument).unwrap_or_default() }
}
