//! Draws and dispatches in order, each on what those before it have written.
//!
//! A step is a launch like any other. What an earlier one wrote reaches it as a raw file, out of a [`Store`]. There is
//! one line of stores for the CPU and one for each adapter, so a step is judged on what that adapter really gave it,
//! and no range piles up.

mod before;
mod drift;
mod handover;
mod store;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lantern_interp::{Options, Values};
use lantern_source::Shader;
use lantern_verdict::Halt;

pub use self::before::Before;
pub use self::drift::Drift;
pub(crate) use self::drift::Offsets;
use self::store::Store;
use crate::error::unknown_name;
use crate::launch::mentions;
use crate::view::View;
use crate::{
    Actual, Description, Error, File, Input, Launch, Launcher, Open, Run, Settled, limits,
};

/// What a case says of one step.
#[derive(Clone)]
pub struct Step {
    /// By which later ones take its outputs.
    pub name: String,
    /// The source of its entry.
    pub shader: Shader,
    /// Its inputs may still say `from` and `turns`.
    pub description: Description,
    /// The step whose targets a draw goes on from.
    pub onto: Option<String>,
    /// The buffer that holds its counts, with an `offset`.
    pub indirect: Option<Input>,
    /// If it ends a loop.
    pub repeat: Option<Repeat>,
    /// Of its sides to those of the case's picture.
    pub proportions: [f64; 2],
}

impl Step {
    /// For a case whose picture is given another `size`, or none. A pyramid of steps stays one.
    pub fn resize(&mut self, size: Option<[u32; 2]>) {
        let side = |size: [u32; 2], axis: usize| {
            (f64::from(size[axis]) * self.proportions[axis]).round().max(1.0) as u32
        };
        self.description.resized = size.map(|size| [side(size, 0), side(size, 1)]);
    }
}

/// A loop that ends with the step that has it.
#[derive(Clone, Copy)]
pub struct Repeat {
    /// The index of its first step.
    pub first: usize,
    /// How often its steps are run in all.
    pub times: u32,
}

/// One run of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Among those of all steps.
    pub index: usize,
    /// The index of its step.
    pub step: usize,
    /// Among those of its step, from 0.
    pub number: u32,
    /// How many its step has.
    pub count: u32,
}

/// Why a turn has no launch.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// The case is at fault, in the step of this index.
    Case(usize, Error),
    /// An earlier step gave nothing.
    Halt(Halt),
}

/// The steps of a case, and what has been run of them.
pub struct Chain {
    steps: Arc<[Step]>,
    turns: Arc<[Turn]>,
    settled: Vec<Settled>,
    options: Options<'static>,
    /// By name, those that have been opened.
    files: Arc<Mutex<HashMap<String, File>>>,
    /// By adapter, and for the CPU by none.
    lines: Mutex<HashMap<Option<String>, Vec<Station>>>,
}

/// Where a line stands before one turn.
#[derive(Clone)]
struct Station {
    store: Store,
    launch: Option<Launch>,
}

impl Chain {
    /// What is `settled` is not made up anew. `options` are those of a plain run. An error comes with its step.
    pub fn new(
        steps: Vec<Step>,
        settled: Vec<Settled>,
        options: Options<'static>,
    ) -> Result<Self, (usize, Error)> {
        let turns = turns(&steps)?;
        let sources = || {
            steps.iter().flat_map(|it| {
                [&it.shader].into_iter().chain(it.description.draw.iter().map(|it| &*it.vertex))
            })
        };
        let mut shared = steps.iter().flat_map(|it| &it.description.shared);
        if let Some(name) = shared.find(|name| !sources().any(|it| mentions(it, name))) {
            let known = sources()
                .flat_map(|it| it.module.global_variables.iter())
                .filter_map(|(_, it)| it.binding.and(it.name.as_deref()))
                .filter(|it| !it.is_empty());
            let cause = unknown_name(
                "input",
                name,
                &Vec::from_iter(std::collections::BTreeSet::from_iter(known)),
            );
            return Err((0, Error::new(cause).at_key(&["inputs", name])));
        }
        let (files, lines) = Default::default();
        Ok(Self { steps: steps.into(), turns: turns.into(), settled, options, files, lines })
    }

    /// The same steps once more, as `change` leaves each.
    pub fn changed(&self, settled: Vec<Settled>, change: impl Fn(usize, &mut Step)) -> Self {
        let mut steps = self.steps.to_vec();
        steps.iter_mut().enumerate().for_each(|(index, step)| change(index, step));
        Self { steps: steps.into(), ..self.anew(settled) }
    }

    /// The very same steps once more.
    pub fn anew(&self, settled: Vec<Settled>) -> Self {
        let (steps, turns, files) = (self.steps.clone(), self.turns.clone(), self.files.clone());
        Self { steps, turns, settled, options: self.options, files, lines: Mutex::default() }
    }

    /// In the case's order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// In the order in which they are run.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The turn of a step that leaves its result.
    pub fn last_turn(&self, step: usize) -> Turn {
        *self.turns.iter().rfind(|it| it.step == step).expect("each step has one")
    }

    /// The last that does anything. `launches` are those of the [survey](Self::survey).
    pub fn last_busy_turn(&self, step: usize, launches: &[Launch]) -> Option<Turn> {
        self.turns.iter().copied().rfind(|it| it.step == step && !launches[it.index].is_idle())
    }

    /// Frees what has been run.
    pub fn forget(&self) {
        self.lines().clear();
        self.files().clear();
    }

    fn files(&self) -> MutexGuard<'_, HashMap<String, File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each file is read once, however many turns take it.
    fn file(&self, name: &str, open: Open) -> Result<File, String> {
        let known = self.files().get(name).cloned();
        known.map_or_else(
            || open(name).inspect(|it| _ = self.files().insert(name.to_owned(), it.clone())),
            Ok,
        )
    }

    fn lines(&self) -> MutexGuard<'_, HashMap<Option<String>, Vec<Station>>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The launch of a turn, on what `launcher` has made of those before it, or else the CPU.
    pub fn launch(
        &self,
        turn: Turn,
        mut launcher: Option<&mut (dyn Launcher + '_)>,
        open: Open,
    ) -> Result<Launch, Trouble> {
        let line = launcher.as_ref().map(|it| it.id().to_owned());
        loop {
            let reached = self
                .lines()
                .entry(line.clone())
                .or_insert_with(|| vec![self.first_station()])
                .len()
                - 1;
            let at = self.turns[reached.min(turn.index)];
            let launch = self.launch_at(at, &line, open)?;
            if at == turn {
                return Ok(launch);
            }
            let (plain, actual) = self.run(at, &launch, launcher.as_deref_mut())?;
            self.advance(at, line.as_deref(), &plain, &actual);
        }
    }

    fn first_station(&self) -> Station {
        Station { store: Store::new(self.settled.clone()), launch: None }
    }

    /// Of a turn that its line has come to.
    fn launch_at(&self, turn: Turn, line: &Option<String>, open: Open) -> Result<Launch, Trouble> {
        let Station { store, launch } = self.lines()[line][turn.index].clone();
        let ideal = || line.as_ref().map(|_| self.launch(turn, None, open)).transpose();
        let launch = match launch {
            Some(known) => return Ok(known),
            None => match (ideal()?, self.twin(turn, &store)) {
                (_, Some(twin)) => twin,
                (ideal, None) => self.launch_on(turn, &store, ideal.as_ref(), open)?,
            },
        };
        self.lines().entry(line.clone()).or_default()[turn.index].launch = Some(launch.clone());
        Ok(launch)
    }

    /// The launch of another line that has the same bytes before a turn.
    fn twin(&self, turn: Turn, store: &Store) -> Option<Launch> {
        let lines = self.lines();
        let mut stations = lines.values().filter_map(|it| it.get(turn.index));
        stations.find(|it| it.launch.is_some() && it.store.has_bytes_of(store))?.launch.clone()
    }

    /// The launch of a turn on what the CPU has made of `other`'s steps before it.
    pub fn launch_after(&self, turn: Turn, other: &Self, open: Open) -> Result<Launch, Trouble> {
        let ideal = other.launch(turn, None, open)?;
        let store = other.lines()[&None][turn.index].store.clone();
        self.launch_on(turn, &store, Some(&ideal), open)
    }

    /// The launch of a reference's turn, which names the inputs that were not settled for it.
    pub fn launch_beside(&self, turn: Turn, open: Open) -> Result<Launch, Trouble> {
        Ok(self.launch(turn, None, open)?.with_strangers_named(&self.settled))
    }

    fn run(
        &self,
        turn: Turn,
        launch: &Launch,
        launcher: Option<&mut (dyn Launcher + '_)>,
    ) -> Result<(Values, Actual), Trouble> {
        let name = &self.steps[turn.step].name;
        let refuse = |why: &str| {
            Trouble::Halt(Halt::Refused(format!("the step `{name}` comes before it, and {why}")))
        };
        let plain = launch.values(&self.options).map_err(|it| Trouble::Case(turn.step, it))?;
        if !plain.finished || plain.splits_at_barrier && launcher.is_some() {
            return Err(refuse("may not end"));
        }
        if launch.vertex.as_ref().is_some_and(|it| it.link.is_broken()) {
            return Err(refuse("does not link"));
        }
        let actual = match launcher
            .filter(|_| !launch.is_idle())
            .map(|it| it.launch(launch, Run::default()))
        {
            None => Actual::plain(&plain),
            Some(Ok(returned)) => {
                launch.actual(&plain, &returned).map_err(|it| Trouble::Halt(it.into()))?
            }
            Some(Err(Halt::Refused(why))) => return Err(refuse(&format!("was not run: {why}"))),
            Some(Err(failed)) => return Err(Trouble::Halt(failed)),
        };
        Ok((plain, actual))
    }

    /// Hands on what a turn has given on an adapter, or else on the CPU, unless that line is past it.
    pub fn advance(&self, turn: Turn, adapter: Option<&str>, plain: &Values, actual: &Actual) {
        let mut lines = self.lines();
        let Some(line) =
            lines.get_mut(&adapter.map(str::to_owned)).filter(|it| it.len() == turn.index + 1)
        else {
            return;
        };
        if let Station { store, launch: Some(launch) } = &line[turn.index] {
            let store = store.after(&self.steps[turn.step].name, &View::all(launch, plain), actual);
            line.push(Station { store, launch: None });
        }
    }

    /// The launch of each turn on the CPU.
    pub fn survey(&self, open: Open) -> Result<Vec<Launch>, Trouble> {
        self.turns.iter().map(|&turn| self.launch(turn, None, open)).collect()
    }

    /// Whether a turn leaves a result that no later one takes.
    pub fn is_an_end(&self, turn: Turn, launches: &[Launch]) -> bool {
        if self.last_busy_turn(turn.step, launches) != Some(turn) {
            return false;
        }
        let name = &self.steps[turn.step].name;
        let later = || {
            self.turns[turn.index + 1..]
                .iter()
                .map(|it| (&self.steps[it.step], &launches[it.index]))
                .filter(|it| !it.1.is_idle())
        };
        let is_taken = |output: &String| {
            let file = format!("{name}.{output}");
            let inputs = |it: &Launch| {
                it.inputs_of_all_stages().iter().any(|it| it.value.texts().contains(&file.as_str()))
            };
            later().any(|(step, launch)| {
                let counts = step
                    .indirect
                    .iter()
                    .chain(step.description.draw.iter().flat_map(|it| &it.indices));
                step.onto.as_ref() == Some(name)
                    || inputs(launch)
                    || counts.flat_map(Input::texts).any(|it| it == file)
            })
        };
        let outputs = launches[turn.index].output_names();
        later().next().is_none()
            || !outputs.iter().filter(|it| !["depth", "drawn"].contains(&it.as_str())).all(is_taken)
    }
}

/// Stands in for the opening of files where a chain is run again, and so has read them all.
fn open_nothing(name: &str) -> Result<File, String> {
    Err(format!("{name} has not been read"))
}

/// Unrolls the loops. They cannot lie inside each other.
fn turns(steps: &[Step]) -> Result<Vec<Turn>, (usize, Error)> {
    let (mut all, mut free) = (Vec::<(usize, u32, u32)>::new(), 0);
    for (index, step) in steps.iter().enumerate() {
        let refuse = |cause: String| (index, Error::new(cause).at_key(&["shader", "repeat"]));
        all.push((index, 0, 1));
        let Some(Repeat { first, times }) = step.repeat else { continue };
        if first < free {
            return Err(refuse(format!(
                "`{}` ends a loop already, and one cannot lie in another",
                steps[free - 1].name
            )));
        }
        all.truncate(all.len() - (index + 1 - first));
        limits::check(
            all.len() as u64 + u64::from(times) * (index + 1 - first) as u64,
            "runs of steps",
            limits::TURNS,
        )
        .map_err(refuse)?;
        all.extend(
            itertools::iproduct!(0..times, first..=index)
                .map(|(number, step)| (step, number, times)),
        );
        free = index + 1;
    }
    Ok(all
        .into_iter()
        .enumerate()
        .map(|(index, (step, number, count))| Turn { index, step, number, count })
        .collect())
}
