//! What a shader gives, as files.

use std::path::{Path, PathBuf};

use lantern_verdict::Error;

use crate::arrays::{Container, output_for};
use crate::view::View;
use crate::{Launcher, ShaderCase};

impl ShaderCase {
    /// The contents of the file `out` with one output, or of a file for each in the folder `out`.
    /// They are the adapter's, or else the CPU's.
    pub fn render(
        &self,
        launcher: Option<&mut dyn Launcher>,
        out: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
        let ends_in_slash = out.to_string_lossy().ends_with(std::path::is_separator);
        let is_folder = out.is_dir() || out.extension().is_none() || ends_in_slash;
        let container = Container::of_path(out).filter(|_| !is_folder);
        if container.is_none() && !is_folder {
            return Err(Error::in_file(
                out,
                "the name must end in .png, .exr or .npy, or be a folder's",
            ));
        }
        let (plain, made_up) = (self.plain_values()?, self.launch.made_up());
        let views = View::all(&self.launch, &plain);
        warnings.extend_from_slice(self.launch.warnings());
        warnings.extend((!made_up.is_empty()).then(|| format!("made up: {}", made_up.join(", "))));

        let chosen =
            (!is_folder || views.is_empty()).then(|| output_for(&views, out)).transpose()?;
        warnings.extend(chosen.filter(|_| views.len() > 1).map(|chosen| {
            format!("only `{}` is written. A folder gets every output", views[chosen].name)
        }));
        let run = |launcher: &mut dyn Launcher| {
            let size = self.launch.subgroup_size_on(Some(&mut *launcher))?;
            self.launch.with_subgroup_size(size).run_once(&plain, launcher)
        };
        let actual = launcher.map(run).transpose()?;
        let file = |(index, view): (usize, &View)| {
            let container = container.unwrap_or(Container::best_for(view));
            let path = if is_folder { out.join(view.file_name(container)) } else { out.to_owned() };
            let values = actual.as_ref().map_or(&view.output.values, |actual| &actual.0[index]);
            (path, container.encode(view, values).unwrap_or_default())
        };
        let wanted =
            views.iter().enumerate().filter(|(index, _)| chosen.is_none_or(|it| it == *index));
        Ok(wanted.map(file).collect())
    }
}
