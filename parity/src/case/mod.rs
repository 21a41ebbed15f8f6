//! A case file, read into a scene and the rules for judging it.

mod geometry;
mod material;
mod rules;
mod shader;
mod toml_value;

use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFile};
use lantern_core::{Arithmetic, Geometry, Pass, Scene, Size, Triple};
use lantern_gltf::{Camera, View};
use lantern_gpu::Program;
use lantern_verdict::{Precision, Tolerance};
use lantern_wgsl::Domain;
use toml::de::DeTable;

pub(crate) use rules::KnownFailure;
use toml_value::{ANY, NOT_NEGATIVE, Remark, Result, Table, Value};

use crate::files::MAX_ASSET_BYTES;
use crate::{CaseFile, Error, Settings};

const MAX_CASE_BYTES: u64 = 8 << 20;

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

    fn plain(scene: Scene, warnings: Vec<String>) -> Self {
        Self {
            scene,
            program: Program::Float,
            domain: Domain::default(),
            tolerance: Tolerance::Derived,
            precision: Precision::TYPICAL,
            known_failures: Vec::new(),
            warnings,
        }
    }

    fn of_model(file: &CaseFile, settings: &Settings) -> std::result::Result<Self, Error> {
        let size = checked_size(settings.model_size).map_err(Error::bad_input)?;
        let loaded = load_model(file, &file.path, &View { size, camera: Camera::default() })?;
        Ok(Self::plain(loaded.scene, loaded.warnings))
    }

    fn of_toml(file: &CaseFile, purpose: Purpose) -> std::result::Result<Self, Error> {
        let bytes = file.read(&file.path, MAX_CASE_BYTES)?;
        let text = str::from_utf8(&bytes).map_err(|cause| {
            Error::in_file(&file.path, format!("a case must be UTF-8 text: {cause}"))
        })?;
        let source = SimpleFile::new(file.path.display().to_string(), text);
        let document =
            DeTable::parse(text).map_err(|error| point_at(&source, syntax_remark(text, &error)))?;
        let mut reader =
            Reader { file, purpose, arithmetic: Arithmetic::Precise, remarks: Vec::new() };
        let mut case = Table::new(document.get_ref(), 0..0, KEYS)
            .and_then(|root| reader.case(root))
            .map_err(|remark| point_at(&source, remark))?;
        let located = |remark: Remark| {
            format!(
                "line {}: {}",
                source.line_index((), remark.span.unwrap_or_default().start).unwrap_or_default()
                    + 1,
                remark.message
            )
        };
        case.warnings.extend(reader.remarks.into_iter().map(located));
        Ok(case)
    }
}

/// What every part of a case needs to know, and the warnings that the parts give.
struct Reader<'a> {
    file: &'a CaseFile,
    purpose: Purpose,
    arithmetic: Arithmetic,
    remarks: Vec<Remark>,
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
        self.material(root, scene, transform)?;
        if pass == Pass::Pbr {
            self.lights(root, scene)?;
            root.update("exposure", &mut scene.exposure, |value| value.number(NOT_NEGATIVE))?;
        } else {
            self.unused(root, &["light", "exposure", "material"], "outside the pbr pass");
        }
        if is_twin {
            rules::integer_twin(root, &mut case)?;
        }
        rules::tolerance(root, &mut case)?;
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

fn load_model(
    case: &CaseFile,
    path: &Path,
    view: &View,
) -> std::result::Result<lantern_gltf::Loaded, Error> {
    let folder = path.parent().filter(|_| !case.is_built_in);
    lantern_gltf::load(&case.read(path, MAX_ASSET_BYTES)?, folder, view)
        .map_err(|cause| Error::in_file(path, cause))
}

fn syntax_remark(text: &str, error: &toml::de::Error) -> Remark {
    let span = error.span().unwrap_or_default();
    let around = text.as_bytes().get(span.start.saturating_sub(1)..span.start + 2);
    let message = match around {
        Some([b'0'..=b'9', b',', b'0'..=b'9']) => "decimals are written with a point, not a comma",
        _ => error.message(),
    };
    Remark { span: Some(span), message: message.to_owned() }
}

/// The remark, above the line that it concerns.
fn point_at(source: &SimpleFile<String, &str>, Remark { span, message }: Remark) -> Error {
    let Some(span) = span else { return Error::bad_input(message) };
    let diagnostic =
        Diagnostic::error().with_message(&message).with_label(Label::primary((), span));
    let shown =
        codespan_reporting::term::emit_into_string(&Default::default(), source, &diagnostic);
    Error::bad_input(shown.as_deref().unwrap_or(&message).trim_start_matches("error: ").trim_end())
}
