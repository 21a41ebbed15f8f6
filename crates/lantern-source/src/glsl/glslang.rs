//! Khronos's compiler, which turns GLSL into SPIR-V.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use lantern_apt::{Fetcher, LIBRARIES, cache_folder};

use super::stage::Stage;
use super::uniforms::OWN_SET;
use super::version::Version;
use crate::Error;
use crate::command::{self, Output};
use crate::nesting::too_deep_blocks;

const PROGRAM: &str = "glslangValidator";
const PACKAGE: &str = "glslang-tools";
const CACHE_ENTRY: &str = "glslang";

/// Vulkan's SPIR-V with lines, from OpenGL's loose uniforms and missing layouts too.
const OPTIONS: &str = "-V --target-env vulkan1.2 -g -R --auto-map-bindings --auto-map-locations";
/// The block that it makes of the uniforms which are in none.
pub(super) const LOOSE_UNIFORMS: &str = "LooseUniforms";
const SOURCE: &str = "shader";
const BINARY: &str = "shader.spv";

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

/// Runs it on `text`, in `folder`.
fn run(options: &str, text: &str, stage: Stage, folder: &Path) -> Result<Output, Error> {
    let fetched = cache_folder().ok().map(|cache| cache.join(CACHE_ENTRY));
    let (program, libraries) = match (on_path(), fetched.filter(|folder| folder.is_dir())) {
        (Some(program), _) => (program, None),
        (None, Some(folder)) => (folder.join(PROGRAM), Some(folder.join(LIBRARIES))),
        (None, None) => {
            let advice = "run `lantern setup`, or install it";
            return Err(Error::could_not_run(format!("GLSL needs `{PROGRAM}`: {advice}")));
        }
    };
    fs::write(folder.join(SOURCE), text).map_err(no_file)?;
    let mut glslang = command::new(&program, folder)?;
    glslang.args(options.split_whitespace()).args(["-S", stage.extension(), SOURCE]);
    glslang.envs(libraries.map(|folder| ("LD_LIBRARY_PATH", folder)));
    command::run(glslang, PROGRAM, command::TIME_LIMIT)
}

fn no_file(cause: io::Error) -> Error {
    Error::could_not_run(format!("cannot use a file for glslang: {cause}"))
}

fn failure(Output { status, stderr, .. }: Output) -> Error {
    Error::could_not_run(format!("`{PROGRAM}` failed ({status})\n{stderr}"))
}

/// What its own preprocessor makes of `text`.
pub(super) fn preprocess(text: &str, stage: Stage) -> Result<String, Error> {
    let output = run("-E", text, stage, tempfile::tempdir().map_err(no_file)?.path())?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(failure(output)),
    }
}

/// The values of those of `names` that it defines as macros in a version.
pub(super) fn macro_values(
    names: &BTreeSet<String>,
    version: Version,
    stage: Stage,
) -> Result<BTreeMap<String, String>, Error> {
    let questions = names.iter().map(|name| format!("#ifdef {name}\nof_{name} {name}\n#endif\n"));
    let answers = preprocess(&(version.directive() + &questions.collect::<String>()), stage)?;
    let values =
        answers.lines().filter_map(|line| line.trim().strip_prefix("of_")?.split_once(' '));
    Ok(values.map(|(name, value)| (name.into(), value.into())).collect())
}

/// The SPIR-V of `text`, or the first complaint. A function that `main` does not call is left out,
/// unless `keeps_uncalled`.
pub(super) fn compile(
    text: &str,
    stage: Stage,
    keeps_uncalled: bool,
) -> Result<Result<Vec<u32>, Complaint>, Error> {
    let options = format!(
        "{OPTIONS} -o {BINARY} --set-default-uniform-block {LOOSE_UNIFORMS} {OWN_SET} 0 \
         --set-atomic-counter-block AtomicCounters {} {}",
        OWN_SET + 1,
        if keeps_uncalled { "--keep-uncalled" } else { "" },
    );
    let folder = tempfile::tempdir().map_err(no_file)?;
    let output = run(&options, text, stage, folder.path())?;
    if output.status.success() {
        let bytes = fs::read(folder.path().join(BINARY)).map_err(no_file)?;
        return Ok(Ok(bytes.as_chunks().0.iter().map(|&it| u32::from_ne_bytes(it)).collect()));
    }
    Complaint::first(&printed(&output)).map(Err).ok_or_else(|| failure(output))
}

/// Its first complaint of `text` under the text's own version. None too if it lacks one of the extensions,
/// since that may allow anything.
pub(super) fn check(text: &str, stage: Stage, is_vulkan: bool) -> Result<Option<Complaint>, Error> {
    const LACKS: [&str; 2] = ["extension not supported", "only partially supported"];
    let folder = tempfile::tempdir().map_err(no_file)?;
    let printed = printed(&run(if is_vulkan { OPTIONS } else { "" }, text, stage, folder.path())?);
    Ok(Complaint::first(&printed).filter(|_| !LACKS.iter().any(|it| printed.contains(it))))
}

/// Which stream has its errors depends on its version.
fn printed(output: &Output) -> String {
    format!("{}\n{}", String::from_utf8_lossy(&output.stdout), output.stderr)
}

impl Complaint {
    fn first(printed: &str) -> Option<Self> {
        let mut lines = printed.lines().skip_while(|line| !line.starts_with("ERROR: "));
        let complaint = lines.next()?.strip_prefix("ERROR: ")?;
        // Without `-g`, it calls the text by its number.
        let placed = complaint.strip_prefix(SOURCE).or_else(|| complaint.strip_prefix('0'));
        let placed = placed.and_then(|it| it.strip_prefix(':')?.split_once(": "));
        let message = placed.map_or(complaint, |(_, message)| message).trim();
        // It begins with the token in quotes, even if there is none.
        let message = match message.strip_prefix('\'').and_then(|rest| rest.split_once("' : ")) {
            Some(("", rest)) => rest.trim().to_owned(),
            Some((token, rest)) => format!("`{token}`: {}", rest.trim()),
            None => message.to_owned(),
        };
        // So its parser says that its stack is full.
        let message = if message == "memory exhausted" { too_deep_blocks() } else { message };
        // A list, such as that of the extensions that would serve, has a line for each entry.
        let list = lines.map(str::trim).take_while(|it| !it.is_empty() && !it.contains(": "));
        let message = list.fold(message, |message, entry| message + " " + entry);
        Some(Self { line: placed.and_then(|(line, _)| line.parse().ok()), message })
    }
}
