//! Random scenes on every adapter: no false alarm, every visible fault rejected, and the right one named.
//!
//! `LANTERN_RANDOM_SEEDS=0..200` picks other seeds, and `--nocapture` shows the figures.

use lantern_core::{Arithmetic, Picture, Pixel, Scene, render};
use lantern_gpu::{Gpu, Program};
use lantern_scene::{Edit, Fault, Gate, Precision, Tolerance, spoiled};
use lantern_verdict::DetectedFault;

use crate::{gate, generate, typical};

#[derive(Debug, Default)]
struct Tally {
    cases: usize,
    false_alarms: Vec<String>,
    negatives: usize,
    escaped: Vec<String>,
    /// Faults that change the picture but are no negative case. A looser gate has more of them.
    faint: usize,
    faint_rejected: usize,
    named_first: usize,
    /// Named later, behind a fault that leaves exactly the same error.
    named_among_equals: usize,
    misnamed: Vec<String>,
    biases_caught: usize,
    twin_pictures: usize,
    twin_mismatches: Vec<String>,
}

impl Tally {
    fn case(&mut self, seed: u64, gpu: &mut Gpu) {
        let scene = generate::scene(seed);
        let (gate_of_scene, right) = (typical(&scene), draw(gpu, &scene, &Program::Float));
        self.cases += 1;
        for gate in [&gate_of_scene, &gate(&scene, Tolerance::Derived, Precision::CONFORMANT)] {
            let judgement = gate.judge(&right);
            if let Some(objection) = judgement.objection {
                let first = judgement
                    .significant
                    .first()
                    .map(|&(pixel, range)| (pixel, right[pixel], range));
                self.false_alarms.push(format!(
                    "seed {seed}, {gate}: {objection}; {first:?}, {:?}",
                    judgement.bias
                ));
            }
        }
        let brighter = Picture::from_fn(scene.size, |pixel| match gate_of_scene.picture()[pixel] {
            [red, green, blue, 255] => {
                [red.saturating_add(1), green.saturating_add(1), blue.saturating_add(1), 255]
            }
            background => background,
        });
        self.biases_caught += usize::from(gate_of_scene.judge(&brighter).objection.is_some());

        let faults = gate_of_scene.detectability(|_| true);
        let mut with = |fault: &Fault| match fault.edit {
            Edit::Scene(edit) => draw(gpu, &edited(&scene, edit), &Program::Float),
            Edit::Picture(fault) => spoiled(&right, fault),
        };
        for detected in &faults.detected {
            self.negative(seed, &gate_of_scene, detected, &with(&detected.fault));
        }
        for fault in &faults.faint {
            self.faint += 1;
            self.faint_rejected +=
                usize::from(gate_of_scene.judge(&with(fault)).objection.is_some());
        }
        if scene.arithmetic == Arithmetic::Classic && scene.geometry.mesh().is_none() {
            self.twin(seed, &scene, gpu);
        }
    }

    fn negative(
        &mut self,
        seed: u64,
        gate: &Gate,
        DetectedFault { fault, site }: &DetectedFault<Fault, Pixel>,
        faulty: &Picture,
    ) {
        self.negatives += 1;
        let judgement = gate.judge(faulty);
        if judgement.objection.is_none() || !gate.rejects(faulty, *site) {
            return self.escaped.push(format!("seed {seed}: {}", fault.name));
        }
        let diagnosis = gate.diagnose(faulty, &judgement);
        match diagnosis
            .iter()
            .position(|named| named.fault == fault.name && named.together_with.is_none())
        {
            Some(0) => self.named_first += 1,
            Some(place) if diagnosis[place].mae_after == diagnosis[0].mae_after => {
                self.named_among_equals += 1;
            }
            _ => {
                let names: Vec<_> = diagnosis.iter().map(|named| &named.fault).collect();
                self.misnamed.push(format!("seed {seed}: {} as {names:?}", fault.name));
            }
        }
    }

    fn twin(&mut self, seed: u64, scene: &Scene, gpu: &mut Gpu) {
        let faults = Fault::all(scene).into_iter().filter_map(|fault| match fault.edit {
            Edit::Scene(edit) if !fault.is_rare => Some((fault.name, edited(scene, edit))),
            _ => None,
        });
        for (name, scene) in [("no fault", scene.clone())].into_iter().chain(faults) {
            self.twin_pictures += 1;
            if draw(gpu, &scene, &Program::Integer) != render(&scene) {
                self.twin_mismatches.push(format!("seed {seed}: {name}"));
            }
        }
    }
}

fn draw(gpu: &mut Gpu, scene: &Scene, program: &Program) -> Picture {
    gpu.draw(scene, program).unwrap().picture
}

fn edited(scene: &Scene, edit: fn(&mut Scene)) -> Scene {
    let mut scene = scene.clone();
    edit(&mut scene);
    scene
}

/// A classic scene that lies far from floats, and reads a normal map without blending.
const RARE_SEED: u64 = 30;

fn seeds() -> Vec<u64> {
    let Ok(given) = std::env::var("LANTERN_RANDOM_SEEDS") else {
        return (0..16).chain([RARE_SEED]).collect();
    };
    let (start, end) = given.split_once("..").expect("a range such as 0..200");
    (start.parse().unwrap()..end.parse().unwrap()).collect()
}

#[test]
fn random_scenes_are_judged_rightly_on_every_adapter() {
    let found: Vec<_> =
        lantern_drivers::sources().iter().flat_map(|source| source.open().unwrap()).collect();
    let described: Vec<_> = found.iter().map(|(adapter, _)| adapter.clone()).collect();
    let selectors: Vec<_> = std::env::var("LANTERN_ADAPTER").into_iter().collect();
    let chosen =
        lantern_drivers::select(&described, &selectors).unwrap_or_else(|error| panic!("{error}"));

    let mut tallies = Vec::new();
    for (adapter, handle) in found.iter().filter(|(adapter, _)| chosen.contains(adapter)) {
        let (mut gpu, mut tally) = (Gpu::new(handle).unwrap(), Tally::default());
        seeds().into_iter().for_each(|seed| tally.case(seed, &mut gpu));
        println!("{}: {tally:#?}", adapter.id);
        tallies.push(tally);
    }
    for tally in tallies {
        assert_eq!(tally.false_alarms, [""; 0]);
        assert_eq!(tally.escaped, [""; 0]);
        assert_eq!(tally.twin_mismatches, [""; 0]);
        assert!(
            tally.negatives >= 5 * tally.cases && tally.twin_pictures > 0,
            "too little was tried"
        );
        let changing = tally.negatives + tally.faint;
        assert!((tally.negatives + tally.faint_rejected) * 100 >= changing * 90, "{tally:#?}");
        assert!(tally.named_first * 100 >= tally.negatives * 95, "{tally:#?}");
    }
}
