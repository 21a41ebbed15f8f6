//! The sweep of the `sample` term: the case's own maps, against all that a legal sampler may give.

use lantern_core::{
    Drift, Filter, Fragment, Geometry, LodError, Map, Material, Mesh, MipRule, Pass, Pattern,
    Picture, Q16, Q30, Reference, Scene, Size, Slot, SrgbDecode, Subpixel, Texture, Triangle,
    UvTransform, Variation, Vertex, Wrap,
};
use lantern_gpu::{Error, Term};

use super::bench::Bench;
use super::plot::Plot;
use super::trial::{Band, Trial, UNSEEN, explained, worst};
use super::{Domain, Sweep};

/// Vulkan asks for only 4 bits of a position within a texel, and of a lod.
const FOUR_BITS: Q30 = Q30::lit("0.0625");
/// Hardware has been seen to blend two levels by 0.606 where 0.5 is due.
const BLEND_ERROR: Q30 = Q30::lit("0.11");
/// A filter that keeps 8 bits between its steps is this many codes off.
const CODE_ERROR: i64 = 2;
/// Points along each side of a window.
const SIDE: u32 = 16;
const MAX_MAPS: usize = 4;

/// A grid of points in one map at one lod: a small scene, in which each pixel is one input.
///
/// The adapter takes one at a time, since some misread a level that varies between pixels.
struct Window {
    scene: Scene,
    /// Those in the domain.
    fragments: Vec<Fragment>,
    /// u, v and lod.
    inputs: Vec<Vec<f32>>,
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
        let points = (0..size.area()).map(|index| size.pixel_at(index)).filter_map(|pixel| {
            let [u, v] = [(0, pixel.x), (1, pixel.y)].map(|(axis, at)| {
                let share = (f64::from(at) + 0.5) / sides[axis];
                corner[axis].to_num::<f64>() + extent[axis].to_num::<f64>() * share
            });
            let input = vec![u as f32, v as f32, lod.to_num()];
            (domain.uv.contains(u) && domain.uv.contains(v))
                .then(|| (Fragment::new(pixel, 0), input))
        });
        let (fragments, inputs) = points.unzip();
        Self { scene: Scene::new(size, Pass::Filter, backdrop(size), material), fragments, inputs }
    }

    fn run(&self, bench: &mut Bench) -> Result<Vec<Trial>, Error> {
        bench.run(&self.scene, self.inputs.clone(), self.allowed(&|_| ()))
    }

    fn allowed(&self, edit: &dyn Fn(&mut Scene)) -> Vec<Vec<Band>> {
        let reference = Reference::new(self.scene.clone()).edited(edit);
        let texels = |variation: &Variation| {
            reference.shade(&self.fragments, variation).into_iter().map(|shaded| {
                let [red, green, blue] = shaded.color.map(|code| code.to_num::<f64>() / 255.0);
                [red, green, blue, shaded.presence.to_num()]
            })
        };
        let exact = |texel: [f64; 4]| texel.map(|value| Band::around(value, UNSEEN)).into();
        let mut allowed: Vec<Vec<Band>> = texels(&Variation::NONE).map(exact).collect();
        for variation in legal_variations() {
            for (band, value) in allowed.iter_mut().flatten().zip(texels(&variation).flatten()) {
                (band.low, band.high) =
                    (band.low.min(value - UNSEEN), band.high.max(value + UNSEEN));
            }
        }
        allowed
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

/// The corners of a sampler's freedom, and the kinks between them.
fn legal_variations() -> impl Iterator<Item = Variation> {
    (0..3 * 3 * 3 * 2 * 2).map(|index: i64| {
        let [along_u, along_v, along_lod] =
            [1, 3, 9].map(|place| Q30::from_num(index / place % 3 - 1));
        let [stop_at_kinks, brighter] = [27, 54].map(|place| index / place % 2 == 1);
        let codes = Q30::from_num(if brighter { CODE_ERROR } else { -CODE_ERROR });
        let Variation { drift, lod, .. } = Variation::NONE;
        Variation {
            drift: Drift { direction: [along_u, along_v], texels: FOUR_BITS, ..drift },
            lod: LodError { direction: along_lod, rounding: FOUR_BITS, blend: BLEND_ERROR, ..lod },
            stop_at_kinks,
            texel_error: [[codes; 4]; Slot::ALL.len()],
            ..Variation::NONE
        }
    })
}

pub(super) fn sweep(bench: &mut Bench, scene: &Scene, domain: &Domain) -> Result<Sweep, Error> {
    let windows: Vec<_> = maps(scene).iter().flat_map(|map| covering(map, domain)).collect();
    let (mut trials, mut sources) = (Vec::new(), Vec::new());
    for window in &windows {
        trials.extend(window.run(bench)?);
        sources.resize(trials.len(), window);
    }
    let mut sweep = Sweep::of(Term::Sample, &trials, Vec::new, || cause(&windows, &trials));
    if let Some(index) = worst(&trials) {
        let [u, v, lod] = [0, 1, 2].map(|at| f64::from(trials[index].arguments[at]));
        for map in sources[index].scene.maps() {
            let step = texel_size(map, lod)[0].min(0.125) / 16.0;
            let (size, first) = (Size::new(256, 1), [u - 128.0 * step, v]);
            let row = Window::new(map, lod, size, first, [step, 0.0], domain);
            let positions: Vec<_> = row.inputs.iter().map(|input| input[0].into()).collect();
            let plot = Plot {
                title: format!("Sample at v = {v:.3} and lod {lod:.2}"),
                x_label: "u",
                components: &["red", "green", "blue", "alpha"],
                logarithmic: false,
            };
            sweep.plot = plot.draw(&positions, &row.run(bench)?);
        }
    }
    Ok(sweep)
}

/// One map for each way of sampling in the scene, with noise mixed into its colours.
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

/// A grey or symmetric map would hide an exchange of channels or of axes.
fn noisy(map: &Map) -> Map {
    let given = &map.texture.levels()[0];
    let noise = Pattern::Noise { seed: 77 }.draw(given.size());
    let texels = Picture::from_fn(given.size(), |at| {
        let [red, green, blue] = [0, 1, 2].map(|c| given[at][c].midpoint(noise[at][c]));
        [red, green, blue, given[at][3]]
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

fn cause(windows: &[Window], trials: &[Trial]) -> Option<String> {
    let fits = |edit: &dyn Fn(&mut Scene)| {
        let mut rest = trials;
        windows.iter().all(|window| {
            let own = rest.split_off(..window.inputs.len());
            own.is_some_and(|own| explained(own, window.allowed(edit)))
        })
    };
    type Edit = fn(&mut Scene);
    let edits: [(Edit, &str); 6] = [
        (|it| it.conventions.lod_bias = Q30::ONE, "It reads one level too coarse."),
        (|it| it.conventions.lod_bias = Q30::NEG_ONE, "It reads one level too fine."),
        (|it| it.conventions.lod_bias = Q30::lit("-16"), "It reads level 0 at every lod."),
        (
            |it| it.conventions.texel_centre = Q30::ZERO,
            "It is half a texel off: u·n lacks its − ½.",
        ),
        (
            |it| it.conventions.truncate_indices = true,
            "Negative indices round toward zero, not down.",
        ),
        (
            |it| it.conventions.srgb_decode = SrgbDecode::AfterFiltering,
            "It filters sRGB codes, and decodes them afterwards.",
        ),
    ];
    let wrap = || {
        let wraps = |wrap| fits(&|scene| scene.maps_mut().for_each(|map| map.wrap = [wrap; 2]));
        let (name, _) = Wrap::NAMED.into_iter().find(|&(_, wrap)| wraps(wrap))?;
        Some(format!("It wraps by `{name}`, which is not the case's `wrap`."))
    };
    let filter = || {
        let set = |map: &mut Map, filter: Filter| {
            (map.filter, map.magnify_bilinear) = (filter, filter.is_bilinear());
        };
        let filters = |filter| fits(&|scene| scene.maps_mut().for_each(|map| set(map, filter)));
        let (name, _) = Filter::NAMED.into_iter().find(|&(_, filter)| filters(filter))?;
        Some(format!("It filters by `{name}`, which is not the case's `filter`."))
    };
    let convention = edits.into_iter().find(|(edit, _)| fits(edit));
    convention.map(|(_, cause)| cause.into()).or_else(wrap).or_else(filter)
}
