//! Nothing of the user's is lost, in a report's folder or in a log.

use std::fs::File;

use crate::support::cases::CHECKER;
use crate::support::{Outcome, Project, adapter};

#[test]
fn a_report_replaces_only_a_report() {
    for name in ["index.html", "summary.md", "report.json", "junit.xml", "hazards.sarif"] {
        let project = Project::new(&[("a.toml", CHECKER), (name, "Lantern: mine")]);
        project
            .run("a.toml --out .")
            .exits(2)
            .says(name)
            .says("is not Lantern's")
            .says_times(0, "verdict");
        assert_eq!(project.text(name), "Lantern: mine");
        assert_eq!(project.path("").read_dir().unwrap().count(), 2);
    }
    let project = Project::new(&[("a.toml", CHECKER), ("site/index.html", "mine")]);
    project.run("a.toml --out .").exits(0);
    project.run("a.toml --out .").exits(0);
    project.reference("a.toml");
    for command in ["report .", "check a.toml reference.png", "diff reference.png reference.png"] {
        project.lantern(&format!("{command} --out site")).exits(2).says("is not Lantern's");
    }
    assert_eq!(project.text("site/index.html"), "mine");
}

#[cfg(unix)]
#[test]
fn a_second_run_waits_for_the_folder() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let project = Project::new(&[("a.toml", CHECKER), ("out/.keep", "")]);
    let first = File::open(project.path("out")).unwrap();
    first.lock().unwrap();
    let mut command = project.command(&format!("run a.toml --out out --adapter {}", adapter()));
    let mut second = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(second.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(said, "waiting for another run that writes to out");
    assert!(!project.path("out/pictures").exists());
    first.unlock().unwrap();
    assert!(second.wait().unwrap().success() && project.path("out/report.json").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_init_leaves_nothing() {
    let project = Project::new(&[]);
    // No file may grow past 512 bytes, and the signal for that is ignored.
    project.limited(&["-f 1 && trap '' XFSZ"], "init new/folder").exits(2).says("cannot write");
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn the_users_text_is_no_command_in_githubs_log() {
    let key = r#""x\n::error::planted ##[error]too\n  ::warning::planted" = 1"#;
    let project =
        Project::new(&[("a.toml", &format!("{key}\n{CHECKER}")), ("::error::planted.toml", "?")]);
    let commands = [
        format!("run . --adapter {}", adapter()),
        "bless .".into(),
        "run '--x\n::error::planted'".into(),
        "check a.toml a.png --json".into(),
    ];
    for command in commands {
        let outcome = Outcome::of(project.command(&command).env("GITHUB_ACTIONS", "true")).exits(2);
        let outcome = outcome.says("planted").says_times(0, "##[");
        let is_planted =
            |line: &&str| line.trim_start().starts_with("::") && !line.starts_with("::error ");
        assert_eq!(outcome.printed.lines().find(is_planted), None);
    }
}
