//! A case in a folder of its own, and the commands that are timed on it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use crate::process::{lantern, processor_time, run};
use crate::ratio::{Goal, row};

pub(super) const SHADER: &str = "shader.wgsl";
pub(super) const ADAPTER: &str = "lavapipe";
pub(super) const ROUNDS: usize = 3;

const CASE: &str = "case.toml";
const UV: &str = "uv = { range = [0, 1] }\n";

pub(super) struct Case(TempDir);

impl Case {
    /// `tables` starts within `[shader]`.
    pub(super) fn new(wgsl: &str, size: Option<[u32; 2]>, tables: &str) -> Result<Self> {
        let case = Self(tempfile::tempdir()?);
        let size = size.map(|size| format!("size = {size:?}\n")).unwrap_or_default();
        let text = format!("pass = 'shader'\n{size}[shader]\nfiles = ['{SHADER}']\n{tables}");
        fs::write(case.path(SHADER), wgsl)?;
        fs::write(case.file(), text)?;
        Ok(case)
    }

    pub(super) fn ray_march(size: [u32; 2]) -> Result<Self> {
        let wgsl = include_str!("../../../../../parity/cases/shaders/ray-march.wgsl");
        Self::new(wgsl, Some(size), &format!("[inputs]\n{UV}"))
    }

    pub(super) fn shadows(size: [u32; 2]) -> Result<Self> {
        let depths = "depths = { pattern = 'detail', size = [256, 256] }
            depths_sampler = { filter = 'bilinear', wrap = 'clamp' }";
        Self::new(include_str!("shadows.wgsl"), Some(size), &format!("[inputs]\n{UV}{depths}"))
    }

    pub(super) fn lamps(size: [u32; 2]) -> Result<Self> {
        Self::new(include_str!("lamps.wgsl"), Some(size), &format!("[inputs]\n{UV}"))
    }

    /// A plain function, called once for each pixel of `size`.
    pub(super) fn highlight(size: [u32; 2]) -> Result<Self> {
        let tables = "entry = 'highlight'
            [inputs]
            n_dot_h = { range = [0, 1] }
            l_dot_h = { range = [0.1, 1] }
            roughness = { range = [0.3, 1] }";
        Self::new(include_str!("lamps.wgsl"), Some(size), tables)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(super) fn file(&self) -> PathBuf {
        self.path(CASE)
    }

    /// `lantern VERB` on the case, in its folder.
    pub(super) fn command(&self, verb: &str, arguments: &[&str]) -> Command {
        let mut command = lantern(verb);
        command.current_dir(self.0.path()).arg(CASE).args(arguments);
        command
    }

    pub(super) fn verdict(&self) -> Command {
        self.command("run", &["--adapter", ADAPTER])
    }

    pub(super) fn plain_run(&self) -> Command {
        self.command("render", &["--out", "plain.npy"])
    }

    /// Prints the processor time of the programs that `work` runs, over that of the plain run.
    pub(super) fn row_over_plain_run(
        &self,
        name: &str,
        goal: Goal,
        mut work: impl FnMut() -> Result<Duration>,
    ) -> Result<()> {
        row(&format!("{name} / plain run"), goal, ROUNDS, || {
            Ok([processor_time(&mut work)?, processor_time(|| run(&mut self.plain_run(), 0))?])
        })
    }
}
