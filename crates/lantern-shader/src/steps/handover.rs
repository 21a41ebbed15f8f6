//! From what a case says of a step, and what has been written so far, to the launch of one turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use lantern_interp::{Target, Work};
use lantern_sampling::Compare;

use super::store::{Content, Store};
use super::{Before, Chain, Step, Trouble, Turn};
use crate::error::{Key, unknown_name};
use crate::read::SAMPLER_KEYS;
use crate::{Description, Draw, Error, File, Input, Launch, Open, Table};

struct Handover<'a> {
    chain: &'a Chain,
    turn: Turn,
    store: &'a Store,
    /// The outputs that are asked for, each with the reason if it is not there. That is an error only if the step reads it.
    wanted: BTreeMap<String, Option<String>>,
}

impl Chain {
    /// It makes up the same as the `ideal` launch of that turn, if there is one.
    pub(super) fn launch_on(
        &self,
        turn: Turn,
        store: &Store,
        ideal: Option<&Launch>,
        open: Open,
    ) -> Result<Launch, Trouble> {
        let (step, mut handover) = (
            &self.steps[turn.step],
            Handover { chain: self, turn, store, wanted: BTreeMap::new() },
        );
        let mut launch = || {
            let mut description = handover.description(step)?;
            if let Some(ideal) = ideal {
                description.settled.splice(..0, ideal.all_settled());
                description.dispatch = description.dispatch.or(ideal.dispatch());
            }
            let launch = Launch::new(&step.shader, &description, &|name| {
                handover.open(name).unwrap_or_else(|| self.file(name, open))
            });
            let launch = launch.map_err(|error| handover.reworded(error, step))?;
            Ok(match launch.inputs.work {
                Work::Dispatch { subgroup_size, .. } if description.is_idle => {
                    launch.with_work(Work::Dispatch { workgroups: [0; 3], subgroup_size })
                }
                _ if step.indirect.is_some()
                    && launch.dispatch().is_none()
                    && launch.vertex.is_none() =>
                {
                    return Err(Error::at(
                        &["shader", "indirect"],
                        "`indirect` is for a dispatch, or for a draw with `vertex`".into(),
                    ));
                }
                _ => launch,
            })
        };
        launch().map_err(|error| Trouble::Case(turn.step, error))
    }
}

impl Handover<'_> {
    fn description(&mut self, step: &Step) -> Result<Description, Error> {
        let mut description = Description {
            settled: self.store.settled.clone(),
            before: Some(Arc::new(self.before())),
            ..step.description.clone()
        };
        for (name, file) in &self.store.kept {
            // What all steps share gives a buffer only its first contents, and so does what a step in a loop gives.
            let own = description.inputs.get(name);
            let is_handed = own.is_some_and(|it| {
                matches!(it.get("from"), Some(Input::Text(_))) || it.get("turns").is_some()
            });
            let own_first = self.chain.turns.iter().position(|it| it.step == self.turn.step);
            let is_of_this_loop = self.turn.number > 0
                && self.step_of(file).map(|it| self.chain.last_turn(it).index) >= own_first;
            if own.is_none() || !is_handed && (description.shared.contains(name) || is_of_this_loop)
            {
                let keys = SAMPLER_KEYS
                    .into_iter()
                    .filter_map(|key| Some((key.to_owned(), own?.get(key)?.clone())));
                description
                    .inputs
                    .insert(name.clone(), Input::Table(keys.collect()).or("from", file.as_str()));
                description.shared.insert(name.clone());
            }
        }
        description.inputs.values_mut().for_each(|input| *input = self.resolved(input));
        description.inherited = self
            .store
            .written
            .iter()
            .map(|(file, it)| (file.clone(), it.made_up.clone()))
            .collect();
        let mut draw = description.draw.as_deref().cloned();
        if let Some(draw) = &mut draw {
            draw.indices = draw.indices.as_ref().map(|it| self.resolved(it));
            self.paint_over(step, draw, &mut description)?;
        }
        if let Some(indirect) = &step.indirect {
            let refuse = |cause| Error::new(cause).at_key(&["shader", "indirect"]);
            self.count_from(indirect, draw.as_mut(), &mut description).map_err(refuse)?;
        }
        Ok(Description { draw: draw.map(Arc::new), ..description })
    }

    fn before(&self) -> Before {
        let launches = self.chain.steps.iter().filter_map(|it| self.store.launches.get(&it.name));
        let launches = launches.filter(|it| !it.made_up().is_empty()).cloned().collect();
        Before {
            chain: self.chain.anew(Vec::new()),
            turn: self.turn,
            launches,
            shapes: self
                .store
                .written
                .iter()
                .filter_map(|(file, it)| Some((file.clone(), it.shape.clone()?)))
                .collect(),
            invocations: self.store.invocations,
        }
    }

    /// With a file in the place of each `from`, and this turn's value in the place of each `turns`.
    fn resolved(&mut self, input: &Input) -> Input {
        match (input, input.get("from"), input.get("turns")) {
            (Input::Table(keys), Some(Input::Text(file)), _) => {
                let others = keys.iter().filter(|it| !["from", "first"].contains(&it.0.as_str()));
                let others =
                    Input::Table(others.map(|(key, it)| (key.clone(), it.clone())).collect());
                match (
                    self.store.written.get(file),
                    keys.get("first").filter(|_| self.is_yet_to_come(file)),
                ) {
                    (None, Some(first)) => self.resolved(&merged(first, &others)),
                    (written, _) => {
                        self.wanted
                            .insert(file.clone(), written.is_none().then(|| self.absence(file)));
                        written
                            .iter()
                            .fold(others.or("file", file.as_str()), |input, it| it.describe(input))
                    }
                }
            }
            (Input::Table(keys), _, Some(Input::List(all)))
                if keys.len() == 1 && !all.is_empty() && self.turn.count > 1 =>
            {
                self.resolved(&all[self.turn.number as usize % all.len()])
            }
            (Input::Table(keys), ..) => Input::Table(
                keys.iter().map(|(key, it)| (key.clone(), self.resolved(it))).collect(),
            ),
            (Input::List(items), ..) => {
                Input::List(items.iter().map(|it| self.resolved(it)).collect())
            }
            _ => input.clone(),
        }
    }

    /// An error may speak of keys that the handover has added, and the case has not.
    fn reworded(&self, error: Error, step: &Step) -> Error {
        match error.key.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["shader", "dispatch" | "vertices" | "instances"] if step.indirect.is_some() => {
                error.at_key(&["shader", "indirect"])
            }
            ["inputs", name, key @ ("stride" | "size" | "format" | "levels")]
                if error.message.contains("unknown key")
                    && step.description.inputs.get(name).is_none_or(|it| it.get(key).is_none()) =>
            {
                let kinds = if key == "stride" {
                    "a texture, and is handed a buffer"
                } else {
                    "no texture, and is handed one"
                };
                Key::of(name).error(format!("it is {kinds}"))
            }
            _ => error,
        }
    }

    fn step_of(&self, file: &str) -> Option<usize> {
        let name = file.split_once('.').map_or(file, |it| it.0);
        self.chain.steps.iter().position(|it| it.name == name)
    }

    fn is_yet_to_come(&self, file: &str) -> bool {
        self.step_of(file).is_some_and(|step| {
            self.chain.turns[..self.turn.index].iter().all(|it| it.step != step)
        })
    }

    /// Why nothing has that name.
    fn absence(&self, file: &str) -> String {
        let steps: Vec<_> = self.chain.steps.iter().map(|it| it.name.as_str()).collect();
        let Some((step, output)) = file.split_once('.') else {
            return format!("`from` takes `STEP.OUTPUT`, such as `{}.color`", steps[0]);
        };
        let own =
            self.store.written.keys().filter_map(|it| it.strip_prefix(step)?.strip_prefix('.'));
        match self.step_of(file) {
            None => unknown_name("step", step, &steps),
            Some(index) if self.is_yet_to_come(file) => {
                let reader = steps[self.turn.step];
                let place = if index == self.turn.step {
                    "its own output".into()
                } else {
                    format!("`{step}`, which comes after it")
                };
                format!(
                    "`{reader}` takes {place}, and that makes a cycle. In a loop, `first` gives what the first turn takes"
                )
            }
            Some(_) => format!(
                "the step `{step}` does not write it: {}",
                unknown_name("output", output, &own.collect::<Vec<_>>())
            ),
        }
    }

    /// None unless it is an output that has been asked for.
    fn open(&self, file: &str) -> Option<Result<File, String>> {
        let absence = self.wanted.get(file)?.clone();
        Some(absence.map_or_else(|| Ok(File::Raw(self.store.written[file].bytes().to_vec())), Err))
    }

    /// Gives a draw the targets of the step that it goes on from. A test for equal depths implies the step before.
    fn paint_over(
        &self,
        step: &Step,
        draw: &mut Draw,
        description: &mut Description,
    ) -> Result<(), Error> {
        let earlier_turns = &self.chain.turns[..self.turn.index];
        let has_depth = |name: &&String| self.store.written.contains_key(&format!("{name}.depth"));
        let last_depth =
            earlier_turns.iter().rev().map(|it| &self.chain.steps[it.step].name).find(has_depth);
        let implied =
            last_depth.filter(|&name| match draw.state.depth.map(|it| (it.compare, it.writes)) {
                _ if self.wanted.contains_key(&format!("{name}.depth")) => false,
                Some((Compare::Equal, _) | (Compare::LessEqual | Compare::GreaterEqual, false)) => {
                    true
                }
                Some((Compare::LessEqual | Compare::GreaterEqual, true)) => {
                    let launch = &self.store.launches[name];
                    launch.setup.interface.only_covers
                        && Some(launch.size())
                            == description
                                .resized
                                .or(description.size)
                                .or(Some(crate::make_up::TARGET_SIZE))
                }
                _ => false,
            });
        let Some(name) = step.onto.as_ref().or(implied) else {
            let is_doomed = draw.state.depth.is_some_and(|it| it.compare == Compare::Equal)
                && self.turn.index > 0;
            let cause = "`equal` needs the depths of an earlier draw, and only a draw of one sample leaves any";
            return if is_doomed {
                Err(Error::new(cause).at_key(&["shader", "depth"]))
            } else {
                Ok(())
            };
        };
        let Some(earlier) = self.store.launches.get(name) else {
            // A loop that draws onto itself begins on cleared targets.
            let is_first = self.turn.count > 1 && self.is_yet_to_come(name);
            let cause =
                || Error::new(self.absence(&format!("{name}.color"))).at_key(&["shader", "onto"]);
            return is_first.then_some(()).ok_or_else(cause);
        };
        let Some(stage) = &earlier.vertex else {
            return self.take_targets(name, step, draw, description);
        };
        // What that step did not write, it has passed on.
        draw.canvas.colors.clone_from(&stage.draw.canvas.colors);
        draw.canvas.depth.clone_from(&stage.draw.canvas.depth);
        draw.canvas.colors.retain(|_| step.onto.is_some());
        description.earlier_draws.clone_from(&earlier.setup.description.earlier_draws);
        description.earlier_draws.extend(has_depth(&name).then(|| (name.clone(), earlier.clone())));
        draw.canvas.earlier = description
            .earlier_draws
            .iter()
            .filter_map(|it| it.1.inputs.work.raster().cloned())
            .collect();
        self.take_targets(name, step, draw, description)
    }

    fn take_targets(
        &self,
        name: &str,
        step: &Step,
        draw: &mut Draw,
        description: &mut Description,
    ) -> Result<(), Error> {
        let own = self.store.written.iter().filter(|(file, _)| {
            file.split_once('.').is_some_and(|it| it.0 == name && it.1 != "drawn")
        });
        for (_, written) in own {
            match (written.target, &written.content) {
                (Target::Color(location), Content::Texture(texture)) if step.onto.is_some() => {
                    let colors = &mut draw.canvas.colors;
                    colors.resize(colors.len().max(location as usize + 1), None);
                    colors[location as usize] = Some(texture.clone());
                }
                (Target::Depth, Content::Texture(texture)) => {
                    draw.canvas.depth = Some(texture.clone());
                }
                _ => continue,
            }
            description
                .inherited
                .entry(String::new())
                .or_default()
                .extend(written.made_up.iter().cloned());
        }
        let cause = || {
            Error::new(format!("the step `{name}` has no target to draw onto"))
                .at_key(&["shader", "onto"])
        };
        (draw.canvas.depth.is_some() || !draw.canvas.colors.is_empty())
            .then_some(())
            .ok_or_else(cause)
    }

    /// The arguments lie as WebGPU has them.
    fn count_from(
        &mut self,
        indirect: &Input,
        draw: Option<&mut Draw>,
        description: &mut Description,
    ) -> Result<(), String> {
        let (input, file) = (
            self.resolved(indirect),
            indirect.get("from").and_then(Input::file).unwrap_or_default(),
        );
        let Some(File::Raw(bytes)) = self.open(file).transpose()? else {
            return Err("`indirect` takes `{ from = \"STEP.OUTPUT\" }`".into());
        };
        if matches!(self.store.written[file].content, Content::Texture(_)) {
            return Err(format!("`indirect` takes a buffer, and `{file}` is a texture"));
        }
        let offset = input
            .get("offset")
            .map_or(Some(0.0), Input::number)
            .filter(|it| *it >= 0.0 && it % 4.0 == 0.0);
        let offset = offset.ok_or("`offset` counts bytes, and is a multiple of 4")? as usize;
        let is_indexed = draw.as_ref().map(|it| it.indices.is_some() || it.mesh.is_some());
        let count = is_indexed.map_or(3, |it| 4 + usize::from(it));
        let words = bytes.get(offset..).and_then(|it| it.as_chunks().0.get(..count));
        let words = words.ok_or(format!(
            "`{file}` has {} bytes, and {count} numbers are read from byte {offset} on",
            bytes.len()
        ))?;
        let words: Vec<_> = words.iter().map(|it| u32::from_le_bytes(*it)).collect();
        description
            .inherited
            .entry(String::new())
            .or_default()
            .extend(self.store.written[file].made_up.iter().cloned());
        match (draw, &words[..]) {
            (None, &[x, y, z]) => {
                (description.dispatch, description.is_idle) =
                    (Some([x, y, z].map(|it| it.max(1))), words.contains(&0));
            }
            (Some(draw), &[count, instances, first, ref base @ .., first_instance])
                if count >= draw.fixed_function().primitive as u32 && instances > 0 =>
            {
                (draw.count, draw.instances, draw.first_instance) =
                    (Some(count), instances, first_instance);
                draw.start = (first, base.first().map_or(0, |it| it.cast_signed()));
            }
            _ => description.is_idle = true,
        }
        Ok(())
    }
}

/// `first` stands in for an output, and keeps what is said of how that is read.
fn merged(first: &Input, keys: &Input) -> Input {
    match (first, keys) {
        (_, Input::Table(keys)) if keys.is_empty() => first.clone(),
        (Input::Text(_), _) => keys.clone().or("file", first.clone()),
        (Input::Table(own), Input::Table(keys)) => {
            Input::Table(Table::from_iter(keys.clone().into_iter().chain(own.clone())))
        }
        _ => first.clone(),
    }
}
