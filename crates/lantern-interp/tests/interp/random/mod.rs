//! No correct way to run a random program may leave its bounds.
//!
//! `LANTERN_RANDOM_PROGRAMS` sets how many are tried.

mod adapters;
mod formulas;
mod generator;

use lantern_interp::{Bounded, Bounds, Class, Resource};
use lantern_sampling::{Dimension, Filter, Format, Sampler, Texture, Wrap};
use rayon::prelude::*;

use self::generator::{DATA, Recipe, SIDE, WORKGROUPS};
use crate::support::{Case, noise, share};

/// Programs that need a rare rule: a regrouped sum, a signed zero, a huge level, two equal formulas.
const RARE: [u64; 24] = [
    274, 675, 1706, 2386, 3003, 3338, 4652, 5020, 5237, 5432, 5508, 5525, 5538, 6162, 6698, 6730,
    6941, 7127, 7317, 7671, 8410, 8980, 9090, 9219,
];
/// And an f16 sum that is exact in any order until its last term.
const RARE_SUMS: [u64; 2] = [4279, 6286];

fn programs(usual: u64) -> Vec<Recipe> {
    let count =
        std::env::var("LANTERN_RANDOM_PROGRAMS").map_or(usual, |count| count.parse().unwrap());
    let rare = RARE.map(|seed| Recipe { has_spread_sums: false, ..Recipe::new(seed) });
    (0..count).chain(RARE_SUMS).map(Recipe::new).chain(rare).collect()
}

/// A quarter of the data are small whole numbers and halves, which meet every tie and edge.
fn case(recipe: Recipe, excess: Option<f64>) -> Case {
    let mut data = noise(recipe.seed, DATA, -2.0, 2.0);
    data[..DATA / 4].iter_mut().for_each(|value| *value = (*value * 2.0).round() / 2.0);
    let case = Case::new(&recipe.source(excess)).buffer("data", &data);
    if recipe.is_compute {
        return case.dispatch(WORKGROUPS, 8).buffer("out", &[0.0; DATA]);
    }
    let texels = noise(recipe.seed, 256 * 5, 0.0, 1.0);
    let image =
        Texture::from_fn(Dimension::D2, Format::Rgba8Unorm, [16, 16, 1], 5, |[x, y, _], level| {
            [texels[(level * 256 + y * 16 + x) as usize], f64::from(x << level) / 16.0, 0.0, 1.0]
        });
    let sampler = Resource::Sampler(Sampler::new(Filter::Linear, Wrap::Repeat));
    case.draw(SIDE, Format::Rgba32Float).texture("image", image).bind("linear", sampler)
}

fn escape(bounds: &Bounds, values: &[f64]) -> Option<String> {
    let (index, value) =
        values.iter().enumerate().find(|&(at, &it)| !bounds.ranges[0].allows(at, it))?;
    let plain = bounds.values.outputs[0].values.at(index);
    Some(format!("value {index} is {value}, not {plain} in {:?}", bounds.ranges[0].bound(index)))
}

#[test]
fn no_run_with_legal_errors_escapes() {
    let recipes = programs(400);
    let count = recipes.len();
    let judge = |recipe: Recipe| {
        let bounds = case(recipe, None).bounds();
        if let Some(escape) = escape(&bounds, &case(recipe, Some(1.0)).values()) {
            panic!("{recipe:?}: {escape}\n{}", recipe.source(None));
        }
        share(&bounds, Class::Narrow)
    };
    let narrow = recipes.into_par_iter().map(judge).sum::<f64>() / count as f64;
    println!("{count} programs, {:.1}% of their values narrow", 100.0 * narrow);
    assert!(narrow > 0.85, "{narrow}");
}

#[test]
fn runs_with_errors_past_the_legal_do_escape() {
    let escapes = |&recipe: &Recipe| {
        escape(&case(recipe, None).bounds(), &case(recipe, Some(4.0)).values()).is_some()
    };
    let caught = (0..100).into_par_iter().map(Recipe::new).filter(escapes).count();
    assert!(caught > 50, "{caught}");
}
