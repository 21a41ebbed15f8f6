//! A first case for a user's own project.

use std::fs;
use std::path::{Path, PathBuf};

use lantern_report::write_whole;
use lantern_shader::{Input, document};

use crate::case::Reading;
use crate::{CaseFile, Error, Settings, command};

const FILES: [(&str, &str); 2] = [
    ("ggx.toml", include_str!("../examples/ggx/ggx.toml")),
    ("ggx.wgsl", include_str!("../examples/ggx/ggx.wgsl")),
];

/// Writes a case beside the shader or the shader's case at `path`, or else the example into the folder at `path`. It
/// replaces no file, and says what to do next.
pub fn init(path: &Path, settings: &Settings) -> Result<String, Error> {
    if lantern_source::is_shader(path) && !path.is_dir() {
        for_shader(path, settings)
    } else if path.is_file() && CaseFile::new(path).is_shader() {
        for_case(path, settings)
    } else {
        example(path)
    }
}

/// One case for each entry point.
fn for_shader(path: &Path, settings: &Settings) -> Result<String, Error> {
    let files = CaseFile::new(path).entries(settings);
    let case = |file: &CaseFile| {
        let shader = path.file_name().unwrap_or_default().to_string_lossy();
        let text = Reading::new(file, settings).shader()?.case.launch.case_text(&shader);
        Ok(match files.len() {
            1 => (path.with_extension("toml"), text),
            _ => (path.with_file_name(format!("{}.toml", file.name)), text),
        })
    };
    let cases = files.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
    write_cases(&cases)
}

/// A copy in which nothing is left to be made up.
fn for_case(path: &Path, settings: &Settings) -> Result<String, Error> {
    let file = CaseFile::new(path);
    let reading = Reading::new(&file, settings);
    let launches = crate::kind::launches(&reading)?;
    let mut root = reading.spelled_out(&Vec::from_iter(launches.iter().map(|it| [it, it])))?;
    // An entry's dispatch belongs under [shader].
    if let (Some(dispatch), Some(Input::Table(shader))) =
        (root.remove("dispatch"), root.get_mut("shader"))
    {
        shader.insert("dispatch".into(), dispatch);
    }
    write_cases(&[(path.with_file_name(format!("{}-given.toml", file.stem())), document(&root))])
}

fn write_cases(cases: &[(PathBuf, String)]) -> Result<String, Error> {
    write_new(cases, "Move it away")?;
    let paths: Vec<_> = cases.iter().map(|(path, _)| command::path(path)).collect();
    let arguments: Vec<_> = ["run"].into_iter().chain(paths.iter().map(String::as_str)).collect();
    Ok(format!(
        "Wrote {}. Give the inputs the values that your program uses, and then:\n  {}\nNo input is made up any more, so a hazard now fails.",
        paths.join(", "),
        command::line(&arguments),
    ))
}

fn example(folder: &Path) -> Result<String, Error> {
    let files = FILES.map(|(name, text)| (folder.join(name), text.to_owned()));
    write_new(&files, "Name another folder")?;
    let [(case, _), (shader, _)] = files;
    Ok(format!(
        "Wrote {} and {}. Next:\n  lantern setup    (once, on a machine with no GPU)\n  {}\nThen remove the `/ PI` from the shader, and run it again to see a failure explained.",
        case.display(),
        shader.display(),
        command::line(&["run", &case.to_string_lossy()]),
    ))
}

/// Writes all of `files` or, if one of them is there or cannot be written, none.
fn write_new(files: &[(PathBuf, String)], advice: &str) -> Result<(), Error> {
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let cause = format!("this file exists already, so nothing was written. {advice}");
        return Err(Error::in_file(taken, cause));
    }
    let folders = files.iter().flat_map(|(path, _)| path.ancestors().skip(1));
    let new_folders: Vec<_> = folders.filter(|folder| !folder.exists()).collect();
    let written = files.iter().try_for_each(|(path, text)| write_whole(path, text.as_bytes()));
    if written.is_err() {
        files.iter().for_each(|(path, _)| _ = fs::remove_file(path));
        new_folders.into_iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
    written
}
