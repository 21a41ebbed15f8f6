//! What comes back from a job.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a job wrote, as tightly packed bytes. If a draw has a [window](crate::Draw::only), its
/// targets and its depths hold only that window's pixels, row by row.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// By location, up to the last target; empty where there is none.
    pub targets: Vec<Vec<u8>>,
    /// An `f32` for each pixel, if the draw [reads them](crate::Draw::reads_depth).
    pub depth: Option<Vec<u8>>,
    /// Each writable buffer and storage texture that an entry point uses.
    pub written: BTreeMap<(u32, u32), Vec<u8>>,
    /// From recording the work to the end of readback. A software adapter compiles on the first
    /// run of each pipeline, so only a second run is free of that.
    pub elapsed: Duration,
}

/// One of the [`Outputs`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Part {
    /// The target at this location.
    Target(usize),
    /// The depths.
    Depth,
    /// The buffer or the storage texture at this group and binding.
    Written((u32, u32)),
}

/// The next bytes of one output.
pub struct Piece<'a> {
    /// Which output.
    pub part: Part,
    /// How many bytes that has in all.
    pub whole: usize,
    /// Those that follow its earlier pieces.
    pub bytes: &'a [u8],
}

impl Outputs {
    /// What has come of `part` so far, with room for the `whole` of it.
    pub fn growing(&mut self, part: Part, whole: usize) -> &mut Vec<u8> {
        let bytes = match part {
            Part::Target(location) => {
                self.targets.resize(self.targets.len().max(location + 1), Vec::new());
                &mut self.targets[location]
            }
            Part::Depth => self.depth.get_or_insert_default(),
            Part::Written(slot) => self.written.entry(slot).or_default(),
        };
        bytes.reserve_exact(whole.saturating_sub(bytes.len()));
        bytes
    }

    /// Puts together the pieces that `run` hands over. It answers with the time that it took.
    pub(crate) fn gather<E>(
        run: impl FnOnce(&mut dyn FnMut(Piece)) -> Result<Duration, E>,
    ) -> Result<Self, E> {
        let mut outputs = Self::default();
        let elapsed = run(&mut |Piece { part, whole, bytes }| {
            outputs.growing(part, whole).extend_from_slice(bytes);
        })?;
        Ok(Self { elapsed, ..outputs })
    }
}
