//! Lavapipe from Debian's packages, unpacked without root and without touching the machine's own apt state.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Installation, Result, files, manifest, output};

pub(crate) const PACKAGES: [&str; 2] = ["mesa-vulkan-drivers", "libvulkan1"];

pub(crate) fn install(folder: &Path) -> Result<()> {
    let system = fs::read_to_string("/etc/os-release")?;
    let release = system.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let release = release.ok_or("this is not a system with apt: install micromamba, or a Vulkan driver")?;
    let targets = ["indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"];
    let sources = output(Command::new("apt-get").args(targets))?;
    let mirror = mirror(&sources, release).ok_or(format!("no apt source serves {release}"))?;

    // Debian 12's own Mesa has neither texture arrays nor ray queries.
    let newest = if release == "bookworm" { "bookworm-backports" } else { release };
    let apt = folder.join("apt");
    for part in ["lists/partial", "cache/archives/partial", "none"] {
        fs::create_dir_all(apt.join(part))?;
    }
    let mut suites = vec![release, newest];
    suites.dedup();
    let list: String = suites.iter().map(|suite| format!("deb {mirror} {suite} main\n")).collect();
    fs::write(apt.join("sources.list"), list)?;
    let apt_get = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        let places = [("Etc::SourceList", "sources.list"), ("Etc::SourceParts", "none"), ("State::Lists", "lists")];
        for (option, place) in places.into_iter().chain([("Cache", "cache")]) {
            command.arg(format!("-oDir::{option}={}", apt.join(place).display()));
        }
        output(command.args(["-oDebug::NoLocking=1", "--quiet", "--yes"]).args(arguments))
    };
    apt_get(&["update", "--error-on=any"])?;
    let download = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--target-release", newest];
    apt_get(&[&download[..], &PACKAGES].concat())?;
    for package in files(&apt.join("cache/archives"), |name| name.ends_with(".deb"))? {
        output(Command::new("dpkg").arg("--extract").arg(package).arg(folder))?;
    }
    fs::remove_dir_all(apt)?;

    // The manifest may name the driver by its place in the system. By name alone, the library path finds it.
    let Installation { manifest, libraries, .. } = locate(folder)?;
    let in_system = format!("/{}/", libraries.strip_prefix(folder)?.display());
    Ok(fs::write(&manifest, fs::read_to_string(&manifest)?.replace(&in_system, ""))?)
}

pub(crate) fn locate(folder: &Path) -> Result<Installation> {
    let libraries = files(&folder.join("usr/lib"), |name| name.contains("-linux-"))?.pop();
    let libraries = libraries.ok_or("the packages have no libraries")?;
    Ok(Installation { manifest: manifest(&folder.join("usr/share"))?, libraries, layers: None })
}

/// The address that serves `release`, from lines of a release and an address. Third parties' repositories use the same
/// release names, so the one that also serves the release's updates comes first.
fn mirror<'a>(sources: &'a str, release: &str) -> Option<&'a str> {
    let serving = |suite: &str| sources.lines().find_map(|line| line.strip_prefix(suite)?.strip_prefix(' '));
    serving(&format!("{release}-updates")).or_else(|| serving(release))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_the_distributions_and_not_a_third_partys() {
        let sources =
            "bookworm http://vendor.example/\nbookworm http://os.example/\nbookworm-updates http://os.example/";
        assert_eq!(mirror(sources, "bookworm"), Some("http://os.example/"));
        assert_eq!(mirror("bookworm-security http://a/\nbookworm http://b/", "bookworm"), Some("http://b/"));
        assert_eq!(mirror(sources, "trixie"), None);
    }
}
