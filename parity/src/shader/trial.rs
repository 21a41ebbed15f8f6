//! Gathers the evidence about one run of a shader into a result.

use std::path::Path;

use lantern_drivers::Adapter;
use lantern_image::{Metrics, Scope, grouped};
use lantern_report::{
    self as report, Allowed, Arrangement, CaseResult, Centre, OutputValues, Verdict, WorstPixel,
    store_source,
};
use lantern_verdict::{Bound, Bounded, Class};

use super::findings::{Findings, Loaded};
use super::mutants::Negative;
use super::reference::Actual;
use super::view::View;
use crate::Error;
use crate::case::KnownFailure;

/// A result in the making. It passes unless something objects.
pub(super) struct Trial<'a> {
    pub(super) result: CaseResult,
    /// What the user asked to be judged of each picture.
    pub(super) scope: Scope,
    loaded: &'a Loaded<'a>,
    findings: &'a Findings,
    /// Beside those of the findings.
    objections: Vec<String>,
    /// For each output, if it was given.
    held: Vec<Option<Held>>,
}

/// The values that were given for an output.
pub(super) struct Held {
    pub(super) values: Vec<f64>,
    /// The indices of those outside their ranges, rising.
    pub(super) outside: Vec<usize>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(loaded: &'a Loaded, findings: &'a Findings, adapter: &str) -> Self {
        let result = CaseResult { adapter: adapter.to_owned(), ..findings.result.clone() };
        Self {
            result,
            scope: Scope::default(),
            loaded,
            findings,
            objections: Vec::new(),
            held: Vec::new(),
        }
    }

    /// Holds what an adapter wrote to the ranges.
    pub(super) fn hold(&mut self, actual: Actual) {
        let reference = &self.findings.reference;
        self.result.gpu_sha256 = Some(reference.sha256(&actual));
        let hold = |(output, values): (usize, Vec<f64>)| {
            let outliers = reference.gate(output).judge(&values).outside;
            Some(Held { outside: outliers.iter().map(|it| it.index).collect(), values })
        };
        let held = actual.into_iter().enumerate().map(hold).collect();
        self.record(held, ", which points to the driver or its compiler");
    }

    pub(super) fn object(&mut self, objection: String) {
        self.objections.push(objection);
    }

    /// `blame` ends the sentence that says how many values lie outside.
    pub(super) fn record(&mut self, held: Vec<Option<Held>>, blame: &str) {
        let outside: usize = held.iter().flatten().map(|it| it.outside.len()).sum();
        let values = match outside {
            1 => "1 value lies".to_owned(),
            _ => format!("{} values lie", grouped(outside as u64)),
        };
        let objection = format!("{values} outside what a correct GPU may give for this shader");
        self.objections.splice(..0, (outside > 0).then(|| format!("{objection}{blame}")));
        self.held = held;
    }

    pub(super) fn add_negative(&mut self, negative: &Negative, actual: &Actual, rejected: bool) {
        let views = self.findings.reference.views();
        let measure =
            |(view, values): (&View, &Vec<f64>)| view.metrics(&view.output.values, values);
        let furthest = views.iter().zip(actual).map(measure).max_by(|a, b| a.mae.total_cmp(&b.mae));
        let detail = format!("{}: {}", negative.edit.place, negative.edit.message);
        if !rejected {
            self.objections.push(format!("this mutant was not rejected: {detail}"));
        }
        self.result.negatives.push(report::Negative {
            fault: "mutant".to_owned(),
            detail: Some(detail),
            rejected,
            mae: furthest.as_ref().map_or(0.0, |it| it.mae),
            psnr: furthest.and_then(|it| it.psnr),
            window: None,
        });
    }

    /// Makes the result an error, which still shows what the CPU found.
    pub(super) fn give_up(&mut self, error: Error) {
        error.record_in(&mut self.result);
    }

    /// The files that show the result go into the report's folder `out`.
    pub(super) fn finish(
        mut self,
        adapter: Option<&Adapter>,
        out: Option<&Path>,
    ) -> Result<CaseResult, Error> {
        let Findings { reference, comparisons, .. } = self.findings;
        if let Some(out) = out {
            let files = self.loaded.case.shader.files().iter().filter(|it| !it.text().is_empty());
            let sources = files.map(|file| store_source(out, file.name(), file.text()));
            self.result.sources = sources.collect::<Result<_, _>>()?;
        }
        let mut own_objections = self.findings.objections.clone();
        if reference.is_finished() {
            for (index, view) in reference.views().iter().enumerate() {
                self.add_output(index, view, out)?;
            }
            match self.result.values.unwrap_or_default() {
                counts if counts.narrow > 0 => {}
                counts if counts.total == 0 && own_objections.is_empty() => {
                    self.give_up(Error::proves_nothing(
                        "the shader writes nothing with these inputs",
                    ));
                }
                _ if reference.bounds.depends_on_order => own_objections.push(
                    "what the shader writes depends on the order of its atomics, so nothing was judged".into(),
                ),
                _ => {
                    own_objections
                        .push("no value has a narrow range, so nothing was judged".into());
                }
            }
        }
        for comparison in comparisons {
            match &comparison.outcome {
                Ok(words) => self.result.agrees_with.push(words.clone()),
                Err(words) => self.objections.push(words.clone()),
            }
        }

        let is_excusable = own_objections.is_empty();
        let (mut result, objections) = (self.result, [own_objections, self.objections].concat());
        if result.verdict != Verdict::Pass {
            result.warnings.splice(..0, objections);
            return Ok(result);
        }
        if !objections.is_empty() {
            (result.verdict, result.message) = (Verdict::Fail, Some(objections.join("\n")));
        }
        if let Some(adapter) = adapter.filter(|_| is_excusable) {
            KnownFailure::apply(&self.loaded.case.known_failures, adapter, &mut result);
        }
        Ok(result)
    }

    /// An output is shown beside the user's reference if it disagrees with that, and else beside
    /// its own.
    fn add_output(&mut self, index: usize, view: &View, out: Option<&Path>) -> Result<(), Error> {
        let Findings { reference, comparisons, .. } = self.findings;
        let (gate, held) = (reference.gate(index), self.held.get(index).and_then(Option::as_ref));
        let theirs =
            comparisons.iter().flat_map(|it| &it.disagreements).find(|it| it.output == index);
        let bound = |at| {
            let own = gate.bounds.bound(at);
            theirs
                .map_or(own, |it| Bound { class: own.class, ..it.bounds[at] })
                .widened(gate.margin)
        };
        let expected: Vec<_> = (0..gate.bounds.count()).map(|at| bound(at).expected).collect();
        let lists = [held.map(|it| &it.outside), theirs.map(|it| &it.outside)];
        let mut outside: Vec<_> = lists.into_iter().flatten().flatten().copied().collect();
        outside.sort_unstable();
        outside.dedup();

        let actual = held.map(|it| &it.values[..]).or(theirs.map(|_| &view.output.values[..]));
        let list = Arrangement::List {
            path: &|at| view.output.path(at),
            inputs: &|at| view.arguments(at),
        };
        // A mask is known to fit only the outputs that were given.
        let whole = Scope::default();
        let values = OutputValues {
            name: &view.name,
            shape: view.picture().map_or(list, Arrangement::Picture),
            reference: &expected,
            actual,
            allowed: &|at| allowed(bound(at)),
            outside: &outside,
            scope: if held.is_some() { &self.scope } else { &whole },
        };
        self.result.add_output(values, out)?;
        let is_first = self
            .result
            .metrics
            .as_ref()
            .is_none_or(|it| it.significant_pixels == 0 && !outside.is_empty());
        if is_first {
            measure_picture(&mut self.result, view, values);
        }
        Ok(())
    }
}

fn allowed(Bound { low, high, class, .. }: Bound) -> Allowed {
    let class = match class {
        Class::Narrow => report::Class::Narrow,
        Class::Wide => report::Class::Wide,
        Class::Undefined => report::Class::Undefined,
        Class::Untouched => report::Class::Untouched,
    };
    Allowed { low, high, class }
}

/// Gives a result the figures that a scene's has, from the output that was added last.
fn measure_picture(result: &mut CaseResult, view: &View, values: OutputValues) {
    let (Some(grid), Some(actual)) = (view.picture(), values.actual) else { return };
    let pixels = values.outside.chunk_by(|a, b| a / grid.channels == b / grid.channels);
    let metrics = view.metrics(values.reference, actual);
    result.metrics = Some(Metrics { significant_pixels: pixels.count() as u64, ..metrics });

    let pixel = |[x, y]: [u32; 2], value: &dyn Fn(usize) -> f64| {
        let first = (y * grid.width + x) as usize * grid.channels;
        view.rgba8(&(first..first + grid.channels).map(value).collect::<Vec<_>>())[0]
    };
    let sides = |at| [values.reference, actual].map(|side| pixel(at, &|index| side[index]));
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
