//! How a stage declares its inputs, its outputs and its uniforms, which its SPIR-V does not say.

use lantern_ir::Qualifier;

use super::precision::Name;
use super::syntax::{Declaration, is_opaque};
use super::token::Tokens;
use super::unit::Unit;
use crate::map::Place;

/// A variable, or a member of a block.
pub(crate) struct Declared {
    pub name: String,
    pub place: Place,
    /// Otherwise it is a uniform or a buffer.
    pub is_varying: bool,
    /// Whether it has a location as the one, or a binding as the other.
    pub is_placed: bool,
    pub is_of_a_block: bool,
    /// Of numbers below `highp`.
    pub qualifier: Option<Qualifier>,
}

/// `names` have been taken from the units.
pub(super) fn declared(units: &[Unit], names: &[Name]) -> Vec<Declared> {
    let mut all = Vec::new();
    for whole in units.iter().flat_map(|it| &it.items).filter_map(|it| Declaration::of(it)) {
        let is_varying = ["in", "out", "varying"].iter().any(|word| whole.is(word));
        if !(is_varying || whole.is("uniform") || whole.is("buffer")) {
            continue;
        }
        let key = if is_varying { "location" } else { "binding" };
        for own in whole.members().iter().chain([&whole]) {
            all.extend(own.variables.iter().map(|it| it.name()).map(|name| {
                let named = names.iter().find(|it| it.place == Some(name.place));
                Declared {
                    name: name.text.clone(),
                    place: name.place,
                    is_varying,
                    is_placed: whole.is(key) || own.is(key),
                    is_of_a_block: whole.block().is_some(),
                    qualifier: named
                        .filter(|_| !is_opaque(own.ty.text(0)))
                        .and_then(|it| it.qualifier),
                }
            }));
        }
    }
    all
}
