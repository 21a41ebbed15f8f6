//! Command lines that a user can paste.

/// `lantern` with `arguments`, quoted for a shell.
pub(crate) fn line(arguments: &[&str]) -> String {
    // Quoting refuses only a NUL, which no path or name holds.
    format!("lantern {}", shlex::try_join(arguments.iter().copied()).unwrap_or_default())
}
