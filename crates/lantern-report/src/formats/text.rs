//! Users' text and numbers, made fit to show.

pub(super) use itertools::join as joined;
pub(super) use lantern_image::grouped;
pub(crate) use lantern_verdict::percent;

/// Spells out, as in `\u{1b}`, every character that could steer a terminal, reorder a line or
/// break XML, or that GitHub would take for a command in its log. Line breaks are kept.
pub fn printable(text: &str) -> String {
    joined(text.lines().map(one_line), "\n")
}

/// Like [`printable`], for a name: line breaks are spelled out too.
pub(super) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for letter in text.chars() {
        let is_layout = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || is_layout || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    let colons = if line.trim_start().starts_with("::") { 1 } else { 0 };
    line.replacen(':', "\\u{3a}", colons).replace("##[", "##\\u{5b}")
}

/// `1 pixel`, `2 pixels`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A difference in levels. Only zero is shown as zero.
pub(crate) fn levels(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        ..0.001 | 1e6.. => format!("{value:.1e}"),
        _ if value.fract() == 0.0 => format!("{value}"),
        ..10.0 => format!("{value:.3}"),
        _ => format!("{value:.1}"),
    }
}

/// A PSNR, which is infinite for equal colours.
pub(super) fn decibels(psnr: Option<f64>) -> String {
    psnr.map_or_else(|| "∞".to_owned(), |psnr| format!("{psnr:.1}"))
}

/// A vector in brackets, or a lone number without them.
pub(super) fn vector(components: &[impl std::fmt::Display]) -> String {
    match components {
        [number] => number.to_string(),
        _ => format!("({})", joined(components, ", ")),
    }
}
