//! Numbers as messages show them.

/// A count for a message: `12345` as `12,345`.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A share from 0 to 1, rounded down so that it never looks better than it is.
pub fn percent(share: f64) -> String {
    // Without the nudge, 0.29 would be 28.9%.
    match (1000.0 * share + 1e-10).floor() / 10.0 {
        0.0 if share > 0.0 => "under 0.1%".to_owned(),
        floor => format!("{floor}%"),
    }
}
