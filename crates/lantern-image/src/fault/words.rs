//! What reports say about a fault.

use serde::{Deserialize, Serialize};

use super::{GainOn, PictureFault};

/// A fault that explains a failure. A pair of faults is two entries that name each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The fault's name, such as `y-flipped`.
    pub fault: String,
    /// Which shift, what factor, which mode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The other fault, when it takes two to explain the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub together_with: Option<String>,
    /// The MAE against the right picture.
    pub mae_before: f64,
    /// The MAE against the right picture with the fault applied.
    pub mae_after: f64,
    /// What to look for.
    pub advice: String,
}

impl PictureFault {
    /// The fault's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::YFlipped => "y-flipped",
            Self::RedBlueSwapped => "red-blue-swapped",
            Self::RowPadding => "row-padding",
            Self::DoubleSrgb => "double-srgb",
            Self::MissingSrgb => "missing-srgb",
            Self::Shifted { .. } => "shifted",
            Self::Gain { .. } => "gain",
        }
    }

    /// The fault's parameters in words, if it has any.
    pub fn detail(self) -> Option<String> {
        match self {
            Self::Shifted { dx, dy } => {
                let moves = [(dx, "left", "right"), (dy, "up", "down")]
                    .into_iter()
                    .filter(|&(by, ..)| by != 0)
                    .map(|(by, back, on)| {
                        format!("{} px {}", by.abs(), if by < 0 { back } else { on })
                    });
                Some(moves.collect::<Vec<_>>().join(" and "))
            }
            Self::Gain { factor, on } => {
                let on = if on == GainOn::Light { "linear light" } else { "the stored values" };
                Some(format!("×{} on {on}", libm::round(factor * 1e4) / 1e4))
            }
            _ => None,
        }
    }

    /// One sentence on what to look for.
    pub fn advice(self) -> &'static str {
        match self {
            Self::YFlipped => {
                "Check the row order of the readback and the sign of the viewport's height: \
                 OpenGL returns the bottom row first."
            }
            Self::RedBlueSwapped => {
                "Check the format of the render target: a BGRA texture needs its red and blue \
                 exchanged before it is saved as RGBA."
            }
            Self::RowPadding => {
                "Step through the readback buffer by its row pitch, which is a multiple of 256 \
                 bytes, and not by the picture's width."
            }
            Self::DoubleSrgb => {
                "Look for a shader that encodes to sRGB and writes to an sRGB target, which \
                 encodes again."
            }
            Self::MissingSrgb => {
                "Linear values were stored as they are: use an sRGB target, or encode at the end \
                 of the shader."
            }
            Self::Shifted { .. } => {
                "Check the viewport's origin, the offset of the copy, and whether pixel centres \
                 are taken at whole or half coordinates."
            }
            Self::Gain { .. } => {
                "Look for an exposure, a light's intensity or a constant such as π that is \
                 applied on one side only."
            }
        }
    }
}
