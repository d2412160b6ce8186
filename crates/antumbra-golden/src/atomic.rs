//! Writing a whole file or nothing.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::FileError;

/// Writes a whole file or nothing: an interrupt or a full disk leaves the old one as it was. On Linux the new file has
/// no name until it is whole, so a process that is killed meanwhile leaves nothing behind.
///
/// # Errors
///
/// If the file's folder cannot be written to, or the disk is full. A pipe whose reader has gone is no error.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    // A pipe or a device is written to, and never replaced. Nor is the file that `/dev/stdout` may stand for.
    let is_stream = path
        .metadata()
        .is_ok_and(|found| !found.is_file() || path.starts_with("/dev/fd") || path.parent() == Some("/dev".as_ref()));
    let written = if is_stream { append(path, bytes) } else { replace(path, bytes) };
    written.map_err(|error| FileError::new(path, format!("cannot be written: {}", error.kind())))
}

fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::options().append(true).open(path)?.write_all(bytes);
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let fill = |mut file: &File| {
        file.write_all(bytes)?;
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        // Some file systems tell of a full disk only now.
        file.sync_data()
    };
    #[cfg(target_os = "linux")]
    if let Ok(unnamed) = linux::create_unnamed(folder) {
        fill(&unnamed)?;
        if linux::give_name(&unnamed, folder, &path).is_ok() {
            return Ok(());
        }
    }
    // Other systems, and file systems such as NFS, have no unnamed files.
    let named = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(named.as_file())?;
    Ok(named.persist(&path).map(drop)?)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    pub(super) fn create_unnamed(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    /// A link replaces nothing, so to replace a file this links under a spare name and at once renames that.
    pub(super) fn give_name(file: &File, folder: &Path, path: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| Ok(rustix::fs::linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        link(path).or_else(|_: io::Error| Ok(tempfile::Builder::new().make_in(folder, link)?.persist(path)?))
    }
}
