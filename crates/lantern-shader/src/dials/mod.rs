//! The inputs that may have other values, all in one form: for each component, the two ends of a range.
//!
//! A number is a range of no width. So are a length, a texture's sides, the dispatch and the target's size.

mod dial;
mod turns;
mod words;

use std::collections::BTreeMap;

use lantern_interp::Source;
use naga::{GlobalVariable, Handle};

pub(crate) use self::dial::{Class, Dial};
pub(crate) use self::turns::{Bearing, Turn};
use crate::make_up::{Choices, Draft, Meaning};
use crate::reflect::Interface;
use crate::{Input, Stage};

/// For each component.
pub(crate) type Ends = Vec<[f64; 2]>;

/// The dials that are not at their calm values, by their indices.
pub(crate) type Changes = BTreeMap<usize, Ends>;

/// The side of a made-up texture that the search fills anew, if its size does not matter.
const SMALL_SIDE: u32 = 32;

/// All of a launch's.
pub(crate) struct Dials<'a> {
    pub(crate) all: Vec<Dial>,
    interface: &'a Interface,
    /// What is made up for other sizes of the target, where that differs.
    resized: Vec<([u32; 2], Changes)>,
}

impl<'a> Dials<'a> {
    pub(crate) fn new(interface: &'a Interface, draft: &Draft, choices: &Choices) -> Self {
        let mut all: Vec<_> =
            draft.open.iter().filter_map(|it| Dial::of_values(it, interface, choices)).collect();
        // A count that is given only tells how long the made-up arrays should be.
        all.retain(|it| {
            it.given.as_ref().is_none_or(|all| all.iter().any(|[low, high]| low < high))
                || !draft.lengths.is_empty()
        });
        for address in draft.lengths.iter().chain(&draft.tested_lengths) {
            let side = |it: &Input| it.number().unwrap_or(1.0) as u32;
            let dial = match choices.get(address) {
                Some(Input::List(sides)) => {
                    Dial::of_sizes(Class::Sides, &sides.iter().map(side).collect::<Vec<_>>())
                }
                Some(length) => Dial::of_sizes(Class::Length, &[side(length)]),
                None => continue,
            };
            all.push(Dial {
                grows: draft.lengths.contains(address),
                ..dial.at(address, interface)
            });
        }
        if interface.stage == Stage::Compute && draft.is_dispatch_free {
            all.push(Dial::of_sizes(Class::Dispatch, &choices.extent.workgroups));
        }
        all.push(Dial::of_sizes(Class::Target, &choices.extent.size));
        Self { all, interface, resized: Vec::new() }
    }

    /// Whatever they are called, lone floats that only move these `phases` are clocks.
    pub(crate) fn note_clocks(&mut self, phases: &[Source]) {
        for dial in self.wired_to(phases).into_keys() {
            let dial = &mut self.all[dial];
            if dial.is_uniform()
                && dial.is_float()
                && dial.calm.len() == 1
                && dial.meaning == Meaning::Plain
            {
                dial.meaning = Meaning::Clock;
            }
        }
    }

    /// Lets the target have the size of `other`, which is made up as `first` was. Gives that change.
    pub(crate) fn add_size(&mut self, first: &Draft, other: &Draft) -> Changes {
        let [was, is] = [first, other].map(|it| Dials::new(self.interface, it, &it.choices).all);
        let find = |all: &[Dial], own: &Dial| {
            all.iter()
                .find(|it| (it.class, &it.address) == (own.class, &own.address))
                .map(|it| it.calm.clone())
        };
        let change = |(at, own): (usize, &Dial)| {
            let (was, is) = find(&was, own).zip(find(&is, own)).filter(|(was, is)| was != is)?;
            // What has been fitted grows or shrinks alike.
            let scaled = |((was, is), own): ((&[f64; 2], &[f64; 2]), &[f64; 2])| {
                if own == was { *is } else { own.map(|it| (it * is[0] / was[0]).ceil()) }
            };
            (own.calm == was || own.is_size())
                .then(|| (at, was.iter().zip(&is).zip(&own.calm).map(scaled).collect()))
        };
        let changes: Changes = self.all.iter().enumerate().filter_map(change).collect();
        let target = changes.iter().filter(|it| self.all[*it.0].class == Class::Target);
        let target = target.map(|(at, ends)| (*at, ends.clone())).collect();
        self.resized.push((other.choices.extent.size, changes));
        target
    }

    /// With all that follows from the target's size.
    pub(crate) fn in_full(&self, changes: &Changes) -> Changes {
        let size =
            changes.get(&(self.all.len() - 1)).map(|ends| [0, 1].map(|axis| ends[axis][0] as u32));
        let implied = self.resized.iter().filter(|it| Some(it.0) == size).flat_map(|it| &it.1);
        implied.chain(changes).map(|(at, ends)| (*at, ends.clone())).collect()
    }

    pub(crate) fn ends<'c>(&'c self, changes: &'c Changes, dial: usize) -> &'c Ends {
        changes.get(&dial).unwrap_or(&self.all[dial].calm)
    }

    /// `changes`, with one more.
    pub(crate) fn with(&self, changes: &Changes, dial: usize, ends: Ends) -> Changes {
        let mut changes = changes.clone();
        _ = if ends == self.all[dial].calm {
            changes.remove(&dial)
        } else {
            changes.insert(dial, ends)
        };
        changes
    }

    /// `is_measured` says whether the size of a texture is asked for.
    pub(crate) fn applied(
        &self,
        changes: &Changes,
        calm: &Choices,
        is_measured: impl Fn(Handle<GlobalVariable>) -> bool,
    ) -> Choices {
        let mut choices = calm.clone();
        for (at, ends) in self.in_full(changes) {
            let (dial, side) = (&self.all[at], |axis: usize| ends[axis][0] as u32);
            match (&dial.address, dial.class) {
                (None, Class::Dispatch) => choices.extent.workgroups = std::array::from_fn(side),
                (None, _) => choices.extent.size = std::array::from_fn(side),
                (Some(address), class) => {
                    let Some(input) = choices.get(address).map(|calm| dial.spelled(&ends, calm))
                    else {
                        continue;
                    };
                    choices.set(address, input);
                    let sides = self
                        .size_of(dial.global)
                        .filter(|it| !self.all[*it].grows)
                        .map(|it| &self.all[it]);
                    if let Some(sides) = sides.filter(|_| {
                        class == Class::Texels && !dial.global.is_some_and(&is_measured)
                    }) {
                        let small = sides.calm.iter().map(|it| it[0].min(SMALL_SIDE.into()));
                        choices.set(&address.with("size"), Input::numbers(small));
                    }
                }
            }
        }
        choices
    }

    /// The length of a buffer or the sides of a texture, if they are made up.
    pub(crate) fn size_of(&self, global: Option<Handle<GlobalVariable>>) -> Option<usize> {
        let global = global?;
        self.all.iter().position(|it| it.is_size() && it.global == Some(global))
    }

    /// The dial behind a source, and which of its components that is.
    pub(crate) fn behind(&self, source: Source) -> Option<(usize, usize)> {
        let of_class =
            |class, global| self.all.iter().position(|it| (it.class, it.global) == (class, global));
        let holding = |global, at: usize| {
            let dial =
                self.all.iter().position(|it| it.global == global && it.place.contains(&at))?;
            let Dial { place, numbers, .. } = &self.all[dial];
            let bytes = if global.is_some() { place.len() / numbers.count() } else { 1 };
            Some((dial, (at - place.start) / bytes % numbers.count()))
        };
        let dial = match source {
            Source::Argument(scalar) => return holding(None, scalar),
            Source::Byte(global, byte) => {
                let port = self.interface.ports.iter().find(|it| it.global() == Some(global))?;
                return holding(Some(global), port.shape()?.in_first_elements(byte));
            }
            Source::Texels(global) => of_class(Class::Texels, Some(global)),
            Source::Size(global) => self.size_of(Some(global)),
            Source::Workgroup | Source::Dispatch => of_class(Class::Dispatch, None),
            Source::Lane | Source::Derivative => None,
        };
        dial.map(|dial| (dial, 0))
    }

    /// The dials behind some sources, each with the components that take part.
    pub(crate) fn wired_to(&self, sources: &[Source]) -> BTreeMap<usize, Vec<usize>> {
        let mut wired = BTreeMap::<_, Vec<_>>::new();
        for (dial, component) in sources.iter().filter_map(|&source| self.behind(source)) {
            let components = wired.entry(dial).or_default();
            match self.all[dial].class {
                Class::Texels | Class::Dispatch => {
                    *components = (0..self.all[dial].calm.len()).collect();
                }
                _ if !components.contains(&component) => components.push(component),
                _ => {}
            }
        }
        wired
    }
}
