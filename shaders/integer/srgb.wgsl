// The reference's own tables. Light runs from 0 to 255 in them, with 24 fraction bits.

struct Srgb {
    decoded: array<u32, 256>,
    // The least light that encodes to each code.
    thresholds: array<u32, 256>,
}

@group(0) @binding(2) var<storage> srgb: Srgb;

fn srgb_decode(code: u32) -> Q16 {
    return i32(srgb.decoded[code] >> 8u);
}

fn srgb_encode(light: Q16) -> u32 {
    let wanted = u32(clamp(light, 0, 255 * ONE)) << 8u;
    var code = 0u;
    for (var bit = 128u; bit > 0u; bit >>= 1u) {
        code |= select(0u, bit, srgb.thresholds[code | bit] <= wanted);
    }
    return code;
}
