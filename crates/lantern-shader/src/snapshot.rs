//! A shader's plain values as a golden stores them. They are the same on every machine.

use std::borrow::Cow;

use lantern_image::grouped;
use lantern_interp::Values;
use lantern_verdict::{Error, Moved};

use crate::arrays::Container;
use crate::case::endless;
use crate::prediction::is_same;
use crate::view::{View, number};
use crate::{DataFile, Description, Keepsake, Launch, Open, ShaderCase, work_limit};

/// The outputs of one run on the CPU.
pub struct Snapshot<'a> {
    launch: Launch,
    values: Cow<'a, Values>,
}

impl ShaderCase {
    /// What it gives under `--size`, and on the inputs of a golden if that has `kept` them. `known`
    /// are the values of its own launch, if they are at hand.
    pub fn snapshot<'a>(
        &self,
        (resized, kept): (Option<[u32; 2]>, Option<&Keepsake>),
        known: Option<&'a Values>,
        open: Open,
    ) -> Result<Snapshot<'a>, Error> {
        let (own, usual) = (&self.launch, self.launch.description());
        if self.is_as_kept((resized, kept)) {
            // A golden cannot depend on an adapter's subgroup size.
            let known = known.filter(|_| !own.program().uses_subgroups()).map(Cow::Borrowed);
            let values = known.map_or_else(|| self.plain_values().map(Cow::Owned), Ok)?;
            return Ok(Snapshot { launch: own.clone(), values });
        }
        let description = Description { resized, ..usual.clone() };
        let description = kept.into_iter().fold(description, |it, kept| own.as_kept(kept, it));
        self.snapshot_of(
            Launch::new(&self.shader, &description, open)
                .map_err(|error| Error::bad_input(error.message))?,
        )
    }

    /// Whether its own launch has that size and those inputs.
    pub fn is_as_kept(&self, (resized, kept): (Option<[u32; 2]>, Option<&Keepsake>)) -> bool {
        resized == self.launch.description().resized
            && kept.is_none_or(|kept| *kept == self.launch.keepsake())
    }

    /// What another launch of its shader gives.
    pub fn snapshot_of(&self, launch: Launch) -> Result<Snapshot<'static>, Error> {
        let values = launch
            .values(&self.policy.options())
            .map_err(|error| Error::bad_input(error.message))?;
        work_limit::check(&self.shader, &values, &self.policy.options())?;
        values.finished.then(|| Snapshot { launch, values: Cow::Owned(values) }).ok_or_else(endless)
    }
}

impl Snapshot<'_> {
    fn views(&self) -> Vec<View<'_>> {
        View::all(&self.launch, &self.values)
    }

    /// Of all its outputs.
    pub fn sha256(&self) -> String {
        self.launch.sha256(&self.values, None)
    }

    /// For each output, how the name of its file ends.
    pub fn endings(&self) -> Vec<String> {
        let ending = |view: &View| match (Container::best_for(view), self.values.outputs.len()) {
            (container, 1) => container.extension().to_owned(),
            (container, _) => view.golden_file_name(container),
        };
        self.views().iter().map(ending).collect()
    }

    /// The contents of an output's file.
    pub fn encode(&self, output: usize) -> Vec<u8> {
        let view = &self.views()[output];
        Container::best_for(view).encode(view, &view.output.values).unwrap_or_default()
    }

    /// How an earlier version of that file differs. It is an error if that cannot be read.
    pub fn difference(
        &self,
        output: usize,
        name: &str,
        stored: Vec<u8>,
    ) -> Result<Option<Moved>, Error> {
        let view = &self.views()[output];
        let Ok(golden) = DataFile::new(name.as_ref(), stored)?.values(view) else {
            return Ok(Some(Moved::Size(format!(
                "`{}` has another size than its golden",
                view.name
            ))));
        };
        // A picture's file holds each value as the nearest `f32`.
        let is_picture = view.picture().is_some();
        let is_kept =
            |now: f64, then: f64| is_same(now, then) || is_picture && now as f32 == then as f32;
        let pairs = view.output.values.iter().zip(golden).enumerate();
        let gaps: Vec<_> = pairs.filter(|&(_, (now, then))| !is_kept(now, then)).collect();
        let gap = |(_, (now, then)): &(usize, (f64, f64))| (now - then).abs();
        Ok(gaps.iter().max_by(|a, b| gap(a).total_cmp(&gap(b))).map(|&(at, (now, then))| {
            let (count, label, [now, then]) = (grouped(gaps.len() as u64), view.label(at), [now, then].map(number));
            Moved::Values(format!("the shader's result differs from its golden in {count} of its values; {label} went from {then} to {now}"))
        }))
    }
}
