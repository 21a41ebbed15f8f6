//! Khronos's compiler, which turns GLSL into SPIR-V.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use lantern_apt::{Fetcher, LIBRARIES, cache_folder};

use crate::{Error, File, command};

const PROGRAM: &str = "glslangValidator";
const PACKAGE: &str = "glslang-tools";
const CACHE_ENTRY: &str = "glslang";

/// Vulkan's SPIR-V with lines, from OpenGL's loose uniforms and missing layouts too.
const OPTIONS: [&str; 6] =
    ["-V", "-R", "-g", "--auto-map-bindings", "--auto-map-locations", "--keep-uncalled"];

/// What the compiler objects to, and on which line if it says.
pub(super) struct Complaint {
    pub line: Option<u32>,
    pub message: String,
}

/// Makes sure that glslang is present, on Linux; elsewhere it does nothing.
///
/// If it is not on the `PATH`, it is downloaded with the machine's apt, without root, and unpacked
/// into the user's cache folder. `progress` hears of each download and wait.
///
/// # Errors
///
/// If it cannot be had.
pub fn fetch_glslang(progress: impl FnMut(&str)) -> io::Result<()> {
    if !cfg!(target_os = "linux") || on_path().is_some() {
        return Ok(());
    }
    Fetcher::default().provide(CACHE_ENTRY, PACKAGE, PROGRAM, progress)
}

fn on_path() -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let programs = env::split_paths(&folders)
        .map(|it| it.join(PROGRAM).with_extension(env::consts::EXE_EXTENSION));
    programs.into_iter().find(|program| program.is_file())
}

/// The SPIR-V of `text`, or the first complaint. `stage` is `frag`, `vert` or `comp`.
pub(super) fn compile(text: &str, stage: &str) -> Result<Result<Vec<u32>, Complaint>, Error> {
    let fetched = cache_folder().ok().map(|cache| cache.join(CACHE_ENTRY));
    let (program, libraries) = match (on_path(), fetched.filter(|folder| folder.is_dir())) {
        (Some(program), _) => (program, None),
        (None, Some(folder)) => (folder.join(PROGRAM), Some(folder.join(LIBRARIES))),
        (None, None) => {
            let advice = "run `lantern setup`, or install it";
            return Err(Error::could_not_run(format!("GLSL needs `{PROGRAM}`: {advice}")));
        }
    };
    let failure = |cause| Error::could_not_run(format!("cannot write a file for glslang: {cause}"));
    let (folder, source) = (tempfile::tempdir().map_err(failure)?, format!("shader.{stage}"));
    fs::write(folder.path().join(&source), text).map_err(failure)?;
    let mut glslang = command::new(&program, folder.path())?;
    glslang.args(OPTIONS).args(["-o", "shader.spv", &source]);
    glslang.envs(libraries.as_deref().map(|folder: &Path| ("LD_LIBRARY_PATH", folder)));
    let output = command::run(glslang, PROGRAM, command::TIME_LIMIT)?;
    if output.status.success() {
        return Ok(Ok(File::read(&folder.path().join("shader.spv"))?
            .spirv()
            .unwrap_or_default()
            .into()));
    }
    let printed = String::from_utf8_lossy(&output.stdout);
    let Some(complaint) = printed.lines().find_map(|line| line.strip_prefix("ERROR: ")) else {
        return Err(Error::could_not_run(format!(
            "`{PROGRAM}` failed ({})\n{}",
            output.status, output.stderr
        )));
    };
    let placed =
        complaint.strip_prefix(&source).and_then(|rest| rest.strip_prefix(':')?.split_once(": "));
    let message = placed.map_or(complaint, |(_, message)| message).trim();
    // It begins with the token in quotes, even if there is none.
    let message = match message.strip_prefix('\'').and_then(|rest| rest.split_once("' : ")) {
        Some(("", rest)) => rest.trim().to_owned(),
        Some((token, rest)) => format!("`{token}`: {}", rest.trim()),
        None => message.to_owned(),
    };
    Ok(Err(Complaint { line: placed.and_then(|(line, _)| line.parse().ok()), message }))
}
