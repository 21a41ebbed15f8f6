//! Fixtures, scenes and adapters.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use lantern_core::{
    ColorSpace, Filter, Frame, Geometry, Light, Map, Material, MipRule, Pass, Pattern, Q16, Scene,
    Size, Slot, Texture,
};
use lantern_drivers::Adapter;
use lantern_gpu::{Gpu, OwnTerm, Term};
use lantern_scene::Precision;
use lantern_terms::{Domain, Request, Sources, Sweep, link, load, sweep};
use lantern_verdict::Margin;

static GPUS: LazyLock<Mutex<Vec<(Adapter, Gpu)>>> = LazyLock::new(|| {
    let sources = lantern_drivers::sources();
    let found = sources.iter().flat_map(|source| source.open().unwrap());
    let gpus: Vec<_> =
        found.map(|(adapter, handle)| (adapter, Gpu::new(&handle).unwrap())).collect();
    let adapters: Vec<_> = gpus.iter().map(|(adapter, _)| adapter.clone()).collect();
    lantern_drivers::select(&adapters, &[]).unwrap_or_else(|error| panic!("{error}"));
    Mutex::new(gpus)
});

pub(crate) fn on_every_adapter(mut test: impl FnMut(&Adapter, &mut Gpu)) {
    for (adapter, gpu) in GPUS.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
        test(adapter, gpu);
    }
}

pub(crate) fn on_one_adapter<T>(test: impl FnOnce(&mut Gpu) -> T) -> T {
    test(&mut GPUS.lock().unwrap_or_else(PoisonError::into_inner)[0].1)
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub(crate) fn request(term: Term, files: &[PathBuf], call: &str) -> Request {
    Request {
        term,
        sources: Sources::Files(files.into()),
        prelude: String::new(),
        defines: Default::default(),
        include: Vec::new(),
        call: call.into(),
    }
}

pub(crate) fn linked(request: &Request) -> OwnTerm {
    link(request).unwrap_or_else(|error| panic!("{}: {error}", request.call))
}

/// A call, with the scene and the domain in which it is swept.
pub(crate) struct Subject {
    pub(crate) request: Request,
    pub(crate) scene: Scene,
    domain: Domain,
    pub(crate) precision: Precision,
    pub(crate) margin: Margin,
    pub(crate) against: Option<&'static str>,
}

impl Subject {
    pub(crate) fn new(term: Term, call: &str) -> Self {
        let request = request(term, &["right.wgsl", "wrong.wgsl"].map(fixture), call);
        Self {
            request,
            scene: scene_for(term),
            domain: Domain::default(),
            precision: Precision::TYPICAL,
            margin: Margin::default(),
            against: None,
        }
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.request.sources = Sources::Files(vec![fixture(name)]);
        self
    }

    pub(crate) fn within(self, domain: &str) -> Self {
        Self { domain: toml::from_str(domain).unwrap(), ..self }
    }

    pub(crate) fn with(mut self, edit: impl FnOnce(&mut Scene)) -> Self {
        edit(&mut self.scene);
        self
    }

    pub(crate) fn sweep(&self, gpu: &mut Gpu) -> Result<Sweep, lantern_gpu::Error> {
        let Self { request, scene, domain, precision, margin, against } = self;
        let function = &load(request).unwrap_or_else(|error| panic!("{}: {error}", request.call));
        let against =
            against.map(|call| load(&Request { call: call.into(), ..request.clone() }).unwrap());
        let (own, against) = (&function.own_term().unwrap(), against.as_ref());
        let subject = lantern_terms::Subject {
            function,
            own,
            against,
            scene,
            domain,
            precision: *precision,
            margin: *margin,
        };
        sweep(subject, &mut |own, scene, inputs| gpu.evaluate(own, scene, inputs))
    }

    #[track_caller]
    pub(crate) fn expect(&self, holds: impl Fn(&Sweep) -> bool) {
        let mut broken = Vec::new();
        on_every_adapter(|adapter, gpu| {
            let mut sweep = self.sweep(gpu).unwrap();
            if !holds(&sweep) {
                sweep.plot = None;
                broken.push(format!("{}: {sweep:?}", adapter.id));
            }
        });
        assert!(broken.is_empty(), "{}\n{}", self.request.call, broken.join("\n"));
    }

    #[track_caller]
    pub(crate) fn passes(&self) {
        self.expect(|it| it.passed() && it.samples > 1000 && it.warnings.is_empty() && !it.cancels);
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

pub(crate) fn says(sweep: &Sweep, cause: &str) -> bool {
    sweep.causes.iter().any(|text| text.contains(cause))
}

/// The components of one name at the worst input.
pub(crate) fn worst_input<'a>(sweep: &'a Sweep, name: &str) -> &'a [f32] {
    let inputs = &sweep.worst.as_ref().unwrap().inputs;
    &inputs.iter().find(|(known, _)| *known == name).unwrap().1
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
