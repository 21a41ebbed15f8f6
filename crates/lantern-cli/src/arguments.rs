//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use lantern_core::Pixel;
use lantern_image::{Alpha, Mask, Scope};
use lantern_parity::internal::{Error, MutantCount, Profile, Settings, Spot, read_picture};
use lantern_report::Shard;
use lantern_studies::{STUDIES, Study};

const EXIT_CODES: &str =
    "Exit codes: 0 all passed, 1 a mismatch, 2 bad input, 3 could not run. The highest wins.";

/// Is this GPU shading right, and if it is not, what is wrong?
#[derive(Parser)]
#[command(name = "lantern", version, after_help = EXIT_CODES)]
pub(crate) enum Command {
    /// Judge shaders or cases on adapters, and write a report
    Run(Run),
    /// Write what a shader or a case gives on the CPU, or on an adapter
    Render(Render),
    /// Judge a picture that any engine made of a shader or a case
    Check(Check),
    /// Show one pixel or value, step by step
    Explain(Explain),
    /// Compare two images, or two folders of them
    Diff(Diff),
    /// Merge runs or shards, and compare them with a baseline
    Report(Report),
    /// Rewrite the golden references, and say what changed
    Bless {
        /// Shaders, cases or folders of cases [default: the built-in suite]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Run one of the four studies of fixed-point shading
    Study {
        #[arg(ignore_case = true, value_parser = one_of(&STUDIES))]
        name: Study,
        /// The folder for its files
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// List the adapters of this machine
    Adapters {
        /// Measure each one's sampler and builtins, and show them beside what is allowed
        #[arg(long)]
        measure: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Fetch lavapipe, SwiftShader and glslang into the user's cache, unless they are installed
    Setup,
    /// Write a case for a shader, with every input spelled out
    Init {
        /// The shader. A folder gets an example, with its own shader
        #[arg(value_name = "SHADER|DIR", default_value = ".")]
        path: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print a script that completes this command in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Serve one parent process over standard input and output
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub(crate) struct Run {
    /// Shaders, cases, folders of cases, glTF models or names of built-in cases [default: the built-in suite]
    pub(crate) paths: Vec<PathBuf>,
    /// lavapipe, swiftshader, llvmpipe, hardware, all, or an id; may be repeated [default: all]
    #[arg(long = "adapter", value_name = "ADAPTER", value_delimiter = ',')]
    pub(crate) adapters: Vec<String>,
    /// Only the cases whose names hold this text
    #[arg(long, value_name = "TEXT")]
    pub(crate) filter: Option<String>,
    /// Only the Ith of N equal parts, counted from 1
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = "lantern-out")]
    pub(crate) out: PathBuf,
    /// An earlier report's folder, to compare with
    #[arg(long, value_name = "DIR")]
    pub(crate) baseline: Option<PathBuf>,
    /// Print every measurement of every result, not only of failures
    #[arg(long, short)]
    pub(crate) verbose: bool,
    /// Judge again whenever one of the files is saved, until interrupted
    #[arg(long)]
    pub(crate) watch: bool,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) patience: Patience,
}

#[derive(Args)]
pub(crate) struct OneCase {
    /// A shader, a case, a glTF model or the name of a built-in case
    pub(crate) case: PathBuf,
    /// Take the values from this adapter. `explain` shows them beside the reference's
    #[arg(long)]
    pub(crate) adapter: Option<String>,
    /// `lowest` gives `mediump` and `lowp` the fewest bits that they allow, as a phone may
    #[arg(long, ignore_case = true, conflicts_with = "adapter", value_parser = one_of(&Self::PRECISIONS))]
    precision: Option<bool>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    pub(crate) patience: Patience,
}

impl OneCase {
    /// Each with whether it is the lowest.
    const PRECISIONS: [(&str, bool); 2] = [("highest", false), ("lowest", true)];

    pub(crate) fn settings(&self) -> Settings {
        Settings { is_at_lowest_precision: self.precision == Some(true), ..self.reading.settings() }
    }
}

#[derive(Args)]
pub(crate) struct Render {
    #[command(flatten)]
    pub(crate) case: OneCase,
    /// The .png to write. A shader also takes .exr, .npy, or a folder for all its outputs
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
}

#[derive(Args)]
pub(crate) struct Check {
    /// A shader, a case, a glTF model or the name of a built-in case
    pub(crate) case: PathBuf,
    /// The picture to judge. A shader also takes .exr, .npy, or a folder as `render` writes it
    pub(crate) image: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) part: JudgedPart,
    #[command(flatten)]
    pub(crate) judging: Judging,
}

#[derive(Args)]
pub(crate) struct JudgedPart {
    /// Judge the colours alone
    #[arg(long)]
    pub(crate) ignore_alpha: bool,
    /// A picture that is black where nothing is to be judged
    #[arg(long, value_name = "FILE")]
    pub(crate) mask: Option<PathBuf>,
}

impl JudgedPart {
    pub(crate) fn scope(&self) -> Result<Scope, Error> {
        let read = |path: &PathBuf| {
            Mask::new(&read_picture(path)?).map_err(|cause| Error::in_file(path, cause))
        };
        let alpha = if self.ignore_alpha { Alpha::Ignored } else { Alpha::Judged };
        Ok(Scope { alpha, mask: self.mask.as_ref().map(read).transpose()? })
    }
}

#[derive(Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    pub(crate) case: OneCase,
    /// The pixel, counted from 0,0 at the top left, or a shader's output such as `sums[3]`
    #[arg(value_name = "X,Y|OUTPUT[INDEX]", value_parser = spot)]
    pub(crate) spot: Spot,
    /// Show every turn of a shader's loops, not only the first and the last
    #[arg(long, short)]
    pub(crate) verbose: bool,
    /// Show the value of the same entry in this shader too
    #[arg(long, value_name = "FILE")]
    pub(crate) against: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Diff {
    /// The expected image or folder
    pub(crate) a: PathBuf,
    /// The actual one
    pub(crate) b: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// The largest difference that passes, in levels of 255
    #[arg(long, value_name = "N")]
    pub(crate) max: Option<f64>,
    /// The largest mean difference that passes
    #[arg(long, value_name = "X")]
    pub(crate) mae: Option<f64>,
    #[command(flatten)]
    pub(crate) part: JudgedPart,
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Report {
    /// The folders of runs or shards
    #[arg(value_name = "DIR", required = true)]
    pub(crate) folders: Vec<PathBuf>,
    /// An adapter that must be among them: its kind, family or id; may be repeated
    #[arg(long = "adapter", value_name = "ADAPTER", value_delimiter = ',')]
    pub(crate) adapters: Vec<String>,
    /// The folder for the merged report
    #[arg(long, value_name = "DIR")]
    pub(crate) out: PathBuf,
    /// An earlier report's folder, to compare with
    #[arg(long, value_name = "DIR")]
    pub(crate) baseline: Option<PathBuf>,
}

// The flags that decide what a case is.
#[derive(Args)]
pub(crate) struct Reading {
    /// Only this entry point of a shader, this plain function, or this step of a case
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The size of the picture, in place of each case's own [default: 256x256; a model, 512x512]
    #[arg(long, value_name = "WxH", value_parser = |text: &str| pair(text, &['x', 'X', '×']))]
    size: Option<[u32; 2]>,
    /// What adapters are held to, in place of each case's own profile
    #[arg(long, ignore_case = true, value_parser = one_of(&Profile::NAMED))]
    profile: Option<Profile>,
    /// The most steps that an invocation may take on the CPU [default: 134217728]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u32).range(1..))]
    work_limit: Option<u32>,
}

impl Reading {
    pub(crate) fn settings(&self) -> Settings {
        let Self { entry, size, profile, work_limit } = self;
        Settings {
            entry: entry.clone(),
            size: *size,
            profile: *profile,
            work_limit: *work_limit,
            ..Settings::default()
        }
    }
}

#[derive(Args)]
pub(crate) struct Judging {
    #[command(flatten)]
    reading: Reading,
    /// Hold a shader to the same entry in this file
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Fail on a shader's hazards even if some of its inputs are made up
    #[arg(long)]
    strict: bool,
    /// Derive a range for every value of a shader, and not only for a sample and those that differ
    #[arg(long)]
    exhaustive: bool,
    /// How long to search for inputs that break a shader, as a multiple of the default; 0 for no search
    #[arg(long, value_name = "N", value_parser = multiple, allow_negative_numbers = true)]
    search: Option<f64>,
    /// How many mutants of a shader to try, as negative cases
    #[arg(long, value_name = "N|all")]
    mutants: Option<MutantCount>,
}

impl Judging {
    pub(crate) fn settings(&self) -> Settings {
        let Self { reading, against, strict, exhaustive, search, mutants } = self;
        Settings {
            against: against.clone(),
            strict: *strict,
            is_exhaustive: *exhaustive,
            search: *search,
            mutants: *mutants,
            ..reading.settings()
        }
    }
}

#[derive(Args, Clone, Copy)]
pub(crate) struct Patience {
    /// How long an adapter may take over one picture
    #[arg(long, value_name = "SECONDS", default_value_t = Self::USUAL.timeout, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

impl Patience {
    pub(crate) const USUAL: Self = Self { timeout: 30 };

    pub(crate) fn duration(self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

fn pair(text: &str, separators: &[char]) -> Result<[u32; 2], String> {
    let parse = |(a, b): (&str, &str)| Some([a.trim().parse().ok()?, b.trim().parse().ok()?]);
    text.split_once(separators)
        .and_then(parse)
        .ok_or_else(|| format!("expected two whole numbers, as in 64{}32", separators[0]))
}

fn multiple(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite() && it.is_sign_positive());
    number.ok_or("expected a number that is 0 or more, such as 4 or 0.5")
}

fn spot(text: &str) -> Result<Spot, String> {
    match text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        true => Ok(Spot::Named(text.to_owned())),
        false => pair(text, &[',']).map(|[x, y]| Spot::Pixel(Pixel { x, y })),
    }
}

fn one_of<T: Copy + Send + Sync>(named: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let lookup = move |given: String| {
        named.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).map(|&(_, value)| value)
    };
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name))
        .try_map(move |given| lookup(given).ok_or("unknown name"))
}
