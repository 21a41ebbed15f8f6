//! A mutant as the cure of a function that fails.

use lantern_source::Shader;
use lantern_verdict::sample;

use super::function::Function;
use super::swept::Swept;

/// The most edits that are tried.
const CURES: usize = 400;

/// The edit after which the function is right at every input. If there are several, some of them
/// only make up for the fault or hide it, and none is shown.
pub(super) fn repair(function: &Function, shader: &Shader, swept: &Swept) -> Option<String> {
    let (few, all) = (sample(&swept.wrong_inputs(), 32), Vec::from_iter(0..swept.arguments.len()));
    let is_right = |edited: &Function, inputs: &[usize]| {
        let arguments: Vec<_> =
            inputs.iter().map(|&input| swept.arguments[input].clone()).collect();
        let sites = inputs.iter().flat_map(|&input| swept.sites(input));
        edited
            .values(&arguments)
            .is_some_and(|values| sites.zip(values).all(|(site, it)| swept.gate.allows(site, it)))
    };
    let mut cures = function.launch.mutants().into_iter().take(CURES).filter(|mutant| {
        let mut edited = function.clone();
        let is_valid =
            function.launch.mutated(mutant).map(|launch| edited.launch = launch).is_some();
        is_valid && is_right(&edited, &few) && is_right(&edited, &all)
    });
    let cure = cures.next().filter(|it| !it.is_arbitrary() && cures.next().is_none())?;
    let code = shader.text(cure.span).map(|it| format!(" in `{}`", it.trim())).unwrap_or_default();
    let place =
        shader.locate(cure.span).map(|it| format!(", at {}:{}", it.file, it.line.unwrap_or(0)));
    Some(format!(
        "One edit makes it agree: {}{code}{}.",
        cure.description,
        place.unwrap_or_default()
    ))
}
