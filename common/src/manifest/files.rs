//! Finds and reads the files that `-f` names.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::Fatal;

const SIZE_LIMIT: u64 = 128 << 20;
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

/// What an error message calls `path`.
pub(super) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file itself, or the manifests in a folder. Like kubectl without `-R`, it leaves out subfolders.
pub(super) fn expand(path: &Path) -> Result<Vec<PathBuf>, Fatal> {
    if is_stdin(path) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        !file.is_dir() && file.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
    });
    if files.is_empty() {
        return Err("the folder has no .json, .yaml or .yml file".into());
    }
    files.sort();
    Ok(files)
}

pub(super) fn read(path: &Path) -> Result<String, Fatal> {
    let input: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if input.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > SIZE_LIMIT {
        return Err(format!("larger than the limit of {} MiB", SIZE_LIMIT >> 20).into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}
