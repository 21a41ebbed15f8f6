//! The six filters on a ground plane that recedes from the camera.

use lantern_core::{
    Filter, Frame, Geometry, MipRule, Pattern, Picture, Pixel, Q30, Reference, Scene, Size,
    Texture, render,
};
use serde::Serialize;

use crate::pictures::{classic_map, compare, filter_scene, png, quad, rgb, rgb_sha256};
use crate::{File, Outcome, json};

const SIDE: u32 = 256;
/// Its far edge is 16 times as far away as its near one, so it passes through most of a chain.
const GROUND: [[i16; 5]; 4] =
    [[112, 40, 16, 0, 0], [144, 40, 16, 4, 0], [384, 256, 1, 4, 8], [-128, 256, 1, 0, 8]];
/// Samples along each side of a pixel in the supersampled picture.
const SAMPLES: u32 = 4;
/// Odd at several levels, where the two rules part ways.
const ODD_SIZE: Size = Size::new(13, 7);

#[derive(Serialize)]
struct Figures {
    covered_pixels: usize,
    /// How many pixels chose each level under `nearest-mip`, from level 0 up.
    pixels_per_level: Vec<usize>,
    patterns: [PatternFigures; 2],
}

#[derive(Serialize)]
struct PatternFigures {
    pattern: &'static str,
    levels: Vec<Level>,
    odd_levels_dropped: Vec<Level>,
    odd_levels_clamped: Vec<Level>,
    filters: [FilterFigures; Filter::NAMED.len()],
    /// Of trilinear one level too coarse, against trilinear.
    negative_mae: f64,
    bilinear_equals_nearest_at_centres: bool,
}

#[derive(Serialize)]
struct Level {
    size: [u32; 2],
    mean: f64,
    sha256: String,
}

#[derive(Serialize)]
struct FilterFigures {
    filter: &'static str,
    sha256: String,
    /// Against the supersampled picture.
    mae: f64,
}

pub(crate) fn run() -> Outcome {
    let mut files = Vec::new();
    let patterns = [("noise", Pattern::Noise { seed: 0 }), ("coordinates", Pattern::Coordinates)]
        .map(|(name, pattern)| examine(name, pattern, &mut files));
    let pixels_per_level = pixels_per_level(Pattern::Coordinates);
    let figures =
        Figures { covered_pixels: pixels_per_level.iter().sum(), pixels_per_level, patterns };
    files.push(json("filtering", &figures));
    Outcome { summary: figures.summary(), files }
}

fn examine(name: &'static str, pattern: Pattern, files: &mut Vec<File>) -> PatternFigures {
    let texels = pattern.draw(pattern.default_size());
    let mut keep = |suffix: &str, picture: Picture| {
        files.push(png(&format!("{name}-{suffix}"), &picture));
        picture
    };
    let ideal = keep("supersampled", supersampled(&texels));
    let filters = Filter::NAMED.map(|(filter_name, filter)| {
        let picture = keep(filter_name, render(&ground(&texels, filter, 1)));
        let mae = compare(&ideal, &picture).mae;
        FilterFigures { filter: filter_name, sha256: rgb_sha256(&picture), mae }
    });

    let right = Reference::new(ground(&texels, Filter::Trilinear, 1));
    let wrong =
        keep("negative", right.edited(|scene| scene.conventions.lod_bias = Q30::ONE).render());
    let [nearest, bilinear] = [Filter::Nearest, Filter::Bilinear].map(|filter| {
        let screen = Geometry::Screen(Frame::default());
        render(&filter_scene(texels.size().width, screen, classic_map(&texels, filter)))
    });
    PatternFigures {
        pattern: name,
        levels: chain(texels, MipRule::DropOdd),
        odd_levels_dropped: chain(pattern.draw(ODD_SIZE), MipRule::DropOdd),
        odd_levels_clamped: chain(pattern.draw(ODD_SIZE), MipRule::ClampOdd),
        filters,
        negative_mae: compare(&right.render(), &wrong).mae,
        bilinear_equals_nearest_at_centres: nearest == bilinear,
    }
}

/// The ground plane, with `zoom` times as many pixels each way.
fn ground(texels: &Picture, filter: Filter, zoom: u32) -> Scene {
    let corners = GROUND.map(|[x, y, w, u, v]| [x * zoom as i16, y * zoom as i16, w, u, v]);
    filter_scene(SIDE * zoom, quad(corners), classic_map(texels, filter))
}

/// The mean of bilinear samples of level 0, spread evenly over each pixel.
fn supersampled(texels: &Picture) -> Picture {
    let (large, count) = (render(&ground(texels, Filter::Bilinear, SAMPLES)), SAMPLES * SAMPLES);
    Picture::from_fn(Size::new(SIDE, SIDE), |Pixel { x, y }| {
        let sample =
            |i| large[Pixel { x: x * SAMPLES + i % SAMPLES, y: y * SAMPLES + i / SAMPLES }];
        std::array::from_fn(|channel| {
            let sum: u32 = (0..count).map(|i| u32::from(sample(i)[channel])).sum();
            ((sum + count / 2) / count) as u8
        })
    })
}

fn chain(base: Picture, rule: MipRule) -> Vec<Level> {
    let describe = |level: &Picture| {
        let (Size { width, height }, codes) = (level.size(), rgb(level));
        let mean = codes.iter().copied().map(f64::from).sum::<f64>() / codes.len() as f64;
        Level { size: [width, height], mean, sha256: rgb_sha256(level) }
    };
    Texture::new(base, rule).levels().iter().map(|level| describe(level)).collect()
}

fn pixels_per_level(pattern: Pattern) -> Vec<usize> {
    let texels = pattern.draw(pattern.default_size());
    let reference = Reference::new(ground(&texels, Filter::NearestMip, 1));
    let (size, mut counts) = (reference.scene().size, Vec::new());
    for (_, trace) in (0..size.area()).filter_map(|index| reference.trace(size.pixel_at(index))) {
        let level = trace.maps[0].taps[0].level;
        counts.resize(counts.len().max(level + 1), 0);
        counts[level] += 1;
    }
    counts
}

impl Figures {
    fn summary(&self) -> String {
        let Self { covered_pixels, pixels_per_level, patterns: [left, right] } = self;
        let row = |label: &str, a: f64, b: f64| format!("{label:<40}{a:>7.2}{b:>13.2}");
        let mut lines = vec![
            format!("The plane covers {covered_pixels} pixels; by level, {pixels_per_level:?}."),
            format!(
                "{:<40}{:>7}{:>13}",
                "MAE against 4×4 samples a pixel", left.pattern, right.pattern
            ),
        ];
        let filters = left.filters.iter().zip(&right.filters);
        lines.extend(filters.map(|(a, b)| row(&format!("  {}", a.filter), a.mae, b.mae)));
        lines.push(row("MAE of trilinear one level off", left.negative_mae, right.negative_mae));
        lines.join("\n")
    }
}
