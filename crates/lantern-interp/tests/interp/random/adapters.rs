//! The random programs on every adapter but OpenGL, which has no target of 32-bit floats.

use std::sync::LazyLock;

use lantern_gpu::{Draw, Error, Gpu, Job, Resource, Shader, Work};
use lantern_interp::{self as interp, Bounded, Class};
use lantern_sampling::Format;

use super::generator::{SIDE, WORKGROUPS};
use super::{case, escape, formulas, programs};
use crate::support::{Case, share};

/// Clipping would cut quads in two, and Mesa reads no buffer for the pixels that only help.
static UNCLIPPED: LazyLock<Shader> = LazyLock::new(|| {
    let wgsl = "@vertex fn main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
        return array(vec4f(-1, 1, 0, 1), vec4f(1, 1, 0, 1), vec4f(-1, -1, 0, 1))[corner];
    }";
    Shader::from_wgsl(wgsl).unwrap()
});

fn job(case: &Case, is_compute: bool) -> Job {
    let entry = Shader::new(case.module.clone()).unwrap().entry("main");
    let work = match is_compute {
        true => Work::Dispatch { entry, workgroups: [WORKGROUPS, 1, 1] },
        false => {
            let draw = Draw::new(
                UNCLIPPED.entry("main"),
                entry,
                [SIDE; 2],
                vec![Some(Format::Rgba32Float)],
            );
            Work::Draw(Draw { viewport: [2 * SIDE; 2], ..draw })
        }
    };
    let bindings = case.inputs.resources.iter().map(|(&global, resource)| {
        let binding = case.module.global_variables[global].binding.as_ref().unwrap();
        let resource = match resource.clone() {
            interp::Resource::Buffer(bytes) => Resource::Buffer(bytes.to_vec().into()),
            interp::Resource::Texture(texture) => Resource::Texture(texture),
            interp::Resource::Sampler(sampler) => Resource::Sampler(sampler),
            interp::Resource::Array(_) => unreachable!("no program has a binding array"),
        };
        ((binding.group, binding.binding), resource)
    });
    Job::new(work, bindings.collect())
}

fn gpus() -> Vec<(String, Gpu)> {
    let adapters = lantern_drivers::sources().into_iter().flat_map(|source| source.open().unwrap());
    let adapters = adapters.filter(|(it, _)| it.backend != "gl");
    let gpus: Vec<_> = adapters.map(|(it, handle)| (it.id, Gpu::new(&handle).unwrap())).collect();
    assert!(!gpus.is_empty(), "run `lantern setup`");
    gpus
}

#[test]
fn no_adapter_s_value_escapes() {
    let mut escapes = Vec::new();
    for (adapter, mut gpu) in gpus() {
        let mut ran = 0;
        for recipe in programs(120) {
            let case = case(recipe, None);
            let mut outputs = match gpu.run(&job(&case, recipe.is_compute)) {
                Err(Error::Unsupported(_)) if recipe.is_half => continue,
                outputs => outputs.unwrap(),
            };
            let bytes = outputs.targets.pop().or(outputs.written.remove(&(0, 1))).unwrap();
            let bounds = case.bounds();
            let escape = escape(&bounds, &bounds.values.outputs[0].decode(&bytes).to_vec());
            escapes
                .extend(escape.map(|it| format!("{adapter}, {recipe:?}: {it}\n{}", case.source)));
            ran += 1;
        }
        println!("{adapter}: {ran} programs");
    }
    assert!(escapes.is_empty(), "{} escaped:\n{}", escapes.len(), escapes.join("\n\n"));
}

#[test]
fn no_adapter_rewrites_a_formula_out_of_its_bounds() {
    let (mut gpus, mut escapes, mut narrow) = (gpus(), Vec::new(), Vec::new());
    for (seed, batch) in (0..).zip(formulas::all().chunks(formulas::BATCH)) {
        let (case, data) = formulas::case(batch, seed);
        let bounds = case.bounds();
        narrow.push(share(&bounds, Class::Narrow));
        for (adapter, gpu) in &mut gpus {
            let bytes = &gpu.run(&job(&case, true)).unwrap().written[&(0, 1)];
            let values = bounds.values.outputs[0].decode(bytes);
            for (index, formula) in batch.iter().enumerate() {
                let mut own = (index..values.len()).step_by(batch.len());
                escapes.extend(own.find(|&at| !bounds.ranges[0].allows(at, values.at(at))).map(
                    |at| {
                        let (inputs, ranges) = (&data[3 * at..][..3], bounds.ranges[0].bound(at));
                        format!(
                            "{adapter}: {formula} is {} at {inputs:?}, not in {ranges:?}",
                            values.at(at)
                        )
                    },
                ));
            }
        }
    }
    assert!(escapes.is_empty(), "{} escaped:\n{}", escapes.len(), escapes.join("\n"));
    let narrow = narrow.iter().sum::<f64>() / narrow.len() as f64;
    println!("{:.1}% of the formulas' values are narrow", 100.0 * narrow);
    assert!(narrow > 0.85, "{narrow}");
}
