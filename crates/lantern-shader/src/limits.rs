//! How much a shader's case may ask for. Each is checked before the memory is taken.

/// The bytes of one buffer: WebGPU's default limit for a binding.
pub(crate) const BUFFER_BYTES: u64 = 128 << 20;
/// The texels of one texture's first mip level, or the pixels of a target.
pub(crate) const TEXELS: u64 = 1 << 24;
/// The side of a texture or a target.
pub(crate) const SIDE: u64 = 16_384;
/// The bytes of all buffers and textures.
pub(crate) const TOTAL_BYTES: u64 = 1 << 30;
/// The workgroups along one axis: WebGPU's limit.
pub(crate) const WORKGROUPS: u64 = 65_535;
/// The invocations of one dispatch.
pub(crate) const INVOCATIONS: u64 = 1 << 26;
/// The calls of a plain function or a vertex shader.
pub(crate) const CALLS: u64 = 1 << 20;
/// The indices of a draw, in all its instances.
pub(crate) const INDICES: u64 = 1 << 23;
/// The runs of a case's steps, with every turn of those that are repeated.
pub(crate) const TURNS: u64 = 1024;
/// The scalars of one call's parameters, or of its result.
pub(crate) const SCALARS_OF_A_CALL: u64 = 4096;
/// The elements of a binding array.
pub(crate) const BINDINGS: u64 = 1 << 16;
/// The textures that every adapter can bind to one shader, outside arrays.
pub(crate) const SEPARATE_TEXTURES: usize = 16;

/// Refuses `amount` of `unit` if that is past `limit`.
pub(crate) fn check(amount: u64, unit: &str, limit: u64) -> Result<(), String> {
    match amount <= limit {
        true => Ok(()),
        false => Err(format!("{amount} {unit} are too many: the limit is {limit}")),
    }
}

/// Refuses a texture or a target that is empty or too large.
pub(crate) fn check_extent(size: &[u32], unit: &str) -> Result<(), String> {
    if size.contains(&0) {
        return Err("a size cannot be 0".into());
    }
    size.iter().try_for_each(|&side| check(side.into(), &format!("{unit} a side"), SIDE))?;
    check(size.iter().map(|&side| u64::from(side)).product(), unit, TEXELS)
}
