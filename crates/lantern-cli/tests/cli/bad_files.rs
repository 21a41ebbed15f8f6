//! Files that cannot be read, and folders that cannot be written.

use crate::support::cases::{CHECKER, own_ball, showing};
use crate::support::image::{Image, speckle};
use crate::support::{Project, text};

#[test]
fn only_toml_is_parsed_as_a_case_and_other_languages_are_told_how_to_come() {
    let project = Project::copy_of("parity/cases/models");
    for (name, words) in [
        ("notes.txt", "not named as a case"),
        ("sky.hlsl", "Lantern does not read HLSL. Compile it to SPIR-V"),
        ("sky.metal", "Lantern does not read Metal"),
    ] {
        project.write(name, CHECKER);
        project.run(name).exits(2).says(words);
    }
    project.write("sky.toml", "pass = \"shader\"\n[shader]\nfiles = [\"sky.hlsl\"]\n");
    project.run("sky.toml").exits(2).says("Lantern does not read HLSL");
}

#[test]
fn each_unreadable_file_is_named_and_the_other_cases_are_judged() {
    let (project, png) = (Project::copy_of("parity/cases/models"), Image::new(8, 8, speckle).png());
    let jpeg = Project::copy_of("parity/cases/filtering").read("lantern.jpg");
    let textures = [
        ("cut.jpg", &jpeg[..jpeg.len() / 2], "cut off"),
        ("cut.png", &png[..png.len() - 20], "cut off"),
        ("empty.png", &[], "empty"),
        ("text.png", b"version 1", "not a PNG, JPEG or WebP"),
    ];
    let utf16: Vec<u8> =
        format!("\u{feff}{CHECKER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let model = project.read("floor.glb");
    let mut faults = vec![
        ("absent-texture.toml".to_owned(), showing("absent.png", 8, 8).into(), "absent.png"),
        ("cut-case.toml".to_owned(), CHECKER[..11].into(), "cut-case.toml:1:"),
        ("cut-model.glb".to_owned(), model[..model.len() / 2].into(), "cut off"),
        ("empty-case.toml".to_owned(), Vec::new(), "`pass` is missing"),
        ("empty-model.glb".to_owned(), Vec::new(), "empty"),
        ("empty-shader.toml".to_owned(), own_ball().into(), "`ggx`"),
        ("folder-texture.toml".to_owned(), showing(".", 8, 8).into(), "not a file"),
        ("utf-16.toml".to_owned(), utf16, "UTF-8"),
    ];
    for (name, bytes, words) in textures {
        project.write(name, bytes);
        project.lantern(&format!("check card-nearest {name}")).exits(2).says(name).says(words);
        faults.push((format!("{name}.toml"), showing(name, 8, 8).into(), words));
    }
    faults.iter().for_each(|(name, bytes, _)| project.write(name, bytes));
    project.write("ggx.wgsl", "");
    project.write("z.toml", CHECKER);

    let names: Vec<_> = faults.iter().map(|(name, ..)| name.as_str()).collect();
    project.run(&format!("{} z.toml", names.join(" "))).exits(2).says("1 passed");
    let results = project.results();
    for (name, _, words) in &faults {
        let case = name.rsplit_once('.').unwrap().0;
        let result = results.iter().find(|result| result["case"] == case).unwrap();
        assert_eq!(result["cause"], "bad-input", "{result}");
        assert!(text(&result["message"]).contains(words), "{result}");
    }
}

#[test]
fn two_cases_of_one_name_are_told_apart_by_their_folders() {
    let project =
        Project::new(&[("a/x.toml", CHECKER), ("b/x.toml", CHECKER), ("b/y.toml", CHECKER)]);
    project.run("a b").exits(0);
    assert_eq!(project.each("verdict"), ["a/x pass", "b/x pass", "y pass"]);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_hang_nor_hide_a_case() {
    let project = Project::new(&[("own.toml", &own_ball()), ("z.toml", CHECKER)]);
    for (target, link) in [(".", "loop"), ("absent", "dangling.toml"), ("absent", "other")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let pipes = ["ggx.wgsl", "pipe.toml"].map(|name| project.path(name));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    project.run(".").exits(2).says_times(2, "this is not a file");
    assert_eq!(project.each("verdict"), ["dangling error", "own error", "pipe error", "z pass"]);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let project = Project::new(&[("a.toml", CHECKER), ("taken", ""), ("golden", "")]);
    project.reference("a.toml");
    let commands = [
        "run a.toml --out",
        "render a.toml --out",
        "check a.toml reference.png --out",
        "diff reference.png reference.png --out",
        "report absent --out",
        "study microfacet --out",
        "init",
    ];
    for command in commands {
        project.lantern(&format!("{command} taken/out")).exits(2).says("taken");
    }
    project.lantern("bless a.toml").exits(2).says("golden");
    project.write("out/index.html/file", "");
    project.lantern("run a.toml --out out").exits(2).says("cannot write").says("index.html");
}

#[test]
fn a_file_that_is_named_golden_is_not_a_folder_of_goldens() {
    Project::new(&[("a.toml", CHECKER), ("golden", "")]).run("a.toml").exits(0);
}
