//! A shader's golden: its plain values, which are the same on every machine.

use lantern_interp::Values;
use lantern_shader::Stage;

use super::arrays::{Container, DataFile};
use super::findings::Loaded;
use super::reference::{Reference, is_same, plain_values, sha256};
use super::view::{View, number};
use crate::device::Observer;
use crate::golden::{self, Golden};
use crate::{CaseFile, Error, Settings};

struct ShaderGolden<'a> {
    loaded: &'a Loaded<'a>,
    values: &'a Values,
}

/// Gives `store` the golden that a shader should have.
pub(crate) fn golden_of<T>(
    file: &CaseFile,
    settings: &Settings,
    observer: &Observer,
    store: impl FnOnce(&dyn Golden) -> Result<T, Error>,
) -> Result<T, Error> {
    let loaded = Loaded::new(file, settings, observer)?;
    store(&ShaderGolden { values: &plain_values(&loaded)?, loaded: &loaded })
}

/// Why the shader's values are not those that were blessed.
pub(super) fn objection(loaded: &Loaded, reference: &Reference) -> Result<Option<String>, Error> {
    // A golden cannot depend on an adapter's subgroup size.
    let uses_subgroups = reference.launch.program().uses_subgroups();
    let at_usual_size = uses_subgroups.then(|| plain_values(loaded)).transpose()?;
    let values = at_usual_size.as_ref().unwrap_or(&reference.bounds.values);
    golden::objection(loaded.file, loaded.settings, &ShaderGolden { loaded, values })
}

impl ShaderGolden<'_> {
    fn views(&self) -> Vec<View<'_>> {
        View::all(&self.loaded.case.launch, self.values)
    }
}

impl Golden for ShaderGolden<'_> {
    /// A shader alone leaves its stem to a case of that name. A plain function that only the command
    /// line names shares its file with others.
    fn name(&self) -> String {
        let Loaded { file, settings, case, .. } = self.loaded;
        let has_namesake = file.folder().join(format!("{}.toml", file.own_name)).exists();
        let name = match file.is_bare_shader() && has_namesake {
            true => format!("{}.{}", file.own_name, file.extension()),
            false => file.own_name.clone(),
        };
        let is_entry_point = case.launch.stage() != Stage::Function;
        let is_own_entry = file.entry.is_some() || file.is_bare_shader() && is_entry_point;
        match &settings.entry {
            Some(entry) if !is_own_entry => format!("{name}-{entry}"),
            _ => name,
        }
    }

    fn sha256(&self) -> String {
        sha256(self.values, &self.values.outputs.iter().map(|it| it.values.clone()).collect())
    }

    fn file_names(&self) -> Vec<String> {
        let (name, views) = (self.name(), self.views());
        let file_name = |view: &View| match (Container::best_for(view), views.len()) {
            (container, 1) => format!("{name}.{}", container.extension()),
            (container, _) => format!("{name}.{}", view.file_name(container)),
        };
        views.iter().map(file_name).collect()
    }

    fn encode(&self, file: usize) -> Vec<u8> {
        let view = &self.views()[file];
        Container::best_for(view).encode(view, &view.output.values).unwrap_or_default()
    }

    fn difference(
        &self,
        file: usize,
        stored: Vec<u8>,
    ) -> Result<Option<golden::Difference>, Error> {
        let view = &self.views()[file];
        let stored = DataFile::new(self.file_names()[file].as_ref(), stored)?;
        let Ok(golden) = stored.values(view) else {
            return Ok(Some(golden::Difference::Size(format!("`{}` has another size", view.name))));
        };
        // A picture's file holds each value as the nearest `f32`.
        let gaps =
            view.output.values.iter().zip(golden).enumerate().filter_map(|(at, (&now, then))| {
                let is_kept =
                    is_same(now, then) || view.picture().is_some() && now as f32 == then as f32;
                (!is_kept).then_some((at, now, then))
            });
        let gaps: Vec<_> = gaps.collect();
        let worst = gaps.iter().max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()));
        Ok(worst.map(|&(at, now, then)| {
            let (count, label) = (lantern_image::grouped(gaps.len() as u64), view.label(at));
            let [now, then] = [now, then].map(number);
            golden::Difference::Values(format!(
                "it differs from its golden in {count} of its values; {label} went from {then} to {now}"
            ))
        }))
    }
}
