//! The size of a workgroup that a Vulkan kernel leaves to its host.

use lantern_interp::Rules;
use lantern_source::{Language, OPEN_WORKGROUP_SIZE, Shader};

use crate::reflect::reflect;
use crate::{Description, Launch, Open};

/// Tried in this order, where the usual size leaves too little to judge.
const OTHER_SIZES: [u32; 3] = [256, 32, 8];

/// A dispatch was counted for some size of workgroup, so none is made up beside it. Gives the warning.
pub(crate) fn keep_size(shader: &Shader, description: &mut Description) -> Option<String> {
    let (name, _) = OPEN_WORKGROUP_SIZE;
    let mut open = shader.module.overrides.iter().filter(|(_, it)| it.init.is_none());
    let is_open = shader.language != Language::Wgsl
        && open.any(|(_, it)| it.name.as_deref() == Some(name))
        && !description.inputs.contains_key(name);
    (is_open && description.dispatch.is_some()).then(|| {
        description.inputs.insert(name.into(), 1_u32.into());
        format!("a workgroup has one invocation, since the case gives `dispatch` but not `{name}`")
    })
}

/// Undoes the division of a golden's `invocations` by the made-up size, if the golden has no size of
/// its own: [`keep_size`] then makes each workgroup one invocation wide.
pub(crate) fn keep_invocations(
    own: &Launch,
    invocations: Option<[u32; 3]>,
    description: &mut Description,
) {
    if let (Some([across, ..]), Some([all, ..])) = (&mut description.dispatch, invocations)
        && has_made_up_size(own)
        && !description.inputs.contains_key(OPEN_WORKGROUP_SIZE.0)
    {
        *across = all;
    }
}

fn has_made_up_size(launch: &Launch) -> bool {
    let mut overrides = launch.setup.interface.overrides.iter();
    launch.code.rules == Rules::Glsl
        && overrides.any(|it| it.made_up && it.key[0] == OPEN_WORKGROUP_SIZE.0)
}

/// A launch with another made-up size, if that of `first` suits the kernel too badly.
pub(crate) fn refitted(
    first: &Launch,
    shader: &Shader,
    description: &Description,
    open: Open,
) -> Option<Launch> {
    let (name, _) = OPEN_WORKGROUP_SIZE;
    if !(first.setup.is_futile && has_made_up_size(first)) {
        return None;
    }
    OTHER_SIZES.into_iter().find_map(|size| {
        let mut sized = description.clone();
        sized.inputs.insert(name.into(), size.into());
        let (code, mut interface) = reflect(shader, &sized).ok()?;
        interface.overrides.iter_mut().for_each(|it| it.made_up |= it.key[0] == name);
        let launch = Launch::assemble(shader, (code, interface), description.clone(), open).ok()?;
        (!launch.setup.is_futile).then_some(launch)
    })
}
