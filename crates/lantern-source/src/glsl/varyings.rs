//! Where the inputs and outputs of a stage are declared, which its SPIR-V does not say.

use super::syntax::Declaration;
use super::unit::Unit;
use crate::map::Place;

/// A variable that a stage takes or gives, or a member of such a block.
pub(crate) struct Declared {
    pub name: String,
    pub place: Place,
    pub has_location: bool,
}

pub(super) fn declared(units: &[Unit]) -> Vec<Declared> {
    let mut all = Vec::new();
    let declarations = units.iter().flat_map(|it| &it.items).filter_map(|it| Declaration::of(it));
    for whole in declarations.filter(|it| ["in", "out", "varying"].iter().any(|word| it.is(word))) {
        for own in whole.members().iter().chain([&whole]) {
            let has_location = whole.is("location") || own.is("location");
            let names = own.variables.iter().map(|it| it.name());
            all.extend(names.map(|it| Declared {
                name: it.text.clone(),
                place: it.place,
                has_location,
            }));
        }
    }
    all
}
