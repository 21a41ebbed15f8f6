//! Lookups through a sampler.
//!
//! <https://docs.vulkan.org/spec/latest/chapters/textures.html>

use lantern_ir::Value as Handle;
use naga::BinaryOperator::{Add, Divide};
use naga::{
    Expression, ImageClass, ImageDimension, MathFunction as Math, SampleLevel, Scalar, ScalarKind,
    SwizzleComponent,
};
use spirv::{Dim, Op, Word};

use super::Body;
use super::access::{Pointer, Root};
use super::image::{Options, Texture};
use super::values::{Data, Num};
use crate::spirv::binary::Instruction;
use crate::spirv::refusal::{Result, instead, invalid, unsupported};
use crate::spirv::types::{Numbers, Type};

/// More layers than any texture has. A lookup clamps to the last.
const LAST_LAYER: u16 = u16::MAX;
/// The offsets that WebGPU allows.
const OFFSETS: std::ops::RangeInclusive<f64> = -8.0..=7.0;

/// All of a lookup but its offset.
#[derive(Clone, Copy)]
struct Lookup {
    texture: Texture,
    sampler: Handle,
    coordinate: Num,
    layer: Option<Handle>,
    level: SampleLevel,
    depth: Option<Handle>,
    gather: Option<SwizzleComponent>,
}

impl Body<'_, '_> {
    pub(super) fn sampling(&mut self, it: &Instruction) -> Result<Option<Data>> {
        let (compares, projects, gathers) = match it.op {
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => (false, false, false),
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => (true, false, false),
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (false, true, false),
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => {
                (true, true, false)
            }
            Op::ImageGather => (false, false, true),
            Op::ImageDrefGather => (true, false, true),
            _ => return Ok(None),
        };
        let options = Options::read(it.from(4 + usize::from(compares || gathers)))?;
        let (image, sampler) = self.sampled(it.at(2))?;
        let (texture, sampler) = (self.texture(&image)?, self.sampler(&sampler, compares)?);
        self.reader.uses(texture.variable).compares |= compares;
        if texture.image.kind != ScalarKind::Float && !gathers {
            return Err(instead("sampling a texture of integers", "read it with `texelFetch`"));
        }

        let (given, axes) = (self.num(it.at(3))?, texture.image.axes()?);
        let given = self.convert(given, Scalar::F32);
        let (mut coordinate, mut depth) =
            (self.first(given, axes), compares.then(|| self.num(it.at(4))).transpose()?);
        if projects {
            let divisor = self.component(given, axes);
            depth = depth.map(|depth| self.binary(depth, Divide, divisor));
            let divisor = self.splat(divisor, axes);
            coordinate = self.binary(coordinate, Divide, divisor);
        }
        if texture.image.dim == Dim::DimRect {
            coordinate = self.in_sizes(coordinate, texture)?;
        }
        let layer = texture.image.is_arrayed.then(|| self.layer(given, axes));
        let gather = match gathers {
            true if !compares => Some(SwizzleComponent::from_index(self.known_word(it.at(4))?)),
            _ => gathers.then_some(SwizzleComponent::X),
        };
        let level = self.level(texture, options, compares, gathers)?;
        let lookup = Lookup {
            texture,
            sampler,
            coordinate,
            layer,
            level,
            depth: depth.map(|it| it.handle),
            gather,
        };
        let texel = match options.offsets {
            Some(offsets) => self.gather_apart(lookup, offsets)?,
            None => self.look_up(lookup, options.offset)?,
        };
        self.as_texel(it, texel).map(Some)
    }

    fn sampler(&mut self, pointer: &Pointer, compares: bool) -> Result<Handle> {
        let (variable, handle) = match (&*pointer.ty, pointer.root) {
            (Type::Combined(_), Root::Global(variable)) => {
                let sampler = self.reader.variable(variable)?.sampler;
                (variable, self.global(sampler.ok_or_else(|| invalid("an operand is no sampler"))?))
            }
            _ => self.binding(pointer)?,
        };
        let uses = self.reader.uses(variable);
        (uses.compares, uses.filters) = (uses.compares || compares, uses.filters || !compares);
        Ok(handle)
    }

    /// A distance in texels, as a share of the texture.
    fn in_sizes(&mut self, texels: Num, texture: Texture) -> Result<Num> {
        let size = self.size(texture, None)?;
        let [texels, size] = [texels, size].map(|it| self.convert(it, Scalar::F32));
        Ok(self.binary(texels, Divide, size))
    }

    /// The nearest one. Vulkan and OpenGL break a tie differently, as `round` may.
    fn layer(&mut self, coordinate: Num, axis: u32) -> Handle {
        let (layer, [first, last]) = (
            self.component(coordinate, axis),
            [0, LAST_LAYER].map(|it| self.number(Numbers::F32, it)),
        );
        let layer = self.math(Math::Clamp, &[layer, first, last]);
        let layer = self.math(Math::Round, &[layer]);
        self.convert(layer, Scalar::I32).handle
    }

    fn level(
        &mut self,
        texture: Texture,
        options: Options,
        compares: bool,
        gathers: bool,
    ) -> Result<SampleLevel> {
        let mut are_zero = true;
        for id in options
            .bias
            .into_iter()
            .chain(options.level)
            .chain(options.gradients.into_iter().flatten())
        {
            are_zero &=
                self.known_numbers(id)?.is_some_and(|numbers| numbers.iter().all(|&it| it == 0.0));
        }
        let is_explicit = options.level.is_some() || options.gradients.is_some();
        let is_depth = matches!(texture.class, ImageClass::Depth { .. });
        let is_line = texture.image.dimension()? == ImageDimension::D1;
        let mut float = |id| self.num(id).map(|it| self.convert(it, Scalar::F32).handle);
        Ok(match options {
            _ if gathers && !are_zero => return Err(unsupported("a gather from a level")),
            // A rectangle has no other level.
            _ if gathers || texture.image.dim == Dim::DimRect => SampleLevel::Zero,
            _ if (compares || is_depth) && are_zero => {
                if is_explicit {
                    SampleLevel::Zero
                } else {
                    SampleLevel::Auto
                }
            }
            _ if compares || is_depth && options.gradients.is_none() => {
                return Err(instead(
                    "a shadow lookup with a bias, a level or gradients",
                    "give it a constant 0",
                ));
            }
            // WebGPU's 1D textures have no other level either.
            Options { bias: Some(_), .. } if is_line => SampleLevel::Auto,
            Options { bias: Some(bias), .. } => SampleLevel::Bias(float(bias)?),
            Options { level: Some(level), .. } => SampleLevel::Exact(float(level)?),
            Options { gradients: Some([x, y]), .. } => {
                SampleLevel::Gradient { x: float(x)?, y: float(y)? }
            }
            _ => SampleLevel::Auto,
        })
    }

    fn look_up(&mut self, lookup: Lookup, offset: Option<Word>) -> Result<Num> {
        let Some(id) = offset else { return Ok(self.sample(lookup, None)) };
        match self.known_numbers(id)?.filter(|known| known.iter().all(|it| OFFSETS.contains(it))) {
            Some(known) => {
                let components: Vec<_> =
                    known.into_iter().map(|it| self.number(Numbers::I32, it)).collect();
                let offset = self.vector(&components)?.handle;
                Ok(self.sample(lookup, Some(offset)))
            }
            None if lookup.gather.is_some() => {
                let offset = self.num(id)?;
                self.gather_beside(lookup, offset)
            }
            None => Err(unsupported("an offset that is not a constant from -8 to 7")),
        }
    }

    /// A gather reads the first level, so any offset is a known step of its coordinate.
    fn gather_beside(&mut self, lookup: Lookup, offset: Num) -> Result<Num> {
        let offset = self.convert(offset, Scalar::I32);
        let step = self.in_sizes(offset, lookup.texture)?;
        let coordinate = self.binary(lookup.coordinate, Add, step);
        Ok(self.sample(Lookup { coordinate, ..lookup }, None))
    }

    /// Each offset gives the first texel of its own gather, which that has last.
    fn gather_apart(&mut self, lookup: Lookup, offsets: Word) -> Result<Num> {
        let offsets = self.data(offsets)?;
        let texel = |index| {
            let offset = self.part(&offsets, index)?.num()?;
            self.gather_beside(lookup, offset).map(|gathered| self.component(gathered, 3))
        };
        let texels = (0..4).map(texel).collect::<Result<Vec<_>>>()?;
        self.vector(&texels)
    }

    fn sample(&mut self, lookup: Lookup, offset: Option<Handle>) -> Num {
        let Lookup {
            texture,
            sampler,
            coordinate,
            layer: array_index,
            level,
            depth: depth_ref,
            gather,
        } = lookup;
        let ty = match (gather, depth_ref) {
            (Some(_), _) => texture.texel_type().times(4),
            (None, Some(_)) => Numbers::F32,
            (None, None) => texture.texel_type(),
        };
        let (image, coordinate, clamp_to_edge) = (texture.handle, coordinate.handle, false);
        let sample = Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        };
        Num { handle: self.written().add(sample), ty }
    }
}
