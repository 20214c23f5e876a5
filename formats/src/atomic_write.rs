//! Replacing a file atomically.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tempfile::{NamedTempFile, TempPath};

/// Writes a file atomically: `write` fills a temporary file in the same directory, which then
/// replaces the target and keeps its permissions. On any error the target is unchanged.
///
/// On Linux the temporary file has no name until it is complete, so a process that is killed while
/// it writes leaves no file. A symbolic link is followed, and a device or a pipe is written directly.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace_file(path, write)
        .map_err(|error| Error::from(error).add_context("cannot write").with_file(path))
}

fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let write_content = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let existing = fs::metadata(path).ok();
    if let Some(existing) = &existing {
        // A rename would bypass the file's read-only permission, which opening it checks.
        let file = File::options().write(true).open(path)?;
        if !existing.is_file() {
            return write_content(&file);
        }
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let temporary = write_temporary_file(target.parent().unwrap_or(&target), |file| {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        write_content(file)?;
        file.sync_all()
    })?;
    Ok(temporary.persist(target)?)
}

/// Calls `create` with an unused path in `directory`. The file is removed when the result is dropped.
fn create_at_temporary_path<T>(
    directory: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".ullage-").suffix(".tmp").make_in(directory, create)
}

fn write_named_file(
    directory: &Path,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<TempPath> {
    // Unlike tempfile's own 0600, `create_new` gives the permissions of any new file.
    let temporary = create_at_temporary_path(directory, |path| File::create_new(path))?;
    write(temporary.as_file())?;
    Ok(temporary.into_temp_path())
}

#[cfg(not(target_os = "linux"))]
use write_named_file as write_temporary_file;

/// Writes an `O_TMPFILE`, which the kernel frees if the process dies, and then links it.
#[cfg(target_os = "linux")]
fn write_temporary_file(
    directory: &Path,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::io::Seek;
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    let Ok(mut file) = open(directory, flags, Mode::from_raw_mode(0o666)).map(File::from) else {
        // Some file systems, such as NFS and FAT, have no unnamed files.
        return write_named_file(directory, write);
    };
    write(&file)?;
    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |path: &Path| Ok(linkat(CWD, &source, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    create_at_temporary_path(directory, link).map(NamedTempFile::into_temp_path).or_else(|_| {
        // A sandbox may have no /proc, or forbid hard links.
        write_named_file(directory, |mut copy| {
            copy.set_permissions(file.metadata()?.permissions())?;
            file.rewind()?;
            io::copy(&mut file, &mut copy)?;
            copy.sync_all()
        })
    })
}
