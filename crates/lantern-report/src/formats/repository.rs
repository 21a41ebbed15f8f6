//! A file's name as a code host knows it.

use std::path::Path;

/// The path from the top of the Git repository that holds `file`, with `/` between its parts.
/// A file that is in none, or is not on this machine, keeps its name.
pub(crate) fn repository_path(file: &str) -> String {
    let within = Path::new(file).canonicalize().ok().and_then(|real| {
        let top = real.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(real.strip_prefix(top).ok()?.to_string_lossy().into_owned())
    });
    within.as_deref().unwrap_or(file).replace(std::path::MAIN_SEPARATOR, "/")
}
