//! Lantern's four studies of fixed-point shading.
//!
//! Each runs in classic arithmetic, through the same functions as the passes.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod classic;
mod filtering;
mod microfacet;
mod normals;
mod pictures;
mod texture;

/// Answers a question about fixed-point shading, in figures and pictures. Nothing is written.
pub type Study = fn() -> Outcome;

/// Every study, with its name on the command line.
pub const STUDIES: [(&str, Study); 4] = [
    // Does GGX keep its area and its lobe in Q16.16?
    ("microfacet", microfacet::run),
    // What do perspective correction and a mip level change?
    ("texture", texture::run),
    // How near does each filter come to a supersampled picture?
    ("filtering", filtering::run),
    // What do 8 bits do to a normal?
    ("normals", normals::run),
];

/// What a study found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// A few lines for the terminal, with no newline after the last.
    pub summary: String,
    /// Each file's name and contents.
    pub files: Vec<(String, Vec<u8>)>,
}

type File = (String, Vec<u8>);

fn json(name: &str, figures: &impl serde::Serialize) -> File {
    let text = serde_json::to_string_pretty(figures).expect("every key is a string");
    (format!("{name}.json"), (text + "\n").into_bytes())
}
