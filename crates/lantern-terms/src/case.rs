//! A scene with the user's own function in the place of one term.

use lantern_gpu::{Device, OwnTerm, Program, Term};
use lantern_image::Scope;
use lantern_report::{Docket, store_plot};
use lantern_scene::{SceneCase, SceneSubject};
use lantern_shader::{
    Against, Description, Launch, Policy, ShaderCase, ShaderSubject, store_sources,
};
use lantern_verdict::Error;

use crate::link::FUNCTION;
use crate::sweep::Sweep;
use crate::{Domain, Linked};

/// A user's function, and what it is held to.
pub struct TermCase {
    pub(crate) own: OwnTerm,
    pub(crate) function: ShaderCase,
    /// The user's own reference, in the place of glTF's formula.
    pub(crate) against: Option<(Against, OwnTerm)>,
    pub(crate) domain: Domain,
}

impl TermCase {
    /// # Errors
    ///
    /// If the CPU cannot run one of the functions.
    pub fn new(
        function: Linked,
        against: Option<Linked>,
        domain: Domain,
        policy: Policy,
    ) -> Result<Self, Error> {
        let reference = |linked: Linked| {
            let (name, launch) = ("the reference under `[against]`".to_owned(), launch(&linked)?);
            Ok::<_, Error>((Against { name, shader: linked.shader, launch }, linked.own))
        };
        let (launch, policy) = (
            launch(&function)?,
            Policy {
                strict: true,
                search: 0.0,
                judges_sampler: function.own.term == Term::Sample,
                ..policy
            },
        );
        Ok(Self {
            function: ShaderCase { shader: function.shader, launch, oracles: Vec::new(), policy },
            own: function.own,
            against: against.map(reference).transpose()?,
            domain,
        })
    }

    /// `scene`, changed so that its picture allows what the function may rightly do.
    pub fn fitted(&self, scene: &SceneCase) -> Result<SceneCase, Error> {
        Ok(fit(scene, &self.sweep(scene)?))
    }

    /// Has `docket` hear the function alone, and then the picture of `scene` that is drawn with it.
    pub fn hear(
        &self,
        scene: &SceneCase,
        device: &mut Device,
        docket: &mut Docket,
    ) -> Result<(), Error> {
        device.announce("sweeping the function", 0.0);
        let sweeps = self.sweep(scene)?;
        let Some(last) = self.hear_function(&sweeps, device, docket)? else {
            return Ok(());
        };
        let (scene, Docket { trial, result, out }) = (fit(scene, &sweeps), docket);
        let mut picture = SceneSubject::new(&scene, &Scope::default(), Some(device), result, *out)?;
        picture.suspects_sampler = last.passed();
        if let Some((_, theirs)) = &self.against {
            picture.hold_to(&Program::Own(theirs.clone()))?;
        }
        trial.hear(&mut picture);
        // The catalogue holds faults of glTF's formulas. A picture sees few inputs, so a fault can
        // fit it by chance.
        let is_found = |fault: &String| {
            last.swept.wrong.is_empty() || last.diagnosis.faults.contains(&fault.as_str())
        };
        result.diagnosis.retain(|it| {
            self.against.is_none() && is_found(&it.fault) && it.together_with.iter().all(is_found)
        });
        Ok(())
    }

    /// The first half of [`Self::hear`]. Gives the last sweep, if the function could be run.
    pub fn hear_function<'s>(
        &self,
        sweeps: &'s [Sweep],
        device: &mut Device,
        docket: &mut Docket,
    ) -> Result<Option<&'s Sweep>, Error> {
        let (mut ran, Docket { trial, result, out }) = (None, docket);
        for sweep in sweeps {
            sweep.findings.record(result, *out)?;
            result.warnings.extend_from_slice(&sweep.warnings);
            let mut function = ShaderSubject::new(&sweep.findings, Some(device), result);
            trial.hear(&mut function);
            let actual = function.actual;
            let earlier = result.sweep.take().unwrap_or_default();
            let mut summary = sweep.summary(self.own.term, actual.as_deref());
            (summary.samples, summary.wrong) =
                (summary.samples + earlier.samples, summary.wrong + earlier.wrong);
            summary.plot = sweep
                .plot
                .as_ref()
                .zip(*out)
                .map(|(svg, out)| store_plot(out, &result.case, svg))
                .transpose()?;
            (result.sweep, ran) = (Some(summary), actual.map(|_| sweep));
        }
        result.warnings.dedup();
        if !result.hazards.is_empty() {
            store_sources(&self.function.shader, result, *out)?;
        }
        Ok(ran.filter(|_| !trial.is_halted()))
    }
}

fn launch(Linked { shader, own }: &Linked) -> Result<Launch, Error> {
    let (entry, calls_make_quads) = (Some(FUNCTION.to_owned()), own.term == Term::Sample);
    let description =
        Description { entry, size: Some([2, 2]), calls_make_quads, ..Description::default() };
    // The domain gives every input.
    Launch::new(shader, &description, &|name| Err(name.into()))
        .map(Launch::with_all_given)
        .map_err(|error| error.in_shader(shader))
}

fn fit(scene: &SceneCase, sweeps: &[Sweep]) -> SceneCase {
    let mut scene = scene.clone();
    scene.precision.cancels |= sweeps.iter().any(|sweep| sweep.cancels);
    scene.scene.conventions.rebuild_z = sweeps.iter().any(|sweep| sweep.rebuilds_z);
    scene
}
