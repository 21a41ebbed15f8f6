//! A draw as an adapter's job.

use std::collections::BTreeMap;

use bytes::Bytes;
use lantern_gpu::{self as gpu, Batch, Bindings, Feed, Resource, Stream};
use lantern_interp::{Argument, Layout, Scalar, Work};
use lantern_ir::{Builder, Value, add_type, location};
use lantern_sampling::Kind;
use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, EntryPoint, Expression, FunctionArgument,
    Handle, Literal, Module, ShaderStage, Span, StorageAccess, StructMember, SwizzleComponent,
    Type, TypeInner, VectorSize,
};

use super::attributes::Origin;
use super::{Part, VertexStage, parts};
use crate::harness::calls;
use crate::job::VERTEX_GROUPS;
use crate::{Launch, Mutant, Run};

impl VertexStage {
    /// The draw of `launch`, and what it is fed. `mutant` is one of the vertex shader, whose `bindings` are added.
    pub(crate) fn work(
        &self,
        launch: &Launch,
        fragment: gpu::Entry,
        (run, mutant): (Run, Option<&Mutant>),
        bindings: &mut Bindings,
    ) -> (gpu::Work, BTreeMap<Feed, Resource>) {
        let (own, canvas, geometry) = (&self.launch, &self.draw.canvas, self.geometry());
        let edited = mutant.and_then(|it| it.apply(&own.code.module));
        let mut module = edited.map_or_else(|| own.code.module.clone(), |it| it.0);
        self.make_entry_point(&mut module);
        let info = gpu::validate(&module).expect("the harness gives what a vertex shader may");
        own.bind(&module, VERTEX_GROUPS, bindings);
        let vertex = own.entry((module, &info), VERTEX_GROUPS, bindings);

        let indices: Vec<_> = geometry
            .corners
            .iter()
            .flat_map(|&it| geometry.used[it as usize].to_le_bytes())
            .collect();
        let (streams, buffers): (Vec<_>, Vec<_>) =
            [false, true].into_iter().filter_map(|it| self.stream(it)).unzip();
        let colors = canvas.colors.iter().enumerate().map(|(at, it)| (Feed::Color(at), it));
        let targets = colors
            .chain([(Feed::Depth, &canvas.depth)])
            .filter_map(|(feed, it)| Some((feed, Resource::Texture(it.clone()?))));
        let buffers = (0..).map(Feed::Stream).zip(buffers).chain([(Feed::Indices, indices)]);
        let feeds = BTreeMap::from_iter(
            buffers.map(|(feed, it)| (feed, Resource::Buffer(Bytes::from(it)))).chain(targets),
        );
        let state = self.draw.fixed_function();
        let work = gpu::Work::Draw(gpu::Draw {
            state,
            only: run.window,
            reads_depth: state.samples == 1 && state.depth.is_some_and(|it| it.writes),
            clear_color: canvas.clear_color,
            clear_depth: canvas.clear_depth as f32,
            streams,
            instances: geometry.instances.clone(),
            batches: vec![Batch { vertices: 0..geometry.corners.len() as u32, variant: 0 }],
            ..gpu::Draw::new(
                vertex,
                fragment,
                launch.size(),
                launch.setup.interface.targets.clone(),
            )
        });
        (work, feeds)
    }

    /// With their locations on the adapter. The shader's own may be past its limits.
    fn attributes(&self) -> impl Iterator<Item = (u32, (Part<'_>, Origin))> {
        let all = parts(&self.launch.setup.interface).zip(self.geometry().origins.iter().copied());
        (0..).zip(all.filter(|it| !matches!(it.1, Origin::BuiltIn(_))))
    }

    /// The very values that the CPU has read, side by side.
    fn stream(&self, is_per_instance: bool) -> Option<(Stream, Vec<u8>)> {
        let (geometry, Work::Calls { arguments, .. }) = (self.geometry(), &self.launch.inputs.work)
        else {
            return None;
        };
        let own = || {
            self.attributes().filter(move |(_, it)| (it.1 == Origin::Instance) == is_per_instance)
        };
        let columns: Vec<(Scalar, &Argument)> = own()
            .flat_map(|(_, (part, _))| {
                part.shape.layout.types().into_iter().zip(&arguments[part.start..])
            })
            .collect();
        // Each row of the buffer, with a call that has its values.
        let rows: Vec<_> = match is_per_instance {
            true => geometry
                .instances
                .clone()
                .map(|it| it as usize)
                .zip((0..).step_by(geometry.used.len()))
                .collect(),
            false => {
                geometry.used.iter().enumerate().map(|(call, &it)| (it as usize, call)).collect()
            }
        };
        let mut words = vec![[0; 4]; (rows.last()?.0 + 1) * columns.len()];
        for (row, call) in rows {
            for (word, (scalar, argument)) in words[row * columns.len()..].iter_mut().zip(&columns)
            {
                *word = scalar.bits(calls::argument(argument, call)).to_le_bytes();
            }
        }
        let attribute = |(at, (part, _)): (u32, (Part, _))| {
            let kind = match part.shape.layout.scalar(0).0 {
                Scalar::F16 | Scalar::F32 => Kind::Float,
                Scalar::I32 => Kind::Sint,
                Scalar::U32 | Scalar::Bool => Kind::Uint,
            };
            (at, kind, part.shape.scalars())
        };
        (!columns.is_empty()).then(|| {
            (
                Stream { is_per_instance, attributes: own().map(attribute).collect() },
                words.into_flattened(),
            )
        })
    }

    /// In the place of the harness that makes calls. It gives just what the fragment shader takes, in WebGPU's clip space.
    fn make_entry_point(&self, module: &mut Module) {
        let (function, mut builder) =
            (calls::callee(module).expect("a vertex shader has a harness"), Builder::new(None));
        let mut locations = self.attributes().map(|it| it.0);
        let mut origins = self.geometry().origins.iter();
        let mut input = |builder: &mut Builder, ty| match origins.next() {
            Some(&Origin::BuiltIn(builtin @ (BuiltIn::VertexIndex | BuiltIn::InstanceIndex))) => {
                builder.argument(FunctionArgument {
                    name: None,
                    ty,
                    binding: Some(Binding::BuiltIn(builtin)),
                })
            }
            Some(Origin::BuiltIn(_)) | None => builder.add(Expression::ZeroValue(ty)),
            Some(_) => builder.argument(FunctionArgument {
                name: None,
                ty,
                binding: locations.next().map(|it| location(it, None, None)),
            }),
        };
        let arguments = module.functions[function].arguments.iter().map(|it| {
            match &module.types[it.ty].inner {
                TypeInner::Struct { members, .. } => {
                    let components =
                        members.iter().map(|member| input(&mut builder, member.ty)).collect();
                    builder.add(Expression::Compose { ty: it.ty, components })
                }
                _ => input(&mut builder, it.ty),
            }
        });
        let arguments = arguments.collect();
        let result = builder
            .call(module, function, arguments)
            .expect("a vertex shader returns its position");
        self.return_outputs(module, &mut builder, (function, result));
        let point = builder.into_entry_point("lantern_vertex", None);
        module.entry_points = vec![EntryPoint { stage: ShaderStage::Vertex, ..point }];
        // The fragment shader may have other immediates.
        for (_, global) in
            module.global_variables.iter_mut().filter(|it| it.1.space == AddressSpace::Immediate)
        {
            global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
        lantern_ir::bind_unbound(module);
    }

    fn return_outputs(
        &self,
        module: &mut Module,
        builder: &mut Builder,
        (function, result): (Handle<naga::Function>, Value),
    ) {
        let whole =
            module.functions[function].result.as_ref().map(|it| it.ty).expect("it has a result");
        let own = |builder: &mut Builder, index: usize| match &module.types[whole].inner {
            TypeInner::Struct { members, .. } => (builder.part(result, index), members[index].ty),
            _ => (result, whole),
        };
        let outputs: Vec<_> =
            (0..self.link.outputs.len()).map(|index| own(builder, index)).collect();
        let mut given = Vec::new();
        for (output, &(value, ty)) in self.link.outputs.iter().zip(&outputs) {
            match output.binding {
                Binding::BuiltIn(BuiltIn::Position { .. }) => {
                    given.push((
                        self.in_clip_space(builder, value, ty),
                        ty,
                        output.binding.clone(),
                    ));
                }
                Binding::BuiltIn(BuiltIn::PointSize | BuiltIn::ClipDistances) => {
                    given.push((value, ty, output.binding.clone()));
                }
                _ => {}
            }
        }
        for (binding, layout, partner) in &self.link.varyings {
            let ty = type_of(module, layout);
            let value = match (partner.map(|it| outputs[it]), &module.types[ty].inner) {
                (None, _) => builder.add(Expression::ZeroValue(ty)),
                (Some((value, own)), inner) if module.types[own].inner == *inner => value,
                (Some((vector, _)), &TypeInner::Vector { size, .. }) => builder
                    .add(Expression::Swizzle { size, vector, pattern: SwizzleComponent::XYZW }),
                (Some((vector, _)), _) => builder.part(vector, 0),
            };
            given.push((value, ty, binding.clone()));
        }
        // The widest output is an array of eight distances.
        let member = |(offset, (_, ty, binding)): (u32, &(_, _, Binding))| StructMember {
            name: None,
            ty: *ty,
            binding: Some(binding.clone()),
            offset,
        };
        let inner = TypeInner::Struct {
            members: (0..).step_by(32).zip(&given).map(member).collect(),
            span: 32 * given.len() as u32,
        };
        let ty =
            module.types.insert(Type { name: Some("Varyings".into()), inner }, Span::UNDEFINED);
        builder.return_struct(ty, given.into_iter().map(|it| it.0).collect());
    }

    fn in_clip_space(&self, builder: &mut Builder, position: Value, ty: Handle<Type>) -> Value {
        let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|at| builder.part(position, at));
        let times = |builder: &mut Builder, left, factor| {
            let right = builder.add(Expression::Literal(Literal::F32(factor)));
            builder.add(Expression::Binary { op: BinaryOperator::Multiply, left, right })
        };
        if self.draw.is_flipped() {
            y = times(builder, y, -1.0);
        }
        if self.draw.is_opengl() {
            let sum =
                builder.add(Expression::Binary { op: BinaryOperator::Add, left: z, right: w });
            z = times(builder, sum, 0.5);
        }
        builder.add(Expression::Compose { ty, components: vec![x, y, z, w] })
    }
}

/// Of a scalar or a vector.
fn type_of(module: &mut Module, layout: &Layout) -> Handle<Type> {
    let scalar = match layout.scalar(0).0 {
        Scalar::F16 => naga::Scalar::F16,
        Scalar::F32 => naga::Scalar::F32,
        Scalar::I32 => naga::Scalar::I32,
        Scalar::U32 | Scalar::Bool => naga::Scalar::U32,
    };
    let size = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad]
        .into_iter()
        .find(|&it| it as usize == layout.count());
    add_type(
        module,
        size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar }),
    )
}
