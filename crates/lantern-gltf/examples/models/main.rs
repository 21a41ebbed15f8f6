//! Writes the built-in suite's models into a folder.
//!
//! ```text
//! cargo run --release -p lantern-gltf --example models -- DIR [--million]
//! ```
//!
//! `--million` writes only `million.glb`: a million triangles with five 4096×4096 maps.

mod workshop;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (folder, models) = match arguments.as_slice() {
        [folder] if !folder.as_encoded_bytes().starts_with(b"-") => (folder, workshop::suite()),
        [folder, flag] if flag == "--million" => {
            (folder, vec![("million.glb", workshop::knot([2500, 200], 4096))])
        }
        _ => return Err("usage: models DIR [--million]".into()),
    };
    fs::create_dir_all(folder)?;
    for (name, model) in models {
        let path = Path::new(folder).join(name);
        fs::write(&path, model.glb())?;
        println!("{}", path.display());
    }
    Ok(())
}
