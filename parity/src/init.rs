//! A working case and its shader, for a user's own project.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::{Error, command};

const FILES: [(&str, &str); 2] = [
    ("ggx.toml", include_str!("../examples/ggx/ggx.toml")),
    ("ggx.wgsl", include_str!("../examples/ggx/ggx.wgsl")),
];

/// Writes the example into `folder`, unless one of its files is there, and says what to do next.
pub fn init(folder: &Path) -> Result<String, Error> {
    let [case, shader] = FILES.map(|(name, _)| folder.join(name));
    if let Some(taken) = [&case, &shader].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::in_file(
            taken,
            "this file exists already, so nothing was written. Name another folder",
        ));
    }
    fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    for (path, (_, text)) in [&case, &shader].into_iter().zip(FILES) {
        File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|cause| Error::in_file(path, cause))?;
    }
    Ok(format!(
        "Wrote {} and {}. Next:\n  lantern setup    (once, on a machine with no GPU)\n  {}\nThen remove the `/ PI` from the shader, and run it again to see a failure explained.",
        case.display(),
        shader.display(),
        command::line(&["run", &case.to_string_lossy()]),
    ))
}
