//! Faults, as edits of a scene or of its picture.

mod catalogue;
mod hypothesis;

use itertools::Itertools;
use lantern_core::{Conventions, Geometry, Material, Pass, Scene, Size};
use lantern_gpu::Term;
use lantern_image::{GainOn, PictureFault};

use catalogue::{CATALOGUE, Row};
pub(crate) use hypothesis::Hypothesis;
pub use hypothesis::spoiled;

/// One form of one kind of bug.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The kind's name in reports.
    pub name: &'static str,
    /// Which form it is, where the kind has several.
    pub detail: Option<String>,
    /// What to look for in a shader.
    pub advice: &'static str,
    /// What it does.
    pub edit: Edit,
    /// The step of shading that it lies in.
    pub(crate) within: Within,
    /// Whether it is tried only to explain a failure, and only by itself.
    pub is_rare: bool,
}

/// A step of shading that a user's own function can be in charge of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Within {
    /// None of them.
    Nothing,
    /// From a normal map's texel to the world normal.
    NormalMapping,
    /// From uv and lod to a texel.
    Sampling,
    /// D.
    Distribution,
    /// V.
    Visibility,
    /// Both D and V.
    Lobe,
    /// F.
    Fresnel,
    /// What joins those into a whole BRDF.
    Brdf,
}

/// What a fault does.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// Changes a convention or a material, before anything is drawn.
    Scene(fn(&mut Scene)),
    /// Changes the finished picture.
    Picture(PictureFault),
}

impl From<PictureFault> for Fault {
    fn from(fault: PictureFault) -> Self {
        let (name, detail, advice) = (fault.name(), fault.detail(), fault.advice());
        Self {
            name,
            detail,
            advice,
            edit: Edit::Picture(fault),
            within: Within::Nothing,
            is_rare: false,
        }
    }
}

/// The gain that stands for its kind as a negative case. A diagnosis fits its own.
const GAIN: PictureFault = PictureFault::Gain { factor: 0.8, on: GainOn::Light };

impl Fault {
    /// Whether a user's function for `term` is in charge of the step that it lies in.
    pub(crate) fn lies_within(&self, term: Term) -> bool {
        match self.within {
            Within::Nothing => false,
            Within::NormalMapping => term == Term::Normal,
            Within::Sampling => term == Term::Sample,
            Within::Distribution => term.has(Term::Distribution),
            Within::Visibility => term.has(Term::Visibility),
            Within::Lobe => term.has(Term::Distribution) || term.has(Term::Visibility),
            Within::Fresnel => term.has(Term::Fresnel),
            Within::Brdf => term == Term::Brdf,
        }
    }

    /// Every form of every fault that could touch `scene`, in the catalogue's order.
    pub fn all(scene: &Scene) -> Vec<Self> {
        let rows = CATALOGUE.iter().filter(|row| (row.touches)(scene));
        Self::of_rows(rows).into_iter().chain(picture_faults().map(Self::from)).collect()
    }

    /// Every form of every fault that edits a scene, whatever the scene.
    pub fn of_scenes() -> Vec<Self> {
        Self::of_rows(CATALOGUE.iter())
    }

    fn of_rows(rows: impl Iterator<Item = &'static Row>) -> Vec<Self> {
        let mut faults = Vec::new();
        for row in rows {
            let forms = row.forms.iter().map(|form| (form, false));
            let forms = forms.chain(row.rare_forms.iter().map(|form| (form, true)));
            faults.extend(forms.map(|(&(detail, edit), is_rare)| Self {
                name: row.name,
                detail: (!detail.is_empty()).then(|| detail.to_owned()),
                advice: row.advice,
                edit: Edit::Scene(edit),
                within: row.within,
                is_rare,
            }));
        }
        faults
    }

    /// Makes its edit, unless that is one of the picture.
    pub fn edit_scene(&self, scene: &mut Scene) {
        if let Edit::Scene(edit) = self.edit {
            edit(scene);
        }
    }

    /// What it makes of a scene's conventions.
    pub fn applied_to(&self, conventions: Conventions) -> Conventions {
        let blank = Scene::new(Size::new(1, 1), Pass::Pbr, Geometry::Sphere, Material::default());
        let mut scene = Scene { conventions, ..blank };
        self.edit_scene(&mut scene);
        scene.conventions
    }

    /// Whether it only puts the picture in the wrong place, and leaves its colours alone.
    pub fn moves_pixels(&self) -> bool {
        matches!(self.edit, Edit::Picture(fault) if fault.moves_pixels())
    }
}

/// The name of each kind of fault.
pub fn fault_names() -> Vec<&'static str> {
    let of_scenes = CATALOGUE.iter().map(|row| row.name);
    of_scenes.chain(picture_faults().map(PictureFault::name)).dedup().collect()
}

fn picture_faults() -> impl Iterator<Item = PictureFault> {
    PictureFault::fixed().into_iter().chain([GAIN])
}
