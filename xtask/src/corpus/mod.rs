//! Measures Lantern on the shaders of some published packages.

mod arguments;
mod launch;
mod outcome;
mod package;
mod unedited;
mod unguard;

use std::ffi::OsString;
use std::fs;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use self::arguments::Arguments;
use self::package::Package;
use crate::workspace::build_for_tests;

#[derive(Deserialize)]
struct Corpus {
    package: Vec<Package>,
}

/// Gives an exit code.
pub(crate) fn run(arguments: &[OsString]) -> Result<i32> {
    let (packages, arguments) =
        match Arguments::parse(arguments).and_then(|it| Ok((packages(&it)?, it))) {
            Ok(chosen) => chosen,
            Err(error) => {
                eprintln!("error: {error:#}");
                return Ok(crate::BAD_INPUT);
            }
        };
    let lantern = crate::set_up(arguments.lantern.clone().map_or_else(build_for_tests, Ok)?)?;
    let cache = lantern_apt::cache_folder()?.join("corpus");
    packages.iter().try_for_each(|package| package.fetch(&cache))?;
    let measure = if arguments.unguards { unguard::run } else { unedited::run };
    measure(&lantern, &cache, &packages, &arguments)
}

/// Those of the manifest that are named, or all of them.
fn packages(Arguments { manifest, names, .. }: &Arguments) -> Result<Vec<Package>> {
    let text = match manifest {
        Some(path) => {
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => include_str!("../../corpus.toml").into(),
    };
    let Corpus { package: mut packages } = toml::from_str(&text)?;
    let known: Vec<_> = packages.iter().map(|package| package.name.as_str()).collect();
    if let Some(stray) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("{stray} is not one of {}", known.join(", "));
    }
    packages.retain(|package| names.is_empty() || names.contains(&package.name));
    Ok(packages)
}

/// Rounded down, so that a goal is never met by rounding.
fn percent(part: u64, whole: u64) -> String {
    (100 * part).checked_div(whole).map_or("–".into(), |share| format!("{share}%"))
}

#[cfg(test)]
mod tests {
    use super::percent;

    #[test]
    fn a_share_is_never_rounded_up() {
        assert_eq!([percent(899, 1000), percent(7, 7), percent(0, 0)], ["89%", "100%", "–"]);
    }
}
