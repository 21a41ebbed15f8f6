//! Made-up floats, by what their names mean to a graphics programmer.

use std::f64::consts::{PI, TAU};

use super::matrices::{self, EYE, FAR, NEAR};
use super::name::Name;
use super::{Leaf, Setting, shortest};
use crate::Input;

/// A quantity: the words for it, the values that it usually has, and all that it may have.
struct Quantity(&'static str, [f64; 2], [f64; 2]);

const fn fixed(words: &'static str, value: f64) -> Quantity {
    Quantity(words, [value; 2], [value; 2])
}

const COLOR: &str = "color colour rgb rgba srgb albedo tint diffuse specular emissive ambient \
    radiance hdr linear background foreground hsv hsl col";
const DIRECTION: &str = "normal direction dir axis tangent bitangent forward up rd wi wo";
const POSITION: &str = "position pos point vertex center centre origin translation velocity vel";
const UV: &str = "uv st texcoord tex+coord texture+coord texture+coordinate point+coord";

/// The first that a name has counts.
const QUANTITIES: &[Quantity] = &[
    fixed("eps epsilon", 1e-5),
    fixed("delta+time dt time+step timestep time+delta", 0.016),
    fixed("rope+theta rope+base freq+base", 10_000.0),
    fixed("near", NEAR),
    fixed("far", FAR),
    fixed("gamma", 2.2),
    fixed("fov fovy", 0.9),
    Quantity("ior", [1.4, 1.6], [1.0, 2.5]),
    Quantity("min minimum low lower lo start begin inner", [0.1, 0.3], [0.0, 0.4]),
    Quantity("max maximum high upper hi end outer limit", [1.5, 2.5], [0.6, 4.0]),
    Quantity("roughness", [0.3, 0.6], [0.05, 1.0]),
    Quantity("f+dot fresnel reflectance", [0.04, 0.5], [0.0, 1.0]),
    Quantity(
        "dot ndotl ndotv ndoth vdoth ldoth nol nov noh voh loh cos cosine mu",
        [0.3, 0.9],
        [0.0, 1.0],
    ),
    Quantity("sin sine", [0.3, 0.9], [-1.0, 1.0]),
    Quantity("no+l no+v no+h vo+h lo+h ndot vdot ldot", [0.3, 0.9], [0.0, 1.0]),
    Quantity("time seconds elapsed", [1.0, 2.0], [0.0, 10.0]),
    Quantity("angle theta phi rotation radians phase yaw pitch", [0.3, 1.2], [-PI, PI]),
    Quantity("azimuth", [0.3, 1.2], [0.0, TAU]),
    Quantity("lod mip level", [0.0, 0.0], [0.0, 3.0]),
    Quantity("bias jitter", [0.01, 0.05], [-0.1, 0.1]),
    Quantity("offset shift", [0.05, 0.2], [-0.5, 0.5]),
    Quantity(
        "alpha opacity metallic metalness progress fraction amount blend mix coverage occlusion ao \
         probability prob threshold cutoff depth luminance luma hue saturation smoothness t",
        [0.3, 0.7],
        [0.0, 1.0],
    ),
    Quantity(
        "count number steps samples iterations octaves segments squares bars",
        [4.0, 4.0],
        [1.0, 8.0],
    ),
    Quantity("exponent power shininess frequency freq", [2.0, 4.0], [0.5, 8.0]),
    Quantity(
        "scale exposure intensity strength gain zoom contrast brightness temperature mass density \
         sigma variance var radius size length distance dist range width height thickness speed",
        [0.7, 1.4],
        [0.1, 2.0],
    ),
];

/// A network's activations are mostly near 1, and a few are this many times as large.
pub(super) const OUTLIERS: u32 = 20;

/// Whether `guess` is for signed data, of whose size nothing is known.
pub(super) fn is_unbounded(leaf: &Leaf, guess: &Input) -> bool {
    leaf.numbers.scalar.is_float()
        && match leaf.setting {
            Setting::Swept => *guess == Input::range(-2, 2),
            Setting::Element { .. } => leaf.length.is_some() && *guess == Input::range(-1, 1),
            _ => false,
        }
}

/// Values for a column of a matrix, which stays so near the identity that it has an inverse.
pub(super) fn near_axis(column: usize, leaf: &Leaf) -> Input {
    let end = |by: f64| {
        Input::numbers((0..leaf.numbers.rows).map(|row| f64::from(u8::from(row == column)) + by))
    };
    Input::table([("range", Input::List(vec![end(-0.125), end(0.125)]))])
}

pub(super) fn guess(leaf: &Leaf, size: [u32; 2]) -> Input {
    let Leaf { name, numbers, setting, .. } = leaf;
    if numbers.columns > 1 {
        return matrix(leaf);
    }
    let (rows, [width, height]) = (numbers.rows, size.map(f64::from));
    let cut = |values: [f64; 4]| vector(&values[..rows]);
    let between = |low, high| Input::table([("range", Input::List(vec![cut(low), cut(high)]))]);
    let is_single = *setting == Setting::Single;
    let is_size = name.has(
        "resolution res dimension dim extent screen+size viewport+size texture+size \
        tex+size image+size canvas+size window+size target+size output+size input+size frame+size",
    );

    if name.has("texel+size pixel+size texel+step")
        || (is_size && name.has("inv inverse rcp recip"))
    {
        cut([1.0 / width, 1.0 / height, width, height])
    } else if name.has("viewport") && rows == 4 && !is_size {
        cut([0.0, 0.0, width, height])
    } else if is_size || name.has("viewport") || (is_single && rows == 2 && name.is("screen")) {
        cut(if rows == 4 {
            [width, height, 1.0 / width, 1.0 / height]
        } else {
            [width, height, 1.0, 0.0]
        })
    } else if is_single && rows == 1 && (name.is("width height") || name.has(SIDES)) {
        Input::from(if name.has("width") { width } else { height })
    } else if rows == 4 && is_single && name.has("clamp bound rect bbox aabb") {
        // Both a pair of corners, and a corner and a size.
        cut([0.05, 0.1, 0.9, 0.85])
    } else if name.has("aspect") || name.is("ratio") {
        cut([width / height; 4])
    } else if name.has("mouse cursor") {
        cut([0.625 * width, 0.375 * height, 0.5 * width, 0.5 * height])
    } else if rows > 1 && !is_single && name.has("frag+coord fragcoord pixel") {
        between([0.0, 0.0, 0.5, 1.0], [width, height, 0.5, 1.0])
    } else if rows > 1 && !is_single && name.has(UV) {
        Input::range(0, 1)
    } else if rows == 4 && name.has("quaternion quat rotation rot orientation") {
        cut([0.1, 0.3, 0.3, 0.9])
    } else if rows == 3 && is_single && name.has(POSITION) && name.is_within("camera eye view") {
        vector(&EYE)
    } else if rows > 1 && (name.has(DIRECTION) || (rows == 3 && name.is("n l v h"))) {
        match setting {
            Setting::Single if rows == 2 => vector(&[0.6, 0.8]),
            Setting::Single if name.has("up") => cut([0.0, 1.0, 0.0, 0.0]),
            Setting::Single => cut([0.48, 0.6, 0.64, 1.0]),
            Setting::Varying(_) if name.has("tangent") => {
                between([0.9, -0.2, -0.3, 1.0], [1.0, 0.2, 0.3, 1.0])
            }
            Setting::Varying(_) => between([-0.6, 0.6, 0.7, 1.0], [0.6, -0.6, 0.9, 1.0]),
            _ => between([-1.0, -1.0, -1.0, 1.0], [1.0; 4]).or("unit", true),
        }
    } else if rows > 2 && (name.has(COLOR) || name.is("c f")) {
        let is_bright = *setting == Setting::Swept && name.has("hdr radiance");
        match setting {
            Setting::Single => usual(leaf, [0.3, 0.95]),
            Setting::Swept => Input::range(0, if is_bright { 16 } else { 1 }),
            _ => between([0.05, 0.05, 0.05, 0.5], [1.0; 4]),
        }
    } else if rows == 4 && name.has("joint+weight bone+weight skin+weight blend+weight")
        || rows == 4 && *setting == Setting::Swept && name.is("weight")
    {
        // A skin's weights add up to about 1.
        Input::range(0.15, 0.35)
    } else if rows > 1 && name.has(POSITION) && !is_single {
        between([-1.0, -1.0, -1.0, 1.0], [1.0; 4])
    } else {
        quantity(leaf)
    }
}

/// Another draw. A matrix goes all the way to clip space, since a projection alone gives a flat shape a w of 0.
pub(super) fn spare(leaf: &Leaf, size: [u32; 2]) -> Input {
    let name =
        if leaf.numbers.columns == 4 { Name::default().member("mvp") } else { leaf.name.clone() };
    guess(&Leaf { name, seed: leaf.seed.wrapping_add(1), ..leaf.clone() }, size)
}

const SIDES: &str = "screen+width screen+height viewport+width viewport+height image+width \
    image+height canvas+width canvas+height texture+width texture+height target+width target+height";

fn quantity(leaf: &Leaf) -> Input {
    let known = QUANTITIES.iter().find(|quantity| leaf.name.has(quantity.0));
    let is_light = leaf.name.has(COLOR);
    match (known, leaf.setting) {
        // An array of them is a normalisation's gains, and no display's exponent.
        _ if leaf.length.is_some() && leaf.name.has("gamma") => Input::range(0.5, 1.5),
        (Some(Quantity(_, [low, high], all)), _) if all[0] == all[1] => usual(leaf, [*low, *high]),
        (Some(Quantity(_, range, _)), Setting::Single) => usual(leaf, *range),
        (None, Setting::Single) => usual(leaf, [0.3, 0.9]),
        (Some(&Quantity(_, _, [low, high])), Setting::Swept) => Input::range(low, high),
        // Data does not sit on the edge of its range, as a sweep does.
        (Some(&Quantity(_, _, [low, high])), _) => {
            Input::range(if low == 0.0 { 0.05 } else { low }, high)
        }
        (None, Setting::Swept) if is_light => Input::range(0, 1),
        (None, Setting::Swept) => Input::range(-2, 2),
        (None, Setting::Varying(_)) => Input::range(0, 1),
        // A fragment shader's weights are a filter's. A kernel's are a network's, and have signs.
        (None, Setting::Element { in_kernel }) => {
            let is_filter = !in_kernel && leaf.name.has("weight kernel");
            Input::range(if leaf.uses.positive || is_light || is_filter { 0.1 } else { -1.0 }, 1)
        }
    }
}

/// One value for each component, of two digits, so that no two inputs are equal by chance.
fn usual(leaf: &Leaf, [low, high]: [f64; 2]) -> Input {
    let mut random = fastrand::Rng::with_seed(leaf.seed.into());
    let mut draw = || match low == high {
        true => low,
        false => ((low + (high - low) * random.f64()) * 100.0).round() / 100.0,
    };
    vector(&(0..leaf.numbers.rows).map(|_| draw()).collect::<Vec<_>>())
}

fn vector(values: &[f64]) -> Input {
    match values {
        [only] => shortest(*only).into(),
        _ => Input::numbers(values.iter().map(|&value| shortest(value))),
    }
}

/// A transform. Where there are many, they differ a little, but an affine one stays affine.
fn matrix(leaf: &Leaf) -> Input {
    let columns = matrices::guess(&leaf.name, leaf.numbers.columns, leaf.numbers.rows);
    let moved = |by: f64| {
        let entry = |(row, &value): (usize, &f64)| if row < 3 { value + by } else { value };
        let column =
            |column: &Vec<f64>| vector(&column.iter().enumerate().map(entry).collect::<Vec<_>>());
        Input::List(columns.iter().map(column).collect())
    };
    match leaf.setting {
        Setting::Single | Setting::Varying(_) => moved(0.0),
        _ => Input::table([("range", Input::List(vec![moved(-0.125), moved(0.125)]))]),
    }
}
