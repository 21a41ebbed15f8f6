//! Short runs on other values of the dials, each made once, and what they have cost.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lantern_interp::{Goals, Inputs, Options, Readings, Resource, Source, Work};

use crate::dials::{Changes, Dials};
use crate::make_up::{Choices, Draft};
use crate::read::{self, Files};
use crate::reflect::{Code, Interface};
use crate::{Stage, case_text};

/// The invocations of a trial.
pub(crate) const INVOCATIONS: u32 = 64;
/// The side of a trial's sweep.
const SWEPT_SIDE: u32 = 16;
/// A trial is given up after so many times the steps of the calm one, and so many more.
const PATIENCE: (u64, u64) = (4, 1 << 14);
const MOST_STEPS: u64 = 1 << 20;

/// A larger binding is not made again. It has so many values that its range holds few surprises.
const MOST_REMADE_BYTES: usize = 16 << 20;

/// What else a trial costs, in instructions: each one, each goal, and each byte or argument that is made.
const OVERHEAD: u64 = 20_000;
const PER_GOAL: u64 = 20;
const PER_BYTE: u64 = 8;

#[derive(Clone)]
pub(crate) struct Trial {
    pub(crate) changes: Changes,
    pub(crate) readings: Readings,
    /// About how many were run.
    pub(crate) invocations: u32,
    /// Whether the search has learnt from it.
    pub(crate) is_absorbed: Cell<bool>,
}

impl Trial {
    /// What some of its units cost alone.
    pub(crate) fn effort_of(&self, units: &[u32]) -> u64 {
        self.readings.effort * units.len() as u64 / self.readings.units as u64
    }

    /// For ranges, where a loop may go on once its end is undefined.
    pub(crate) fn paced(&self, options: Options<'static>) -> Options<'static> {
        Options { step_limit: 2 * self.readings.steps + 1024, ..options }
    }
}

pub(crate) struct Trials<'a> {
    pub(crate) dials: Dials<'a>,
    pub(crate) goals: &'a Goals,
    /// The goals that get a margin.
    pub(crate) watched: FixedBitSet,
    /// In simple instructions of one invocation.
    pub(crate) spent: u64,
    pub(crate) count: u64,
    pub(crate) options: Options<'static>,
    pub(crate) code: &'a Code,
    interface: &'a Interface,
    files: &'a Files<'a>,
    calm: Choices,
    calm_inputs: &'a Inputs,
    /// The textures whose sizes the shader asks for.
    measured: HashSet<Source>,
    /// By port, and by what it was given.
    resources: HashMap<(usize, String), Resource>,
    known: HashMap<Vec<u64>, Option<Rc<Trial>>>,
}

impl<'a> Trials<'a> {
    pub(crate) fn new(
        (code, interface, draft): (&'a Code, &'a Interface, &Draft),
        (choices, inputs): (&Choices, &'a Inputs),
        files: &'a Files<'a>,
        options: Options<'static>,
    ) -> Self {
        let (goals, mut calm) = (code.program.goals(), choices.clone());
        if matches!(interface.stage, Stage::Vertex | Stage::Function) {
            calm.extent.size = calm.extent.size.map(|side| side.min(SWEPT_SIDE));
        }
        Self {
            dials: Dials::new(interface, draft, &calm),
            goals,
            watched: (0..goals.all().len()).collect(),
            spent: 0,
            count: 0,
            options: Options { step_limit: options.step_limit.min(MOST_STEPS), ..options },
            code,
            interface,
            files,
            calm,
            calm_inputs: inputs,
            measured: goals
                .sources()
                .iter()
                .copied()
                .filter(|it| matches!(it, Source::Size(_)))
                .collect(),
            resources: HashMap::new(),
            known: HashMap::new(),
        }
    }

    /// The first trial, which sets the patience of all others. None if it does not end.
    pub(crate) fn calm(&mut self) -> Option<Rc<Trial>> {
        let calm = self.run(&Changes::new()).filter(|it| it.readings.is_finished)?;
        self.options.step_limit =
            self.options.step_limit.min(PATIENCE.0 * calm.readings.steps + PATIENCE.1);
        Some(calm)
    }

    pub(crate) fn is_known(&self, changes: &Changes) -> bool {
        self.known.contains_key(&key(changes))
    }

    /// None if the inputs are refused, as those that are too large are.
    pub(crate) fn run(&mut self, changes: &Changes) -> Option<Rc<Trial>> {
        let key = key(changes);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let trial = self.run_among(changes, INVOCATIONS);
        self.known.insert(key, trial.clone());
        trial
    }

    /// On as many invocations as `other` has.
    pub(crate) fn run_like(&mut self, other: &Trial, changes: &Changes) -> Option<Rc<Trial>> {
        if other.invocations == INVOCATIONS {
            self.run(changes)
        } else {
            self.run_among(changes, other.invocations)
        }
    }

    /// With another number of `invocations`.
    pub(crate) fn run_among(&mut self, changes: &Changes, invocations: u32) -> Option<Rc<Trial>> {
        self.spent += OVERHEAD + PER_GOAL * self.goals.all().len() as u64;
        let (program, (_, inputs)) = (&self.code.program, self.inputs(changes)?);
        let units = program.spread(&inputs, invocations).ok()?;
        let readings = program.gauge(&inputs, &self.options, &units, &self.watched).ok()?;
        (self.spent, self.count) = (self.spent + readings.effort, self.count + 1);
        Some(Rc::new(Trial {
            changes: changes.clone(),
            readings,
            invocations,
            is_absorbed: false.into(),
        }))
    }

    pub(crate) fn choices(&self, changes: &Changes) -> Choices {
        self.dials.applied(changes, &self.calm, |it| self.measured.contains(&Source::Size(it)))
    }

    pub(crate) fn inputs(&mut self, changes: &Changes) -> Option<(Choices, Inputs)> {
        let (choices, mut resources) = (self.choices(changes), self.calm_inputs.resources.clone());
        let ports = self.interface.ports.iter().zip(&choices.inputs).enumerate();
        for (index, (port, input)) in
            ports.filter(|(at, (_, input))| **input != self.calm.inputs[*at])
        {
            let Some(global) = port.global() else { continue };
            (read::bytes(&resources[&global], &mut HashSet::new()) <= MOST_REMADE_BYTES)
                .then_some(())?;
            let key = (index, case_text::inline(input));
            if !self.resources.contains_key(&key) {
                let resource = read::resource(port, input, self.files).ok()?;
                self.spent += PER_BYTE * read::bytes(&resource, &mut HashSet::new()) as u64;
                self.resources.insert(key.clone(), resource);
            }
            resources.insert(global, self.resources[&key].clone());
        }
        let mut work = read::work(self.interface, &choices, self.files).ok()?;
        match (&mut work, &self.calm_inputs.work) {
            (Work::Dispatch { subgroup_size, .. }, Work::Dispatch { subgroup_size: own, .. }) => {
                *subgroup_size = *own;
            }
            (Work::Calls { count, arguments }, _) => {
                self.spent += 2 * PER_BYTE * u64::from(*count) * arguments.len() as u64;
            }
            _ => {}
        }
        let written = resources.iter().filter(|it| self.code.program.writes(*it.0));
        self.spent +=
            written.map(|(_, it)| read::bytes(it, &mut HashSet::new()) as u64).sum::<u64>();
        Some((choices, Inputs { resources, work }))
    }
}

fn key(changes: &Changes) -> Vec<u64> {
    let bits = |(&dial, ends): (&usize, &crate::dials::Ends)| {
        [vec![dial as u64], ends.as_flattened().iter().map(|end| end.to_bits()).collect()].concat()
    };
    changes.iter().flat_map(bits).collect()
}
