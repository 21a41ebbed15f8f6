//! A program together with its inputs: what memory holds at the start, and the outputs' layouts.

use std::borrow::Cow;

use lantern_sampling::{Format, Interval, Texture};

use crate::code::{Action, Space, Symbols, Variable, VariableId, walk};
use crate::columns::Columns;
use crate::grid::Grid;
use crate::image::ImageKind;
use crate::mask::WORD;
use crate::plain::Screening;
use crate::program::Leaning;
use crate::raster::{Cursor, Detail};
use crate::{
    At, Error, Inputs, Layout, Numbers, Output, Profile, Program, Resource, Scalar, Target, Work,
};

/// The most scalars of one buffer, storage texture or target.
const MOST_VALUES: usize = 1 << 26;
/// The lanes of a batch. More spend less on each instruction, and fall out of the cache sooner.
const LANES: usize = 256;
/// Past this many scalars in an invocation's variables, batches are smaller.
const FEW_CELLS: usize = 2048;
/// Work is cut into this many parts on any machine, so that no result depends on its cores.
const PARTS: usize = 32;

pub(crate) struct Run<'a> {
    pub(crate) program: &'a Program,
    pub(crate) symbols: &'a Symbols,
    pub(crate) inputs: &'a Inputs,
    pub(crate) grid: Grid<'a>,
    pub(crate) party_size: u32,
    /// Whether runs that lean may leave the colours out.
    pub(crate) wants_depths_alone: bool,
    /// For each variable.
    pub(crate) memory: Vec<Memory<'a>>,
    pub(crate) sinks: Vec<Sink>,
}

pub(crate) struct Memory<'a> {
    pub(crate) layout: Layout,
    pub(crate) cells: usize,
    /// Empty unless it is bound.
    pub(crate) initial: Cow<'a, [u32]>,
    pub(crate) is_written: bool,
}

/// An output, before it has values.
pub(crate) struct Sink {
    pub(crate) target: Target,
    pub(crate) variable: VariableId,
    pub(crate) layout: Layout,
    pub(crate) columns: Columns,
    pub(crate) format: Option<Format>,
    /// The values of each pixel or call. None for a buffer or a storage texture.
    pub(crate) per_site: Option<usize>,
}

impl Sink {
    fn new(target: Target, variable: VariableId, layout: Layout, format: Option<Format>) -> Self {
        Self { target, variable, columns: Columns::new(&layout), layout, format, per_site: None }
    }

    #[inline]
    pub(crate) fn scalar(&self, index: usize) -> Scalar {
        self.columns.scalar(index)
    }

    /// What a pixel holds if it is not drawn.
    pub(crate) fn cleared(&self) -> f64 {
        if self.target == Target::Depth { 1.0 } else { 0.0 }
    }

    /// What is read back at `index` after `value` is put there.
    #[inline]
    pub(crate) fn kept(&self, index: usize, value: f64) -> f64 {
        self.format.map_or(value, |format| format.stored(index % format.channels(), value))
    }

    /// All that a correct GPU may make of it. A storage texture's values have been rounded already.
    pub(crate) fn legal(&self, profile: Profile, index: usize, value: f64) -> Interval {
        match self.format.filter(|_| self.per_site.is_some()) {
            Some(format) => format.stored_range(
                profile.sampler(),
                index % format.channels(),
                Interval::point(value),
            ),
            None => Interval::point(self.kept(index, value)),
        }
    }

    pub(crate) fn output(&self, values: Numbers, computed: Option<Vec<bool>>) -> Output {
        let Self { target, format, .. } = *self;
        Output { target, layout: self.layout.clone(), format, values, computed }
    }
}

impl<'a> Run<'a> {
    pub(crate) fn new(program: &'a Program, inputs: &'a Inputs) -> Result<Self, Error> {
        let symbols = &program.symbols;
        let grid = Grid::new(symbols, &inputs.work)?;
        check_images(program, inputs)?;
        let variables = (0..).map(VariableId).zip(&symbols.variables);
        let memory = variables.map(|(id, it)| bind(it, inputs, program.written.contains(&id)));
        let memory = memory.collect::<Result<Vec<_>, _>>()?;
        let party_size = if program.is_sociable { grid.unit_size } else { 1 };
        let mut run = Self {
            program,
            symbols,
            inputs,
            grid,
            party_size,
            wants_depths_alone: false,
            memory,
            sinks: Vec::new(),
        };
        run.sinks = run.plan_sinks()?;
        Ok(run)
    }

    /// The fragments of a pipeline.
    pub(crate) fn cursor(&self, detail: Detail) -> Option<Cursor<'a>> {
        let is_alone = || {
            !self.program.uses_subgroups()
                && !self.leaning().code.any(|it| matches!(it.action, Action::Quad { .. }))
        };
        let has_helpers = self.program.is_sociable && !(self.wants_depths_alone && is_alone());
        Some(Cursor::new(self.grid.work.raster()?, detail, has_helpers))
    }

    pub(crate) fn leaning(&self) -> &'a Leaning {
        self.program.leaning(self.wants_depths_alone)
    }

    /// Whether all rasterisers bring the same fragments to the pixel of a value.
    pub(crate) fn is_surely_covered(&self, profile: Profile, (output, index): At) -> bool {
        let invocation = self.grid.invocation_at(index / self.sinks[output].per_site.unwrap_or(1));
        self.cursor(Detail::Ways(profile)).is_none_or(|mut cursor| {
            cursor.start([self.grid.position(invocation)].into_iter());
            (0..4).all(|sample| cursor.ways(0, sample) == Some(1))
        })
    }

    /// Before threads are set to derive anything.
    pub(crate) fn prepare(&self, profile: Profile) {
        self.grid.work.raster().inspect(|raster| raster.prepare(profile));
    }

    /// As the program that was screened has them. An edit may have left this one with smaller ones.
    pub(crate) fn with_parties_of(self, screening: &Screening) -> Self {
        Self { party_size: screening.party_size, ..self }
    }

    /// With only some of its units, which are rising.
    pub(crate) fn among(mut self, units: &'a [u32]) -> Self {
        self.grid.chosen = Some(units);
        self
    }

    pub(crate) fn space(&self, variable: VariableId) -> Space {
        self.symbols[variable].space
    }

    fn plan_sinks(&self) -> Result<Vec<Sink>, Error> {
        let mut sinks = Vec::new();
        for port in &self.symbols.ports {
            let (layout, format, per_site) = match (&self.inputs.work, port.target) {
                (Work::Draw { size: [width, height], targets, .. }, target) => {
                    let format = match target {
                        Target::Color(at) => targets.get(at as usize).or(targets.last()).copied(),
                        _ => Some(Format::Depth32Float),
                    };
                    let format = format.ok_or(Error::new("the draw has no target"))?;
                    (picture(format, [*width, *height, 1]), Some(format), format.channels())
                }
                _ => {
                    let Memory { layout, cells, .. } = &self.memory[port.variable.index()];
                    let stride = layout.end().next_multiple_of(4);
                    (layout.clone().repeated(self.grid.sites(), stride), None, *cells)
                }
            };
            within_limit("the target", layout.count())?;
            let sink = Sink::new(port.target, port.variable, layout, format);
            sinks.push(Sink { per_site: Some(per_site), ..sink });
        }
        let mut bound: Vec<_> = (self.program.written.iter())
            .filter_map(|&variable| match self.space(variable) {
                Space::Buffer(global) => Some((global, variable, None)),
                Space::Texture(global, format) => Some((global, variable, Some(format))),
                Space::Invocation | Space::Workgroup => None,
            })
            .collect();
        bound.sort_by_key(|&(global, ..)| global);
        sinks.extend(bound.into_iter().map(|(global, variable, format)| {
            let layout = self.memory[variable.index()].layout.clone();
            Sink::new(Target::Variable(global), variable, layout, format)
        }));
        Ok(sinks)
    }

    /// How many units run side by side, if `lanes` suit the machine.
    pub(crate) fn units_per_batch(&self, lanes: usize) -> usize {
        // A workgroup that runs in step with the one that it waits for would hold that one up.
        if self.program.protocol.waits_on_buffers && self.symbols.workgroup_size.is_some() {
            return 1;
        }
        let lanes = if self.program.private_cells > FEW_CELLS { lanes.min(WORD) } else { lanes };
        let most = self.grid.chosen.map_or(usize::MAX, <[u32]>::len);
        (lanes / self.grid.unit_size as usize).min(most).max(1)
    }

    pub(crate) fn batch_units(&self) -> usize {
        self.units_per_batch(LANES)
    }

    /// Of the plain machine.
    pub(crate) fn lanes(&self) -> usize {
        (self.batch_units() * self.grid.unit_size as usize).next_multiple_of(WORD)
    }

    /// Whether any output is a buffer or a storage texture.
    pub(crate) fn writes_memory(&self) -> bool {
        self.sinks.iter().any(|sink| sink.per_site.is_none())
    }

    /// How many units one thread takes. Atomics on a buffer need all to see one memory.
    pub(crate) fn part_units(&self, units: usize) -> usize {
        let parts = if self.program.has_global_atomics { 1 } else { PARTS };
        units.div_ceil(parts).max(1).next_multiple_of(self.batch_units())
    }

    /// Of a runtime-sized array.
    pub(crate) fn length(&self, variable: VariableId, start: u32, stride: u32) -> u32 {
        (self.memory[variable.index()].cells as u32).saturating_sub(start) / stride.max(1)
    }
}

fn picture(format: Format, size: [u32; 3]) -> Layout {
    let [width, height, depth] = size.map(|side| side as usize);
    let row = width * format.bytes();
    let slice = Layout::texel(format).repeated(width, format.bytes()).repeated(height, row);
    if depth > 1 { slice.repeated(depth, height * row) } else { slice }
}

fn within_limit(name: &str, values: usize) -> Result<(), Error> {
    if values > MOST_VALUES {
        return Err(Error::new(format!(
            "{name} has {values} values, and the limit is {MOST_VALUES}"
        )));
    }
    Ok(())
}

fn bind<'a>(
    variable: &Variable,
    inputs: &'a Inputs,
    is_written: bool,
) -> Result<Memory<'a>, Error> {
    let Variable { name, space, layout } = variable;
    let unbound = || Error::new(format!("nothing of the right kind is bound to `{name}`"));
    let mut initial = Cow::default();
    let layout = match *space {
        Space::Invocation | Space::Workgroup => layout.clone(),
        Space::Buffer(global) => {
            let Some(Resource::Buffer(bytes)) = inputs.resources.get(&global) else {
                return Err(unbound());
            };
            let layout = layout.clone().fitted(bytes.len());
            within_limit(&format!("`{name}`"), layout.count())?;
            if layout.end() > bytes.len() || layout.has_empty_array() {
                let bytes = bytes.len();
                return Err(Error::new(format!("{bytes} bytes are too few for `{name}`")));
            }
            initial = cells(&layout, &bytes[..layout.end()]);
            layout
        }
        Space::Texture(global, format) => {
            let texture = inputs.texture(global, 0).filter(|texture| texture.format == format);
            let Texture { size, levels, .. } = texture.ok_or_else(unbound)?;
            let layout = picture(format, *size);
            within_limit(&format!("`{name}`"), layout.count())?;
            let (scalar, _) = layout.scalar(0);
            for texel in levels[0].chunks_exact(format.bytes()).map(|texel| format.decode(texel)) {
                initial
                    .to_mut()
                    .extend(texel[..format.channels()].iter().map(|&it| scalar.bits(it)));
            }
            layout
        }
    };
    Ok(Memory { cells: layout.count(), layout, initial, is_written })
}

/// A buffer with no padding and no `f16` is its own cells.
fn cells<'a>(layout: &Layout, bytes: &'a [u8]) -> Cow<'a, [u32]> {
    match bytemuck::try_cast_slice(bytes) {
        Ok(words) if cfg!(target_endian = "little") && layout.is_words() => Cow::Borrowed(words),
        _ => {
            let mut cells = Vec::with_capacity(layout.count());
            layout.scalars(&mut |scalar, offset| cells.push(scalar.read(&bytes[offset..])));
            Cow::Owned(cells)
        }
    }
}

fn check_images(program: &Program, inputs: &Inputs) -> Result<(), Error> {
    let mut unbound = None;
    walk(&program.plain.body, &mut |node| {
        if let Action::Image(image) = &node.action {
            let has_sampler = match image.kind {
                ImageKind::Sample(sampling) => inputs.sampler(sampling.sampler, 0).is_some(),
                _ => true,
            };
            if !has_sampler || inputs.texture(image.texture, 0).is_none() {
                unbound = Some(program.symbols[node.operation].span);
            }
        }
    });
    unbound.map_or(Ok(()), |span| Err(Error::new("a texture or a sampler is not bound").at(span)))
}
