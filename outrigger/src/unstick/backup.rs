//! Saves an object before it is changed. It may be a Secret, so only the user can read the file.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use outrigger_common::ObjectRef;

/// Each version of an object has a file of its own, so a second run loses nothing of the first.
pub fn save(folder: &Path, object: &ObjectRef, json: &str) -> io::Result<PathBuf> {
    let resource = object.resource().to_string();
    let parts = [&resource, object.namespace().unwrap_or("cluster"), object.name(), object.uid(), object.version()];
    let is_safe = |letter: &char| letter.is_ascii_alphanumeric() || "-.".contains(*letter);
    let name = parts.map(|part| part.chars().filter(is_safe).take(48).collect::<String>()).join("_");

    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    // A temporary file has mode 0600, and only a whole file gets the final name.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", json.trim_end())?;
    file.as_file().sync_all()?;
    let path = folder.join(name + ".json");
    file.persist(&path)?;
    Ok(path)
}
