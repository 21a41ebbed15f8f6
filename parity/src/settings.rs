//! What the command line may change about how any case is judged.

use std::path::{Path, PathBuf};

use lantern_report::CaseResult;
use lantern_shader::MutantCount;
use lantern_verdict::Profile;
use serde::{Deserialize, Serialize};

use crate::{CaseFile, command};

/// What the command line may change about how any case is judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The profile of the derived tolerance, in place of each case's own.
    pub profile: Option<Profile>,
    /// The width and height of the picture, in place of each case's own.
    pub size: Option<[u32; 2]>,
    /// The entry point or the plain function to judge in each shader.
    pub entry: Option<String>,
    /// A shader whose entry of the same name is the reference.
    pub against: Option<PathBuf>,
    /// The most steps of a shader's invocation, in place of each case's own limit.
    pub work_limit: Option<u32>,
    /// Whether a shader runs on the CPU with the fewest bits that `mediump` and `lowp` allow.
    pub is_at_lowest_precision: bool,
    /// Whether a hazard fails even on made-up inputs.
    pub strict: bool,
    /// Whether every value of a shader gets a range, and not only a sample.
    pub is_exhaustive: bool,
    /// The budget of the search for inputs that break a shader, as a multiple of the default.
    pub search: Option<f64>,
    /// Whether several adapters are judged, so that their values at a hazard can be shown side by side.
    pub compares_adapters: bool,
    /// How many mutants of a shader to run, if not the usual few.
    pub mutants: Option<MutantCount>,
}

impl Settings {
    /// The command that judges one case on one adapter, and leaves the usual report as it is.
    pub(crate) fn run_command(&self, file: &CaseFile, adapter: Option<&str>) -> String {
        let flags = [
            self.search_flag(),
            ("--mutants", self.mutants.map(|mutants| mutants.to_string())),
            ("--adapter", adapter.map(str::to_owned)),
            ("--out", Some("lantern-out/again".to_owned())),
        ];
        self.command("run", file, &[self.strictness(), command::flags(&flags)].concat())
    }

    /// The command that judges an image against a case.
    pub fn check_command(
        &self,
        file: &CaseFile,
        image: &Path,
        mask: Option<&Path>,
        ignores_alpha: bool,
    ) -> String {
        let (image, mask) = (command::path(image), mask.map(command::path));
        let mut rest = vec![image.as_str()];
        rest.extend(mask.iter().flat_map(|mask| ["--mask", mask]));
        rest.extend(ignores_alpha.then_some("--ignore-alpha"));
        rest.extend(self.strictness());
        let search = [self.search_flag()];
        rest.extend(command::flags(&search));
        self.command("check", file, &rest)
    }

    /// The command that explains a result's worst value, if it has one worth a look.
    pub(crate) fn explain_command(
        &self,
        file: &CaseFile,
        result: &CaseResult,
        flags: &[&str],
    ) -> Option<String> {
        let entry = result
            .worst_entry()
            .filter(|entry| entry.outside || entry.class > lantern_report::Class::Narrow);
        let site = match entry {
            Some(entry) => entry.pixel.map_or(entry.name.clone(), |[x, y]| format!("{x},{y}")),
            None => result.worst.map(|worst| format!("{},{}", worst.x, worst.y))?,
        };
        Some(self.command("explain", file, &[&[site.as_str()], flags].concat()))
    }

    /// `lantern VERB CASE REST…`, with the flags that decide what the case is.
    pub(crate) fn command(&self, verb: &str, file: &CaseFile, rest: &[&str]) -> String {
        let case = file.argument();
        let flags = [
            ("--entry", file.entry.clone().or_else(|| self.entry.clone())),
            ("--against", self.against.as_deref().map(command::path)),
            ("--profile", self.profile.map(|profile| profile.name().to_owned())),
            ("--work-limit", self.work_limit.map(|steps| steps.to_string())),
            ("--size", self.size.map(|[width, height]| format!("{width}x{height}"))),
        ];
        command::line(&[&[verb, &case], rest, &command::flags(&flags)].concat())
    }

    fn search_flag(&self) -> (&'static str, Option<String>) {
        ("--search", self.search.map(|multiple| multiple.to_string()))
    }

    fn strictness(&self) -> Vec<&str> {
        let flags = [(self.strict, "--strict"), (self.is_exhaustive, "--exhaustive")];
        flags.into_iter().filter_map(|(is_given, flag)| is_given.then_some(flag)).collect()
    }
}
