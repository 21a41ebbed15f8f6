//! A driver that fails costs one result: the run goes on, writes its report and exits with 3.

#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::cases::{CHECKER, GGX, own_ball_from};
use crate::support::{ADAPTERS, Outcome, Project, text};

/// `trouble` between two good cases.
fn project(trouble: &str) -> Project {
    Project::new(&[
        ("a.toml", CHECKER),
        ("b.toml", trouble),
        ("c.toml", CHECKER),
        ("ggx.wgsl", GGX),
    ])
}

#[track_caller]
fn assert_survived(project: &Project, outcome: Outcome, words: &str) {
    outcome.exits(3).says(words);
    assert_eq!(project.each("verdict"), ["a pass", "b error", "c pass"]);
    let result = &project.results()[1];
    assert_eq!(result["cause"], "could-not-run");
    assert!(text(&result["reproduce"]).starts_with("lantern run ./b.toml --adapter"));
}

fn swiftshader() -> PathBuf {
    let adapter = ADAPTERS.iter().find(|it| it["kind"] == "swiftshader").expect("SwiftShader");
    let source = adapter["source"].as_object().and_then(|source| source.values().next());
    // Its manifest, if it has one, lies beside it.
    Path::new(text(source.expect("a path"))).with_file_name("libvk_swiftshader.so")
}

/// Builds `driver.so` from C, and gives a runner of commands that have it as their Vulkan driver.
fn with_driver(project: &Project, source: &str) -> impl Fn(&str) -> Outcome {
    project.write("driver.c", source);
    project.write("driver.json", r#"{"ICD": {"library_path": "./driver.so"}}"#);
    let compile = ["-shared", "-fPIC", "-o", "driver.so", "driver.c", "-ldl"];
    Outcome::of(Command::new("cc").args(compile).current_dir(project.path(""))).exits(0);
    |arguments| {
        let libraries = swiftshader().with_file_name("lib");
        let variables =
            [("VK_DRIVER_FILES", project.path("driver.json")), ("LD_LIBRARY_PATH", libraries)];
        Outcome::of(project.command(arguments).envs(variables))
    }
}

/// A SwiftShader that does `fault`, a C statement, once the file `trigger` is there.
fn faulty(fault: &str) -> String {
    let (real, driver) = (swiftshader(), include_str!("faulty_driver.c"));
    format!("#define REAL {real:?}\n#define TRIGGER \"trigger\"\n#define FAULT {fault}\n{driver}")
}

/// Runs the project on a driver that does `fault` while it runs `b`.
#[track_caller]
fn assert_survives(fault: &str, words: &str) {
    let project = project(&own_ball_from("command = ['sh', '-c', 'touch trigger; cat ggx.wgsl']"));
    let outcome = with_driver(&project, &faulty(fault))("run . --adapter swiftshader --timeout 10");
    assert_survived(&project, outcome, words);
}

const RAMP: &str = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(0.5 * uv + 0.1, 0.2, 1.0);
}";

#[test]
fn a_shader_after_a_crash_gets_a_new_worker() {
    let project = Project::new(&[("a.wgsl", RAMP), ("b.wgsl", RAMP), ("trigger", "")]);
    let driver = faulty("abort()");
    let outcome =
        with_driver(&project, &driver)("run a.wgsl b.wgsl --adapter swiftshader --size 16x16");
    outcome.exits(3).says("died while running the shader");
    assert_eq!(project.each("verdict"), ["a error", "b pass"]);
}

#[test]
fn what_a_driver_prints_stays_out_of_the_outputs() {
    let project = Project::new(&[("a.wgsl", RAMP), ("trigger", "")]);
    let chatter =
        r#"void *chatter(void *unused) { for (;;) { write(1, "busy\n", 5); usleep(20); } }"#;
    let fault = "pthread_t thread; pthread_create(&thread, 0, chatter, 0)";
    let source = format!("#include <pthread.h>\n#include <unistd.h>\n{chatter}\n{}", faulty(fault));
    with_driver(&project, &source)("run a.wgsl --adapter swiftshader --size 256x256").exits(0);
}

#[test]
fn a_lost_device() {
    assert_survives("return VK_ERROR_DEVICE_LOST", "lost");
}

#[test]
fn a_device_that_is_out_of_memory() {
    assert_survives("return VK_ERROR_OUT_OF_DEVICE_MEMORY", "the adapter failed");
}

#[test]
fn a_driver_that_crashes_is_quoted() {
    assert_survives(r#"write(2, "bad register", 12); abort()"#, "bad register");
}

#[test]
fn a_driver_that_exits_as_if_all_were_well() {
    assert_survives("_exit(0)", "died while running the shader");
}

#[test]
fn a_worker_that_is_killed() {
    let project = project(&own_ball_from("command = ['sh', '-c', 'kill -KILL $PPID']"));
    assert_survived(&project, project.run("."), "SIGKILL");
}

#[test]
fn a_driver_that_hangs() {
    assert_survives("pause()", "timed out after 10 s while running the shader");
}

#[test]
fn a_driver_that_does_not_load() {
    let project = Project::new(&[("a.toml", CHECKER)]);
    let on_load = |code| {
        format!("#include <unistd.h>\n__attribute__((constructor)) void f(void) {{ {code} }}")
    };
    let drivers = [
        (String::new(), "vk_icdGetInstanceProcAddr", 30),
        (on_load("__builtin_trap();"), "died while loading the driver", 30),
        (on_load("pause();"), "timed out", 1),
    ];
    for (source, words, timeout) in drivers {
        let lantern = with_driver(&project, &source);
        lantern(&format!("run . --timeout {timeout} --adapter lavapipe"))
            .exits(3)
            .says("cannot load")
            .says(words);
        assert_eq!(project.results()[0]["verdict"], "error");
    }
}

#[test]
fn a_broken_driver_fails_only_a_run_that_wants_it() {
    let project = Project::new(&[("a.toml", CHECKER), ("drivers/broken.json", "{")]);
    let manifest = serde_json::json!({"ICD": {"library_path": swiftshader()}});
    project.write("drivers/good.json", manifest.to_string());
    let libraries = swiftshader().with_file_name("lib");
    let lantern = |arguments| {
        let variables =
            [("VK_DRIVER_FILES", &project.path("drivers")), ("LD_LIBRARY_PATH", &libraries)];
        Outcome::of(project.command(arguments).envs(variables))
    };
    lantern("run . --adapter swiftshader").exits(0).says("warning: cannot load");
    lantern("run .").exits(3).says("broken.json");
    let verdicts = project.each("verdict");
    assert!(verdicts.contains(&"a error".into()) && verdicts.contains(&"a pass".into()));
}

#[test]
fn a_driver_for_another_processor_is_skipped_unless_it_is_the_only_one() {
    let project = Project::new(&[("a.toml", CHECKER)]);
    let manifest = |driver| serde_json::json!({ "ICD": driver }).to_string();
    project
        .write("drivers/good.json", manifest(serde_json::json!({"library_path": swiftshader()})));
    project.write(
        "drivers/declared.json",
        r#"{"ICD": {"library_path": "x.so", "library_arch": "32"}}"#,
    );
    project.write("drivers/silent.json", r#"{"ICD": {"library_path": "./i386.so"}}"#);
    let mut header = [0; 64];
    header[..7].copy_from_slice(b"\x7fELF\x01\x01\x01");
    project.write("drivers/i386.so", header);
    let libraries = swiftshader().with_file_name("lib");
    let run_with = |drivers| {
        let variables =
            [("VK_DRIVER_FILES", &project.path(drivers)), ("LD_LIBRARY_PATH", &libraries)];
        Outcome::of(project.command("run .").envs(variables))
    };
    run_with("drivers").exits(0).says_times(2, "it is for another processor");
    run_with("drivers/silent.json").exits(3).says("wrong ELF class");
}

#[test]
fn a_gl_without_storage_buffers_is_skipped_unless_it_is_asked_for() {
    let project = Project::new(&[("a.toml", CHECKER)]);
    let on_old_mesa = |arguments| {
        let variables = [
            ("MESA_GL_VERSION_OVERRIDE", "3.3"),
            ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
            ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_shader_storage_buffer_object"),
        ];
        Outcome::of(project.command(arguments).envs(variables))
    };
    let (by_default, asked) =
        (on_old_mesa("run .").exits(0), on_old_mesa("run . --adapter llvmpipe").exits(3));
    if ADAPTERS.iter().any(|adapter| adapter["kind"] == "llvmpipe") {
        by_default.says("has no storage buffers");
        asked.says("has no storage buffers");
    }
}

#[test]
fn a_worker_always_has_a_runtime_folder() {
    let script = "command = ['sh', '-c', 'test -d \"$XDG_RUNTIME_DIR\" && cat ggx.wgsl']";
    let project = Project::new(&[("a.toml", &own_ball_from(script)), ("ggx.wgsl", GGX)]);
    let run = || project.command("run a.toml --adapter lavapipe");
    Outcome::of(run().env_remove("XDG_RUNTIME_DIR")).exits(0);
    Outcome::of(run().env("XDG_RUNTIME_DIR", project.path("absent"))).exits(0);
}
