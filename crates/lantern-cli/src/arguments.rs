//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use lantern_core::Pixel;
use lantern_parity::internal::Settings;
use lantern_report::Shard;
use lantern_studies::Study;
use lantern_verdict::Precision;

const EXIT_CODES: &str =
    "Exit codes: 0 all passed, 1 a mismatch, 2 bad input, 3 could not run. The highest wins.";

/// Is this GPU shading right, and if it is not, what is wrong?
#[derive(Parser)]
#[command(name = "lantern", version, after_help = EXIT_CODES)]
pub(crate) enum Command {
    /// Judge cases on adapters, and write a report
    Run(Run),
    /// Write a case's reference picture, or an adapter's
    Render(Render),
    /// Judge a picture that any engine made of a case
    Check(Check),
    /// Show one pixel, step by step
    Explain(Explain),
    /// Compare two images, or two folders of them
    Diff(Diff),
    /// Merge runs or shards, and compare them with a baseline
    Report(Report),
    /// Rewrite the golden references, and say what changed
    Bless {
        /// Cases or folders of them [default: the built-in suite]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        judging: Judging,
    },
    /// Run one of the four studies of fixed-point shading
    Study {
        #[arg(ignore_case = true, value_parser = one_of(&Study::NAMED))]
        name: Study,
        /// The folder for its files
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// List the adapters of this machine
    Adapters {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Fetch lavapipe and SwiftShader into the user's cache, unless they are installed
    Setup,
    /// Write a working case and its shader, to start from
    Init {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Serve one parent process over standard input and output
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub(crate) struct Run {
    /// Cases, folders of them, glTF models or names of built-in cases [default: the built-in suite]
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
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) patience: Patience,
}

#[derive(Args)]
pub(crate) struct Render {
    /// A case, a glTF model or the name of a built-in case
    pub(crate) case: PathBuf,
    /// The PNG to write
    #[arg(long, value_name = "FILE.png", value_parser = PathBufValueParser::new().try_map(png))]
    pub(crate) out: PathBuf,
    /// Draw on this adapter instead of in the reference
    #[arg(long)]
    pub(crate) adapter: Option<String>,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) patience: Patience,
}

#[derive(Args)]
pub(crate) struct Check {
    /// A case, a glTF model or the name of a built-in case
    pub(crate) case: PathBuf,
    /// The picture to judge
    pub(crate) image: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) judging: Judging,
}

#[derive(Args)]
pub(crate) struct Explain {
    /// A case, a glTF model or the name of a built-in case
    pub(crate) case: PathBuf,
    /// The pixel, counted from 0,0 at the top left
    #[arg(value_name = "X,Y", value_parser = |text: &str| pair(text, &[',']).map(|[x, y]| Pixel { x, y }))]
    pub(crate) pixel: Pixel,
    /// Show this adapter's values too
    #[arg(long)]
    pub(crate) adapter: Option<String>,
    #[command(flatten)]
    pub(crate) judging: Judging,
    #[command(flatten)]
    pub(crate) patience: Patience,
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

#[derive(Args)]
pub(crate) struct Judging {
    /// What adapters are held to, in place of each case's own profile
    #[arg(long, ignore_case = true, value_parser = Precision::NAMED.map(|(name, _)| name))]
    profile: Option<String>,
    /// The size of a model that has no case file [default: 512x512]
    #[arg(long, value_name = "WxH", value_parser = |text: &str| pair(text, &['x', 'X', '×']))]
    size: Option<[u32; 2]>,
}

impl Judging {
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            profile: self.profile.clone(),
            model_size: self.size.unwrap_or(Settings::default().model_size),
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

/// Another extension would mislead, and may be that of the case itself.
fn png(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png")) {
        true => Ok(path),
        false => Err("the picture is a PNG, so its name must end in .png"),
    }
}

fn one_of<T: Copy + Send + Sync>(named: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let lookup = move |given: String| {
        named.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).map(|&(_, value)| value)
    };
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name))
        .try_map(move |given| lookup(given).ok_or("unknown name"))
}
