//! Saves an object before it is changed. It may be a Secret, so only the user can read the file.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use outrigger_common::{Cause, Error, Fatal, ObjectRef, Writer};
use serde_json::value::RawValue;

/// `git add .` would pick a backup up from the working directory, so the default is elsewhere.
pub fn folder(chosen: Option<PathBuf>) -> Result<PathBuf, Fatal> {
    let in_state_folder = || Some(Xdg::new().ok()?.state_dir()?.join("outrigger").join("backups"));
    Ok(chosen.or_else(in_state_folder).ok_or("there is no home directory; pass --backup-dir")?)
}

/// It is a conflict if the object has changed. Each version has a file of its own, so a second run loses nothing of the
/// first.
pub async fn save(writer: &Writer, folder: &Path, object: &ObjectRef) -> Result<PathBuf, Error> {
    // The caller may have listed only its metadata.
    let id = ObjectRef::stored(object.resource().clone().whole(), object.key().clone(), object.uid(), object.version());
    let whole: Box<RawValue> = writer.fetch(&id).await?;
    let resource = object.resource().to_string();
    let name =
        file_name(&[&resource, object.namespace().unwrap_or("cluster"), object.name(), object.uid(), object.version()]);
    let path = folder.join(name + ".json");
    write(&path, whole.get())
        .map_err(|error| Error::new(Cause::Refused, format!("cannot save it in {}: {error}", folder.display())))?;
    Ok(path)
}

pub fn file_name(parts: &[&str]) -> String {
    let is_safe = |letter: &char| letter.is_ascii_alphanumeric() || "-.".contains(*letter);
    parts.iter().map(|part| part.chars().filter(is_safe).take(48).collect::<String>()).collect::<Vec<_>>().join("_")
}

pub fn write(path: &Path, json: &str) -> io::Result<()> {
    let (folder, mut builder) = (path.parent().unwrap_or(path), fs::DirBuilder::new());
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    // A temporary file has mode 0600, and only a whole file gets the final name.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", json.trim_end())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
