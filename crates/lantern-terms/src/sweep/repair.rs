//! A mutant as the cure of a function that fails.

use lantern_verdict::sample;

use super::Bench;
use super::function::Function;
use super::swept::{Swept, pick};

/// The most edits that are tried.
const CURES: usize = 400;

impl Bench<'_> {
    /// The edit after which the function is right at every input. If there are several, some of
    /// them only make up for the fault or hide it, and none is shown.
    pub(super) fn repair(&self, swept: &Swept) -> Option<String> {
        let (function, shader) = (&self.function, &self.case.function.shader);
        let (few, all) =
            (sample(&swept.wrong_inputs(), 32), Vec::from_iter(0..swept.arguments.len()));
        let is_right = |edited: &Function, inputs: &[usize]| {
            let arguments = pick(&swept.arguments, inputs);
            let sites = inputs.iter().flat_map(|&input| swept.sites(input));
            edited.values(&arguments).is_some_and(|values| {
                sites.zip(values).all(|(site, it)| swept.gate.allows(site, it))
            })
        };
        let mut cures = function.launch.mutants().into_iter().take(CURES).filter(|mutant| {
            let edited = function.mutated(mutant);
            edited.is_some_and(|edited| is_right(&edited, &few) && is_right(&edited, &all))
        });
        let cure = cures.next().filter(|it| !it.is_arbitrary() && cures.next().is_none())?;
        let code =
            shader.text(cure.span).map(|it| format!(" in `{}`", it.trim())).unwrap_or_default();
        let place =
            shader.locate(cure.span).map(|it| format!(", at {}:{}", it.file, it.line.unwrap_or(0)));
        let place = place.unwrap_or_default();
        Some(format!("One edit makes it agree: {}{code}{place}.", cure.description))
    }
}
