//! Picks the adapters that a user asked for. A missing one is never replaced by another.

use std::collections::HashSet;

use crate::{Adapter, Error, manifest};

/// The adapters that any of `selectors` [matches](Adapter::matches), or all if there is no
/// selector. They keep their order, and of several with one id only the first is kept.
///
/// # Errors
///
/// [`Error::NoAdapter`] if nothing was found, or if a selector matches nothing.
pub fn select(found: &[Adapter], selectors: &[String]) -> Result<Vec<Adapter>, Error> {
    let mut ids = HashSet::new();
    let distinct: Vec<&Adapter> = found.iter().filter(|adapter| ids.insert(&adapter.id)).collect();
    let unmatched =
        selectors.iter().find(|selector| !found.iter().any(|adapter| adapter.matches(selector)));
    if found.is_empty() || unmatched.is_some() {
        let selector = unmatched.filter(|selector| !selector.eq_ignore_ascii_case("all")).cloned();
        let found = distinct.iter().map(|adapter| adapter.id.clone()).collect();
        return Err(Error::NoAdapter { selector, found });
    }
    let wanted = |adapter: &&Adapter| {
        selectors.is_empty() || selectors.iter().any(|selector| adapter.matches(selector))
    };
    Ok(distinct.into_iter().filter(wanted).cloned().collect())
}

pub(crate) fn explain_missing(selector: Option<&str>, found: &[String]) -> String {
    let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
    let problem = match selector {
        Some(selector) => format!("no adapter matches `{selector}`; found: {found}"),
        None => "no adapter was found".to_owned(),
    };
    let mut advice = "On Linux, `lantern setup` (or `cargo xtask parity` in a checkout) fetches \
                      lavapipe and SwiftShader without root."
        .to_owned();
    if let Some((variable, _)) = manifest::driver_list() {
        advice += &format!("\n{variable} is set, which hides every other Vulkan driver.");
    }
    format!("{problem}\n{advice}")
}
