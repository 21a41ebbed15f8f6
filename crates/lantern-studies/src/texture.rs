//! Perspective against affine interpolation, and the flicker that a mip level removes.

use lantern_core::{
    Filter, Frame, Geometry, Interpolation, Map, MipRule, Pattern, Picture, Q16, UvTransform,
    render,
};
use serde::Serialize;

use crate::pictures::{classic_map, compare, filter_scene, png, quad, rgb, rgb_sha256};
use crate::{Outcome, json};

/// A wall whose right edge is four times as far away as its left.
const WALL: [[i16; 5]; 4] =
    [[30, 40, 1, 0, 0], [226, 90, 4, 1, 0], [226, 166, 4, 1, 1], [30, 216, 1, 0, 1]];

#[derive(Serialize)]
struct Figures {
    covered_pixels: u64,
    correct_sha256: String,
    affine_differing_pixels: u64,
    affine_mae: f64,
    energy0: f64,
    energy1: f64,
    level1_uniform: bool,
}

pub(crate) fn run() -> Outcome {
    let [card, checker, fine_checker] =
        [Pattern::Card, Pattern::Checker { cell: 8 }, Pattern::Checker { cell: 1 }]
            .map(|pattern| pattern.draw(pattern.default_size()));
    let [correct, affine] = [Interpolation::Perspective, Interpolation::Affine].map(|blend| {
        let mut scene = filter_scene(256, quad(WALL), classic_map(&checker, Filter::Nearest));
        scene.conventions.interpolation = blend;
        render(&scene)
    });
    let level1 = MipRule::DropOdd.halve(&fine_checker);
    let [mip0, mip1] = [&fine_checker, &level1].map(minified);

    let metrics = compare(&correct, &affine);
    let figures = Figures {
        covered_pixels: metrics.drawn_pixels,
        correct_sha256: rgb_sha256(&correct),
        affine_differing_pixels: metrics.differing_pixels,
        affine_mae: metrics.mae,
        energy0: flicker_energy(&mip0),
        energy1: flicker_energy(&mip1),
        level1_uniform: level1.pixels().array_windows().all(|[a, b]| a == b),
    };
    let files = vec![
        png("card", &card),
        png("checker", &checker),
        png("affine", &affine),
        png("correct", &correct),
        png("diff", &difference(&correct, &affine)),
        png("mip0", &mip0),
        png("mip1", &mip1),
        json("texture", &figures),
    ];
    Outcome { summary: figures.summary(), files }
}

/// Five copies each way on a screen too small for them.
fn minified(level: &Picture) -> Picture {
    let transform = UvTransform::scale_offset([Q16::lit("5"); 2], [Q16::ZERO; 2]);
    let map = Map { transform, ..classic_map(level, Filter::Nearest) };
    render(&filter_scene(128, Geometry::Screen(Frame::default()), map))
}

/// The mean absolute channel difference between horizontal neighbours.
fn flicker_energy(picture: &Picture) -> f64 {
    let channels = rgb(picture);
    let rows = channels.chunks(3 * picture.size().width as usize);
    let steps = rows.flat_map(|row| row.iter().zip(&row[3..])).map(|(a, &b)| a.abs_diff(b));
    steps.clone().map(f64::from).sum::<f64>() / steps.count() as f64
}

/// Three times as bright as it is, so that it can be seen.
fn difference(a: &Picture, b: &Picture) -> Picture {
    Picture::from_fn(a.size(), |pixel| {
        std::array::from_fn(|channel| {
            a[pixel][channel].abs_diff(b[pixel][channel]).saturating_mul(3)
        })
    })
}

impl Figures {
    fn summary(&self) -> String {
        let Self { covered_pixels, affine_differing_pixels, affine_mae, energy0, energy1, .. } =
            self;
        format!(
            "The quad covers {covered_pixels} pixels. Affine interpolation changes \
             {affine_differing_pixels} of them (MAE {affine_mae:.1}).\n\
             Flicker energy is {energy0:.4} at level 0 and {energy1:.4} at level 1."
        )
    }
}
