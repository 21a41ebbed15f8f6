//! `lantern run`: what it selects, reports and exits with.

use serde_json::{Value, json};

use crate::support::cases::{BALL, CHECKER, GGX, own_ball_from, wrong_ball};
use crate::support::image::Image;
use crate::support::{ADAPTERS, Project, adapter, faults, items, text};

#[test]
fn the_report_describes_the_pictures_that_it_stores() {
    let project = Project::new(&[("ball.toml", &wrong_ball())]);
    project.run("ball.toml --out 'my report'").exits(1).says("1 failed");
    let report = project.report_in("my report");
    let [result] = items(&report["results"]) else { panic!("{report}") };
    let [reference, actual] = ["reference", "actual"].map(|side| {
        Image::decode(&project.read(&format!("my report/{}", text(&result["pictures"][side]))))
    });
    assert_eq!(reference, project.reference("ball.toml"));

    let (mut histogram, mut sum, mut squares) = (vec![0; 256], 0.0, 0.0);
    for (a, b) in reference.pixels.iter().zip(&actual.pixels) {
        let differences = [0, 1, 2, 3].map(|channel| a[channel].abs_diff(b[channel]));
        histogram[usize::from(differences.into_iter().fold(0, u8::max))] += 1;
        for difference in differences.map(f64::from).into_iter().take(3) {
            (sum, squares) = (sum + difference, squares + difference * difference);
        }
    }
    let sha256 = |image: &Image| lantern_image::sha256_hex(image.pixels.as_flattened());
    let exact = [
        ("/case", json!("ball")),
        ("/adapter", json!(adapter())),
        ("/verdict", json!("fail")),
        ("/deterministic", json!(true)),
        ("/reference_sha256", json!(sha256(&reference))),
        ("/gpu_sha256", json!(sha256(&actual))),
        ("/metrics/max", json!(histogram.iter().rposition(|&count| count > 0))),
        ("/metrics/histogram", json!(histogram)),
        ("/metrics/differing_pixels", json!(48 * 48 - histogram[0])),
        ("/metrics/drawn_pixels", json!(reference.pixels.iter().filter(|it| it[3] > 0).count())),
        ("/metrics/coverage_mismatch", json!(0)),
        ("/diagnosis/0/fault", json!("distribution-missing-pi")),
    ];
    for (pointer, value) in exact {
        assert_eq!(result.pointer(pointer), Some(&value), "{pointer}");
    }
    let number = |pointer| result.pointer(pointer).and_then(Value::as_f64).expect(pointer);
    let values = 48.0 * 48.0 * 3.0;
    assert!((number("/metrics/mae") - sum / values).abs() < 1e-9);
    assert!((number("/metrics/psnr") - 10.0 * (65_025.0 * values / squares).log10()).abs() < 1e-9);
    for pointer in ["/metrics/significant_pixels", "/timing/reference_ms", "/timing/gpu_ms"] {
        assert!(number(pointer) > 0.0, "{pointer}");
    }
    assert_eq!(report["format"], 1);
    for file in ["index.html", "junit.xml", "summary.md"] {
        assert!(project.text(&format!("my report/{file}")).contains("distribution-missing-pi"));
    }
}

#[test]
fn a_pass_shows_that_it_could_have_failed() {
    let project = Project::new(&[("ball.toml", BALL)]);
    let outcome = project.run("ball.toml --verbose").exits(0).says("1 passed").says("histogram");
    outcome.says("faults caught").says_times(0, "\x1b");
    let result = &project.results()[0];
    let negatives = faults(&result["negatives"]);
    assert!(negatives.contains(&"missing-pi") && !negatives.contains(&"green-flipped"));
    assert!(items(&result["negatives"]).iter().all(|negative| negative["rejected"] == true));
    assert!(items(&result["unseen"]["unchanged"]).contains(&json!("green-flipped")));
    assert_eq!(result["diagnosis"], json!([]));
}

#[test]
fn the_highest_exit_code_wins_and_every_case_is_still_judged() {
    let wrong = wrong_ball();
    let project = Project::new(&[("a.toml", "pass = 1"), ("b.toml", &wrong), ("c.toml", CHECKER)]);
    project.run("b.toml c.toml").exits(1);
    for (flags, code) in [("", 2), ("--adapter voodoo", 3)] {
        project.run(&format!(". {flags}")).exits(code);
        assert_eq!(project.each("verdict"), ["a error", "b fail", "c pass"]);
    }
}

#[test]
fn a_folder_means_the_cases_below_it() {
    let project = Project::new(&[
        ("a.toml", CHECKER),
        ("deep/er/B.TOML", CHECKER),
        ("Cargo.toml", "[package]"),
        (".cargo/config.toml", "[alias]"),
        ("target/c.toml", ""),
    ]);
    project.run(". a.toml").exits(0);
    assert_eq!(project.each("verdict"), ["B pass", "a pass"]);
    project.run(". --filter b").exits(0);
    assert_eq!(project.each("verdict"), ["B pass"]);
}

#[test]
fn selecting_nothing_is_no_pass() {
    let project = Project::new(&[("a.toml", CHECKER), ("empty/notes.txt", "")]);
    project.run(". --filter zebra").exits(2).says("`zebra` selects none");
    project.run("empty").exits(2).says("holds no case");
    project.run("absent.toml").exits(2).says("absent.toml");
    project.run("a.toml typo.toml --filter a").exits(2).says("typo.toml");
    project.run("empty a.toml").exits(2).says("holds no case");
    assert_eq!(project.each("verdict"), ["a pass"]);
}

#[test]
fn the_built_in_suite_travels_with_the_binary() {
    let project = Project::new(&[]);
    project.run("--filter card-nearest").exits(0);
    assert_eq!(project.each("verdict"), ["card-nearest pass"]);
    let before = project.read("lantern-out/report.json");
    project.paste(text(&project.results()[0]["reproduce"])).exits(0).says("card-nearest");
    assert_eq!(project.read("lantern-out/report.json"), before);
}

#[test]
fn the_integer_twin_gives_the_references_bytes_on_every_adapter() {
    let project = Project::new(&[("twin.toml", &format!("gpu = 'integer'\n{BALL}"))]);
    project.lantern("run twin.toml").exits(0);
    let results = project.results();
    assert_eq!(results.len(), ADAPTERS.len());
    for result in results {
        assert_eq!(text(&result["gpu_sha256"]), text(&result["reference_sha256"]));
    }
}

#[test]
fn a_known_failure_stays_visible_until_it_passes() {
    let declared = |case: &str, adapter: &str| {
        format!("{case}[[known_failure]]\nadapter = '{adapter}'\nreason = 'too bright'\n")
    };
    let project = Project::new(&[
        ("here.toml", &declared(&wrong_ball(), &format!("voodoo, {}", adapter()))),
        ("elsewhere.toml", &declared(&wrong_ball(), "voodoo")),
        ("mended.toml", &declared(BALL, "all")),
    ]);
    let outcome = project.run("here.toml mended.toml").exits(0).says("too bright");
    outcome.says("distribution-missing-pi").says("remove the declaration");
    assert_eq!(project.each("verdict"), ["here known-failure", "mended pass"]);
    project.run("elsewhere.toml").exits(1).says("declared only for `voodoo`");
}

#[test]
fn an_error_is_spelled_out_once_for_all_adapters() {
    let project = Project::new(&[("a.toml", "pas = 'pbr'")]);
    project.lantern("run a.toml").exits(2).says_times(1, "┌─ a.toml:1:1");
    assert_eq!(project.results().len(), ADAPTERS.len());
}

#[cfg(unix)]
#[test]
fn a_name_stays_text_and_its_commands_can_be_pasted() {
    let name = "-<b>it's $HOME & *ü*";
    let project = Project::new(&[(&format!("cases/{name}.toml"), &wrong_ball())]);
    project.write("cases/\x1b[2J.toml", CHECKER);
    project.run("cases").exits(1).says_times(0, "\x1b");
    for file in ["index.html", "junit.xml"] {
        assert!(!project.text(&format!("lantern-out/{file}")).contains("<b>it"), "{file}");
    }
    let result = &project.results()[1];
    assert_eq!(result["case"], name);
    project.paste(text(&result["explain"])).exits(0).says("outside the range allowed");
    project.paste(text(&result["reproduce"])).exits(1);
}

#[cfg(unix)]
#[test]
fn a_slow_case_shows_progress_in_a_log() {
    let slow = own_ball_from("command = ['sh', '-c', 'sleep 6; cat ggx.wgsl']");
    let project = Project::new(&[("slow.toml", &slow), ("ggx.wgsl", GGX)]);
    project
        .run("slow.toml")
        .exits(0)
        .says("[1/1] slow: sweeping the function (0%)\n")
        .says_times(0, "\r");
}

#[test]
fn wrong_usage_is_bad_input() {
    let project = Project::new(&[]);
    let lines = [
        ("", "Usage"),
        ("runs", "'run'"),
        ("run --shard 3/2", "not a shard"),
        ("run --timeout 0", "--timeout"),
        ("run --profile lax", "conformant"),
        ("run --size 64", "two whole numbers"),
        ("render card-nearest", "--out"),
        ("render card-nearest --out card.jpg", "end in .png"),
        ("explain card-nearest 1.5,2", "two whole numbers"),
        ("report --out all", "<DIR>"),
        ("study fog --out fog", "microfacet"),
    ];
    for (line, words) in lines {
        project.lantern(line).exits(2).says(words);
    }
    project.lantern("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
}
