// Texture filtering, through the adapter's own samplers.

// Whether `sample_term` is the user's, which needs the lod spelled out.
override OWN_SAMPLE: bool;
// Whether the conventions place texels as no sampler does, so that each level is read by itself.
override LEVEL_BY_LEVEL: bool;
// Whether sRGB textures have a plain format, and are decoded after filtering.
override DECODE_IN_SHADER: bool;

@group(1) @binding(1) var base_color_texture: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var normal_texture: texture_2d<f32>;
@group(1) @binding(4) var normal_sampler: sampler;
@group(1) @binding(5) var metallic_roughness_texture: texture_2d<f32>;
@group(1) @binding(6) var metallic_roughness_sampler: sampler;
@group(1) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_texture: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

fn base_color_texel(fragment: Fragment) -> vec4f {
    if has_map(BASE_COLOR) {
        return sample_map(BASE_COLOR, base_color_texture, base_color_sampler, fragment);
    }
    return vec4f(1.0);
}

fn sample_map(slot: u32, tex: texture_2d<f32>, samp: sampler, fragment: Fragment) -> vec4f {
    let map = material.maps[slot];
    let given = vec3f(select(fragment.uv.xy, fragment.uv.zw, map.uv_set != 0u), 1.0);
    let uv = vec2f(dot(map.u_row, given), dot(map.v_row, given));

    var lod = map.lod;
    if !has_given_lod(slot) {
        lod = footprint_lod(uv * vec2f(map.size));
    }
    lod += scene.conventions.lod_bias;
    let within_chain = clamp(lod, 0.0, f32(map.last_level));

    var texel: vec4f;
    if LEVEL_BY_LEVEL {
        texel = sample_level_by_level(map, tex, samp, uv, within_chain, lod > 0.0);
    } else if OWN_SAMPLE || has_given_lod(slot) {
        texel = sample_term(tex, samp, uv, within_chain);
    } else {
        texel = textureSampleBias(tex, samp, uv, scene.conventions.lod_bias);
    }
    if DECODE_IN_SHADER && is_srgb(slot) {
        texel = vec4f(srgb_decode(texel.rgb), texel.a);
    }
    note(STEP_UV_AND_LOD + slot, vec3f(uv, within_chain));
    note(STEP_TEXEL + slot, texel.rgb * 255.0);
    return texel;
}

// log2 of the longer of the two screen-space derivatives.
fn footprint_lod(texels: vec2f) -> f32 {
    let along_x = dpdx(texels);
    let along_y = dpdy(texels);
    return 0.5 * log2(max(max(dot(along_x, along_x), dot(along_y, along_y)), 1e-10));
}

fn sample_level_by_level(map: Map, tex: texture_2d<f32>, samp: sampler, uv: vec2f, lod: f32, minified: bool) -> vec4f {
    let blends = map.blends_mips != 0u;
    let finer = floor(select(lod + 0.5, lod, blends));
    // At a level of exactly 0 the magnification filter would take over.
    let least = select(0.0, 1.0 / 256.0, minified && map.bilinear != map.magnify_bilinear);
    let near = sample_level(map, tex, samp, uv, max(finer, least));
    let far = sample_level(map, tex, samp, uv, finer + 1.0);
    return mix(near, far, select(0.0, lod - finer, blends));
}

// Moves uv to where the sampler, with its own conventions, reads what the scene's conventions ask.
fn sample_level(map: Map, tex: texture_2d<f32>, samp: sampler, uv: vec2f, level: f32) -> vec4f {
    let size = vec2f(max(map.size >> vec2u(u32(level)), vec2u(1u)));
    let bilinear = f32(select(map.magnify_bilinear, map.bilinear, level > 0.0));
    var position = uv * size - bilinear * scene.conventions.texel_centre;
    if scene.conventions.truncate_indices != 0u {
        position += trunc(position) - floor(position);
    }
    return textureSampleLevel(tex, samp, (position + bilinear * 0.5) / size, level);
}
