//! Picks the adapters that a user asked for. A missing one is never replaced by another.

use std::collections::HashSet;

use lantern_verdict::Error;

use crate::{Adapter, manifest};

/// The adapters that any of `selectors` [matches](Adapter::matches), or all if there is no
/// selector. They keep their order, and of several with one id only the first is kept. Those that
/// [lack](Adapter::lacks) something are left out.
///
/// # Errors
///
/// If nothing that can be used was found, at all or for one of the selectors.
pub fn select(found: &[Adapter], selectors: &[String]) -> Result<Vec<Adapter>, Error> {
    let mut ids = HashSet::new();
    let distinct = found.iter().filter(|adapter| ids.insert(&adapter.id));
    let (fit, unfit): (Vec<_>, Vec<_>) = distinct.partition(|adapter| adapter.lacks.is_none());
    let unmatched =
        selectors.iter().find(|selector| !fit.iter().any(|adapter| adapter.matches(selector)));
    if fit.is_empty() || unmatched.is_some() {
        let selector = unmatched.filter(|selector| !selector.eq_ignore_ascii_case("all"));
        let is_named = |adapter: &&Adapter| selector.is_some_and(|it| adapter.matches(it));
        let reason = unfit.into_iter().find(is_named).and_then(Adapter::unfitness);
        return Err(Error::could_not_run(
            reason.unwrap_or_else(|| explain_missing(selector, &fit)),
        ));
    }
    let wanted = |adapter: &&Adapter| {
        selectors.is_empty() || selectors.iter().any(|selector| adapter.matches(selector))
    };
    Ok(fit.into_iter().filter(wanted).cloned().collect())
}

fn explain_missing(selector: Option<&String>, fit: &[&Adapter]) -> String {
    let found: Vec<_> = fit.iter().map(|adapter| adapter.id.as_str()).collect();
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
