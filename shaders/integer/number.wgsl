// Q16.16 from 32-bit integers alone: SwiftShader and GL have no wider ones.

alias Number = i32;
alias Q16 = i32;
alias Vec3 = vec3<Q16>;

const ONE: Q16 = 65536;
const HALF: Q16 = 32768;
const LARGEST: Q16 = 2147483647;
const LEAST: Q16 = -2147483647 - 1;

fn from_whole(whole: u32) -> Q16 {
    return i32(whole << 16u);
}

fn saturated(negative: bool) -> Q16 {
    return select(LARGEST, LEAST, negative);
}

// Sums are unsigned, since a compiler may assume that signed ones do not overflow.
fn add(a: Q16, b: Q16) -> Q16 {
    let sum = i32(u32(a) + u32(b));
    return select(sum, saturated(a < 0), ((a ^ sum) & (b ^ sum)) < 0);
}

fn sub(a: Q16, b: Q16) -> Q16 {
    let difference = i32(u32(a) - u32(b));
    return select(difference, saturated(a < 0), ((a ^ b) & (a ^ difference)) < 0);
}

// Rounds down. Each factor is a signed high half and an unsigned low half.
fn mul(a: Q16, b: Q16) -> Q16 {
    let crossed = vec2i(a >> 16u, a & 0xffff) * vec2i(b & 0xffff, b >> 16u);
    let lowest = i32((u32(a & 0xffff) * u32(b & 0xffff)) >> 16u);
    let low = lowest + (crossed.x & 0xffff) + (crossed.y & 0xffff);
    let high = (a >> 16u) * (b >> 16u) + (crossed.x >> 16u) + (crossed.y >> 16u) + (low >> 16u);
    let product = i32(u32(high) << 16u) | (low & 0xffff);
    return select(saturated(high < 0), product, high >= -32768 && high <= 32767);
}

fn magnitude(x: Q16) -> u32 {
    return select(u32(x), 0u - u32(x), x < 0);
}

// Rounds toward zero. x / 0 saturates with the sign of x, and 0 / 0 is 0.
fn div(a: Q16, b: Q16) -> Q16 {
    let divisor = max(magnitude(b), 1u);
    let whole = magnitude(a) / divisor;
    var quotient = whole;
    var remainder = magnitude(a) - whole * divisor;
    for (var bit = 0u; bit < 16u; bit++) {
        remainder <<= 1u;
        let fits = remainder >= divisor;
        quotient = (quotient << 1u) | u32(fits);
        remainder -= select(0u, divisor, fits);
    }
    let negative = (a < 0) != (b < 0);
    let overflows = whole >= 32768u || (b == 0 && a != 0);
    return select(i32(select(quotient, 0u - quotient, negative)), saturated(negative), overflows);
}

// Rounds down, one bit of the root for each two of x << 16. The root of a negative number is 0.
fn root(x: Q16) -> Q16 {
    var unread = u32(max(x, 0));
    var found = 0u;
    var remainder = 0u;
    for (var bit = 0u; bit < 24u; bit++) {
        remainder = (remainder << 2u) | (unread >> 30u);
        unread <<= 2u;
        let trial = (found << 2u) | 1u;
        let fits = remainder >= trial;
        found = (found << 1u) | u32(fits);
        remainder -= select(0u, trial, fits);
    }
    return i32(found);
}

fn squared(x: Q16) -> Q16 {
    return mul(x, x);
}

fn complement(x: Q16) -> Q16 {
    return sub(ONE, x);
}

fn lerp(start: Q16, end: Q16, weight: Q16) -> Q16 {
    return start + mul(end - start, weight);
}

fn add3(a: Vec3, b: Vec3) -> Vec3 {
    return Vec3(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z));
}

fn mul3(a: Vec3, b: Vec3) -> Vec3 {
    return Vec3(mul(a.x, b.x), mul(a.y, b.y), mul(a.z, b.z));
}

fn times(v: Vec3, factor: Q16) -> Vec3 {
    return mul3(v, Vec3(factor));
}

fn over(v: Vec3, divisor: Q16) -> Vec3 {
    return Vec3(div(v.x, divisor), div(v.y, divisor), div(v.z, divisor));
}

fn dot3(a: Vec3, b: Vec3) -> Q16 {
    let products = mul3(a, b);
    return add(add(products.x, products.y), products.z);
}

// Of unit vectors, so that no difference overflows.
fn cross3(a: Vec3, b: Vec3) -> Vec3 {
    return mul3(a.yzx, b.zxy) - mul3(a.zxy, b.yzx);
}

fn normalised(v: Vec3) -> Vec3 {
    return over(v, root(dot3(v, v)));
}
