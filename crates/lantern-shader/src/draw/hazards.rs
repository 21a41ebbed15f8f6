//! The hazards that only a whole draw has.

use std::collections::HashSet;

use itertools::Itertools;
use lantern_interp::{Argument, Hazard, HazardKind, Profile, Raster, Site, Varying, Work};
use lantern_sampling::Compare;
use lantern_source::Language;
use lantern_verdict::{Error, sample};
use naga::{Binding, BuiltIn, TypeInner};

use super::VertexStage;
use super::resources::between_steps;
use crate::search::{Finding, Grade, Outcome, search};
use crate::{Launch, Prediction, ShaderCase, precision};

/// So many quads of a hazard are drawn again, to try a cure.
const QUADS: usize = 64;

/// What is found between steps, between a draw's stages and in its vertex shader. A vertex shader that no case gives
/// it has a result of its own, and is left to that.
pub(crate) fn of_stages(
    case: &ShaderCase,
    launch: &Launch,
) -> Result<(Vec<Finding>, Option<VertexSearch>), Error> {
    let certain = |hazard: &Hazard| Finding {
        grade: if hazard.advisory { Grade::Warning } else { Grade::Error },
        ..Finding::at_a_glance(launch, hazard)
    };
    let mut found: Vec<_> = between_steps(&case.shader, launch).iter().map(certain).collect();
    let Some(stage) = &launch.vertex else { return Ok((found, None)) };
    let handed = between_steps(&stage.draw.vertex, &stage.launch)
        .into_iter()
        .map(|it| Hazard { is_in_vertex: true, ..it });
    let own = stage.link.hazards.iter().cloned().chain(handed).chain(variance(launch, stage));
    found.extend(own.map(|it| certain(&it)));
    if stage.draw.made_up.is_some() {
        return Ok((found, None));
    }
    let (shader, policy) = (lantern_source::Shader::clone(&stage.draw.vertex), case.policy.clone());
    let policy =
        crate::Policy { scope: Default::default(), max_error: None, is_alone: true, ..policy };
    let own = ShaderCase { shader, launch: stage.launch.clone(), oracles: Vec::new(), policy };
    let mut prediction = own.predict(own.launch.clone())?;
    let (imprecisions, _) = precision::examine(&own, &prediction)?;
    prediction.bounds.hazards.splice(..0, imprecisions);
    let mut outcome = search(&own, &prediction.bounds.hazards, &prediction.bounds);
    found.extend(outcome.findings.drain(..).map(|it| Finding {
        hazard: Hazard { is_in_vertex: true, spoilt: Vec::new(), ..it.hazard },
        witness: it.witness.and_then(|vertex| launch.redrawn(vertex, &own.policy.options())),
        ..it
    }));
    if !found.iter().any(Finding::spoils_vertices) {
        let hazard = straying(launch, stage, own.policy.options().profile);
        found.extend(hazard.map(|it| Finding::at_a_glance(launch, &it)));
    }
    Ok((found, Some(VertexSearch { unjudged: prediction.bounds.unreached, case: own, outcome })))
}

/// How much of a vertex shader was run.
pub(crate) struct VertexSearch {
    pub(crate) case: ShaderCase,
    pub(crate) unjudged: Vec<naga::Span>,
    pub(crate) outcome: Outcome,
}

impl VertexStage {
    /// With no words yet, where the position is declared, or else where it is last given.
    fn hazard_of_position(&self, kind: HazardKind) -> Hazard {
        let (shader, function) = (&*self.draw.vertex, self.launch.name());
        let declared = || {
            let point = shader.module.entry_points.iter().find(|it| it.name == function)?;
            let ty = point.function.result.as_ref()?.ty;
            let TypeInner::Struct { members, .. } = &shader.module.types[ty].inner else {
                return None;
            };
            let member = members.iter().find(|it| {
                matches!(it.binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
            })?;
            shader.member(ty, member.name.as_deref()?)
        };
        let last_statement = || {
            self.launch.program().statements().iter().flatten().copied().rfind(|&it| {
                shader.language == Language::Wgsl
                    || shader.line(it).is_some_and(|line| line.contains("gl_Position"))
            })
        };
        let span = declared().or_else(last_statement).unwrap_or_default();
        Hazard { is_in_vertex: true, ..Hazard::new(kind, span, function.into()) }
    }

    fn is_invariant(&self) -> bool {
        self.link
            .outputs
            .iter()
            .any(|it| it.binding == Binding::BuiltIn(BuiltIn::Position { invariant: true }))
    }
}

/// Only `invariant` makes two pipelines compute one position, and only if they do so by the same operations.
///
/// <https://www.w3.org/TR/WGSL/#invariant-attr>
fn variance(launch: &Launch, stage: &VertexStage) -> Option<Hazard> {
    let raster = launch.inputs.work.raster().filter(|it| it.repeats_earlier())?;
    let (own, earlier) = (positions(raster), &launch.setup.description.earlier_draws);
    let likeness = |it: &&(String, Launch)| {
        it.1.inputs.work.raster().map_or(0, |it| positions(it).intersection(&own).count())
    };
    let (name, twin) = earlier.iter().max_by_key(likeness)?;
    let known: HashSet<_> =
        raster.drawing().canvas.earlier.iter().flat_map(|it| positions(it)).collect();
    let (theirs, is_alike) = (twin.vertex.as_ref()?, are_computed_alike(&own, &known));
    let text = |it: &lantern_source::Shader| {
        it.files().iter().map(|file| file.text().to_owned()).collect_vec()
    };
    let is_same_pipeline = (twin.name(), theirs.launch.name())
        == (launch.name(), stage.launch.name())
        && text(&theirs.draw.vertex) == text(&stage.draw.vertex)
        && twin.program().to_string() == launch.program().to_string();
    let attribute =
        if stage.draw.vertex.language == Language::Wgsl { "`@invariant`" } else { "`invariant`" };
    let mark = format!(
        "Mark the position {attribute} in both vertex shaders, and compute it by the same operations."
    );
    let (why, cure) = match (stage.is_invariant(), theirs.is_invariant()) {
        _ if is_alike && is_same_pipeline => return None,
        (true, true) if is_alike => return None,
        (true, true) => (
            "the two compute the position in different ways".into(),
            "Compute it by the same operations, in the same order.".into(),
        ),
        (true, false) => {
            (format!("the position of `{}` is not {attribute}", theirs.launch.name()), mark)
        }
        (false, _) => (format!("its position is not {attribute}"), mark),
    };
    let compare = stage.draw.state.depth.map_or(Compare::Always, |it| it.compare);
    Some(Hazard {
        message: format!("this draw tests for the depths that `{name}` has left, and {why}"),
        example: format!(
            "a depth that is one rounding off turns the test `{}`, and surfaces flicker",
            Compare::NAMED[compare as usize].0
        ),
        cure,
        ..stage.hazard_of_position(HazardKind::Invariance)
    })
}

/// Other operations leave many positions as they were, and put the rest a rounding beside those that are `known`.
fn are_computed_alike(own: &HashSet<[u32; 4]>, known: &HashSet<[u32; 4]>) -> bool {
    let coarse = |bits: &[u32; 4]| bits.map(|it| it >> 8);
    let nearly: HashSet<_> = known.iter().map(coarse).collect();
    let new = || own.difference(known);
    2 * new().count() < own.len() && !new().any(|it| nearly.contains(&coarse(it)))
}

/// A position with no bound leaves every pixel without one.
fn straying(launch: &Launch, stage: &VertexStage, profile: Profile) -> Option<Hazard> {
    launch.inputs.work.raster().filter(|it| it.is_astray(profile))?;
    Some(Hazard {
        message: "a corner may lie anywhere, since its position is not finite or has a large error"
            .into(),
        example: "one GPU drops its primitive, and another draws it across the target".into(),
        cure: "Keep positions finite. To hide a primitive, give all its corners one position."
            .into(),
        ..stage.hazard_of_position(HazardKind::Unstable)
    })
}

fn positions(raster: &Raster) -> HashSet<[u32; 4]> {
    let bits = |position: [f64; 4]| position.map(|it| (it as f32 + 0.0).to_bits());
    raster.drawing().vertices.positions().map(bits).collect()
}

/// Says so where a hazard comes of a varying that is taken outside its triangle, and so is gone with `centroid`.
pub(crate) fn blame_the_centre(
    case: &ShaderCase,
    Prediction { launch, bounds, .. }: &mut Prediction,
) {
    let (mut work, Some(stage)) = (launch.inputs.work.clone(), &launch.vertex) else { return };
    let (Work::Draw { size: [width, _], arguments, .. }, 2..) =
        (&mut work, stage.draw.state.samples)
    else {
        return;
    };
    for argument in arguments {
        if let Argument::Varying(Varying::Smooth { site: site @ Site::Centre, .. }) = argument {
            *site = Site::Centroid;
        }
    }
    let (width, cured) = (*width as usize, launch.with_work(work));
    for hazard in bounds
        .hazards
        .iter_mut()
        .filter(|it| it.kind != HazardKind::Unstable && it.operation.is_some())
    {
        let quad = |&(output, index): &(usize, usize)| {
            let pixel = index / bounds.values.outputs[output].format.map_or(1, |it| it.channels());
            (pixel / width / 2 * width.div_ceil(2) + pixel % width / 2) as u32
        };
        let quads =
            sample(&hazard.spoilt.iter().map(quad).sorted_unstable().dedup().collect_vec(), QUADS);
        let left = (!quads.is_empty()).then(|| {
            cured.program().witness(&cured.inputs, &case.policy.options(), &quads, hazard.operation)
        });
        if left.is_some_and(|it| it.is_ok_and(|it| it.is_empty())) {
            let spelling = if case.shader.language == Language::Wgsl {
                "`@interpolate(perspective, centroid)`"
            } else {
                "`centroid`"
            };
            hazard.message += ", where a varying is taken outside its triangle";
            hazard.cure = format!(
                "With several samples, a pixel's centre may lie outside. Give the varying {spelling} in both stages, or clamp it."
            );
        }
    }
}

impl Finding {
    fn spoils_vertices(&self) -> bool {
        self.is_calm && self.hazard.is_in_vertex && !self.hazard.advisory
    }
}

/// An undefined vertex leaves its fragments with no range. That is its hazard's doing, and no `unstable` of theirs.
pub(crate) fn blame_the_vertices(found: &mut Vec<Finding>, hazards: &mut [Hazard]) {
    let cause = found.iter().find(|it| it.spoils_vertices());
    let Some(cause) = cause.map(|it| it.hazard.clone()) else { return };
    for effect in hazards.iter_mut().filter(|it| it.kind == HazardKind::Unstable) {
        found.retain(|it| !it.hazard.is_like(effect));
        *effect = Hazard { spoilt: std::mem::take(&mut effect.spoilt), ..cause.clone() };
    }
}
