//! How a command ended, and what it printed.

use std::process::{Command, ExitStatus};

pub(crate) struct Outcome {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    /// The command and all that it printed.
    transcript: String,
    pub(crate) printed: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("UTF-8"));
        let printed = format!("{stdout}{stderr}");
        let transcript = format!("{command:?}\n{printed}");
        assert!(!printed.contains("panicked at"), "{transcript}");
        Self { status: output.status, stdout, transcript, printed }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{}", self.transcript);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.printed.contains(words), "no `{words}` in {}", self.transcript);
        self
    }

    #[track_caller]
    pub(crate) fn says_times(self, times: usize, words: &str) -> Self {
        assert_eq!(self.printed.matches(words).count(), times, "`{words}` in {}", self.transcript);
        self
    }

    /// Standard output, which must be JSON and nothing else.
    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.transcript))
    }

    /// The rest of the first line that starts with `label`, with single spaces between its words.
    #[track_caller]
    pub(crate) fn after(&self, label: &str) -> String {
        let rest =
            self.stdout.lines().find_map(|line| line.trim().strip_prefix(&format!("{label} ")));
        let rest = rest.unwrap_or_else(|| panic!("no `{label}` in {}", self.transcript));
        rest.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
