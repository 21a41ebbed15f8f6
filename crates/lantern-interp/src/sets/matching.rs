//! Pairs elements with the places that allow them.

use std::collections::{HashMap, VecDeque};

/// So many comparisons are spent on elements that sorting does not pair up.
const MOST_TRIES: usize = 1 << 26;

/// The element for each place, in a largest matching. Both are sorted, so most fit where they are.
pub(super) fn pair_up(count: usize, fits: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut holders: Vec<_> = (0..count).map(|at| fits(at, at).then_some(at)).collect();
    let mut homeless: Vec<_> = (0..count).filter(|&at| holders[at].is_none()).collect();
    let mut tries = 0;
    homeless.retain(|&element| {
        // Breadth first, through elements that could give up their place, to one that is free.
        let mut came_from = HashMap::new();
        let mut queue = VecDeque::from([(element, None)]);
        while let Some((moving, left)) = queue.pop_front().filter(|_| tries < MOST_TRIES) {
            let nearest_first =
                (0..count).flat_map(|far| [moving.checked_add(far), moving.checked_sub(far + 1)]);
            for place in nearest_first.flatten().filter(|&place| place < count) {
                tries += 1;
                if came_from.contains_key(&place) || !fits(moving, place) {
                    continue;
                }
                came_from.insert(place, (moving, left));
                let Some(holder) = holders[place] else {
                    let mut next = Some(place);
                    while let Some(place) = next {
                        (holders[place], next) = (Some(came_from[&place].0), came_from[&place].1);
                    }
                    return false;
                };
                queue.push_back((holder, Some(place)));
            }
        }
        true
    });
    holders.into_iter().filter_map(|holder| holder.or_else(|| homeless.pop())).collect()
}
