//! What the stages of a draw, and the steps of a case, hand on of the inputs that were made up.
//!
//! One name has one value throughout. And what an earlier step has computed from a made-up input is itself made up, as
//! far as a hazard's grade goes.

use lantern_interp::Source;
use naga::{GlobalVariable, Handle};

use crate::error::Key;
use crate::make_up::{Choices, Draft};
use crate::reflect::Interface;
use crate::{Description, Input, Launch, Settled, SpelledInput, Table, recipe};

/// `description`, which also gives what is settled. None if that is nothing that `draft` has left open.
pub(crate) fn given(
    description: &Description,
    interface: &Interface,
    draft: &Draft,
) -> Option<Description> {
    let (given, mut inputs) =
        (Input::Table(description.inputs.clone()), description.inputs.clone());
    for line in &draft.lines {
        let key = [Key::of(&interface.ports[line.address.port].name).0, line.address.path.clone()]
            .concat();
        let settled =
            description.settled.iter().find(|it| it.key == key && it.type_name == line.type_name);
        settled
            .filter(|_| given.at(&key).is_none())
            .inspect(|it| recipe::put(&mut inputs, &key, &it.value));
    }
    (inputs != description.inputs).then(|| Description { inputs, ..description.clone() })
}

/// The made-up inputs of earlier steps and stages that reach a launch.
#[derive(Clone, Default)]
pub(crate) struct Inheritance {
    pub(crate) names: Vec<String>,
    /// The bindings through which they come.
    globals: Vec<Handle<GlobalVariable>>,
    reaches_parameters: bool,
}

impl Inheritance {
    pub(crate) fn new(description: &Description, interface: &Interface, choices: &Choices) -> Self {
        let behind = |file: &str| description.inherited.get(file).cloned().unwrap_or_default();
        let names = behind("");
        let mut all = Self { reaches_parameters: !names.is_empty(), names, globals: Vec::new() };
        for (port, input) in interface.ports.iter().zip(&choices.inputs) {
            let names: Vec<_> = input.texts().into_iter().flat_map(behind).collect();
            all.globals.extend(port.global().filter(|_| !names.is_empty()));
            all.reaches_parameters |= port.global().is_none() && !names.is_empty();
            all.names.extend(names);
        }
        all
    }

    pub(crate) fn reaches(&self, source: Source) -> bool {
        match source {
            Source::Argument(_) => self.reaches_parameters,
            Source::Byte(global, _) | Source::Texels(global) | Source::Size(global) => {
                self.globals.contains(&global)
            }
            _ => false,
        }
    }
}

impl Launch {
    /// The inputs of both its stages. Of two with one name, the one that is read counts.
    pub(crate) fn inputs_of_all_stages(&self) -> Vec<SpelledInput> {
        let mut all = self.inputs().to_vec();
        for theirs in self.vertex.iter().flat_map(|it| it.launch.inputs()) {
            match all.iter_mut().find(|it| it.key == theirs.key) {
                Some(own) if !own.is_read => own.clone_from(theirs),
                Some(_) => {}
                None => all.push(theirs.clone()),
            }
        }
        all
    }

    /// What it has made up, and a result depends on.
    pub fn settled(&self) -> Vec<Settled> {
        self.inputs_of_all_stages().into_iter().filter(|it| it.made_up).map(Settled::of).collect()
    }

    /// Adds to `inputs` what it has made up, and whatever it has otherwise than the `calm` launch.
    pub fn spell_out(&self, calm: &Self, inputs: &mut Table) {
        let known = calm.inputs_of_all_stages();
        for own in
            self.inputs_of_all_stages().into_iter().filter(|it| it.made_up || !known.contains(it))
        {
            recipe::put(inputs, &own.key, &own.value);
        }
    }

    /// All its inputs. What a case gives is never taken from there.
    pub fn all_settled(&self) -> Vec<Settled> {
        self.inputs_of_all_stages().into_iter().map(Settled::of).collect()
    }
}

impl Settled {
    fn of(SpelledInput { key, type_name, value, .. }: SpelledInput) -> Self {
        Self { key, type_name, value }
    }
}
