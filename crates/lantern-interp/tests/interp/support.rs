//! A shader from its text, with inputs by name.

use std::sync::Arc;

use lantern_interp::{
    Argument, Bounded, Bounds, Class, Entry, Error, Hazard, Inputs, Layout, Options, Program,
    Resource, Rules, Work,
};
use lantern_sampling::{Format, Texture};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{GlobalVariable, Handle, Module, ShaderStage};

pub(crate) struct Case {
    pub(crate) source: String,
    pub(crate) module: Module,
    pub(crate) program: Program,
    pub(crate) inputs: Inputs,
}

pub(crate) fn compile(source: &str, rules: Rules) -> Result<(Module, Program), Error> {
    let module = naga::front::wgsl::parse_str(source);
    let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let entry = match module.entry_points.len() {
        0 => Entry::Function(module.functions.iter().next_back().unwrap().0),
        points => Entry::Point(points - 1),
    };
    Program::compile(&module, &info, entry, rules).map(|program| (module, program))
}

impl Case {
    /// Of the last entry point, or else of the last function: one workgroup, or one call.
    pub(crate) fn new(source: &str) -> Self {
        Self::under(Rules::Wgsl, source)
    }

    pub(crate) fn under(rules: Rules, source: &str) -> Self {
        let (module, program) = compile(source, rules).unwrap();
        let work = match module.entry_points.last().map(|point| point.stage) {
            Some(ShaderStage::Compute) => Work::Dispatch { workgroups: [1; 3], subgroup_size: 8 },
            _ => Work::Calls { count: 1, arguments: Vec::new() },
        };
        let inputs = Inputs { resources: Default::default(), work };
        Self { source: source.into(), module, program, inputs }
    }

    /// One list of arguments for each call.
    pub(crate) fn calls(mut self, calls: &[&[f64]]) -> Self {
        let argument = |at| Argument::Listed(calls.iter().map(|call| call[at]).collect());
        let arguments = (0..calls[0].len()).map(argument).collect();
        self.inputs.work = Work::Calls { count: calls.len() as u32, arguments };
        self
    }

    /// For a shader whose one parameter is `uv: vec2f` or the position.
    pub(crate) fn draw(mut self, side: u32, format: Format) -> Self {
        let parameter = &self.module.entry_points.last().unwrap().function.arguments[0];
        let is_uv = parameter.name.as_deref() == Some("uv");
        let (step, error) = if is_uv { (1.0 / f64::from(side), 2e-7) } else { (1.0, 0.0) };
        let plane = |slope| Argument::Plane { origin: step / 2.0, slope, error };
        let mut arguments = vec![plane([step, 0.0]), plane([0.0, step])];
        arguments.extend([0.0, 1.0].map(Argument::Constant).into_iter().filter(|_| !is_uv));
        self.inputs.work =
            Work::Draw { size: [side; 2], arguments, targets: vec![format], raster: None };
        self
    }

    pub(crate) fn dispatch(mut self, workgroups: u32, subgroup_size: u32) -> Self {
        self.inputs.work = Work::Dispatch { workgroups: [workgroups, 1, 1], subgroup_size };
        self
    }

    pub(crate) fn global(&self, name: &str) -> Handle<GlobalVariable> {
        self.module.global_variables.fetch_if(|it| it.name.as_deref() == Some(name)).unwrap()
    }

    pub(crate) fn bind(mut self, name: &str, resource: Resource) -> Self {
        self.inputs.resources.insert(self.global(name), resource);
        self
    }

    /// Of scalars that are all 4 bytes long, or all 2.
    pub(crate) fn buffer(self, name: &str, values: &[f64]) -> Self {
        let global = &self.module.global_variables[self.global(name)];
        let layout = Layout::of(&self.module, &self.module.types[global.ty].inner).unwrap();
        let bytes = layout.clone().fitted(1 << 10).scalar(0).0.bytes() * values.len();
        let bytes = layout.fitted(bytes).encode(values.iter().copied());
        self.bind(name, Resource::Buffer(Vec::into(bytes)))
    }

    pub(crate) fn texture(self, name: &str, texture: Texture) -> Self {
        self.bind(name, Resource::Texture(Arc::new(texture)))
    }

    /// Of the first output.
    pub(crate) fn values(&self) -> Vec<f64> {
        self.program
            .values(&self.inputs, &Options::default())
            .unwrap()
            .outputs
            .remove(0)
            .values
            .to_vec()
    }

    /// They must allow the plain values.
    pub(crate) fn bounds(&self) -> Bounds {
        let bounds = self.program.bounds(&self.inputs, &Options::default()).unwrap();
        for (output, ranges) in bounds.values.outputs.iter().zip(&bounds.ranges) {
            for (index, value) in output.values.iter().enumerate() {
                let bound = ranges.bound(index);
                assert!(
                    ranges.allows(index, value),
                    "{value} is not in {bound:?}\n{}",
                    self.source
                );
            }
        }
        bounds
    }

    pub(crate) fn line(&self, span: naga::Span) -> &str {
        self.source.lines().nth(span.location(&self.source).line_number as usize - 1).unwrap()
    }

    /// The only one, which must be on the line that is marked `<- here`.
    pub(crate) fn hazard(&self) -> Hazard {
        let mut hazards = self.bounds().hazards;
        assert_eq!(hazards.len(), 1, "{hazards:#?}\n{}", self.source);
        assert!(self.line(hazards[0].span).contains("<- here"), "{hazards:#?}\n{}", self.source);
        hazards.remove(0)
    }

    /// Every value that is written is narrow, and there is no hazard.
    pub(crate) fn assert_clean(&self) -> Bounds {
        let bounds = self.bounds();
        assert_eq!(bounds.hazards, [], "{}", self.source);
        assert_eq!(share(&bounds, Class::Narrow), 1.0, "{}", self.source);
        bounds
    }
}

/// Of the values that are written.
pub(crate) fn share(bounds: &Bounds, class: Class) -> f64 {
    let outputs = bounds.values.outputs.iter().zip(&bounds.ranges);
    let classes = outputs
        .flat_map(|(output, ranges)| (0..output.values.len()).map(|at| ranges.bound(at).class));
    let written: Vec<_> = classes.filter(|&class| class != Class::Untouched).collect();
    written.iter().filter(|&&it| it == class).count() as f64 / written.len() as f64
}

/// Seeded f32 from `low` to `high`.
pub(crate) fn noise(seed: u64, count: usize, low: f32, high: f32) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| f64::from(low + (high - low) * random.f32())).collect()
}
