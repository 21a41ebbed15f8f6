//! Results that depend on the size of a subgroup, which differs between vendors.

use std::sync::Arc;

use itertools::Itertools;
use lantern_interp::{Bounded, Bounds, Inputs, Options, Values, Work};
use lantern_source::{Language, Shader};

use crate::launch::Setup;
use crate::read::SUBGROUP_SIZE;
use crate::reflect::{Code, Interface, Port, reflect};
use crate::{Error, Launch, Table};

/// All that WebGPU allows.
const SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// A specialisation constant through which a Vulkan host tells a kernel its device's subgroup size.
#[derive(Clone)]
pub(crate) struct SizeConstant {
    name: String,
    shader: Arc<Shader>,
}

impl SizeConstant {
    const NAMES: [&str; 4] = ["subgroupsize", "warpsize", "wavesize", "wavefrontsize"];

    /// The one that the case leaves out, known by its name.
    pub(crate) fn of(
        shader: &Shader,
        (code, interface): (&Code, &Interface),
        given: &Table,
    ) -> Option<Self> {
        let is_size = |name: &&String| {
            Self::NAMES.contains(&&*name.replace('_', "").to_lowercase())
                && !given.contains_key(*name)
        };
        let name = interface.overrides.iter().map(|it| &it.key[0]).find(is_size)?;
        (shader.language != Language::Wgsl && code.program.uses_subgroups())
            .then(|| Self { name: name.clone(), shader: Arc::new(shader.clone()) })
    }

    fn warning(&self) -> String {
        format!(
            "`{}` is set to each adapter's subgroup size. If your program does not set it so, give \
             its value in [inputs]",
            self.name
        )
    }
}

impl Launch {
    /// The same launch on an adapter whose subgroups have this many invocations, if it says.
    #[must_use]
    pub fn with_subgroup_size(&self, subgroup_size: Option<u32>) -> Self {
        match (&self.inputs.work, subgroup_size) {
            (&Work::Dispatch { workgroups, .. }, Some(subgroup_size)) => {
                let told = self.told(subgroup_size);
                told.as_ref()
                    .unwrap_or(self)
                    .with_work(Work::Dispatch { workgroups, subgroup_size })
            }
            _ => self.clone(),
        }
    }

    /// The same inputs, with `size` as the [`SizeConstant`], if there is one and they still fit.
    fn told(&self, size: u32) -> Option<Self> {
        let own = &self.setup;
        let SizeConstant { name, shader } = own.size_constant.as_ref()?;
        let mut description = own.description.clone();
        let made_up = own.interface.overrides.iter().filter(|it| it.made_up);
        description.inputs.extend(made_up.map(|it| (it.key[0].clone(), it.value.clone())));
        description.inputs.insert(name.clone(), size.into());
        let (code, interface) = reflect(shader, &description).ok()?;
        let declaration = |port: &Port| (port.name.clone(), port.type_name.clone());
        if !interface.ports.iter().map(declaration).eq(own.interface.ports.iter().map(declaration))
        {
            return None;
        }
        let mut resources = interface.tables.clone();
        resources.extend(interface.ports.iter().zip(&own.interface.ports).filter_map(
            |(new, old)| Some((new.global()?, self.inputs.resources[&old.global()?].clone())),
        ));
        let mut choices = own.choices.clone();
        choices.extent.workgroup_size = code.workgroup_size();
        let others = own.spelled[own.interface.overrides.len()..].iter();
        let spelled = interface.overrides.iter().chain(others).cloned().collect();
        let (size_constant, is_futile) = (own.size_constant.clone(), own.is_futile);
        Some(Self {
            code: Arc::new(code),
            inputs: Arc::new(Inputs { resources, work: self.inputs.work.clone() }),
            setup: Arc::new(Setup {
                description,
                interface,
                choices,
                spelled,
                size_constant,
                is_futile,
            }),
            warnings: self.warnings.clone(),
        })
    }

    /// Says so if some size of subgroup gives a result that the commonest size does not allow.
    ///
    /// # Errors
    ///
    /// As [`Self::values`].
    pub fn subgroup_warning(&self, options: &Options) -> Result<Option<String>, Error> {
        if let Some(constant) = &self.setup.size_constant {
            // Its host may also dispatch by the size, so results at two sizes cannot be compared.
            return Ok(Some(constant.warning()));
        }
        if !self.program().uses_subgroups() || self.dispatch().is_none() {
            return Ok(None);
        }
        let usual = self.with_subgroup_size(Some(SUBGROUP_SIZE)).bounds(options)?;
        let mut differing = Vec::new();
        for size in SIZES.into_iter().filter(|&size| size != SUBGROUP_SIZE && usual.values.finished)
        {
            let other = self.with_subgroup_size(Some(size)).bounds(options)?;
            differing.extend(self.first_difference(&usual, &other).map(|example| (size, example)));
        }
        let sizes = differing.iter().map(|(size, _)| size).join(", ");
        Ok(differing.first().map(|(size, example)| {
            format!(
                "the result depends on the subgroup size: it is not the same at {sizes} as at \
                 {SUBGROUP_SIZE}. At {size}, {example}"
            )
        }))
    }

    /// A value whose ranges lie apart. A sum that is only added in another order has none.
    fn first_difference(&self, usual: &Bounds, other: &Bounds) -> Option<String> {
        let Values { outputs, finished: true, .. } = &other.values else {
            return Some("a loop never ends".into());
        };
        if let Some(hazard) =
            other.hazards.iter().find(|it| usual.hazards.iter().all(|own| own.span != it.span))
        {
            return Some(format!("there is a hazard: {}", hazard.example))
                .filter(|_| !hazard.advisory);
        }
        let mut arranged: Vec<_> = outputs.iter().map(|output| output.values.clone()).collect();
        usual.arrange(&mut arranged);
        outputs.iter().zip(arranged).enumerate().find_map(|(at, (output, values))| {
            let index = (0..values.len()).find(|&index| {
                let (ours, theirs) = (usual.ranges[at].bound(index), other.ranges[at].bound(index));
                !usual.ranges[at].allows(index, values[index])
                    && (ours.high < theirs.low || theirs.high < ours.low)
            })?;
            let name = self.value_name(output, index);
            let [found, wanted] =
                [&values, &usual.values.outputs[at].values].map(|it| it[index] as f32);
            Some(format!("`{name}` is {found} and not {wanted}"))
        })
    }
}
