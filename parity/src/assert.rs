//! Judging from a user's own `#[test]`.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use lantern_core::{Picture, Size};
use lantern_image::Scope;
use lantern_report::{CaseResult, Status, Table, Verdict};
use lantern_shader::{Closure, Submission};
use lantern_verdict::Observer;

use crate::case::Reading;
use crate::judge::CaseJudge;
use crate::kind::open_with;
use crate::threads::on_own_threads;
use crate::{CaseFile, Device, Error, Settings, find_cases};

/// One device for each adapter, shared by all tests: GL cannot create two at once.
static DEVICES: LazyLock<Result<Mutex<Vec<Device>>, Error>> = LazyLock::new(|| {
    let selectors: Vec<_> = std::env::var("LANTERN_ADAPTER")
        .iter()
        .flat_map(|list| list.split(','))
        .map(|selector| selector.trim().to_owned())
        .filter(|selector| !selector.is_empty())
        .collect();
    let mut found = Vec::new();
    for source in lantern_drivers::sources() {
        match source.open() {
            Ok(opened) => found.extend(opened.into_iter().map(|(adapter, _)| adapter)),
            Err(error) if selectors.is_empty() => return Err(Error::could_not_run(error)),
            Err(error) => eprintln!("warning: {error}"),
        }
    }
    let unfit = found.iter().filter_map(lantern_drivers::Adapter::unfitness);
    unfit.chain(lantern_drivers::skipped_sources()).for_each(|words| eprintln!("note: {words}"));
    let chosen = lantern_drivers::select(&found, &selectors)?;
    chosen
        .iter()
        .map(|adapter| Device::open(adapter, |_| {}))
        .collect::<Result<_, _>>()
        .map(Mutex::new)
});

/// Judges a case on every adapter of this machine, as `lantern run` does.
///
/// `case` is a shader, a case file, a folder of cases, a glTF model or the name of a built-in case.
/// Under Cargo, a relative path starts at your package's folder. To choose adapters, set
/// `LANTERN_ADAPTER` to what `--adapter` takes, with commas between several.
///
/// ```
/// lantern_parity::assert_case("examples/checker.toml");
/// ```
///
/// # Panics
///
/// Unless everything passes. The message holds the table, the diagnosis and the paths of the
/// pictures. A bad case, or the lack of an adapter that can run it, is a failure too.
#[track_caller]
pub fn assert_case(case: impl AsRef<Path>) {
    let case = case.as_ref();
    let judge_all = |out: &Path| {
        let settings = Settings::default();
        let (files, errors) = find_cases(&[case.to_owned()], &settings);
        errors.into_iter().next().map_or(Ok(()), Err)?;
        let judge =
            |file| on_every_adapter(CaseJudge::new(file, &settings, &Observer::default()), out);
        Ok(files.iter().map(judge).collect::<Result<Vec<_>, _>>()?.concat())
    };
    conclude(|out| on_own_threads(|| judge_all(out)));
}

/// Holds a shader's plain function to a closure, on the CPU and on every adapter of this machine.
///
/// The function is swept over its parameters, edges included. `reference` gets the scalars of each
/// call's arguments in order, and returns those of the result. The two agree where the closure's
/// value is one that a correct GPU may give, so no tolerance is needed.
///
/// `shader` is the file that holds `function`. To choose the parameters' ranges, or to allow an
/// approximation, name a case with `pass = "shader"` instead.
///
/// ```
/// lantern_parity::assert_function("examples/color.wgsl", "luminance", |[r, g, b]| {
///     [0.2126 * r + 0.7152 * g + 0.0722 * b]
/// });
/// ```
///
/// # Panics
///
/// Unless everything passes. The message holds the worst input, and the value of each side there.
#[track_caller]
pub fn assert_function<const TAKES: usize, const GIVES: usize>(
    shader: impl AsRef<Path>,
    function: &str,
    reference: impl Fn([f64; TAKES]) -> [f64; GIVES],
) {
    let call = |scalars: &[f64]| reference(std::array::from_fn(|at| scalars[at])).to_vec();
    let closure = Closure { arity: (TAKES, GIVES), call: &call };
    let settings = Settings { entry: Some(function.to_owned()), ..Settings::default() };
    let file = CaseFile::one(shader.as_ref(), &settings);
    let case = open_with(Reading::new(&file, &settings), Some(closure));
    conclude(|out| on_every_adapter(CaseJudge { file: &file, settings: &settings, case }, out));
}

fn on_every_adapter(mut judge: CaseJudge, out: &Path) -> Result<Vec<CaseResult>, Error> {
    let mut devices =
        DEVICES.as_ref().map_err(Error::clone)?.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(devices.iter_mut().filter_map(|device| judge.on(Some(device), out)).collect())
}

/// Judges a picture that your own renderer made of a case, as `lantern check` does.
/// It needs no adapter.
///
/// `rgba` holds four bytes a pixel, in rows from the top with no padding. Pixels that nothing
/// covers are all zero, and the others have an alpha of 255.
///
/// ```
/// # fn my_renderer() -> Vec<u8> {
/// #     let is_light = |i: usize| (i % 64 / 8 + i / 64 / 8) % 2 == 0;
/// #     (0..64 * 64).flat_map(|i| if is_light(i) { [240, 240, 240, 255] } else { [40, 40, 60, 255] }).collect()
/// # }
/// let rgba = my_renderer();
/// lantern_parity::assert_picture("examples/checker.toml", 64, 64, &rgba);
/// ```
///
/// # Panics
///
/// Unless the picture passes, with the same message as [`assert_case`].
#[track_caller]
pub fn assert_picture(case: impl AsRef<Path>, width: u32, height: u32, rgba: &[u8]) {
    conclude(|out| {
        let size = Size::new(width, height);
        let picture = Picture::from_bytes(size, rgba.to_vec()).ok_or_else(|| {
            Error::bad_input(format!("{} bytes are not an RGBA picture of {size}", rgba.len()))
        })?;
        let file = CaseFile::new(case.as_ref());
        let (settings, scope) = (Settings::default(), Scope::default());
        on_own_threads(|| {
            let mut judge = CaseJudge::new(&file, &settings, &Observer::default());
            Ok(vec![judge.check(Submission::Picture(&picture), &scope, Some(out))])
        })
    });
}

/// Prints the results if they all pass, and else panics with them.
#[track_caller]
fn conclude(judge: impl FnOnce(&Path) -> Result<Vec<CaseResult>, Error>) {
    let out = picture_folder();
    let results = match lantern_report::prepare_folder(&out).and_then(|()| judge(&out)) {
        Ok(results) => results,
        Err(error) => panic!("{error}"),
    };
    let table = Table::new(
        results.iter().map(|result| &*result.case),
        results.iter().map(|result| &*result.adapter),
    );
    let entries = results.iter().map(|result| table.entry(result, Some(&out)));
    let text = [table.header()].into_iter().chain(entries).collect::<Vec<_>>().join("\n");
    let has_run = |case| results.iter().any(|it| it.case == case && it.verdict != Verdict::Skipped);
    assert!(
        results.iter().all(|result| result.status() == Status::Passed && has_run(&*result.case)),
        "Lantern found a problem:\n{text}"
    );
    println!("{text}");
}

/// Beside the test's executable, where `cargo clean` finds it.
fn picture_folder() -> PathBuf {
    std::env::current_exe().unwrap_or_default().with_file_name("lantern-out")
}
