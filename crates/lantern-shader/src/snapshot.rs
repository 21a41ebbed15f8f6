//! A shader's plain values as a golden stores them. They are the same on every machine.

use lantern_image::grouped;
use lantern_interp::Values;
use lantern_verdict::{Error, Moved};

use crate::arrays::Container;
use crate::prediction::is_same;
use crate::view::{View, number};
use crate::{Actual, DataFile, Launch};

/// The outputs of one run on the CPU.
pub struct Snapshot<'a> {
    views: Vec<View<'a>>,
    values: &'a Values,
}

impl<'a> Snapshot<'a> {
    /// `values` are what `launch` gives.
    pub fn new(launch: &'a Launch, values: &'a Values) -> Self {
        Self { views: View::all(launch, values), values }
    }

    /// Of all its outputs.
    pub fn sha256(&self) -> String {
        Actual::plain(self.values).sha256(self.values)
    }

    /// For each output, how the name of its file ends.
    pub fn endings(&self) -> Vec<String> {
        let ending = |view: &View| match (Container::best_for(view), self.views.len()) {
            (container, 1) => container.extension().to_owned(),
            (container, _) => view.file_name(container),
        };
        self.views.iter().map(ending).collect()
    }

    /// The contents of an output's file.
    pub fn encode(&self, output: usize) -> Vec<u8> {
        let view = &self.views[output];
        Container::best_for(view).encode(view, &view.output.values).unwrap_or_default()
    }

    /// How an earlier version of that file differs. It is an error if that cannot be read.
    pub fn difference(&self, output: usize, stored: Vec<u8>) -> Result<Option<Moved>, Error> {
        let view = &self.views[output];
        let stored = DataFile::new(view.file_name(Container::best_for(view)).as_ref(), stored)?;
        let Ok(golden) = stored.values(view) else {
            return Ok(Some(Moved::Size(format!(
                "`{}` has another size than its golden",
                view.name
            ))));
        };
        // A picture's file holds each value as the nearest `f32`.
        let is_picture = view.picture().is_some();
        let is_kept =
            |now: f64, then: f64| is_same(now, then) || is_picture && now as f32 == then as f32;
        let pairs = view.output.values.iter().copied().zip(golden).enumerate();
        let gaps: Vec<_> = pairs.filter(|&(_, (now, then))| !is_kept(now, then)).collect();
        let gap = |(_, (now, then)): &(usize, (f64, f64))| (now - then).abs();
        Ok(gaps.iter().max_by(|a, b| gap(a).total_cmp(&gap(b))).map(|&(at, (now, then))| {
            let (count, label, [now, then]) = (grouped(gaps.len() as u64), view.label(at), [now, then].map(number));
            Moved::Values(format!("the shader's result differs from its golden in {count} of its values; {label} went from {then} to {now}"))
        }))
    }
}
