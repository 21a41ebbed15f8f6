//! The progress of a run.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use lantern_parity::internal::Progress;
use lantern_report::printable;

use crate::terminal::{note, say};

/// A bar on a terminal, and in a log a plain line whenever nothing has been printed for a while.
pub(crate) struct Meter {
    bar: ProgressBar,
    done: usize,
    total: usize,
    last_line: Instant,
}

impl Meter {
    const STEPS_PER_CASE: f32 = 100.0;
    const SILENCE: Duration = Duration::from_secs(5);

    pub(crate) fn new(total: usize) -> Self {
        let bar = ProgressBar::new(total as u64 * Self::STEPS_PER_CASE as u64);
        if let Ok(style) =
            ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>3} {wide_msg}")
        {
            bar.set_style(style);
        }
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar, done: 0, total, last_line: Instant::now() }
    }

    pub(crate) fn step(&mut self, case: &str, progress: &Progress) {
        let message =
            printable(&format!("[{}/{}] {case}: {}", self.done + 1, self.total, progress.doing));
        if self.bar.is_hidden() && self.last_line.elapsed() > Self::SILENCE {
            note(&message);
            self.last_line = Instant::now();
        }
        self.bar.set_position(((self.done as f32 + progress.share) * Self::STEPS_PER_CASE) as u64);
        self.bar.set_message(message);
    }

    /// Prints what became of the current case.
    pub(crate) fn finish_case(&mut self, text: &str) {
        self.bar.suspend(|| say(text));
        (self.done, self.last_line) = (self.done + 1, Instant::now());
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
