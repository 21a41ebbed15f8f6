//! A scene, and the rules for judging it.

use lantern_core::{Reference, Scene};
use lantern_gpu::Program;

use crate::{Gate, Precision, Tolerance};

/// A scene, ready to be drawn and judged.
#[derive(Clone)]
pub struct SceneCase {
    /// What is drawn.
    pub scene: Scene,
    /// The shaders that draw it.
    pub program: Program,
    /// How much difference passes.
    pub tolerance: Tolerance,
    /// How far a correct GPU may stray.
    pub precision: Precision,
    /// The share of each channel that must be narrow, if not the usual one.
    pub narrow: Option<f64>,
    /// What the user should know of the case, though it is no error.
    pub warnings: Vec<String>,
}

impl SceneCase {
    /// Drawn in floats, and held to the derived tolerance.
    pub fn new(scene: Scene) -> Self {
        let (tolerance, precision) = (Tolerance::Derived, Precision::TYPICAL);
        Self {
            scene,
            program: Program::Float,
            tolerance,
            precision,
            narrow: None,
            warnings: Vec::new(),
        }
    }

    /// Shades the reference.
    pub fn gate(&self) -> Gate {
        let reference = Reference::new(self.scene.clone());
        let picture = reference.render();
        Gate::new(reference, picture, self.tolerance, self.precision)
    }

    /// For a picture from another engine, which did not get the vertices as they are snapped here.
    pub(crate) fn with_own_vertices(mut self) -> Self {
        if self.scene.geometry.mesh().is_some_and(|mesh| mesh.snapped) {
            self.precision = self.precision.with_own_vertices();
        }
        self
    }
}
