//! A launch at another size of subgroup, which differs between vendors.

use std::sync::Arc;

use itertools::Itertools;
use lantern_interp::{Inputs, Work};
use lantern_source::{Language, Shader};

use crate::launch::Setup;
use crate::read::SUBGROUP_SIZE;
use crate::reflect::{Code, Interface, Port, reflect};
use crate::{Launch, Table};

/// All that WebGPU allows.
pub const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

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
        Some(Self {
            code: Arc::new(code),
            inputs: Arc::new(Inputs { resources, work: self.inputs.work.clone() }),
            setup: Arc::new(Setup {
                description,
                interface: interface.into(),
                choices,
                spelled,
                ..Setup::clone(own)
            }),
            ..self.clone()
        })
    }

    /// The size at which it runs, if that can change its result.
    pub(crate) fn subgroup_size(&self) -> Option<u32> {
        let Work::Dispatch { subgroup_size, .. } = self.inputs.work else { return None };
        self.program().uses_subgroups().then_some(subgroup_size)
    }

    /// The sizes that its case lists.
    fn subgroup_sizes(&self) -> Vec<u32> {
        let given = self.setup.description.subgroup_sizes.as_ref();
        given.map_or(SUBGROUP_SIZES.into(), |sizes| sizes.iter().copied().collect())
    }

    /// At the commonest size or, if its case leaves that out, at the nearest.
    pub(crate) fn at_usual_subgroup_size(self) -> Self {
        let distance = |size: &u32| size.abs_diff(SUBGROUP_SIZE);
        let nearest = self.subgroup_sizes().into_iter().min_by_key(distance);
        self.with_subgroup_size(nearest.filter(|&size| size != SUBGROUP_SIZE))
    }

    /// At each listed size that its inputs fit. There are none if no size can change its result.
    pub(crate) fn at_each_subgroup_size(&self) -> impl Iterator<Item = Self> {
        let fits = |&size: &u32| !self.is_told_size() || self.told(size).is_some();
        let sizes = self.subgroup_size().into_iter().flat_map(|_| self.subgroup_sizes());
        sizes.filter(fits).map(|size| self.with_subgroup_size(Some(size)))
    }

    /// Says so if it runs at a size that its case leaves out.
    pub(crate) fn unlisted_size(&self) -> Option<String> {
        let sizes = self.subgroup_sizes();
        let size = self.subgroup_size().filter(|size| !sizes.contains(size))?;
        Some(format!("its subgroups have size {size}, and the case is for {}", listed(&sizes)))
    }

    /// Whether it has a [`SizeConstant`]. Its host may then dispatch by the size too, so results at two
    /// sizes cannot be compared with each other.
    pub(crate) fn is_told_size(&self) -> bool {
        self.setup.size_constant.is_some()
    }

    pub(crate) fn size_constant_warning(&self) -> Option<String> {
        let SizeConstant { name, .. } = self.setup.size_constant.as_ref()?;
        Some(format!(
            "`{name}` is set to each subgroup size in turn. If your program does not set it so, give \
             its value in [inputs]"
        ))
    }
}

/// "size 8", or "sizes 4, 8 and 16"
pub(crate) fn listed(sizes: &[u32]) -> String {
    match sizes {
        [others @ .., last] if !others.is_empty() => {
            format!("sizes {} and {last}", others.iter().join(", "))
        }
        _ => format!("size {}", sizes.iter().join("")),
    }
}
