//! Puts a shader's outputs and sources into its result.

use std::path::Path;
use std::sync::Arc;

use lantern_image::{Metrics, Scope};
use lantern_report::{Arrangement, CaseResult, Centre, OutputValues, WorstPixel, store_source};
use lantern_source::Shader;
use lantern_verdict::{Bound, Bounded, Class, Error, Numbers};

use super::{Findings, ShaderSubject};
use crate::hold::Held;
use crate::view::View;
use crate::{Prediction, ShaderCase};

/// The values that were given for an output.
pub(super) struct Given {
    pub(super) values: Numbers,
    /// The indices of those outside their ranges, rising.
    pub(super) outside: Vec<usize>,
    /// What was judged, if it is a picture.
    pub(super) scope: Scope,
}

/// Keeps the files of `shader` for the page, in the report's folder `out`.
pub fn store_sources(
    shader: &Shader,
    result: &mut CaseResult,
    out: Option<&Path>,
) -> Result<(), Error> {
    let Some(out) = out else { return Ok(()) };
    for file in shader.listings().iter().filter(|it| !it.text().is_empty()) {
        if result.sources.iter().all(|known| known.file != file.name()) {
            result.sources.push(store_source(out, file.name(), file.text())?);
        }
    }
    Ok(())
}

impl ShaderSubject<'_> {
    /// Records all that was found. The files that show it go into the report's folder `out`.
    pub fn show(self, case: &ShaderCase, out: Option<&Path>) -> Result<(), Error> {
        let prediction = &self.findings.prediction;
        self.result.gpu_sha256 = self
            .actual
            .as_ref()
            .map(|it| prediction.launch.sha256(&prediction.bounds.values, Some(it)));
        let Held { own, outside, .. } = self.held.unwrap_or(Held::nothing(prediction));
        let given = |(output, values): (usize, Numbers)| {
            Some(Given { outside: outside.of(output).collect(), values, scope: Scope::default() })
        };
        let given: Vec<_> = self
            .actual
            .into_iter()
            .flat_map(|it| Arc::unwrap_or_clone(it).0)
            .enumerate()
            .map(given)
            .collect();
        self.findings.show(case, (&own, &given), self.result, out)
    }
}

impl Findings {
    /// `own` is its prediction, with the ranges that it took to hold what was `given`.
    pub(super) fn show(
        &self,
        case: &ShaderCase,
        (own, given): (&Prediction, &[Option<Given>]),
        result: &mut CaseResult,
        out: Option<&Path>,
    ) -> Result<(), Error> {
        [&case.shader]
            .into_iter()
            .chain(case.launch.vertex_source())
            .try_for_each(|it| store_sources(it, result, out))?;
        self.record(result, out)?;
        self.record_whole(case, result);
        for (index, view) in
            self.prediction.views().iter().enumerate().filter(|_| self.prediction.is_finished())
        {
            self.show_output(
                (own, index, view),
                given.get(index).and_then(Option::as_ref),
                result,
                out,
            )?;
        }
        Ok(())
    }

    /// An output is shown beside the user's reference if it disagrees with that, and else beside
    /// its own ranges.
    fn show_output(
        &self,
        (own, index, view): (&Prediction, usize, &View),
        given: Option<&Given>,
        result: &mut CaseResult,
        out: Option<&Path>,
    ) -> Result<(), Error> {
        let gate = own.gate(index);
        let mut meetings = self.comparisons.iter().flat_map(|it| &it.meetings);
        let theirs =
            meetings.find(|it| it.claim.output == index && it.outside.len() + it.lost.len() > 0);
        let bound = |at| {
            let own = gate.bounds.bound(at);
            theirs
                .map_or(own, |it| Bound {
                    class: own.class.max(it.claim.bounds[at].class.min(Class::Narrow)),
                    ..it.claim.bounds[at]
                })
                .widened(gate.margin)
        };
        let expected =
            theirs.map(|it| Numbers::from_iter(it.claim.bounds.iter().map(|it| it.expected)));
        let lists =
            [given.map(|it| &it.outside), theirs.map(|it| &it.outside), theirs.map(|it| &it.lost)];
        let mut outside: Vec<_> = lists.into_iter().flatten().flatten().copied().collect();
        outside.sort_unstable();
        outside.dedup();

        // A step is compared on what the CPU has handed it, and so may differ where the adapter's values have no range.
        let channels = view.picture().map_or(1, |it| it.channels);
        let has_one_outside =
            |pixel: usize| outside.binary_search_by_key(&pixel, |at| at / channels).is_ok();

        let list =
            Arrangement::List { name: &|at| view.label(at), inputs: &|at| view.arguments(at) };
        let values = OutputValues {
            name: &view.name,
            shape: view.picture().map_or(list, Arrangement::Picture),
            reference: expected.as_ref().unwrap_or(&view.output.values),
            actual: given.map(|it| &it.values).or(theirs.map(|_| &view.output.values)),
            phone: self.phone.as_ref().filter(|it| it.finished).map(|it| &it.outputs[index].values),
            allowed: &bound,
            is_ranged: &|at| !gate.bounds.awaits_range(at) || has_one_outside(at / channels),
            weight: &|at| gate.bounds.weight(at),
            outside: &outside,
            scope: &given.map(|it| it.scope.clone()).unwrap_or_default(),
        };
        result.add_output(values, out)?;
        if result
            .metrics
            .as_ref()
            .is_none_or(|it| it.significant_pixels == 0 && !outside.is_empty())
        {
            measure_picture(result, view, values);
        }
        Ok(())
    }
}

/// Gives a result the figures that a scene's has, from the output that was added last.
fn measure_picture(result: &mut CaseResult, view: &View, values: OutputValues) {
    let (Some(grid), Some(actual)) = (view.picture(), values.actual) else { return };
    let pixels = values.outside.chunk_by(|a, b| a / grid.channels == b / grid.channels);
    let metrics = view.metrics(values.reference, actual);
    result.metrics = Some(Metrics { significant_pixels: pixels.count() as u64, ..metrics });

    let pixel = |[x, y]: [u32; 2], value: &dyn Fn(usize) -> f64| {
        let first = (y * grid.width + x) as usize * grid.channels;
        view.rgba8(&(first..first + grid.channels).map(value).collect())[0]
    };
    let sides = |at| [values.reference, actual].map(|side| pixel(at, &|index| side.at(index)));
    let [reference, middle] = sides([grid.width / 2, grid.height / 2]);
    result.centre = Some(Centre { reference, actual: middle });
    let worst = result.outputs.last().and_then(|it| it.worst.first()).filter(|it| it.outside);
    result.worst = worst.and_then(|entry| entry.pixel).map(|at @ [x, y]| {
        let [reference, actual] = sides(at);
        let low = pixel(at, &|index| (values.allowed)(index).low);
        let high = pixel(at, &|index| (values.allowed)(index).high);
        WorstPixel { x, y, actual, reference, low, high }
    });
}
