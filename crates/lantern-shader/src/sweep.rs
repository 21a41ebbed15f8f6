//! The calls of a plain function or a vertex shader: what each is given, and more like it.

use std::sync::Arc;

use lantern_interp::{Argument, Inputs, Resource, Scalar, Work};
use lantern_sampling::{Sampler, Texture};
use naga::common::wgsl::TypeContext;

use crate::harness::calls::argument;
use crate::read::normalize;
use crate::shape::{Form, Shape, rounded};
use crate::{Input, Launch, Stage, case_text, make_up};

/// The calls of one round of a search.
const NEARBY_CALLS: u32 = 1024;

impl Launch {
    /// The name and the WGSL type of each parameter.
    pub fn parameters(&self) -> Vec<(String, String)> {
        let parameters = self.setup.interface.parameters();
        parameters.map(|(port, _)| (port.name.clone(), port.type_name.clone())).collect()
    }

    /// The WGSL type of what the entry returns.
    pub fn result_type(&self) -> Option<String> {
        let result = self.code.function().0.result.as_ref()?;
        Some(self.code.module.to_ctx().type_to_string(result.ty))
    }

    /// Every scalar that a call is given. It is empty if there is no such call.
    pub fn argument_values(&self, call: usize) -> Vec<f64> {
        match &self.inputs.work {
            Work::Calls { count, arguments } if call < *count as usize => {
                arguments.iter().map(|it| argument(it, call)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The name of each parameter, and its value in a call as a case would write it.
    pub fn arguments_at(&self, call: usize) -> Vec<(String, String)> {
        let mut values = self.argument_values(call).into_iter();
        let parameters = self.setup.interface.parameters();
        let text = |(port, shape): (&crate::reflect::Port, _)| {
            Some((port.name.clone(), case_text::inline(&spelled(shape, &mut values)?)))
        };
        parameters.map_while(text).collect()
    }

    /// The same function, called all round one of its calls, and four times closer each `round`.
    /// Only floats that are swept move, and they stay within what was swept.
    pub fn near(&self, call: usize, round: u32) -> Option<Self> {
        let Work::Calls { count, arguments } = &self.inputs.work else { return None };
        let centre = Some(self.argument_values(call)).filter(|values| !values.is_empty())?;
        let mut random = fastrand::Rng::with_seed(round.into());
        let reach = 0.25_f64.powi(round as i32 + 1);
        let (mut columns, types) = (Vec::<Vec<f64>>::new(), self.argument_types());
        for ((_, shape), input) in self.setup.interface.parameters().zip(&self.setup.choices.inputs)
        {
            let start = columns.len();
            for at in start..start + shape.scalars() {
                let swept = (0..*count as usize).map(|call| argument(&arguments[at], call));
                let (low, high) =
                    (swept.clone().fold(centre[at], f64::min), swept.fold(centre[at], f64::max));
                let moves = types[at].is_float() && input.has_range() && (high - low).is_finite();
                let scattered = (0..NEARBY_CALLS).map(|index| match moves && index > 0 {
                    true => (centre[at] + (2.0 * random.f64() - 1.0) * reach * (high - low))
                        .clamp(low, high),
                    false => centre[at],
                });
                columns.push(scattered.collect());
            }
            if input.get("unit") == Some(&Input::Bool(true)) {
                keep_unit(&mut columns[start..start + shape.scalars().min(3)]);
            }
        }
        Some(self.with_calls(NEARBY_CALLS, columns))
    }

    /// This function, with the calls that `other` makes.
    #[must_use]
    pub fn with_calls_of(&self, other: &Self) -> Self {
        match (&self.inputs.work, &other.inputs.work) {
            (Work::Calls { arguments: own, .. }, Work::Calls { count, arguments })
                if own.len() == arguments.len() =>
            {
                let column = |it| (0..*count as usize).map(|call| argument(it, call)).collect();
                self.with_calls(*count, arguments.iter().map(column).collect())
            }
            _ => self.clone(),
        }
    }

    /// Whether it is a plain function whose calls must make quads.
    pub fn takes_derivatives(&self) -> bool {
        self.stage() == Stage::Function
            && self.code.module.entry_points[0].stage == naga::ShaderStage::Fragment
    }

    /// This function, with these for every texture and sampler that it takes.
    #[must_use]
    pub fn with_map(&self, texture: &Arc<Texture>, sampler: Sampler) -> Self {
        let mut inputs = Inputs::clone(&self.inputs);
        for resource in inputs.resources.values_mut() {
            match resource {
                Resource::Texture(own) => *own = texture.clone(),
                Resource::Sampler(own) => *own = sampler,
                _ => {}
            }
        }
        Self { inputs: inputs.into(), ..self.clone() }
    }

    /// This function, with `count` values for each scalar of its parameters.
    #[must_use]
    pub fn with_calls(&self, count: u32, columns: Vec<Vec<f64>>) -> Self {
        let listed = |(column, ty): (Vec<f64>, Scalar)| {
            Argument::Listed(column.into_iter().map(|value| rounded(ty, value)).collect())
        };
        let arguments = columns.into_iter().zip(self.argument_types()).map(listed).collect();
        self.with_work(Work::Calls { count, arguments })
    }

    pub(crate) fn with_work(&self, work: Work) -> Self {
        let inputs = Arc::new(Inputs { resources: self.inputs.resources.clone(), work });
        Self { inputs, ..self.clone() }
    }

    pub(crate) fn argument_types(&self) -> Vec<Scalar> {
        self.setup.interface.parameters().flat_map(|(_, shape)| shape.layout.types()).collect()
    }
}

/// Scales each call's vector, but for the first call's, back to a length of 1.
fn keep_unit(components: &mut [Vec<f64>]) {
    for call in 1..NEARBY_CALLS as usize {
        let mut vector: Vec<_> = components.iter().map(|column| column[call]).collect();
        normalize(&mut vector);
        components.iter_mut().zip(vector).for_each(|(column, value)| column[call] = value);
    }
}

fn spelled(shape: &Shape, values: &mut impl Iterator<Item = f64>) -> Option<Input> {
    match &shape.form {
        Form::Numbers(numbers) => {
            let mut scalar = || {
                values.next().map(|value| match numbers.scalar {
                    Scalar::Bool => Input::Bool(value != 0.0),
                    Scalar::I32 | Scalar::U32 => value.into(),
                    Scalar::F16 | Scalar::F32 => make_up::shortest(value).into(),
                })
            };
            several(numbers.columns, || several(numbers.rows, &mut scalar))
        }
        Form::Array { element, length, .. } => (0..(*length)?)
            .map(|_| spelled(element, values))
            .collect::<Option<_>>()
            .map(Input::List),
        Form::Struct { members, .. } => {
            let members =
                members.iter().map(|it| Some((it.name.clone(), spelled(&it.shape, values)?)));
            members.collect::<Option<_>>().map(Input::Table)
        }
    }
}

/// A list, unless there is only one.
fn several(count: usize, mut next: impl FnMut() -> Option<Input>) -> Option<Input> {
    match count {
        1 => next(),
        _ => (0..count).map(|_| next()).collect::<Option<_>>().map(Input::List),
    }
}
