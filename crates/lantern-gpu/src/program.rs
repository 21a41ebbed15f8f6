//! Which WGSL draws a scene.

use lantern_core::Pass;
use lantern_shaders::{FLOAT, INTEGER, TERMS};

/// Which WGSL draws a scene.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// Lantern's float passes.
    Float,
    /// The float passes with one function of the user's.
    Own(OwnTerm),
    /// The bit-exact twin of the classic arithmetic, for a screen or a sphere.
    Integer,
}

/// A user's function, linked so that it can take the place of a term's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OwnTerm {
    /// Which term it replaces.
    pub term: Term,
    /// Defines that term's function, and nothing else by a name that the passes use.
    pub wgsl: String,
}

/// A function of the float passes that a user's own can replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// D.
    Distribution,
    /// V.
    Visibility,
    /// F.
    Fresnel,
    /// D·V·F.
    Specular,
    /// Diffuse and specular, without the factor n·l.
    Brdf,
    /// From a normal map's texel to the world normal.
    Normal,
    /// From uv and lod to a texel.
    Sample,
}

impl Term {
    /// Whether D, V or F is a factor of it.
    pub fn has(self, factor: Self) -> bool {
        self == factor || matches!(self, Self::Specular | Self::Brdf)
    }

    /// Every term, with its name in a case.
    pub const NAMED: [(&str, Self); 7] = [
        ("distribution", Self::Distribution),
        ("visibility", Self::Visibility),
        ("fresnel", Self::Fresnel),
        ("specular", Self::Specular),
        ("brdf", Self::Brdf),
        ("normal", Self::Normal),
        ("sample", Self::Sample),
    ];
}

impl Program {
    /// The whole WGSL of one pass.
    pub fn source(&self, pass: Pass) -> String {
        let family = if self.is_integer() { &INTEGER } else { &FLOAT };
        let shade = match pass {
            Pass::Filter => family.filter,
            Pass::NormalMap => family.normal_map,
            Pass::Pbr => family.pbr,
        };
        let conventions = crate::uniforms::conventions_wgsl();
        // The user's term comes first, since it may begin with `enable` lines.
        let mut files =
            if let Self::Own(own) = self { vec![own.wgsl.as_str()] } else { Vec::new() };
        files.extend([&conventions, family.common, shade]);
        if !self.is_integer() {
            let kept = Term::NAMED.into_iter().filter(|&(_, term)| !self.replaces(term));
            files.extend(kept.map(|(_, term)| TERMS[term as usize].built_in));
        }
        files.join("\n")
    }

    pub(crate) fn is_integer(&self) -> bool {
        *self == Self::Integer
    }

    pub(crate) fn replaces(&self, term: Term) -> bool {
        matches!(self, Self::Own(own) if own.term == term)
    }
}
