//! Fixtures, scenes and adapters.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use lantern_core::{
    ColorSpace, Filter, Frame, Geometry, Light, Map, Material, MipRule, Pass, Pattern, Q16, Scene,
    Size, Slot, Texture,
};
use lantern_gpu::{Device, OwnTerm, Term};
use lantern_report::{CaseResult, Docket, SweepSample, Verdict};
use lantern_scene::{Precision, SceneCase};
use lantern_shader::Policy;
use lantern_source::{File, Request};
use lantern_terms::{Domain, LinkError, Linked, TermCase, link};
use lantern_verdict::{Error, Margin};

static DEVICES: LazyLock<Mutex<Vec<Device>>> = LazyLock::new(|| {
    let sources = lantern_drivers::sources();
    let found = sources.iter().flat_map(|source| source.open().unwrap());
    let adapters: Vec<_> = found.map(|(adapter, _)| adapter).collect();
    lantern_drivers::select(&adapters, &[]).unwrap_or_else(|error| panic!("{error}"));
    Mutex::new(adapters.iter().map(|adapter| Device::open(adapter, |_| {}).unwrap()).collect())
});

pub(crate) fn on_every_adapter(test: impl FnMut(&mut Device)) {
    DEVICES.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().for_each(test);
}

pub(crate) fn on_one_adapter<T>(test: impl FnOnce(&mut Device) -> T) -> T {
    test(&mut DEVICES.lock().unwrap_or_else(PoisonError::into_inner)[0])
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// What a case says under `[shader]`.
#[derive(Clone)]
pub(crate) struct Call {
    term: Term,
    pub(crate) source: Request,
    text: String,
}

impl Call {
    pub(crate) fn new(term: Term, files: &[PathBuf], text: &str) -> Self {
        let files = files.iter().map(|path| File::read(path).unwrap()).collect();
        Self { term, source: Request { files, ..Request::default() }, text: text.into() }
    }

    pub(crate) fn link(&self) -> Result<Linked, LinkError> {
        link(self.term, self.source.clone(), &self.text)
    }

    pub(crate) fn own(&self) -> OwnTerm {
        self.link().unwrap_or_else(|error| panic!("{}: {error}", self.text)).own
    }
}

/// What became of a function in a trial of its own.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) result: CaseResult,
    pub(crate) wrong: u64,
    pub(crate) non_finite: u64,
    pub(crate) worst: Option<SweepSample>,
    pub(crate) causes: Vec<String>,
    pub(crate) faults: Vec<&'static str>,
    pub(crate) cancels: bool,
    pub(crate) rebuilds_z: bool,
    pub(crate) plot: Option<String>,
}

impl Outcome {
    pub(crate) fn passed(&self) -> bool {
        self.result.verdict == Verdict::Pass
    }
}

/// A call, with the scene and the domain in which it is swept.
pub(crate) struct Setup {
    pub(crate) call: Call,
    pub(crate) scene: Scene,
    domain: Domain,
    pub(crate) precision: Precision,
    pub(crate) margin: Margin,
    pub(crate) against: Option<&'static str>,
}

impl Setup {
    pub(crate) fn new(term: Term, call: &str) -> Self {
        let call = Call::new(term, &["right.wgsl", "wrong.wgsl"].map(fixture), call);
        Self {
            call,
            scene: scene_for(term),
            domain: Domain::default(),
            precision: Precision::TYPICAL,
            margin: Margin::default(),
            against: None,
        }
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.call.source.files = vec![File::read(&fixture(name)).unwrap()];
        self
    }

    pub(crate) fn within(self, domain: &str) -> Self {
        Self { domain: toml::from_str(domain).unwrap(), ..self }
    }

    pub(crate) fn with(mut self, edit: impl FnOnce(&mut Scene)) -> Self {
        edit(&mut self.scene);
        self
    }

    fn case(&self) -> (TermCase, SceneCase) {
        let Self { call, scene, domain, precision, margin, against } = self;
        let against =
            against.map(|text| Call { text: text.into(), ..call.clone() }.link().unwrap());
        let policy = Policy { profile: precision.profile, margin: *margin, ..Policy::default() };
        let function = call.link().unwrap_or_else(|error| panic!("{}: {error}", call.text));
        let scene = SceneCase { precision: *precision, ..SceneCase::new(scene.clone()) };
        (TermCase::new(function, against, domain.clone(), policy).unwrap(), scene)
    }

    pub(crate) fn error(&self) -> Option<Error> {
        let (case, scene) = self.case();
        case.sweep(&scene).err()
    }

    /// Sweeps it once, and gives what judges it on an adapter.
    pub(crate) fn sweep(&self) -> impl Fn(&mut Device) -> Outcome + use<> {
        let (case, scene) = self.case();
        let sweeps =
            case.sweep(&scene).unwrap_or_else(|error| panic!("{}: {error}", self.call.text));
        move |device| {
            let mut docket = Docket::new(CaseResult::default(), None);
            case.hear_function(&sweeps, device, &mut docket).unwrap();
            let (last, summary) = (sweeps.last().unwrap(), docket.result.sweep.clone().unwrap());
            Outcome {
                result: docket.close(&[], |_| false),
                wrong: summary.wrong,
                non_finite: summary.non_finite,
                worst: summary.worst,
                causes: last.diagnosis.causes.clone(),
                faults: last.diagnosis.faults.clone(),
                cancels: last.cancels,
                rebuilds_z: last.rebuilds_z,
                plot: last.plot.clone(),
            }
        }
    }

    #[track_caller]
    pub(crate) fn expect(&self, holds: impl Fn(&Outcome) -> bool) {
        let (judge, mut broken) = (self.sweep(), Vec::new());
        on_every_adapter(|device| {
            let outcome = judge(device);
            if !holds(&outcome) {
                let Outcome { result: CaseResult { message, warnings, .. }, worst, .. } = outcome;
                broken.push(format!("{}: {message:?} {warnings:?} {worst:?}", device.adapter().id));
            }
        });
        assert!(broken.is_empty(), "{}\n{}", self.call.text, broken.join("\n"));
    }

    #[track_caller]
    pub(crate) fn passes(&self) {
        self.expect(|it| {
            it.passed()
                && it.result.sweep.as_ref().is_some_and(|it| it.samples > 1000)
                && it.result.warnings.is_empty()
                && !it.cancels
        });
    }

    #[track_caller]
    pub(crate) fn is_wrong(&self, cause: &str) {
        self.expect(|it| !it.passed() && it.wrong > 0 && it.non_finite == 0 && says(it, cause));
    }

    #[track_caller]
    pub(crate) fn is_not_finite(&self, cause: &str) {
        self.expect(|it| !it.passed() && it.non_finite > 0 && it.wrong == 0 && says(it, cause));
    }
}

pub(crate) fn says(outcome: &Outcome, cause: &str) -> bool {
    outcome.result.message.as_ref().is_some_and(|text| text.contains(cause))
}

/// The components of one name at the worst input.
pub(crate) fn worst_input(outcome: &Outcome, name: &str) -> Vec<f32> {
    outcome.worst.as_ref().unwrap().inputs[name].iter().map(|number| number.0).collect()
}

pub(crate) fn map(pattern: Pattern, size: Size, space: ColorSpace, filter: Filter) -> Map {
    Map::new(Texture::new(pattern.draw(size), MipRule::Area(space)), filter)
}

/// A scene whose picture depends on `term`.
pub(crate) fn scene_for(term: Term) -> Scene {
    let (size, screen) = (Size::new(96, 96), Geometry::Screen(Frame::default()));
    let with_map = |slot, pattern: Pattern, filter, lod| {
        let map = map(pattern, pattern.default_size(), ColorSpace::Linear, filter);
        Material::default().with_map(slot, Map { lod: Some(Q16::lit(lod)), ..map })
    };
    match term {
        Term::Sample => {
            let noise =
                with_map(Slot::BaseColor, Pattern::Noise { seed: 1 }, Filter::Trilinear, "1.25");
            Scene::new(size, Pass::Filter, screen, noise)
        }
        Term::Normal => {
            let terrain = with_map(Slot::Normal, Pattern::Terrain, Filter::Nearest, "0");
            Scene::new(size, Pass::NormalMap, screen, terrain)
        }
        _ => {
            let base_color = ["0.8", "0.3", "0.2"].map(Q16::lit);
            let [metallic, roughness] = ["0.5", "0.4"].map(Q16::lit);
            let material = Material { base_color, metallic, roughness, ..Material::default() };
            let mut scene = Scene::new(size, Pass::Pbr, Geometry::Sphere, material);
            let direction = ["0.5", "0.6", "0.8"].map(Q16::lit);
            scene.lights.push(Light { direction, color: [Q16::ONE; 3], intensity: Q16::ONE });
            scene
        }
    }
}
