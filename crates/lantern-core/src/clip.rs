//! Cuts convex polygons (Sutherland and Hodgman 1974).

/// Leaves in `kept` the part of `polygon` in which `inset` is not negative, wound as it was.
///
/// `between` gives the point at a share of the way from one corner to another. That is always measured from the
/// inner end, so that both polygons along an edge get the same bits.
pub fn cut<P: Copy>(
    polygon: &[P],
    kept: &mut Vec<P>,
    inset: impl Fn(&P) -> f64,
    between: impl Fn(&P, &P, f64) -> P,
) {
    let crossing =
        |inner, outer| between(inner, outer, inset(inner) / (inset(inner) - inset(outer)));
    kept.clear();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        match (inset(from) >= 0.0, inset(to) >= 0.0) {
            (true, true) => kept.push(*from),
            (true, false) => kept.extend([*from, crossing(from, to)]),
            (false, true) => kept.push(crossing(to, from)),
            (false, false) => {}
        }
    }
}
