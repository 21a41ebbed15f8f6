//! A random draw: its two shaders, its state and its inputs.

use std::array::from_fn;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use lantern_sampling::{
    Blend, Compare, DepthBias, DepthTest, Face, Factor, FixedFunction, Format, Kind, Mix,
    Operation, Primitive,
};
use lantern_shader::{Draw, Launch};

use super::geometry::{Corner, Geometry, pick, within};
use crate::Case;

const FLOAT_FORMATS: [Format; 5] = {
    use Format::*;
    [Rgba8Unorm, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float]
};
const INTEGER_FORMATS: [Format; 3] = [Format::Rgba8Uint, Format::Rgba16Sint, Format::Rgba32Uint];

/// By columns.
const CAMERA: [Corner; 4] = [
    [0.96, 0.28, 0.01, 0.02],
    [-0.28, 0.96, 0.02, 0.0],
    [0.0, 0.0, 0.9, 0.1],
    [0.0, 0.0, 0.01, 1.0],
];
const PROJECTED: &str = "camera * corner";
const PLACEMENTS: [&str; 5] = [
    "corner",
    "corner",
    "corner",
    PROJECTED,
    "corner + vec4f(0.1 * sin(3.0 * tone.xy) * corner.w, 0, 0)",
];

const INTERPOLATIONS: [&str; 9] = [
    "perspective, center",
    "perspective, center",
    "perspective, center",
    "perspective, centroid",
    "perspective, sample",
    "linear, center",
    "linear, centroid",
    "linear, sample",
    "flat",
];

/// Each with the builtin that it takes.
const COLORS: [(&str, &str); 11] = [
    ("v.hue", ""),
    ("v.hue", ""),
    ("v.hue * 1.5 - 0.25", ""),
    ("vec4f(v.uv, v.hue.x * v.hue.y, step(0.5, v.hue.w))", ""),
    ("vec4f(v.place.xy / 48.0, v.place.zw)", ""),
    ("vec4f(v.hue.xy, f32(is_front), f32(v.label % 8u) / 7.0)", FRONT_FACING),
    ("vec4f(v.hue.xy, f32(sample) / 3.0, 0.5)", SAMPLE_INDEX),
    ("vec4f(v.hue.xy, f32(mask) / 15.0, 0.5)", "@builtin(sample_mask) mask: u32"),
    ("vec4f(dpdx(v.uv), dpdy(v.uv)) + 0.5", ""),
    ("vec4f(dpdxFine(v.hue.x), dpdyCoarse(v.hue.y), fwidth(v.uv)) + 0.25", ""),
    ("textureSample(picture, filtering, v.uv)", ""),
];
const SAMPLE_INDEX: &str = "@builtin(sample_index) sample: u32";
const FRONT_FACING: &str = "@builtin(front_facing) is_front: bool";

/// An error that is planted in a scene's shaders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    NoPerspective,
    HalfAPixelOff,
}

#[derive(Debug)]
pub(super) struct Scene {
    pub(super) size: [u32; 2],
    pub(super) geometry: Geometry,
    /// For each corner.
    tones: Vec<[f32; 4]>,
    /// For each instance.
    shifts: Vec<[f32; 2]>,
    pub(super) state: FixedFunction,
    clear_color: [f64; 4],
    clear_depth: f64,
    placement: &'static str,
    /// Of the hue, and of the texture's coordinates.
    interpolations: [&'static str; 2],
    /// Each with one of [`COLORS`].
    targets: Vec<(Format, (&'static str, &'static str))>,
    discards: bool,
    sets_depth: bool,
    sets_mask: bool,
}

impl Scene {
    pub(super) fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let size = from_fn(|_| if rng.u8(..4) == 0 { 32 } else { rng.u32(24..=48) });
        let (geometry, state) = (Geometry::new(rng, size), fixed_function(rng));
        let tones = geometry.corners.iter().map(|_| from_fn(|_| level(rng))).collect();
        let others = 0..pick(rng, &[0, 0, 0, 1, 2]);
        let shifts = others.map(|_| from_fn(|_| within(rng, 0.3))).chain([[0.0; 2]]).collect();
        let targets = 0..pick(rng, &[1, 1, 2, 3]);
        let targets = targets.map(|_| (format(rng, state), pick(rng, &COLORS))).collect();
        let mut scene = Self {
            size,
            geometry,
            tones,
            shifts,
            state,
            targets,
            clear_color: from_fn(|_| level(rng).into()),
            clear_depth: match state.depth.map(|it| it.compare) {
                Some(Compare::Less | Compare::LessEqual) => pick(rng, &[1.0, 1.0, 0.5]),
                Some(Compare::Greater | Compare::GreaterEqual) => pick(rng, &[0.0, 0.0, 0.5]),
                _ => 0.5,
            },
            placement: pick(rng, &PLACEMENTS),
            interpolations: from_fn(|_| pick(rng, &INTERPOLATIONS)),
            discards: rng.u8(..6) == 0,
            sets_depth: state.depth.is_some() && rng.u8(..6) == 0,
            sets_mask: state.samples > 1 && rng.u8(..6) == 0,
        };
        if rng.u8(..3) == 0
            && state.depth.is_some()
            && scene.geometry.topology.primitive() == Primitive::Triangle
        {
            let (units, slope) = (pick(rng, &[0, 2, -1000, 100_000]), pick(rng, &[0.0, 1.0, -2.5]));
            scene.state.depth_bias = DepthBias { units, slope: slope.into() };
        }
        if rng.u8(..3) == 0 && scene.placement != PROJECTED {
            scene.geometry.flatten();
        }
        scene
    }

    /// In clip space, but for what a sine or an instance adds to x and y.
    fn corners(&self) -> impl Iterator<Item = Corner> {
        self.geometry.corners.iter().map(|&corner| match self.placement {
            PROJECTED => from_fn(|row| (0..4).map(|it| CAMERA[it][row] * corner[it]).sum()),
            _ => corner,
        })
    }

    fn has_perspective(&self) -> bool {
        !self.corners().map(|it| it[3]).all_equal()
    }

    /// Whether the first target shows a hue that is interpolated in perspective.
    pub(super) fn shows_perspective(&self) -> bool {
        self.has_perspective()
            && self.interpolations[0].starts_with("perspective")
            && self.targets[0].1.0.starts_with("v.hue")
    }

    pub(super) fn launch(&self, fault: Option<Fault>) -> Launch {
        let source = self.source(fault);
        let mut draw =
            Draw::new(Arc::new(Case::function(&source, "vertex").shader), Some("vertex".into()));
        let mut case = Case::function(&source, "fragment").size(self.size).inputs(&self.inputs());
        draw.indices = case.description.inputs.remove("indices");
        (draw.topology, draw.state) = (self.geometry.topology, self.state);
        (draw.instances, draw.per_instance) = (self.shifts.len() as u32, vec!["shift".into()]);
        (draw.canvas.clear_color, draw.canvas.clear_depth) = (self.clear_color, self.clear_depth);
        case.description.formats = self.targets.iter().map(|it| it.0).collect();
        case.description.draw = Some(Arc::new(draw));
        case.launch()
    }

    pub(super) fn inputs(&self) -> String {
        let Self { geometry: Geometry { corners, indices, .. }, tones, shifts, .. } = self;
        format!(
            "indices = {indices:?}
            corner = {corners:?}
            tone = {tones:?}
            shift = {shifts:?}
            picture = {{ pattern = 'detail', size = [8, 8] }}
            filtering = {{ filter = 'trilinear', wrap = 'repeat' }}"
        )
    }

    pub(super) fn source(&self, fault: Option<Fault>) -> String {
        let [of_hue, of_uv] = self.interpolations.map(|it| match fault {
            Some(Fault::NoPerspective) => it.replace("perspective", "linear"),
            _ => it.to_owned(),
        });
        let misplacement = match fault {
            Some(Fault::HalfAPixelOff) => format!("place.x += place.w / {}.0;", self.size[0]),
            _ => String::new(),
        };
        let instancing =
            if self.shifts.len() > 1 { "place += vec4f(shift * place.w, 0, 0);" } else { "" };
        let builtins = self.targets.iter().map(|it| it.1.1).sorted().dedup();
        let builtins = builtins.filter(|it| !it.is_empty()).join(", ");
        let (members, values): (Vec<_>, Vec<_>) = self.outputs().into_iter().unzip();
        let (members, values) = (members.join(", "), values.join(", "));
        let discard = if self.discards { "if v.hue.z < 0.3 { discard; }" } else { "" };
        let (placement, camera) = (self.placement, CAMERA.as_flattened().iter().join(", "));
        format!(
            "@group(0) @binding(0) var picture: texture_2d<f32>;
            @group(0) @binding(1) var filtering: sampler;
            const camera = mat4x4f({camera});
            struct Varyings {{
                @builtin(position) place: vec4f,
                @location(0) @interpolate({of_hue}) hue: vec4f,
                @location(1) @interpolate({of_uv}) uv: vec2f,
                @location(2) @interpolate(flat) label: u32,
            }}
            @vertex fn vertex(
                @location(0) corner: vec4f, @location(1) tone: vec4f, @location(2) shift: vec2f,
                @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32,
            ) -> Varyings {{
                var place = {placement};
                {instancing}
                {misplacement}
                return Varyings(place, tone, tone.wz * 1.3 - 0.1, index + 37u * instance);
            }}
            struct Outputs {{ {members} }}
            @fragment fn fragment(v: Varyings, {builtins}) -> Outputs {{
                let outputs = Outputs({values});
                {discard}
                return outputs;
            }}"
        )
    }

    /// The members of the fragment shader's result, with their values.
    fn outputs(&self) -> Vec<(String, String)> {
        let color = |(at, &(format, (color, _))): (usize, &(Format, (&str, _)))| {
            let whole = |scalar| {
                format!("vec4(vec3<{scalar}>(saturate({color}).xyz * 20.0), {scalar}(v.label))")
            };
            let (scalar, value) = match format.kind() {
                Kind::Float => ("f32", color.to_owned()),
                Kind::Uint => ("u32", whole("u32")),
                Kind::Sint => ("i32", whole("i32")),
            };
            (format!("@location({at}) color{at}: vec4<{scalar}>"), value)
        };
        let late = [
            (self.sets_depth, "@builtin(frag_depth) depth: f32", "v.place.z * 0.5 + v.hue.y * 0.6"),
            (self.sets_mask, "@builtin(sample_mask) kept: u32", "v.label * 7u + 5u"),
        ];
        let late = late.into_iter().filter(|it| it.0).map(|it| (it.1.into(), it.2.into()));
        self.targets.iter().enumerate().map(color).chain(late).collect()
    }
}

/// From 0 to 1, and often just one of those.
fn level(rng: &mut Rng) -> f32 {
    (0.5 + within(rng, 0.6)).clamp(0.0, 1.0)
}

fn format(rng: &mut Rng, state: FixedFunction) -> Format {
    let is_whole = state.samples == 1 && rng.u8(..5) == 0;
    pick(rng, if is_whole { &INTEGER_FORMATS } else { &FLOAT_FORMATS })
}

fn fixed_function(rng: &mut Rng) -> FixedFunction {
    let compare = if rng.bool() { Compare::Less } else { pick(rng, &Compare::NAMED).1 };
    let depth = DepthTest { compare, writes: rng.u8(..4) > 0 };
    FixedFunction {
        cull: pick(rng, &[None, None, Some(Face::Front), Some(Face::Back)]),
        is_front_clockwise: rng.bool(),
        samples: pick(rng, &[1, 1, 4]),
        depth: rng.bool().then_some(depth),
        blend: match rng.u8(..5) {
            0 => Some(pick(rng, &Blend::NAMED).1),
            1 => Some(Blend {
                color: mix(rng),
                alpha: mix(rng),
                constant: from_fn(|_| level(rng).into()),
            }),
            _ => None,
        },
        ..FixedFunction::default()
    }
}

fn mix(rng: &mut Rng) -> Mix {
    use Factor::*;
    use Operation::*;
    let factors = [
        Zero,
        One,
        Src,
        OneMinusSrc,
        SrcAlpha,
        OneMinusSrcAlpha,
        Dst,
        OneMinusDst,
        DstAlpha,
        OneMinusDstAlpha,
        SrcAlphaSaturated,
        Constant,
        OneMinusConstant,
    ];
    let operation = pick(rng, &[Add, Add, Add, Subtract, ReverseSubtract, Min, Max]);
    let [src_factor, dst_factor] =
        if matches!(operation, Min | Max) { [One; 2] } else { from_fn(|_| pick(rng, &factors)) };
    Mix { operation, src_factor, dst_factor }
}
