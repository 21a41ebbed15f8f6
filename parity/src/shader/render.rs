//! Writing what a shader gives, without judging it.

use std::path::{Path, PathBuf};

use lantern_report::write_whole;

use super::arrays::{Container, output_for};
use super::findings::Loaded;
use super::order::Client;
use super::reference::plain_values;
use super::view::View;
use crate::device::Observer;
use crate::draw::spare_inputs;
use crate::runner::Runner;
use crate::{CaseFile, Error, Settings};

/// Writes one output to the file `out`, or each to a file in the folder `out`. Gives warnings.
pub(crate) fn render(
    file: &CaseFile,
    settings: &Settings,
    runner: Option<&mut dyn Runner>,
    out: &Path,
    observer: &Observer,
) -> Result<Vec<String>, Error> {
    let ends_in_slash = out.to_string_lossy().ends_with(std::path::is_separator);
    let is_folder = out.is_dir() || out.extension().is_none() || ends_in_slash;
    let container = Container::of_path(out).filter(|_| !is_folder);
    if container.is_none() && !is_folder {
        return Err(Error::in_file(
            out,
            "the name must end in .png, .exr or .npy, or be a folder's",
        ));
    }
    let loaded = &Loaded::new(file, settings, observer)?;
    let (case, reference) = (&loaded.case, plain_values(loaded)?);
    let views = View::all(&case.launch, &reference);
    let mut warnings = case.launch.warnings().to_vec();
    let made_up = case.launch.made_up();
    warnings.extend((!made_up.is_empty()).then(|| format!("made up: {}", made_up.join(", "))));

    let files: Vec<(usize, Container, PathBuf)> = match container {
        Some(container) => {
            let chosen = output_for(&views, out)?;
            warnings.extend((views.len() > 1).then(|| {
                format!("only `{}` is written. A folder gets every output", views[chosen].name)
            }));
            vec![(chosen, container, out.to_owned())]
        }
        None if views.is_empty() => return Err(Error::bad_input("the shader has no output")),
        None => {
            let file = |(index, view): (usize, &View)| {
                let container = Container::best_for(view);
                (index, container, out.join(view.file_name(container)))
            };
            views.iter().enumerate().map(file).collect()
        }
    };
    files.iter().try_for_each(|(.., path)| spare_inputs(&case.files, path))?;
    let actual = runner.map(|runner| Client { loaded, runner }.run_once(&reference)).transpose()?;
    for (index, container, path) in files {
        let view = &views[index];
        let values = actual.as_ref().map_or(&view.output.values, |actual| &actual[index]);
        write_whole(&path, &container.encode(view, values).unwrap_or_default())?;
    }
    Ok(warnings)
}
