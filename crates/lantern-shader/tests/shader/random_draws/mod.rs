//! No value of a random draw may leave its range on a correct adapter.
//!
//! `LANTERN_RANDOM_PROGRAMS` sets how many are tried, and `LANTERN_FIRST_SEED` where they begin.

mod geometry;
mod scene;

use std::collections::BTreeMap;

use lantern_interp::{Bounded, Bounds, Class, Options};
use lantern_sampling::Compare;
use lantern_shader::Topology;
use rayon::prelude::*;

use self::geometry::Shape;
use self::scene::{Fault, Scene};
use crate::adapters;

/// Draws that need a rare rule.
const RARE: [u64; 5] = [66, 752, 1383, 11_312, 11_490];

fn seeds() -> Vec<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let first = number("LANTERN_FIRST_SEED", 0);
    (first..first + number("LANTERN_RANDOM_PROGRAMS", 120)).chain(RARE).collect()
}

fn bounds(scene: &Scene) -> Bounds {
    scene.launch(None).bounds(&Options { is_exhaustive: true, ..Options::default() }).unwrap()
}

/// For each adapter that is fit to draw it, its first value outside `bounds`.
fn escapes(scene: &Scene, fault: Option<Fault>, bounds: &Bounds) -> Vec<(String, Option<String>)> {
    let first = |(id, outputs): (String, adapters::Outputs)| {
        outputs.iter().zip(&bounds.ranges).enumerate().find_map(|(output, (values, ranges))| {
            let at = (0..values.len()).find(|&at| !ranges.allows(at, values[at]))?;
            let (value, bound) = (values[at], ranges.bound(at));
            Some(format!("{id} has {value} at {at} of output {output}, outside {bound:?}"))
        })
    };
    let launch = scene.launch(fault);
    let all = adapters::run_on(&launch, bounds, |id| launch.defect_of(id).is_none());
    all.unwrap().into_iter().map(|it| (it.0.clone(), first(it))).collect()
}

/// Of the values that a GPU may draw.
fn classes(bounds: &Bounds) -> impl Iterator<Item = Class> {
    let all = bounds.ranges.iter().flat_map(|it| (0..it.count()).map(|at| it.bound(at).class));
    all.filter(|&class| class != Class::Untouched)
}

#[test]
fn no_adapter_escapes() {
    let (seeds, mut failures) = (seeds(), Vec::new());
    let (mut runs, mut covered, mut narrow) = (BTreeMap::<String, usize>::new(), 0, 0);
    for &seed in &seeds {
        let scene = Scene::new(seed);
        let bounds = bounds(&scene);
        let escapes = escapes(&scene, None, &bounds);
        escapes.iter().for_each(|(id, _)| *runs.entry(id.clone()).or_default() += 1);
        covered += classes(&bounds).count();
        narrow += classes(&bounds).filter(|&class| class == Class::Narrow).count();
        failures.extend(
            escapes.into_iter().filter_map(|it| it.1).map(|it| format!("seed {seed}: {it}")),
        );
    }
    let (draws, narrow) = (seeds.len(), narrow as f64 / covered as f64);
    println!("{draws} draws, {:.1}% of the covered values narrow, run on {runs:?}", 100.0 * narrow);
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(2 * runs.values().sum::<usize>() > draws, "only {runs:?}");
    // Ranges that allowed anything would pass too. Over thousands of draws it is 0.71, and a hundred stray from that.
    assert!(narrow > 0.6, "{narrow}");
}

/// The share of the runs in which a fault is seen, among the first scenes that may show it.
fn caught_share(fault: Fault, may_show: fn(&Scene) -> bool) -> f64 {
    let is_drawn = |scene: &Scene| {
        scene.state.depth.is_none_or(|it| !matches!(it.compare, Compare::Never | Compare::Equal))
    };
    let scenes: Vec<_> = (0..).map(Scene::new).filter(is_drawn).filter(may_show).take(20).collect();
    let runs: Vec<_> =
        scenes.par_iter().flat_map(|it| escapes(it, Some(fault), &bounds(it))).collect();
    let share = runs.iter().filter(|it| it.1.is_some()).count() as f64 / runs.len() as f64;
    println!("{fault:?} escapes in {:.0}% of {} runs", 100.0 * share, runs.len());
    share
}

#[test]
fn interpolation_without_perspective_does_escape() {
    let share = caught_share(Fault::NoPerspective, |scene| {
        scene.shows_perspective()
            && scene.geometry.topology != Topology::PointList
            && scene.geometry.shape != Shape::Tiny
    });
    assert!(share > 0.7, "{share}");
}

#[test]
fn a_shift_of_half_a_pixel_does_escape() {
    let share = caught_share(Fault::HalfAPixelOff, |_| true);
    assert!(share > 0.7, "{share}");
}
