//! The built-in cases, drawn through samplers that behave as those of real GPUs do.

mod own_passes;

use lantern_core::{Picture, Q30, Scene};
use lantern_gpu::{Gpu, OwnTerm, Program, Term};
use lantern_image::Scope;
use lantern_scene::SceneCase;

use crate::case::{Purpose, Reading};
use crate::internal::{CaseJudge, Observer, Profile, Submission};
use crate::{CaseFile, Settings, find_cases};

const VENDORS: [&str; 3] = ["NVIDIA", "AMD", "APPLE"];

fn lavapipe() -> Gpu {
    let sources = lantern_drivers::sources();
    let mut found = sources.iter().flat_map(|source| source.open().unwrap());
    let (_, handle) = found.find(|(it, _)| it.matches("lavapipe")).expect("run `lantern setup`");
    Gpu::new(&handle).unwrap()
}

fn draw(gpu: &mut Gpu, scene: &Scene, vendor: &str) -> Picture {
    let wgsl = format!("const VENDOR = {vendor};\n{}", include_str!("emulated.wgsl"));
    gpu.draw(scene, &Program::Own(OwnTerm { term: Term::Sample, wgsl })).unwrap().picture
}

fn scenes() -> Vec<CaseFile> {
    let (files, _) = find_cases(&[], &Settings::default());
    files.into_iter().filter(|file| !file.is_shader()).collect()
}

fn load(file: &CaseFile) -> SceneCase {
    Reading::new(file, &Settings::default()).scene(Purpose::ReferenceOnly).unwrap().case.scene
}

#[test]
fn every_textured_case_passes_on_each_vendors_sampler() {
    let (mut gpu, mut alarms, mut unlike_the_adapter) = (lavapipe(), Vec::new(), [0; 3]);
    for file in scenes() {
        let case = load(&file);
        if case.program != Program::Float || case.scene.maps().next().is_none() {
            continue;
        }
        let (gate, plain) = (case.gate(), gpu.draw(&case.scene, &Program::Float).unwrap().picture);
        for (vendor, unlike) in VENDORS.into_iter().zip(&mut unlike_the_adapter) {
            let picture = draw(&mut gpu, &case.scene, vendor);
            let judgement = gate.judge(&picture);
            let first =
                judgement.significant.first().map(|&(pixel, range)| (pixel, picture[pixel], range));
            alarms.extend(judgement.objection.map(|it| {
                format!("{} on {vendor}: {it}; {first:?}, {:?}", file.name, judgement.bias)
            }));
            *unlike += usize::from(
                picture.bytes().iter().zip(plain.bytes()).any(|(a, b)| a.abs_diff(*b) > 2),
            );
        }
    }
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
    assert!(unlike_the_adapter.iter().all(|&cases| cases >= 6), "{unlike_the_adapter:?}");
}

#[test]
fn a_lod_that_is_one_level_off_is_named_on_each() {
    let mut gpu = lavapipe();
    for name in ["trilinear-minified-srgb", "trilinear-given-lod", "ground-trilinear"] {
        let case = load(&CaseFile::new(name.as_ref()));
        let gate = case.gate();
        for (bias, fault) in [(Q30::ONE, "lod-plus-one"), (Q30::NEG_ONE, "lod-minus-one")] {
            let mut faulty = case.scene.clone();
            faulty.conventions.lod_bias = bias;
            for vendor in VENDORS {
                let picture = draw(&mut gpu, &faulty, vendor);
                let named = gate.diagnose(&picture, &gate.judge(&picture));
                assert_eq!(named.first().map(|it| &*it.fault), Some(fault), "{name} on {vendor}");
            }
        }
    }
}

#[test]
fn a_legal_but_unusual_sampler_fails_with_the_profile_that_allows_it() {
    let file = CaseFile::new("ground-trilinear".as_ref());
    let picture = draw(&mut lavapipe(), &load(&file).scene, "BLURRY");
    let message_with = |settings| {
        let mut judge = CaseJudge::new(&file, &settings, &Observer::default());
        judge.check(Submission::Picture(&picture), &Scope::default(), None).message
    };
    let message = message_with(Settings::default()).unwrap();
    assert!(message.contains("`--profile conformant`"), "{message}");
    let conformant = Settings { profile: Some(Profile::Conformant), ..Settings::default() };
    assert_eq!(message_with(conformant), None);
}

/// A looser gate would pass every other test here, but it detects fewer faults.
#[test]
fn most_faults_that_change_a_built_in_picture_are_detected() {
    let (mut detected, mut changing) = (0, 0);
    for file in scenes() {
        let faults = load(&file).gate().detectability(|_| true);
        detected += faults.detected.len();
        changing += faults.detected.len() + faults.faint.len();
    }
    println!("{detected} of {changing}");
    assert!(100 * detected >= 95 * changing, "{detected} of {changing}");
}
