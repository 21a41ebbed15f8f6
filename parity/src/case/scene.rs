//! A scene, which may have a term of the user's.

use std::path::Path;

use lantern_core::{Arithmetic, Geometry, Pass, Scene, Size, Triple};
use lantern_gltf::{Options, View};
use lantern_scene::SceneCase;
use lantern_terms::TermCase;

use super::toml_value::{ANY, NOT_NEGATIVE, Result, Table, Value};
use super::{Loaded, MAX_SIDE, Reader, Reading, reach, rules};
use crate::Error;

/// The most pixels in a picture: 8K video fits.
const MAX_PIXELS: usize = 1 << 25;

/// Of a model that is given without a case.
const MODEL_SIZE: Size = Size { width: 512, height: 512 };

pub(super) const PASSES: [(&str, Pass); 3] =
    [("filter", Pass::Filter), ("normal-map", Pass::NormalMap), ("pbr", Pass::Pbr)];

const KEYS: &[&str] = &[
    "pass",
    "size",
    "arithmetic",
    "gpu",
    "exposure",
    "geometry",
    "camera",
    "texture",
    "normal_map",
    "base_color_map",
    "metallic_roughness_map",
    "material",
    "light",
    "shader",
    "allow",
    "against",
    "tolerance",
    "known_failure",
];

pub(crate) struct LoadedScene {
    pub(crate) scene: SceneCase,
    /// None if the case has no function of the user's, or it is not needed.
    pub(crate) term: Option<TermCase>,
}

/// Whether a case's own shader is needed. Loading it may run the user's preprocessor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    ReferenceOnly,
    Adapter,
}

impl Purpose {
    pub(crate) fn of<T>(device: &Option<T>) -> Self {
        if device.is_some() { Self::Adapter } else { Self::ReferenceOnly }
    }
}

impl Reading<'_> {
    pub(crate) fn scene(&self, purpose: Purpose) -> Result<Loaded<LoadedScene>, Error> {
        if self.settings.against.is_some() {
            let cause = "--against is for a whole shader. For a term, write [against] in its case";
            return Err(Error::in_file(&self.file.path, cause));
        }
        let size = self.settings.size.map(checked_size).transpose().map_err(Error::bad_input)?;
        self.read(KEYS, |reader, root| {
            let mut scene = match self.file.is_model() {
                true => {
                    let view =
                        View { size: size.unwrap_or(MODEL_SIZE), camera: Default::default() };
                    reader.load_model(&self.file.path, &view, &Options::default())?
                }
                false => reader.scene(root, size)?,
            };
            let policy = reader.policy(root, rules::SCENE_TOLERANCE)?;
            scene.precision = lantern_scene::Precision::of(policy.profile);
            scene.narrow = policy.narrow;
            let term = reader.term(root, &mut scene, policy, purpose)?;
            scene.warnings.append(&mut reader.warnings);
            Ok(LoadedScene { scene, term })
        })
    }
}

impl Reader<'_> {
    /// `asked` is in place of the case's own size.
    fn scene(&mut self, root: Table, asked: Option<Size>) -> Result<SceneCase> {
        let pass = root
            .get("pass")
            .ok_or_else(|| root.remark("`pass` is missing: it is one of filter, normal-map, pbr"))?
            .choice(&PASSES)?;
        let size = root.optional("size", |value| {
            checked_size(value.array(|side| side.whole(1..=MAX_SIDE))?)
                .map_err(|cause| value.remark(cause))
        })?;
        let arithmetics = [("precise", Arithmetic::Precise), ("classic", Arithmetic::Classic)];
        let is_twin = root.choice("gpu", &[("float", false), ("integer", true)], false)?;
        let usual = if is_twin { Arithmetic::Classic } else { Arithmetic::Precise };
        self.arithmetic = root.choice("arithmetic", &arithmetics, usual)?;

        let (mut case, transform) =
            self.geometry(root, pass, asked.or(size).unwrap_or(Size::new(256, 256)))?;
        let scene = &mut case.scene;
        (scene.pass, scene.arithmetic) = (pass, self.arithmetic);
        let lights = self.lights(root)?;
        let exposure = root.optional("exposure", |value| value.number(NOT_NEGATIVE))?;
        if pass.is_lit() {
            // A case's own lights take the place of a model's default lighting.
            if !lights.is_empty() {
                (scene.lights, scene.ambient) = (lights, Triple::default());
            }
            scene.exposure = exposure.unwrap_or(scene.exposure);
        } else {
            self.unused(root, &["light", "exposure", "material"], "outside the pbr pass");
        }
        self.material(root, scene)?;
        self.maps(root, scene, transform)?;
        rules::tolerance(root, &mut case)?;
        if is_twin {
            rules::integer_twin(root, &mut case)?;
            self.unused(root, &["tolerance"], "on the integer twin, which must be exact");
        }
        Ok(case)
    }

    pub(super) fn load_model(
        &self,
        path: &Path,
        view: &View,
        options: &Options,
    ) -> Result<SceneCase, Error> {
        let folder = path.parent().filter(|_| !self.file.is_built_in);
        let loaded = lantern_gltf::load(&self.reading.asset(path)?, folder, view, options);
        let lantern_gltf::Loaded { scene, warnings, images, .. } =
            loaded.map_err(|cause| Error::in_file(path, cause))?;
        reach::check_all(&scene).map_err(|cause| Error::in_file(path, cause))?;
        self.reading.note_opened(images);
        Ok(SceneCase { warnings, ..SceneCase::new(scene) })
    }

    pub(super) fn direction(&self, value: Value) -> Result<Triple> {
        let direction = value.numbers(ANY)?;
        let length = direction.iter().map(|part| part.to_num::<f64>().powi(2)).sum::<f64>().sqrt();
        match self.arithmetic {
            _ if length == 0.0 => Err(value.remark("a direction cannot be zero")),
            Arithmetic::Classic if !(0.1..=100.0).contains(&length) => {
                Err(value.remark("classic arithmetic can normalise a direction only if its length is from 0.1 to 100"))
            }
            _ => Ok(direction),
        }
    }
}

pub(super) fn is_model(scene: &Scene) -> bool {
    matches!(scene.geometry, Geometry::Model(_))
}

fn checked_size([width, height]: [u32; 2]) -> Result<Size, String> {
    let size = Size::new(width, height);
    match (1..=MAX_PIXELS).contains(&size.area()) && width.max(height) <= MAX_SIDE {
        true => Ok(size),
        false => Err(format!(
            "a picture of {size} is outside the limits of 1 to {MAX_SIDE} a side and {MAX_PIXELS} pixels"
        )),
    }
}
