//! What the compilers that a text is written for will make of it, and Lantern's translation cannot show.

use std::collections::BTreeMap;

use super::own_version::{Check, Refusal};
use super::stage::Stage;
use super::unit::Unit;
use super::version::Version;
use super::{Entry, api, blocks, reach, syntax};
use crate::Error;
use crate::map::SourceMap;

/// How a shader fares with the compilers that it is written for. Each message begins with its place.
#[derive(Clone, Debug, Default)]
pub struct Portability {
    /// It is GLSL for OpenGL, OpenGL ES or WebGL.
    pub is_for_opengl: bool,
    /// Its version wants both ends of a varying to be interpolated alike, as all do before 4.30, and ES.
    pub matches_interpolation: bool,
    /// What may go wrong on some of them.
    pub warnings: Vec<String>,
    /// Why they do not compile it.
    pub refusals: Vec<String>,
}

impl Portability {
    pub(super) fn of(
        units: &[Unit],
        (entry, stage): (Entry, Stage),
        defines: &BTreeMap<String, String>,
        map: &SourceMap,
    ) -> Result<Self, Error> {
        let is_for_opengl = units.iter().all(|unit| api::is_for_opengl(unit, defines));
        let matches_interpolation = is_for_opengl
            && units.iter().any(|it| it.version.is_some_and(Version::matches_interpolation));
        let mut found = Self { is_for_opengl, matches_interpolation, ..Self::default() };
        for unit in units {
            let mut reached = unit.items.clone();
            let has_entry = syntax::defines(&reached, entry.root());
            if has_entry {
                reach::drop_declarations(&mut reached, entry.root());
            }
            // What adds the version may add a default layout too, or be WebGL, where that is `std140`.
            if is_for_opengl && unit.version.is_some() {
                let blocks = blocks::left_to_the_driver(&reached);
                found.warnings.extend(blocks.iter().map(|problem| map.in_one_line(problem)));
            }
            let check = Check { unit, entry, stage, is_for_opengl };
            if has_entry && let Some(Refusal { problem, is_certain }) = check.refusal()? {
                let list = if is_certain { &mut found.refusals } else { &mut found.warnings };
                list.push(map.in_one_line(&problem));
            }
        }
        Ok(found)
    }
}
