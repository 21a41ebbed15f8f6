//! What the hazard `precision` says.

use itertools::Itertools;
use lantern_interp::{Hazard, HazardKind, Loss, Misfit, Values};
use lantern_ir::{Declaration, Qualifier, Role};

use super::Raised;
use super::damage::Damage;
use super::trials::{Culprit, Trials};
use crate::view::number;

const PICTURE: &str = "`lantern render --precision lowest` gives what a phone may show.";
const WITHOUT_NAN: &str = "A phone makes a NaN here, which may show as anything.";

pub(super) fn hazard(
    trials: &Trials,
    (phone, damage): (&Values, &Damage),
    culprit: Option<&Culprit>,
    cure: Option<&Raised>,
) -> Hazard {
    let declared = |&at: &usize| &trials.precisions.declarations[at];
    let raised: Vec<_> = cure.into_iter().flatten().map(declared).collect();
    let own = culprit.into_iter().flat_map(|it| &it.site.declarations).map(declared);
    let label =
        |it: &&Declaration| (it.span, format!("`{}` is `{}`", it.name, it.qualifier.name()));
    let loss = culprit.map(|Culprit { loss, .. }| {
        format!("{} becomes {} at {}", number(loss.full), number(loss.relaxed), loss.invocation)
    });
    let role = culprit.map(|it| it.site.role);
    let advice = if cure.is_some() { raise(&raised) } else { avoid(own, role) };
    Hazard {
        message: culprit.map_or("the result changes at a phone's precision".into(), message),
        example: loss.into_iter().chain([effect(trials, phone, damage)]).join("; "),
        cure: format!("{advice} {}", if trials.lacks_nan { WITHOUT_NAN } else { PICTURE }),
        related: raised.iter().map(label).collect(),
        count: damage.count.max(1),
        ..Hazard::new(
            HazardKind::Precision,
            culprit.map(|it| it.site.span).or(raised.first().map(|it| it.span)).unwrap_or_default(),
            culprit.map(|it| it.loss.function.clone()).unwrap_or_default(),
        )
    }
}

fn message(Culprit { loss, qualifier, .. }: &Culprit) -> String {
    let Loss { scalar, .. } = loss;
    let (range, grain) = match (qualifier, scalar.is_float()) {
        (Qualifier::Mediump, true) => ("sizes from 0.00006 to 65504", "three digits"),
        (Qualifier::Mediump, false) => ("integers of 16 bits", "three digits"),
        (Qualifier::Lowp, true) => ("numbers from -2 to 2", "steps of 1/256"),
        (Qualifier::Lowp, false) => ("integers of 9 bits", "steps of 1/256"),
    };
    let is_clamped = *qualifier == Qualifier::Lowp && scalar.is_float() && loss.full.abs() > 2.0;
    match loss.misfit() {
        Misfit::Rounding if !is_clamped => {
            format!("this needs more than the {grain} that `{}` has on a phone", qualifier.name())
        }
        _ => {
            format!("this does not fit `{}`, which on a phone holds only {range}", qualifier.name())
        }
    }
}

/// What becomes of the value that changes most.
fn effect(trials: &Trials, phone: &Values, damage: &Damage) -> String {
    let views = &trials.sight.views;
    let sides = |&(output, at): &(usize, usize)| {
        [phone.outputs[output].values.at(at), views[output].output.values.at(at)]
    };
    let change = |place: &&(usize, usize)| (sides(place)[0] - sides(place)[1]).abs();
    let worst = damage.values.iter().rev().max_by(|a, b| change(a).total_cmp(&change(b)));
    worst.map_or("a loop never ends".into(), |place @ &(output, at)| {
        let [phone, desktop] = sides(place).map(|value| views[output].value_text(value));
        format!("{} is {phone}, and {desktop} on a desktop", views[output].label(at))
    })
}

fn list<'a>(declarations: impl Iterator<Item = &'a Declaration>) -> String {
    let mut names = declarations.map(|it| format!("`{}`", it.name)).sorted().dedup().collect_vec();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

fn raise(declarations: &[&Declaration]) -> String {
    format!(
        "Raise {} to `highp`. Run that way, the shader shows no difference.",
        list(declarations.iter().copied())
    )
}

/// Where it takes its precision from a builtin.
fn avoid<'a>(declarations: impl Iterator<Item = &'a Declaration>, role: Option<Role>) -> String {
    match list(declarations.filter(|it| !it.is_raisable)) {
        names if names.is_empty() => "No declaration decides this: compute it in `highp`.".into(),
        names if role == Some(Role::Computes) => {
            format!("Copy {names} into a `highp` variable, and compute with that.")
        }
        names => format!(
            "{names} cannot be raised. Use a `highp` varying or output of your own in its place."
        ),
    }
}
