// Soft discs that overlap, each an instance of one quad.
@group(0) @binding(0) var paper: texture_2d<f32>;
@group(0) @binding(1) var paper_sampler: sampler;

struct Sprite {
    @location(0) centre: vec2f,
    @location(1) radius: f32,
    @location(2) tint: vec4f,
}

struct Disc {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) tint: vec4f,
}

@vertex
fn spread(@builtin(vertex_index) corner: u32, sprite: Sprite) -> Disc {
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    return Disc(vec4f(sprite.centre + sprite.radius * offset, 0.5, 1.0), offset, sprite.tint);
}

fn cover(disc: Disc) -> f32 {
    return disc.tint.a * (1.0 - smoothstep(0.2, 1.0, dot(disc.offset, disc.offset)));
}

@fragment
fn smoke(disc: Disc) -> @location(0) vec4f {
    let grain = textureSample(paper, paper_sampler, disc.offset * 0.5 + 0.5).rgb;
    return vec4f(disc.tint.rgb * (0.6 + 0.4 * grain), cover(disc));
}

@fragment
fn spark(disc: Disc) -> @location(0) vec4f {
    return vec4f(disc.tint.rgb * cover(disc), 0.0);
}
