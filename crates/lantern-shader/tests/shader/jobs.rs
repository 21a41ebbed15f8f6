//! Jobs on their way to an adapter and back: whole, in pieces and in windows.

use lantern_gpu::{Bindings, Job, Outputs, Resource, Shader, Work};
use lantern_sampling::{Dimension, Format, Texture};
use lantern_shader::{Run, Window};

use crate::Case;
use crate::adapters::{GPUS, as_sent};

/// What `jobs` give on each adapter that has the features.
fn on_each_adapter<const N: usize>(jobs: [Job; N]) -> Vec<(String, [Outputs; N])> {
    let mut all = Vec::new();
    for (id, gpu) in GPUS.lock().unwrap().iter_mut() {
        match jobs.iter().map(|job| gpu.run(&as_sent(job))).collect::<Result<Vec<_>, _>>() {
            Err(lantern_gpu::Error::Unsupported(_)) => {}
            outputs => all.push((id.clone(), outputs.unwrap().try_into().unwrap())),
        }
    }
    assert!(!all.is_empty());
    all
}

fn cut(pixels: &[u8], [width, height]: [u32; 2], Window { origin, size }: Window) -> Vec<u8> {
    let pixel = pixels.len() / (width * height) as usize;
    let rows = pixels.chunks(pixel * width as usize).skip(origin[1] as usize);
    let part = |row: &[u8]| row[pixel * origin[0] as usize..][..pixel * size[0] as usize].to_vec();
    rows.take(size[1] as usize).flat_map(part).collect()
}

#[test]
fn a_window_holds_what_the_whole_draw_has_there() {
    const SIZE: [u32; 2] = [500, 300];
    let shade = "@group(0) @binding(0) var<storage> table: array<f32, 16>;
        fn shade(at: vec4f, uv: vec2f) -> vec4f {
            let slope = fwidth(table[u32(at.x + 3.0 * at.y) % 16u] * uv.x);
            if u32(at.x + at.y) % 7u == 0u { discard; }
            return vec4f(at.xy, uv.y + 0.25, slope);
        }
        struct Both { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        @fragment fn main(@builtin(position) at: vec4f, @location(0) uv: vec2f)";
    let endings = [
        "-> @location(0) vec4f { return shade(at, uv); }",
        "-> Both { return Both(shade(at, uv), uv.x * uv.y); }",
    ];
    let windows =
        [([0, 0], [1, 1]), ([131, 77], [34, 18]), ([490, 1], [10, 299]), ([1, 3], [499, 297])];
    for (ending, (origin, size)) in itertools::iproduct!(endings, windows) {
        let launch = Case::new(&format!("{shade} {ending}")).size(SIZE).launch();
        let window = Window { origin, size };
        let jobs = [None, Some(window)]
            .map(|window| launch.job_for(Run { mutant: Some(0), window, workgroups: None }));
        for (id, [whole, part]) in on_each_adapter(jobs) {
            assert!(part.targets[0] == cut(&whole.targets[0], SIZE, window), "{id}: {window:?}");
            assert!(part.depth == whole.depth.map(|it| cut(&it, SIZE, window)), "{id}: {window:?}");
        }
    }
}

#[test]
fn a_mutant_by_its_index_is_the_mutated_launch() {
    let launch = Case::function("fn f(x: f32) -> f32 { return sin(x) + 0.5; }", "f").launch();
    for (index, mutant) in launch.mutants().iter().enumerate() {
        let by_index = launch.job_for(Run { mutant: Some(index), ..Run::default() });
        let jobs = [launch.job(), by_index, launch.mutated(mutant).unwrap().job()];
        for (id, [own, by_index, mutated]) in on_each_adapter(jobs) {
            assert!(by_index.written == mutated.written && by_index.written != own.written, "{id}");
        }
    }
}

/// What each adapter gives back of `resource`, which `wgsl` may write and leaves as it is.
fn handed_back(wgsl: &str, resource: Resource) -> impl Iterator<Item = (String, Vec<u8>)> {
    let entry = Shader::from_wgsl(wgsl).unwrap().entry("main");
    let work = Work::Dispatch { entry, workgroups: [1; 3] };
    let all = on_each_adapter([Job::new(work, Bindings::from([((0, 0), resource)]))]);
    all.into_iter().map(|(id, [mut outputs])| (id, outputs.written.remove(&(0, 0)).unwrap()))
}

/// Bytes with no short period, whose first word is 0.
fn numbered(length: usize) -> Vec<u8> {
    (0_u32..).flat_map(u32::to_le_bytes).take(length).collect()
}

#[test]
fn a_buffer_of_many_pieces_comes_back_whole() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] = 0u; }";
    for bytes in [numbered(5_000_002), numbered(4 << 20), vec![0; 3 << 20]] {
        for (id, returned) in handed_back(wgsl, Resource::Buffer(bytes.clone().into())) {
            assert!(returned == bytes, "{id}");
        }
    }
}

#[test]
fn a_texture_of_many_pieces_comes_back_whole() {
    let kinds = [
        (Dimension::D2, "2d", "vec2u()", [1001, 1203, 1]),
        (Dimension::D2, "2d_array", "vec2u(), 0", [801, 703, 2]),
        (Dimension::D2, "2d_array", "vec2u(), 0", [301, 303, 13]),
        (Dimension::D3, "3d", "vec3u()", [101, 103, 107]),
    ];
    for (dimension, kind, at, size) in kinds {
        let wgsl = format!(
            "@group(0) @binding(0) var image: texture_storage_{kind}<r32uint, write>;
            @compute @workgroup_size(1) fn main() {{ textureStore(image, {at}, vec4u()); }}"
        );
        let bytes = numbered(4 * size.iter().product::<u32>() as usize);
        let levels = vec![bytes.clone()];
        let texture = Texture { dimension, format: Format::R32Uint, size, samples: 1, levels };
        for (id, returned) in handed_back(&wgsl, Resource::Texture(texture.into())) {
            assert!(returned == bytes, "{id}: {kind} of {size:?}");
        }
    }
}
