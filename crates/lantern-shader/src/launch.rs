//! One entry of a shader, with everything that it reads.

use std::sync::Arc;

use itertools::Itertools;
use lantern_interp::{At, Bounds, Explanation, Inputs, Options, Program, Selection, Values, Work};
use lantern_sampling::Interval;
use lantern_source::{Language, Shader};

use crate::arrays::is_raw;
use crate::draw::VertexStage;
use crate::error::{Key, unknown_name};
use crate::fit::Fit;
use crate::make_up::{self, Choices, Draft};
use crate::read::{self, Files, Opened};
use crate::reflect::{Code, Interface, reflect};
use crate::scratch::is_scratch;
use crate::settled::{self, Inheritance};
use crate::subgroups::SizeConstant;
use crate::{
    Description, Error, Mutant, Open, Settled, SpelledInput, Stage, Table, case_text, fit, flat,
    overrides, unwritten, workgroups,
};

const BUILTIN_INPUTS: [&str; 2] = ["gl_VertexIndex", "gl_InstanceIndex"];

/// One entry of a shader and its inputs, ready for the CPU and for an adapter. It is cheap to clone.
#[derive(Clone)]
pub struct Launch {
    pub(crate) code: Arc<Code>,
    pub(crate) inputs: Arc<Inputs>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) warnings: Vec<String>,
    /// Of a draw.
    pub(crate) vertex: Option<Arc<VertexStage>>,
}

/// What a launch shares with its mutants.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) description: Description,
    pub(crate) interface: Arc<Interface>,
    pub(crate) draft: Arc<Draft>,
    /// Those that the search may have to read again.
    pub(crate) files: Opened,
    pub(crate) choices: Choices,
    pub(crate) spelled: Vec<SpelledInput>,
    pub(crate) size_constant: Option<SizeConstant>,
    /// Whether the inputs that were made up leave too little to judge.
    pub(crate) is_futile: bool,
    pub(crate) inheritance: Inheritance,
}

impl Launch {
    /// The same shader and description always give the same launch.
    ///
    /// # Errors
    ///
    /// If the description does not suit the shader or asks for too much, or the shader has
    /// something that the CPU cannot run.
    pub fn new(shader: &Shader, description: &Description, open: Open) -> Result<Self, Error> {
        let mut description = description.clone();
        give_bytes_to_their_blocks(shader, &mut description.inputs);
        if let Some(draw) = &description.draw {
            return Self::of_draw(shader, &description, draw, open);
        }
        let mut warnings = shader.portability.warnings.clone();
        warnings.extend(workgroups::keep_size(shader, &mut description));
        let (code, interface) = reflect(shader, &description)?;
        warnings.extend(idle_inputs(&[(shader, &interface)], &description)?);
        warnings.extend(flat::warnings(shader, &code, &interface));
        let launch = Self::assemble(shader, (code, interface), description.clone(), open)?;
        let refitted = workgroups::refitted(&launch, shader, &description, open);
        Ok(refitted.unwrap_or(launch).at_usual_subgroup_size().with_warnings(warnings))
    }

    pub(crate) fn assemble(
        shader: &Shader,
        (code, interface): (Code, Interface),
        mut description: Description,
        open: Open,
    ) -> Result<Self, Error> {
        for (name, value) in shader.initialisers() {
            let spelled = || overrides::spelled(&shader.module, value);
            description.inputs.entry(name.into()).or_insert_with(spelled);
        }
        let files = Files::new(open);
        // Making up the rest opens the files that are given.
        let (given, headers) =
            (make_up::given(&interface, &description.inputs), &description.headers);
        read::check_sizes(&interface, given.iter().map(Option::as_ref), headers)?;
        let open = make_up::complete(&code, &interface, &description, &files)?;
        // What is settled is fitted as if it were given, and then searched as if it were not.
        let settled = settled::given(&description, &interface, &open);
        let settled =
            settled.map(|it| make_up::complete(&code, &interface, &it, &files)).transpose()?;
        let draft = settled.as_ref().unwrap_or(&open);
        read::check_sizes(&interface, draft.choices.inputs.iter().map(Some), headers)?;
        let first = read::inputs(&interface, &draft.choices, &files, None)?;
        let Fit { choices, inputs, is_futile } = fit::fit(&code, &interface, draft, first, &files);
        let mut draft = Draft { choices: draft.choices.clone(), ..open };
        for (index, port) in interface.ports.iter().enumerate() {
            let lines = draft.lines.iter_mut();
            let lines: Vec<_> = lines.filter(|it| it.made_up && it.address.port == index).collect();
            let is_scratch = |global| is_scratch(&code.program, &inputs, global);
            if !lines.is_empty() && port.global().is_some_and(is_scratch) {
                lines.into_iter().for_each(|line| line.made_up = false);
            }
        }
        let spelled = spell(&interface, &draft, &choices);
        let size_constant = SizeConstant::of(shader, (&code, &interface), &description.inputs);
        let is_open = |port: usize| {
            interface.ports[port].global().is_none()
                || draft.open.iter().any(|it| it.address.port == port)
        };
        let files = files
            .named_in(choices.inputs.iter().enumerate().filter(|it| is_open(it.0)).map(|it| it.1));
        let inheritance = Inheritance::new(&description, &interface, &choices);
        let (interface, draft) = (Arc::new(interface), Arc::new(draft));
        let setup = Setup {
            description,
            draft,
            files,
            interface,
            choices,
            spelled,
            size_constant,
            is_futile,
            inheritance,
        };
        Ok(Self {
            code: Arc::new(code),
            inputs: Arc::new(inputs),
            setup: Arc::new(setup),
            warnings: Vec::new(),
            vertex: None,
        })
    }

    /// The same shader on other inputs.
    pub(crate) fn with_inputs(&self, choices: Choices, inputs: Inputs) -> Self {
        let spelled = spell(&self.setup.interface, &self.setup.draft, &choices);
        let setup = Arc::new(Setup { choices, spelled, ..Setup::clone(&self.setup) });
        Self { inputs: Arc::new(inputs), setup, warnings: Vec::new(), ..self.clone() }
    }

    /// What it was made from.
    pub(crate) fn description(&self) -> &Description {
        self.vertex.as_ref().map_or(&self.setup.description, |it| &it.given)
    }

    /// Whether a quick look finds nothing that may be a hazard.
    pub(crate) fn is_free_of_suspects(&self) -> bool {
        let sketch = self.program().sketch(&self.inputs, &Options::default());
        sketch.is_ok_and(|it| it.suspect_share == 0.0 && !it.has_strayed)
    }

    /// Or its pixels, or its calls.
    pub(crate) fn invocations(&self) -> u64 {
        let sides = match self.inputs.work {
            Work::Dispatch { workgroups, .. } => [workgroups, self.code.workgroup_size()].concat(),
            Work::Draw { size, .. } => size.into(),
            Work::Calls { count, .. } => vec![count],
        };
        sides.into_iter().map(u64::from).product()
    }

    /// All that has been made up for it and for the steps before it.
    pub fn settled_so_far(&self) -> Vec<Settled> {
        self.description().settled.clone()
    }

    /// See [`Description::is_idle`].
    pub fn is_idle(&self) -> bool {
        self.description().is_idle
    }

    /// Whether the two are one launch.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inputs, &other.inputs)
    }

    /// The name of the entry point or the function.
    pub fn name(&self) -> &str {
        &self.setup.interface.name
    }

    /// What kind of code that is.
    pub fn stage(&self) -> Stage {
        self.setup.interface.stage
    }

    /// See [`Description::size`].
    pub fn size(&self) -> [u32; 2] {
        self.setup.choices.extent.size
    }

    /// A compute shader's workgroups.
    pub fn dispatch(&self) -> Option<[u32; 3]> {
        (self.stage() == Stage::Compute).then_some(self.setup.choices.extent.workgroups)
    }

    /// What the CPU runs.
    pub fn program(&self) -> &Program {
        &self.code.program
    }

    /// Every input, whether the case gives it or not.
    pub fn inputs(&self) -> &[SpelledInput] {
        &self.setup.spelled
    }

    /// The names of the inputs that the case says nothing of, though a result depends on them.
    pub fn made_up(&self) -> Vec<String> {
        let own = self.inputs().iter().filter(|input| input.made_up).map(|it| it.key.join("."));
        own.chain(self.setup.inheritance.names.iter().cloned()).unique().collect()
    }

    /// For a caller that goes on to set every input itself, so that no hazard is put down to a made-up one.
    #[must_use]
    pub fn with_all_given(mut self) -> Self {
        Arc::make_mut(&mut self.setup).spelled.iter_mut().for_each(|input| input.made_up = false);
        self
    }

    /// What the user should know of the description, though it is no error.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// With more of those.
    #[must_use]
    pub fn with_warnings(mut self, warnings: Vec<String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// The plain values.
    ///
    /// # Errors
    ///
    /// If the run meets something that the CPU cannot do.
    pub fn values(&self, options: &Options) -> Result<Values, Error> {
        Ok(self.program().values(&self.inputs, options)?)
    }

    /// The plain values if invocations meet the atomics in other orders.
    pub(crate) fn reordered(&self, options: &Options) -> Result<Vec<Values>, Error> {
        Ok(self.program().reordered(&self.inputs, options)?)
    }

    /// The plain values, their ranges and the hazards.
    ///
    /// # Errors
    ///
    /// As [`Self::values`].
    pub fn bounds(&self, options: &Options) -> Result<Bounds, Error> {
        let mut bounds = self.program().bounds(&self.inputs, options)?;
        unwritten::reword(&mut bounds, &self.code.module);
        Ok(bounds)
    }

    /// Those of the `disputed` values of its own `bounds` for which no cheap range is `enough`.
    pub fn unvouched(
        &self,
        options: &Options,
        (bounds, disputed): (&Bounds, &Selection),
        enough: impl Fn(At, Interval) -> bool + Sync,
    ) -> Selection {
        let left = self.program().vouch(&self.inputs, options, (bounds, disputed), enough);
        left.unwrap_or_else(|_| disputed.clone())
    }

    /// How the value at `index` of an output came about.
    ///
    /// # Errors
    ///
    /// As [`Self::values`].
    pub fn explain(
        &self,
        options: &Options,
        output: usize,
        index: usize,
    ) -> Result<Explanation, Error> {
        Ok(self.program().explain(&self.inputs, options, output, index)?)
    }

    /// Every mutant. Any first few are a fair sample of the kinds of edit and of the lines.
    pub fn mutants(&self) -> Vec<Mutant> {
        let own = crate::mutants::mutants(&self.code.module, &self.code.info);
        let stage = self.vertex.iter().filter(|it| it.draw.made_up.is_none());
        let of_vertex = stage.flat_map(|it| it.launch.mutants()).map(Mutant::in_vertex);
        let places = own.into_iter().enumerate().chain((1..).step_by(2).zip(of_vertex));
        places.sorted_by_key(|it| it.0).map(|it| it.1).collect()
    }

    /// The launch with that edit, unless it would be invalid or have other outputs.
    ///
    /// Its loops may never end, so the CPU must run it before an adapter does.
    pub fn mutated(&self, mutant: &Mutant) -> Option<Self> {
        if let Some(stage) = self.vertex.as_ref().filter(|_| mutant.is_in_vertex) {
            let options = Options::default()
                .paced_by(&stage.launch.values(&Options { every: 64, ..Options::default() }).ok()?);
            return self.redrawn(stage.launch.mutated(mutant)?, &options);
        }
        let (module, info) = mutant.apply(&self.code.module)?;
        let code = Code::new(module, info, self.code.entry, self.code.rules).ok()?;
        let mut globals = self.inputs.resources.keys();
        let has_same_outputs =
            globals.all(|&it| code.program.writes(it) == self.program().writes(it));
        has_same_outputs.then(|| Self { code: Arc::new(code), ..self.clone() })
    }
}

fn spell(interface: &Interface, draft: &Draft, choices: &Choices) -> Vec<SpelledInput> {
    let spelled = draft.lines.iter().filter_map(|line| {
        let value = case_text::shortened(choices.get(&line.address)?);
        let port = Key::of(&interface.ports[line.address.port].name);
        Some(SpelledInput {
            key: [port.0, line.address.path.clone()].concat(),
            words: case_text::words(&value),
            value,
            type_name: line.type_name.clone(),
            made_up: line.made_up,
            is_read: line.is_read,
        })
    });
    interface.overrides.iter().cloned().chain(spelled).collect()
}

/// Raw bytes mean the same under the name of any block that shares a binding.
fn give_bytes_to_their_blocks(shader: &Shader, inputs: &mut Table) {
    let raw = inputs.iter().filter(|(_, input)| input.file().is_some_and(is_raw));
    for name in raw.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        if let Some(block) = shader.block_for_bytes(&name).filter(|it| !inputs.contains_key(*it))
            && let Some(bytes) = inputs.remove(&name)
        {
            inputs.insert(block.into(), bytes);
        }
    }
}

/// A warning for each input that none of some entries uses. A name that their sources lack is an error.
pub(crate) fn idle_inputs(
    entries: &[(&Shader, &Interface)],
    description: &Description,
) -> Result<Vec<String>, Error> {
    let known: Vec<_> = entries.iter().flat_map(|it| it.1.names()).collect();
    let warning = |name: &String| {
        let mut ports = entries.iter().flat_map(|it| &it.1.ports);
        if let Some(port) = ports.find(|it| it.shape().is_some_and(|shape| shape.has_member(name)))
        {
            return Err(Key::of(name).error(format!("did you mean `{}.{name}`?", port.name)));
        }
        match entries.iter().any(|it| mentions(it.0, name)) {
            true => Ok(format!("`{name}` in [inputs] is no input of `{}`", entries[0].1.name)),
            false => Err(Error::new(unknown_name("input", name, &known)).at_key(&["inputs", name])),
        }
    };
    let given = description.inputs.keys().filter(|name| !description.shared.contains(*name));
    given.filter(|name| !known.contains(&name.as_str())).map(warning).collect()
}

/// Whether a source has a name anywhere.
pub(crate) fn mentions(shader: &Shader, name: &str) -> bool {
    let mut tokens = shader.files().iter().flat_map(|file| lantern_source::tokens(file.text()));
    // GLSL declares its builtins by itself, and the sampler of each `sampler2D`.
    shader.language != Language::Wgsl && BUILTIN_INPUTS.contains(&name)
        || shader.module.global_variables.iter().any(|(_, it)| it.name.as_deref() == Some(name))
        || tokens.any(|token| token.text() == name)
}
