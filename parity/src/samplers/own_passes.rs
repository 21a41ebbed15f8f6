//! Lantern's own float passes, judged as any shader would be.

use std::sync::Arc;

use lantern_gpu::{Job, Program, Resource, Work};
use lantern_interp::{self as interp, Argument, Bounded, Class, Entry, Options, Rules};
use lantern_sampling::{Dimension, Texture};
use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{lavapipe, load, scenes};

fn resource(resource: &Resource) -> interp::Resource {
    match resource.clone() {
        Resource::Buffer(bytes) => interp::Resource::Buffer(Vec::from(bytes).into()),
        Resource::Sampler(sampler) => interp::Resource::Sampler(sampler),
        Resource::Map(map, format) => {
            let size = map.levels()[0].size();
            interp::Resource::Texture(Arc::new(Texture {
                dimension: Dimension::D2,
                format,
                size: [size.width, size.height, 1],
                samples: 1,
                levels: map.levels().iter().map(|level| level.bytes().to_vec()).collect(),
            }))
        }
        Resource::Texture(_) | Resource::Array(_) => unreachable!("a scene binds only its maps"),
    }
}

/// Of a draw whose fragment shader takes only its position.
fn bounds(job: &Job) -> interp::Bounds {
    let Work::Draw(draw) = &job.work else { unreachable!("a scene is drawn") };
    let (module, variant) = (draw.fragment.shader.module(), &draw.variants[0]);
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
    let overrides =
        variant.overrides.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let entry = Some((naga::ShaderStage::Fragment, "draw_flat"));
    let (module, info) = process_overrides(module, &info, entry, &overrides).unwrap();
    let resources = module.global_variables.iter().filter_map(|(handle, global)| {
        let key = global.binding.as_ref().map(|it| (it.group, it.binding))?;
        Some((handle, resource(job.bindings.get(&key).or(variant.bindings.get(&key))?)))
    });
    let along = |slope| Argument::Plane { origin: 0.5, slope, error: 0.0 };
    let position =
        [along([1.0, 0.0]), along([0.0, 1.0]), Argument::Constant(0.0), Argument::Constant(1.0)];
    let targets = draw.targets.iter().flatten().copied().collect();
    let work =
        interp::Work::Draw { size: draw.size, arguments: position.into(), targets, raster: None };
    let index = module.entry_points.iter().position(|point| point.name == "draw_flat").unwrap();
    let program =
        interp::Program::compile(&module, &info, Entry::Point(index), Rules::Wgsl).unwrap();
    let inputs = interp::Inputs { resources: resources.collect(), work };
    program.bounds(&inputs, &Options::default()).unwrap()
}

#[test]
fn they_have_no_hazard_and_lavapipe_stays_in_their_ranges() {
    let (mut gpu, mut seen) = (lavapipe(), Vec::new());
    for file in scenes() {
        let scene = load(&file).scene;
        let kind = (scene.pass, std::mem::discriminant(&scene.geometry));
        if scene.geometry.mesh().is_some() || seen.contains(&kind) {
            continue;
        }
        seen.push(kind);
        let job = gpu.scene_job(&scene, &Program::Float, None).unwrap();
        let interp::Bounds { values, ranges, hazards, .. } = bounds(&job);
        assert_eq!(hazards, [], "{kind:?}");
        let actual = values.outputs[0].decode(&gpu.run(&job).unwrap().targets[0]);
        let outside = actual.iter().enumerate().find(|&(at, value)| !ranges[0].allows(at, value));
        assert_eq!(outside, None, "{kind:?}");
        let narrow = (0..actual.len()).filter(|&at| ranges[0].bound(at).class == Class::Narrow);
        assert!(narrow.count() > actual.len() / 2, "{kind:?}");
    }
    assert!(seen.len() >= 3, "{seen:?}");
}
