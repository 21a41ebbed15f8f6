//! The progress of a command.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use lantern_parity::internal::Observer;
use lantern_report::printable;

use crate::terminal::{note, say};
use crate::time_left::time_left;

const STEPS_PER_CASE: u64 = 10_000;
const SILENCE: Duration = Duration::from_secs(5);

/// A bar on a terminal, and in a log a plain line whenever nothing has been printed for a while.
/// Both tell how long the whole command will still take.
pub(crate) struct Meter {
    bar: ProgressBar,
    total: usize,
    state: Arc<Mutex<State>>,
}

struct State {
    done: usize,
    last_line: Instant,
}

impl Meter {
    pub(crate) fn new(total: usize) -> Self {
        let bar = ProgressBar::new(total as u64 * STEPS_PER_CASE);
        if let Ok(style) =
            ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>3} {left:18} {wide_msg}")
        {
            let left = |state: &ProgressState, out: &mut dyn Write| {
                let words = time_left(state.elapsed(), state.fraction());
                _ = out.write_str(&words.unwrap_or_default());
            };
            bar.set_style(style.with_key("left", left));
        }
        bar.enable_steady_tick(Duration::from_millis(250));
        let state = Arc::new(Mutex::new(State { done: 0, last_line: Instant::now() }));
        Self { bar, total, state }
    }

    /// Shows the steps of one case.
    pub(crate) fn observer(&self, case: &str) -> Observer {
        let (bar, total, state) = (self.bar.clone(), self.total, self.state.clone());
        let case = case.to_owned();
        Observer::new(move |progress| {
            let State { done, last_line } = &mut *locked(&state);
            let message = printable(&format!("[{}/{total}] {case}: {}", *done + 1, progress.doing));
            // A step that does not know how far the case has come tells a share of 0.
            let start = *done as u64 * STEPS_PER_CASE;
            let position = start + (progress.share * STEPS_PER_CASE as f32) as u64;
            bar.set_position(position.max(bar.position()));
            if bar.is_hidden() && last_line.elapsed() > SILENCE {
                let percent = 100 * (bar.position() - start) / STEPS_PER_CASE;
                let share_done = bar.position() as f32 / (total as u64 * STEPS_PER_CASE) as f32;
                let left = time_left(bar.elapsed(), share_done).map(|words| format!(", {words}"));
                note(format!("{message} ({percent}%){}", left.unwrap_or_default()));
                *last_line = Instant::now();
            }
            bar.set_message(message);
        })
    }

    /// Prints what became of the current case.
    pub(crate) fn finish_case(&self, text: &str) {
        self.bar.suspend(|| say(text));
        let mut state = locked(&self.state);
        *state = State { done: state.done + 1, last_line: Instant::now() };
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn locked(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
