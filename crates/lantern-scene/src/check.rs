//! Judging a picture that another engine made of a case.

use lantern_core::Picture;
use lantern_image::{ONLY_ALPHA, Scope, describe};
use lantern_report::Docket;
use lantern_verdict::Error;

use crate::{Gate, Judgement, SceneCase, SceneSubject};

impl SceneCase {
    /// Has `docket` hear the part of `picture` that `scope` judges.
    pub fn check(self, picture: Picture, scope: &Scope, docket: &mut Docket) -> Result<(), Error> {
        let Docket { trial, result, out } = docket;
        if picture.size() != self.scene.size {
            trial.object(format!(
                "the picture is {}, but the case is {}",
                picture.size(),
                self.scene.size
            ));
            return Ok(());
        }
        scope.check_size(picture.size())?;
        let case = self.with_own_vertices();
        trial.hear_given(&mut SceneSubject::new(&case, scope, None, result, *out)?, picture);
        Ok(())
    }
}

/// What else can be said of a picture that failed.
pub(crate) fn remarks(
    gate: &Gate,
    picture: &Picture,
    judgement: &Judgement,
    is_diagnosed: bool,
) -> Vec<String> {
    const OPAQUE: &str = "the background is opaque: clear to transparent black, and save the alpha";
    let (reference, scope) = (gate.picture(), gate.scope());
    let judged = scope.excuse(reference, picture);
    let is_opaque = |picture: &Picture| picture.pixels().iter().all(|pixel| pixel[3] == u8::MAX);
    let fills_background = is_opaque(&judged) && !is_opaque(reference);
    let mut remarks = Vec::from_iter(fills_background.then(|| OPAQUE.to_owned()));
    if gate.fails_only_in_alpha(picture) {
        remarks.insert(0, ONLY_ALPHA.to_owned());
    } else if !is_diagnosed {
        // If only the mean is at fault, every pixel that differs has a part in it.
        let size = picture.size();
        let mut wrong: Vec<_> = match &judgement.significant[..] {
            [] => (0..size.area()).collect(),
            outside => outside.iter().map(|&(pixel, _)| size.index_of(pixel)).collect(),
        };
        wrong.retain(|&index| reference.pixels()[index][..3] != judged.pixels()[index][..3]);
        remarks.extend(describe(reference, picture, scope, wrong.into_iter()));
    }
    remarks
}
