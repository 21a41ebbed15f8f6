//! The software Vulkan drivers: where they are installed, and which packages have them.

use std::env;
use std::path::PathBuf;

use crate::{Kind, manifest};

pub(crate) struct SoftwareDriver {
    pub kind: Kind,
    /// The Debian package, and the driver's file in it.
    pub package: &'static str,
    pub library: &'static str,
    /// What to install where the package cannot be had.
    pub advice: &'static str,
    /// The manifest's name is this, then perhaps the processor's, then `.json`.
    manifest_stem: &'static str,
    /// Where programs keep a private copy.
    program_folders: &'static [&'static str],
}

pub(crate) const SOFTWARE_DRIVERS: [SoftwareDriver; 2] = [
    SoftwareDriver {
        kind: Kind::Lavapipe,
        package: "mesa-vulkan-drivers",
        library: "libvulkan_lvp.so",
        advice: "install mesa-vulkan-drivers (Debian, Ubuntu, Fedora) or vulkan-swrast (Arch)",
        manifest_stem: "lvp_icd",
        program_folders: &[],
    },
    SoftwareDriver {
        kind: Kind::SwiftShader,
        package: "chromium-common",
        library: "libvk_swiftshader.so",
        advice: "install Google Chrome or Chromium, which bring it",
        manifest_stem: "vk_swiftshader_icd",
        program_folders: &[
            "/usr/lib/chromium",
            "/usr/lib/chromium-browser",
            "/usr/lib64/chromium",
            "/usr/lib64/chromium-browser",
            "/opt/google/chrome",
            "/opt/microsoft/msedge",
            "/snap/chromium/current/usr/lib/chromium-browser",
        ],
    },
];

impl SoftwareDriver {
    /// The manifest of a copy that is installed on this machine.
    pub(crate) fn installed(&self) -> Option<PathBuf> {
        let data_folders = env::var_os("XDG_DATA_DIRS").filter(|folders| !folders.is_empty());
        let data_folders = data_folders.unwrap_or_else(|| "/usr/local/share:/usr/share".into());
        let stem = self.manifest_stem;
        let names = [format!("{stem}.{}.json", env::consts::ARCH), format!("{stem}.json")];
        env::split_paths(&data_folders)
            .map(|folder| folder.join("vulkan/icd.d"))
            .chain(self.program_folders.iter().map(PathBuf::from))
            .flat_map(|folder| names.each_ref().map(|name| folder.join(name)))
            .find(|file| file.is_file() && !manifest::is_foreign(file))
    }
}
