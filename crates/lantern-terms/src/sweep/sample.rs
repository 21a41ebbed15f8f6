//! The sweep of the `sample` term: the case's own maps, against all that a legal sampler may give.

use itertools::iproduct;
use lantern_core::{
    Fragment, Geometry, Map, Material, Mesh, MipRule, Pass, Pattern, Picture, Q16, Q30, Reference,
    Scene, Size, Slot, Subpixel, Texture, Triangle, UvTransform, Vertex,
};
use lantern_scene::{Fault, Precision, texel_bounds};
use lantern_verdict::{Bound, Error, Margin};
use naga::{Expression, SampleLevel};

use super::describe::{ratio, whereabouts};
use super::formula::UNSEEN;
use super::function::Arguments;
use super::plot::Plot;
use super::swept::Swept;
use super::{Bench, Domain, Sweep};

/// Points along each side of a window.
const SIDE: u32 = 16;
/// Some adapters misread a level that varies among this many neighbouring calls.
const ALIKE: usize = 128;
const MAX_MAPS: usize = 4;
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

/// A grid of points in one map at one lod: a small scene, in which each pixel is one input.
struct Window {
    scene: Scene,
    lod: f64,
    /// Those in the domain.
    fragments: Vec<Fragment>,
    inputs: Vec<Arguments>,
}

impl Window {
    fn new(
        map: &Map,
        lod: f64,
        size: Size,
        first: [f64; 2],
        step: [f64; 2],
        domain: &Domain,
    ) -> Self {
        let (lod, sides) = (Q16::from_num(lod), [size.width, size.height].map(f64::from));
        let extent = [0, 1].map(|axis| Q16::from_num(step[axis] * sides[axis]));
        let corner = [0, 1].map(|axis| Q16::from_num(first[axis] - step[axis] / 2.0));
        let transform = UvTransform::scale_offset(extent, corner);
        let map = Map { lod: Some(lod), transform, uv_set: 0, ..map.clone() };
        // In a model, against a cutoff of 0, a fragment's presence is its alpha.
        let material = Material { alpha_cutoff: Some(Q16::ZERO), ..Material::default() };
        let material = material.with_map(Slot::BaseColor, map);
        let points = (0..size.area()).map(|at| size.pixel_at(at)).filter_map(|pixel| {
            let [u, v] = [(0, pixel.x), (1, pixel.y)].map(|(axis, at)| {
                let share = (f64::from(at) + 0.5) / sides[axis];
                corner[axis].to_num::<f64>() + extent[axis].to_num::<f64>() * share
            });
            let input = vec![u as f32, v as f32, lod.to_num()];
            (domain.uv.contains(u) && domain.uv.contains(v))
                .then(|| (Fragment::new(pixel, 0), input))
        });
        let count = points.clone().count().next_multiple_of(ALIKE);
        let (fragments, inputs) = points.cycle().take(count).unzip();
        let scene = Scene::new(size, Pass::Filter, backdrop(size), material);
        Self { scene, lod: lod.to_num(), fragments, inputs }
    }

    /// What a legal sampler may give at some of its fragments, with `fault` if there is one.
    fn bounds(&self, reads: Reads, fragments: &[Fragment], fault: Option<&Fault>) -> Vec<Bound> {
        let at = |lod_error: f64| {
            let reference = Reference::new(self.scene.clone()).edited(|scene| {
                fault.inspect(|fault| fault.edit_scene(scene));
                scene.conventions.lod_bias += Q30::from_num(lod_error);
            });
            texel_bounds(&reference, reads.precision.with_exact_positions(), fragments)
        };
        let (mut bounds, error) = (at(0.0), reads.precision.sampler.lod.error(2));
        // Between two levels a value moves one way, so its extremes are at the ends or on a level.
        let levels = (self.lod + error.low).ceil() as i32..=(self.lod + error.high).floor() as i32;
        let on_levels = levels.map(|level| f64::from(level) - self.lod).filter(|&it| it != 0.0);
        let errors = on_levels.chain([error.low, error.high]);
        for varied in errors.filter(|_| reads.takes_lod_from_gradients).map(at) {
            for (bound, varied) in bounds.iter_mut().zip(varied) {
                (bound.low, bound.high) = (bound.low.min(varied.low), bound.high.max(varied.high));
            }
        }
        let unseen = Margin { absolute: UNSEEN, relative: 0.0 };
        bounds.into_iter().map(|it| it.widened(unseen)).collect()
    }
}

/// How a function reads its map.
#[derive(Clone, Copy)]
struct Reads {
    precision: Precision,
    takes_lod_from_gradients: bool,
}

impl Reads {
    fn of(bench: &Bench) -> Self {
        let functions = bench.case.function.shader.module.functions.iter();
        let takes_lod_from_gradients = functions.flat_map(|(_, it)| it.expressions.iter()).any(|(_, it)| {
            matches!(it, Expression::ImageSample { level, .. } if !matches!(level, SampleLevel::Zero | SampleLevel::Exact(_)))
        });
        Self { precision: bench.scene.precision, takes_lod_from_gradients }
    }
}

/// One triangle over the whole picture, with uv from 0 to 1 across that.
fn backdrop(size: Size) -> Geometry {
    let vertex = |[u, v]: [u32; 2]| {
        let position = [u * size.width, v * size.height].map(Subpixel::from_num);
        Vertex::new(position, Q16::ONE, [u, v].map(Q16::from_num))
    };
    let vertices = [[0, 0], [2, 0], [0, 2]].map(vertex).into();
    let triangles = vec![Triangle { corners: [0, 1, 2], material: 0 }];
    Geometry::Model(Mesh { vertices, triangles, snapped: false }.into())
}

pub(super) fn sweep(mut bench: Bench) -> Result<Vec<Sweep>, Error> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for map in maps(&bench.scene.scene) {
        if sweeps.iter().all(Sweep::passed) {
            bench.function = bench.function.reading(&map);
            sweeps.push(sweep_map(&bench, &map)?);
        }
    }
    Ok(sweeps)
}

fn sweep_map(bench: &Bench, map: &Map) -> Result<Sweep, Error> {
    let (domain, reads) = (&bench.case.domain, Reads::of(bench));
    let windows = covering(map, domain);
    let sources: Vec<_> =
        windows.iter().flat_map(|it| iproduct!([it], it.fragments.clone())).collect();
    let bounds = windows.iter().flat_map(|window| window.bounds(reads, &window.fragments, None));
    let mut sweep =
        bench.run(windows.iter().flat_map(|it| it.inputs.clone()).collect(), bounds.collect())?;
    let faulty = |fault: &Fault, at: &[usize]| {
        let by_window = at.chunk_by(|&a, &b| std::ptr::eq(sources[a].0, sources[b].0));
        let bounds = |at: &[usize]| {
            let fragments: Vec<_> = at.iter().map(|&input| sources[input].1).collect();
            sources[at[0]].0.bounds(reads, &fragments, Some(fault))
        };
        by_window.flat_map(bounds).collect()
    };
    bench.diagnose(&mut sweep, None, |swept, diagnosis| {
        let faults = Fault::of_scenes();
        let mut fitting = swept.fitting(&faults, faulty);
        fitting.retain(|fault| swept.follows(|at| faulty(fault, at)));
        diagnosis.blame(&fitting);
        diagnosis.causes.extend(fitting.is_empty().then(|| describe(swept)));
    });
    if let Some(index) = sweep.swept.worst() {
        let [u, v, lod] = [0, 1, 2].map(|at| f64::from(sweep.swept.arguments[index][at]));
        let step = texel_size(map, lod)[0].min(0.125) / 16.0;
        let row =
            Window::new(map, lod, Size::new(256, 1), [u - 128.0 * step, v], [step, 0.0], domain);
        let mut positions: Vec<_> = row.inputs.iter().map(|input| input[0].into()).collect();
        positions.truncate(positions.chunk_by(|a, b| a < b).next().map_or(0, <[f64]>::len));
        let title = format!("Sample at v = {v:.3} and lod {lod:.2}");
        let plot = Plot { title, x_label: "u", components: &CHANNELS, logarithmic: false };
        sweep.plot =
            bench.plot(&plot, &positions, &row.inputs, &row.bounds(reads, &row.fragments, None));
    }
    Ok(sweep)
}

/// Which channels are off, by how much, and where.
fn describe(swept: &Swept) -> String {
    let wrong = &swept.wrong;
    let channels = (0..4).filter(|&channel| wrong.iter().any(|site| site % 4 == channel));
    let channels: Vec<_> = channels.map(|channel| CHANNELS[channel]).collect();
    let which = match channels[..] {
        [only] => format!("In {only}, the"),
        [first, second] => format!("In {first} and {second}, the"),
        [first, second, third] => format!("In {first}, {second} and {third}, the"),
        _ => "The".into(),
    };
    let place = whereabouts(swept, &[("u", 0), ("v", 1), ("the lod", 2)]);
    format!("{which} value {}, {place}.", ratio(swept.ratios()))
}

/// One map for each way of sampling in the scene, with noise mixed into it.
fn maps(scene: &Scene) -> Vec<Map> {
    let manner = |map: &Map| (map.filter, map.wrap, map.color_space);
    let mut maps: Vec<Map> = Vec::new();
    for map in scene.maps() {
        if maps.len() < MAX_MAPS && maps.iter().all(|known| manner(known) != manner(map)) {
            maps.push(map.clone());
        }
    }
    maps.iter().map(noisy).collect()
}

/// A grey or symmetric map would hide an exchange of channels or of axes, and an opaque one a lost alpha.
fn noisy(map: &Map) -> Map {
    let given = &map.texture.levels()[0];
    let [colors, alphas] = [77, 78].map(|seed| Pattern::Noise { seed }.draw(given.size()));
    let texels = Picture::from_fn(given.size(), |at| {
        let [red, green, blue, _] = colors[at];
        let noise = [red, green, blue, alphas[at][0]];
        std::array::from_fn(|channel| given[at][channel].midpoint(noise[channel]))
    });
    Map { texture: Texture::new(texels, MipRule::Area(map.color_space)), ..map.clone() }
}

fn covering(map: &Map, domain: &Domain) -> Vec<Window> {
    let levels = (0..=map.last_level()).flat_map(|level| [level as f64, level as f64 + 0.35]);
    let mut lods = domain.lod.points(&levels.chain([0.5, 0.75]).collect::<Vec<_>>());
    lods.retain(|&lod| lod <= map.last_level() as f64);
    let mut windows = Vec::new();
    for lod in lods {
        let fine = texel_size(map, lod).map(|texel| texel * 0.3);
        let astride = |border: f64| (fine.map(|step| border - step * f64::from(SIDE / 2)), fine);
        let whole_domain =
            ([domain.uv.at(0.013); 2], [(domain.uv.high - domain.uv.low) * 0.0647; 2]);
        let (quarters, inside) = (([-2.0; 2], [0.25; 2]), ([0.031, 0.017], [0.0617, 0.0631]));
        let grids = [inside, astride(0.0), astride(1.0), quarters, whole_domain];
        let size = Size::new(SIDE, SIDE);
        windows.extend(grids.map(|(first, step)| Window::new(map, lod, size, first, step, domain)));
    }
    windows
}

/// In units of uv, at the finer of a lod's two levels.
fn texel_size(map: &Map, lod: f64) -> [f64; 2] {
    let size = map.texture.levels()[lod as usize].size();
    [size.width, size.height].map(|side| 1.0 / f64::from(side))
}
