//! The WGSL of Lantern's passes, embedded so that it travels with an installed binary.
//!
//! A pass is its family's [`Family::common`] files, one of its pass files and, for the float
//! family, the seven [`TERMS`].
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

/// The three passes in one kind of number.
#[derive(Debug)]
pub struct Family {
    /// What every pass includes.
    pub common: &'static str,
    /// The filter pass.
    pub filter: &'static str,
    /// The normal-map pass.
    pub normal_map: &'static str,
    /// The PBR pass.
    pub pbr: &'static str,
}

macro_rules! family {
    ($folder:literal) => {
        Family {
            common: concat!(
                include_str!("../scene.wgsl"),
                include_str!("../cover.wgsl"),
                include_str!("../probe.wgsl"),
                include_str!(concat!("../", $folder, "/number.wgsl")),
                include_str!(concat!("../", $folder, "/srgb.wgsl")),
                include_str!(concat!("../", $folder, "/shape.wgsl")),
                include_str!(concat!("../", $folder, "/sample.wgsl")),
                include_str!(concat!("../", $folder, "/normal_map.wgsl")),
                include_str!(concat!("../", $folder, "/brdf.wgsl")),
            ),
            filter: include_str!(concat!("../", $folder, "/filter_pass.wgsl")),
            normal_map: include_str!(concat!("../", $folder, "/normal_map_pass.wgsl")),
            pbr: include_str!(concat!("../", $folder, "/pbr_pass.wgsl")),
        }
    };
}

/// The passes as an engine would write them, in `f32` and through the adapter's samplers.
pub const FLOAT: Family = family!("float");

/// The bit-exact twin of the classic arithmetic.
pub const INTEGER: Family = family!("integer");

/// Two definitions of a function of the float passes that a user's own can replace.
#[derive(Debug)]
pub struct TermFiles {
    /// Lantern's own formula.
    pub built_in: &'static str,
    /// Hands its arguments to `own_call`, which holds a case's `call`.
    pub own: &'static str,
}

macro_rules! terms {
    ($($name:literal),*) => {
        [$(TermFiles {
            built_in: include_str!(concat!("../float/terms/", $name, ".wgsl")),
            own: include_str!(concat!("../own/", $name, ".wgsl")),
        }),*]
    };
}

/// In the order of `lantern_gpu::Term`. Each defines `NAME_term`.
pub const TERMS: [TermFiles; 7] =
    terms!("distribution", "visibility", "fresnel", "specular", "brdf", "normal", "sample");

/// The vertex shader `cover`, whose one triangle covers the viewport.
pub const COVER: &str = include_str!("../cover.wgsl");

/// Entry points that draw texels into a depth or multisampled texture.
pub const FILL: &str = include_str!("../fill.wgsl");

/// A compute shader that stores the size of its subgroups.
pub const SUBGROUP_SIZE: &str = include_str!("../subgroup_size.wgsl");
