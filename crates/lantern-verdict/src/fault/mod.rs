//! Faults, as edits of a scene or of its picture.

mod catalogue;
mod hypothesis;

use lantern_compare::{GainOn, PictureFault};
use lantern_core::Scene;

use catalogue::CATALOGUE;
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
    /// Whether it is tried only to explain a failure, and only by itself.
    pub is_rare: bool,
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
        Self { name, detail, advice, edit: Edit::Picture(fault), is_rare: false }
    }
}

/// The gain that stands for its kind as a negative case. A diagnosis fits its own.
const GAIN: PictureFault = PictureFault::Gain { factor: 0.8, on: GainOn::Light };

impl Fault {
    /// Every form of every fault that could touch `scene`, in the catalogue's order.
    pub fn all(scene: &Scene) -> Vec<Self> {
        let mut faults = Vec::new();
        for row in CATALOGUE.iter().filter(|row| (row.touches)(scene)) {
            let forms = row
                .forms
                .iter()
                .map(|form| (form, false))
                .chain(row.rare_forms.iter().map(|form| (form, true)));
            faults.extend(forms.map(|(&(detail, edit), is_rare)| Self {
                name: row.name,
                detail: (!detail.is_empty()).then(|| detail.to_owned()),
                advice: row.advice,
                edit: Edit::Scene(edit),
                is_rare,
            }));
        }
        faults.extend(picture_faults().map(Self::from));
        faults
    }
}

/// The name of each kind of fault.
pub fn fault_names() -> Vec<&'static str> {
    let mut names: Vec<_> = CATALOGUE
        .iter()
        .map(|row| row.name)
        .chain(picture_faults().map(PictureFault::name))
        .collect();
    names.dedup();
    names
}

fn picture_faults() -> impl Iterator<Item = PictureFault> {
    PictureFault::fixed().into_iter().chain([GAIN])
}
