//! Pairing the files of two folders.

use std::fs;

use lantern_image::{Diff, Limits, PairResult, Side};
use lantern_verdict::Verdict;
use lantern_verdict::Verdict::{Error, Fail, Pass};
use tempfile::TempDir;

use crate::files::*;

fn grey(level: u8) -> Vec<u8> {
    rgba_png(1, &[[level, level, level, 255]])
}

fn folder(files: &[(&str, Vec<u8>)]) -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
        fs::write(path, bytes).expect("a writable folder");
    }
    folder
}

fn results(reference: &TempDir, actual: &TempDir) -> Vec<PairResult> {
    let diff = Diff::new(reference.path(), actual.path(), Limits::default());
    diff.expect("something to compare").results().collect()
}

fn verdicts(results: &[PairResult]) -> Vec<(&str, Verdict)> {
    results.iter().map(|result| (result.name.as_str(), result.verdict)).collect()
}

#[test]
fn every_image_gets_a_result_whatever_befalls_the_others() {
    let photo = jpeg(8, &[[90; 4]; 64], false);
    let reference = folder(&[
        ("broken.png", grey(1)),
        ("deep/er/é ü.png", grey(1)),
        ("gone.png", grey(1)),
        ("loud.PNG", grey(1)),
        ("notes.txt", grey(1)),
        ("photo.jpeg", photo.clone()),
    ]);
    let actual = folder(&[
        ("broken.png", grey(1)[..40].into()),
        ("deep/er/é ü.png", grey(2)),
        ("loud.png", grey(1)),
        ("new.png", grey(1)),
        ("photo.JPEG", photo),
    ]);
    let results = results(&reference, &actual);
    let expected = [
        ("broken.png", Error),
        ("deep/er/é ü.png", Fail),
        ("gone.png", Fail),
        ("loud.PNG", Pass),
        ("new.png", Fail),
        ("photo.jpeg", Pass),
    ];
    assert_eq!(verdicts(&results), expected);
    let path = |folder: &TempDir, name| folder.path().join(name).display().to_string();
    assert!(
        message(&results[0]).starts_with(&format!("cannot read {}", path(&actual, "broken.png")))
    );
    assert_eq!([2, 4].map(|at| results[at].only_in), [Some(Side::Reference), Some(Side::Actual)]);
    assert!(message(&results[2]).starts_with(&format!("{} is missing", path(&actual, "gone.png"))));
    assert!(
        message(&results[4]).starts_with(&format!("{} is missing", path(&reference, "new.png")))
    );
}

#[test]
fn an_empty_folder_against_images_fails() {
    assert_eq!(verdicts(&results(&folder(&[]), &folder(&[("a.png", grey(1))]))), [("a.png", Fail)]);
}

#[test]
fn nothing_to_compare_is_an_error() {
    let (empty, text) = (folder(&[]), folder(&[("a.txt", vec![1])]));
    let diff = |name| Diff::new(empty.path(), &text.path().join(name), Limits::default());
    assert!(diff("").unwrap_err().message.starts_with("nothing to compare"));
    assert!(diff("a.txt").unwrap_err().message.ends_with("give two images or two folders"));
    assert!(diff("absent").unwrap_err().message.starts_with("cannot read"));
}

#[test]
#[cfg(target_os = "linux")]
fn files_that_differ_only_in_the_case_of_their_extension_are_both_judged() {
    let reference = folder(&[("a.png", grey(1)), ("a.PNG", grey(2))]);
    let actual = folder(&[("a.png", grey(1))]);
    assert_eq!(verdicts(&results(&reference, &actual)), [("a.PNG", Fail), ("a.png", Pass)]);
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_a_bad_one_is_an_error_of_its_own() {
    let reference = folder(&[("a.png", grey(1))]);
    let actual = folder(&[]);
    let link = |target, name| std::os::unix::fs::symlink(target, actual.path().join(name)).unwrap();
    link(reference.path().join("a.png"), "a.png");
    link("nowhere".into(), "dangling.png");
    link("nowhere".into(), "dangling.txt");
    link(".".into(), "loop");
    let expected = [("a.png", Pass), ("dangling.png", Error), ("loop", Error)];
    assert_eq!(verdicts(&results(&reference, &actual)), expected);
}
