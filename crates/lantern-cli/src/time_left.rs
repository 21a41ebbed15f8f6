//! How long the rest of a run will take, if it goes at the pace of what is done.

use std::time::Duration;

/// Before this, the start-up is most of what has been timed.
const LEAST_ELAPSED: Duration = Duration::from_secs(2);
const LEAST_SHARE: f32 = 0.001;

/// In words that are no more exact than the estimate. None while there is too little to go by.
pub(crate) fn time_left(elapsed: Duration, share_done: f32) -> Option<String> {
    if elapsed < LEAST_ELAPSED || !(LEAST_SHARE..1.0).contains(&share_done) {
        return None;
    }
    let seconds = elapsed.as_secs_f32() * (1.0 - share_done) / share_done;
    let (count, unit) = match seconds {
        ..7.5 => return Some("a few seconds left".to_owned()),
        ..95.0 => (seconds, "s"),
        ..5700.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    let step = match count {
        ..7.5 => 1.0,
        ..25.0 => 5.0,
        _ => 10.0,
    };
    Some(format!("about {} {unit} left", (count / step).round() * step))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(seconds: u64, share_done: f32) -> Option<String> {
        time_left(Duration::from_secs(seconds), share_done)
    }

    #[test]
    fn the_rest_goes_at_the_pace_so_far_and_is_told_in_round_numbers() {
        for (seconds, share_done, words) in [
            (10, 0.2, "about 40 s left"),
            (11, 0.2, "about 40 s left"),
            (14, 0.5, "about 15 s left"),
            (60, 0.95, "a few seconds left"),
            (20, 0.1, "about 3 min left"),
            (36, 0.01, "about 60 min left"),
            (30, 0.002, "about 4 h left"),
        ] {
            assert_eq!(after(seconds, share_done).as_deref(), Some(words));
        }
    }

    #[test]
    fn a_run_that_stalls_is_given_longer() {
        assert_eq!(after(10, 0.5).as_deref(), Some("about 10 s left"));
        assert_eq!(after(50, 0.5).as_deref(), Some("about 50 s left"));
    }

    #[test]
    fn nothing_is_promised_without_a_pace() {
        for (seconds, share_done) in [(1, 0.5), (60, 0.0), (60, 1.0), (60, f32::NAN)] {
            assert_eq!(after(seconds, share_done), None);
        }
    }
}
