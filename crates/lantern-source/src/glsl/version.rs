//! The versions of GLSL, and the rules in which their preprocessors differ.

use super::token::{Token, Tokens, is_among};
use crate::error::Problem;

const KNOWN: &str = "100 110 120 130 140 150 300 310 320 330 400 410 420 430 440 450 460";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub u32);

impl Version {
    /// That of a text with no `#version`.
    pub(super) const UNSAID: Self = Self(100);
    pub(super) const SHADERTOY: Self = Self(300);
    /// The first that has all that the earlier ones have. Every text is compiled as this, or later.
    pub(super) const COMPILED: Self = Self(450);

    /// That of a line, if it is a `#version`.
    pub(super) fn of(line: &[Token]) -> Option<Result<Self, Problem>> {
        (line.text(0) == "#" && line.text(1) == "version").then(|| {
            let number = line.text(2).parse().ok().filter(|_| is_among(line.text(2), KNOWN));
            let place = line[0].place.until(line[line.len() - 1].place);
            let unknown = || Problem::at(place, "GLSL has no such version");
            number.map(Self).ok_or_else(|| unknown().note(format!("its versions are {KNOWN}")))
        })
    }

    pub(super) fn is_es(self) -> bool {
        matches!(self.0, 100 | 300..=320)
    }

    /// Whether a backslash at the end of a `//` comment makes the next line a part of it.
    pub(super) fn continues_comments(self) -> bool {
        matches!(self.0, 300..=320 | 420..)
    }

    /// What is added to the number of a `#line` to give that of the next line.
    pub(super) fn line_offset(self) -> u32 {
        u32::from(matches!(self.0, 110..=150))
    }

    /// Whether it is one that shaders for Vulkan are written in.
    pub(super) fn suits_vulkan(self) -> bool {
        matches!(self.0, 310 | 320 | 450..)
    }

    /// Whether a float that is divided by zero is an infinity. In the others its value is not specified.
    pub(super) fn has_infinity(self) -> bool {
        matches!(self.0, 300..=320 | 410..)
    }

    /// Whether two stages link only if they interpolate a varying alike.
    pub(super) fn matches_interpolation(self) -> bool {
        self.0 < 430
    }

    pub(super) fn name(self) -> String {
        format!("GLSL {}{}", if self.is_es() { "ES " } else { "" }, self.0)
    }

    pub(super) fn directive(self) -> String {
        format!("#version {}{}\n", self.0, if matches!(self.0, 300..=320) { " es" } else { "" })
    }
}
