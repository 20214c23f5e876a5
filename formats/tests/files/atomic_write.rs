//! Atomic replacement of output files.

use crate::support::*;
use ullage_formats::write_atomically;

#[test]
fn write_with_error_leaves_only_old_file() {
    let directory = TestDirectory::new();
    let path = directory.write("out.txt", "old");
    let error = write_atomically(&path, |out| {
        out.write_all(&[b'x'; 100_000])?;
        assert_eq!(std::fs::read(&path)?, b"old");
        Err(std::io::Error::other("the disk is full"))
    });
    assert!(error.unwrap_err().to_string().ends_with("out.txt: cannot write: the disk is full"));
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    write_atomically(&path, |out| out.write_all(b"new")).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    assert!(write_atomically(directory.path().join("absent/out.txt"), |_| Ok(())).is_err());
    assert!(write_atomically(directory.path(), |_| Ok(())).is_err());
    assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn write_to_symlink_keeps_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = TestDirectory::new();
    let (path, link) = (directory.write("real.json", "old"), directory.path().join("link.json"));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&path, &link).unwrap();
    write_atomically(&link, |out| out.write_all(b"new")).unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn write_to_new_file_uses_default_permissions() {
    let directory = TestDirectory::new();
    let (expected, actual) = (directory.write("a.txt", ""), directory.path().join("b.txt"));
    write_atomically(&actual, |out| out.write_all(b"new")).unwrap();
    assert_eq!(
        actual.metadata().unwrap().permissions(),
        expected.metadata().unwrap().permissions()
    );
}

#[cfg(unix)]
#[test]
fn write_to_fifo_keeps_fifo() {
    use std::os::unix::fs::FileTypeExt;
    let directory = TestDirectory::new();
    let path = directory.path().join("fifo");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    let reader_path = path.clone();
    let reader = std::thread::spawn(|| std::fs::read(reader_path).unwrap());
    write_atomically(&path, |out| out.write_all(b"new")).unwrap();
    assert!(path.metadata().unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), b"new");
}

/// Runs itself as a child process, and kills the child in the middle of a write.
#[cfg(target_os = "linux")]
#[test]
fn write_in_killed_process_leaves_only_old_file() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    const TARGET_VARIABLE: &str = "ULLAGE_TEST_WRITE_TARGET";
    if let Some(path) = std::env::var_os(TARGET_VARIABLE) {
        let _ = write_atomically(path, |out| {
            out.write_all(&vec![b'x'; 1 << 20])?;
            eprintln!("writing");
            std::io::stdin().read_line(&mut String::new()).map(drop)
        });
        return;
    }
    let directory = TestDirectory::new();
    let path = directory.write("save.json", "old");
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["write_in_killed_process_leaves_only_old_file", "--nocapture"])
        .env(TARGET_VARIABLE, &path)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first_line = BufReader::new(child.stderr.take().unwrap()).lines().next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(first_line.unwrap().unwrap(), "writing");
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn save_to_mesh_extension_is_rejected() {
    let (directory, mut scenario) = (TestDirectory::new(), load_text(ALL_KEYS));
    for name in ["x.obj", "x.STL", "x.gltf", "x.glb"] {
        let path = directory.write(name, "old");
        let message = scenario.save(&path).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("end the name in .json"), "{message}");
        assert_eq!(std::fs::read(path).unwrap(), b"old");
    }
    scenario.save(directory.path().join("x.sav")).unwrap();
}
