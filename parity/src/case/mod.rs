//! A case file, read into a scene and the rules for judging it.

mod geometry;
mod lights;
mod maps;
mod material;
mod rules;
mod shader;
mod source;
mod toml_value;

use std::path::{Path, PathBuf};

use lantern_core::{Arithmetic, Geometry, Pass, Scene, Size, Triple};
use lantern_gltf::{Camera, Loaded, View};
use lantern_gpu::Program;
use lantern_verdict::{Precision, Tolerance};
use lantern_wgsl::Domain;

pub(crate) use rules::KnownFailure;
use source::Source;
use toml_value::{ANY, NOT_NEGATIVE, Remark, Result, Table, Value};

use crate::files::MAX_ASSET_BYTES;
use crate::{CaseFile, Error, Settings};

/// This also bounds a mesh, to about 75,000 triangles. Parsing can take 250 times its size.
const MAX_CASE_BYTES: u64 = 4 << 20;

/// The longest side of a picture.
const MAX_SIDE: u32 = 16_384;

/// The most pixels in a picture: 8K video fits.
const MAX_PIXELS: usize = 1 << 25;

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
    "tolerance",
    "known_failure",
];

/// A case, ready to be drawn and judged.
pub(crate) struct Case {
    pub(crate) scene: Scene,
    pub(crate) program: Program,
    /// The inputs over which the user's function is swept, if the program has one.
    pub(crate) domain: Domain,
    pub(crate) tolerance: Tolerance,
    pub(crate) precision: Precision,
    pub(crate) known_failures: Vec<KnownFailure>,
    pub(crate) warnings: Vec<String>,
    /// The image files that it reads.
    pub(crate) images: Vec<PathBuf>,
}

/// Whether a case's own shader is needed. Loading it may run the user's preprocessor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    ReferenceOnly,
    Adapter,
}

impl Case {
    pub(crate) fn load(
        file: &CaseFile,
        settings: &Settings,
        purpose: Purpose,
    ) -> std::result::Result<Self, Error> {
        let mut case = if file.is_model() {
            Self::of_model(file, settings)?
        } else {
            Self::of_toml(file, purpose)?
        };
        if let Some(profile) = &settings.profile {
            let named =
                Precision::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(profile));
            (_, case.precision) =
                named.ok_or_else(|| Error::bad_input(format!("unknown profile `{profile}`")))?;
        }
        Ok(case)
    }

    /// For a picture from another engine, which did not get the vertices as they are snapped here.
    pub(crate) fn allow_own_vertices(&mut self) {
        if self.scene.geometry.mesh().is_some_and(|mesh| mesh.snapped) {
            self.precision = self.precision.with_own_vertices();
        }
    }

    fn plain(scene: Scene) -> Self {
        Self {
            scene,
            program: Program::Float,
            domain: Domain::default(),
            tolerance: Tolerance::Derived,
            precision: Precision::TYPICAL,
            known_failures: Vec::new(),
            warnings: Vec::new(),
            images: Vec::new(),
        }
    }

    fn of_model(file: &CaseFile, settings: &Settings) -> std::result::Result<Self, Error> {
        let size = checked_size(settings.model_size).map_err(Error::bad_input)?;
        load_model(file, &file.path, &View { size, camera: Camera::default() })
    }

    fn of_toml(file: &CaseFile, purpose: Purpose) -> std::result::Result<Self, Error> {
        let bytes = file.read(&file.path, MAX_CASE_BYTES)?;
        let text = str::from_utf8(&bytes).map_err(|cause| {
            Error::in_file(&file.path, format!("a case must be UTF-8 text: {cause}"))
        })?;
        let source = Source::new(&file.path, text);
        let document = source.parse()?;
        let mut reader = Reader {
            file,
            purpose,
            arithmetic: Arithmetic::Precise,
            remarks: Vec::new(),
            images: Vec::new(),
        };
        let mut case = Table::new(document.get_ref(), 0..0, KEYS)
            .and_then(|root| reader.case(root))
            .map_err(|remark| source.error(remark))?;
        case.warnings.extend(reader.remarks.iter().map(|remark| source.warning(remark)));
        case.images.extend(reader.images);
        Ok(case)
    }
}

/// What every part of a case needs to know, and the warnings and files that the parts add.
struct Reader<'a> {
    file: &'a CaseFile,
    purpose: Purpose,
    arithmetic: Arithmetic,
    remarks: Vec<Remark>,
    images: Vec<PathBuf>,
}

impl Reader<'_> {
    fn case(&mut self, root: Table) -> Result<Case> {
        let passes =
            [("filter", Pass::Filter), ("normal-map", Pass::NormalMap), ("pbr", Pass::Pbr)];
        let pass = root
            .get("pass")
            .ok_or_else(|| root.remark("`pass` is missing: it is one of filter, normal-map, pbr"))?
            .choice(&passes)?;
        let size = root.optional("size", |value| {
            checked_size(value.array(|side| side.whole(1..=MAX_SIDE))?)
                .map_err(|cause| value.remark(cause))
        })?;
        let arithmetics = [("precise", Arithmetic::Precise), ("classic", Arithmetic::Classic)];
        let is_twin = root
            .optional("gpu", |value| value.choice(&[("float", false), ("integer", true)]))?
            == Some(true);
        self.arithmetic = if is_twin { Arithmetic::Classic } else { Arithmetic::Precise };
        root.update("arithmetic", &mut self.arithmetic, |value| value.choice(&arithmetics))?;

        let (mut case, transform) =
            self.geometry(root, pass, size.unwrap_or(Size::new(256, 256)))?;
        let scene = &mut case.scene;
        (scene.pass, scene.arithmetic) = (pass, self.arithmetic);
        let lights = self.lights(root)?;
        let exposure = root.optional("exposure", |value| value.number(NOT_NEGATIVE))?;
        if pass == Pass::Pbr {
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
        case.known_failures = rules::known_failures(root)?;
        self.shader(root, &mut case)?;
        Ok(case)
    }

    /// Warns of each of `keys` that is given.
    fn unused(&mut self, table: Table, keys: &[&'static str], when: &str) {
        let remark = |&key: &&'static str| {
            Some(table.get(key)?.remark(format!("`{key}` has no effect {when}")))
        };
        self.remarks.extend(keys.iter().filter_map(remark));
    }

    fn direction(&self, value: Value) -> Result<Triple> {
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

fn is_model(scene: &Scene) -> bool {
    matches!(scene.geometry, Geometry::Model(_))
}

fn checked_size([width, height]: [u32; 2]) -> std::result::Result<Size, String> {
    let size = Size::new(width, height);
    match (1..=MAX_PIXELS).contains(&size.area()) && width.max(height) <= MAX_SIDE {
        true => Ok(size),
        false => Err(format!(
            "a picture of {size} is outside the limits of 1 to {MAX_SIDE} a side and {MAX_PIXELS} pixels"
        )),
    }
}

fn load_model(case: &CaseFile, path: &Path, view: &View) -> std::result::Result<Case, Error> {
    let folder = path.parent().filter(|_| !case.is_built_in);
    let loaded = lantern_gltf::load(&case.read(path, MAX_ASSET_BYTES)?, folder, view);
    let Loaded { scene, warnings, images, .. } =
        loaded.map_err(|cause| Error::in_file(path, cause))?;
    Ok(Case { warnings, images, ..Case::plain(scene) })
}
