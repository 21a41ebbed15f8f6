//! The command line of `cargo xtask corpus`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

const USUAL_EDITS: usize = 360;

#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub resumes: bool,
    pub unguards: bool,
    pub edits: usize,
    pub seed: u64,
    pub manifest: Option<PathBuf>,
    pub lantern: Option<PathBuf>,
    /// Of packages.
    pub names: Vec<String>,
    /// For `lantern run`.
    pub options: Vec<OsString>,
}

impl Arguments {
    pub(super) fn parse(words: &[OsString]) -> Result<Self> {
        let (mut parsed, mut words) = (Self::default(), words.iter());
        let (mut edits, mut seed) = (None, None);
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let mut value = || words.next().with_context(|| format!("{text} needs a value"));
            let number = |value: &OsString| {
                value
                    .to_string_lossy()
                    .parse::<u64>()
                    .with_context(|| format!("{text} needs a whole number"))
            };
            match &*text {
                "--resume" => parsed.resumes = true,
                "--unguard" => parsed.unguards = true,
                "--edits" => edits = Some(number(value()?)?.try_into()?),
                "--seed" => seed = Some(number(value()?)?),
                "--manifest" => parsed.manifest = Some(value()?.into()),
                "--lantern" => {
                    let path = PathBuf::from(value()?);
                    ensure!(path.is_file(), "there is no file {}", path.display());
                    parsed.lantern = Some(std::path::absolute(path)?);
                }
                _ if text.starts_with('-') || !parsed.options.is_empty() => {
                    parsed.options.push(word.clone());
                }
                _ => parsed.names.push(text.into_owned()),
            }
        }
        ensure!(
            parsed.unguards || (edits, seed) == (None, None),
            "--edits and --seed need --unguard"
        );
        ensure!(!(parsed.unguards && parsed.resumes), "--unguard cannot be resumed");
        Ok(Self { edits: edits.unwrap_or(USUAL_EDITS), seed: seed.unwrap_or(0), ..parsed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn options_of_its_own_may_stand_anywhere() {
        let parsed = parse("--unguard a --seed 3 b --size 8x8 --edits 5").unwrap();
        assert_eq!((parsed.edits, parsed.seed), (5, 3));
        assert_eq!(parsed.names, ["a", "b"]);
        assert_eq!(parsed.options, ["--size", "8x8"]);
    }

    #[test]
    fn what_would_be_ignored_is_refused() {
        for line in ["--edits 5", "--unguard --resume", "--unguard --seed x", "--manifest"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
