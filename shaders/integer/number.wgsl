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

fn saturated(negative: vec3<bool>) -> Vec3 {
    return select(Vec3(LARGEST), Vec3(LEAST), negative);
}

// The sum is unsigned, since a compiler may assume that a signed one does not overflow.
fn add3(a: Vec3, b: Vec3) -> Vec3 {
    let sum = Vec3(vec3u(a) + vec3u(b));
    return select(sum, saturated(a < Vec3(0)), ((a ^ sum) & (b ^ sum)) < Vec3(0));
}

// Rounds down. Each factor is a signed high half and an unsigned low half.
fn mul3(a: Vec3, b: Vec3) -> Vec3 {
    const HALVES = vec3u(16u);
    const LOW = Vec3(0xffff);
    let high_low = (a >> HALVES) * (b & LOW);
    let low_high = (a & LOW) * (b >> HALVES);
    let low = Vec3((vec3u(a & LOW) * vec3u(b & LOW)) >> HALVES) + (high_low & LOW) + (low_high & LOW);
    let high = (a >> HALVES) * (b >> HALVES) + (high_low >> HALVES) + (low_high >> HALVES) + (low >> HALVES);
    let product = Vec3(vec3u(high) << HALVES) | (low & LOW);
    return select(saturated(high < Vec3(0)), product, (product >> HALVES) == high);
}

// Rounds toward zero. x / 0 saturates with the sign of x, and 0 / 0 is 0.
fn over(a: Vec3, b: Q16) -> Vec3 {
    let dividend = select(vec3u(a), 0u - vec3u(a), a < Vec3(0));
    let divisor = max(select(u32(b), 0u - u32(b), b < 0), 1u);
    let whole = dividend / divisor;
    let quotient = (whole << vec3u(16u)) | next_digit(dividend - whole * divisor, divisor);
    let negative = (a < Vec3(0)) != vec3(b < 0);
    let overflows = whole >= vec3u(select(32768u, 1u, b == 0));
    return select(Vec3(select(quotient, 0u - quotient, negative)), saturated(negative), overflows);
}

// (remainder << 16) / divisor, as one step of long division in base 2^16 (Knuth's algorithm D).
// It has no loop because SwiftShader takes minutes to compile a shader that is full of them.
fn next_digit(remainder: vec3u, divisor: u32) -> vec3u {
    let shift = countLeadingZeros(divisor);
    let high = (divisor << shift) >> 16u;
    let low = (divisor << shift) & 0xffffu;
    let top = remainder << vec3u(shift);
    // With the divisor's top bit set, this guess is at most 2 too large.
    let guess = top / high;
    let held = (top - guess * high) << vec3u(16u);
    let excess = max(guess * low, held) - held;
    return guess - vec3u(excess > vec3u(0u)) - vec3u(excess > vec3u(divisor << shift));
}

// Rounds down. The root of a negative number is 0.
fn root(x: Q16) -> Q16 {
    let square = u32(max(x, 1));
    // Scaled to fill 32 bits, its whole root has 16. Two of Newton's steps find them from a line.
    let half_shift = countLeadingZeros(square) / 2u;
    let scaled = square << (2u * half_shift);
    var coarse = 22528u + scaled / 98304u;
    coarse = (coarse + scaled / coarse) / 2u;
    coarse = min((coarse + scaled / coarse) / 2u, 0xffffu);
    coarse -= u32(coarse * coarse > scaled);
    // One more step adds 8 bits and is at most 1 too large, which the wrapped remainder shows.
    var fine = (coarse << 8u) + ((scaled - coarse * coarse) << 7u) / coarse;
    fine -= u32(i32((scaled << 16u) - fine * fine) < 0);
    return select(0, i32(fine >> half_shift), x > 0);
}

fn add(a: Q16, b: Q16) -> Q16 {
    return add3(Vec3(a), Vec3(b)).x;
}

fn mul(a: Q16, b: Q16) -> Q16 {
    return mul3(Vec3(a), Vec3(b)).x;
}

fn div(a: Q16, b: Q16) -> Q16 {
    return over(Vec3(a), b).x;
}

fn squared(x: Q16) -> Q16 {
    return mul(x, x);
}

fn complement(x: Q16) -> Q16 {
    return add(ONE, -max(x, -LARGEST));
}

fn lerp(start: Q16, end: Q16, weight: Q16) -> Q16 {
    return start + mul(end - start, weight);
}

fn times(v: Vec3, factor: Q16) -> Vec3 {
    return mul3(v, Vec3(factor));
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
