//! Finds and reads the files that `-f` names.

use std::{
    collections::BTreeSet,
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

/// A file itself, or the manifests in a folder. As in kubectl, those in its subfolders count only if `recursive` is set.
pub(super) fn expand(path: &Path, recursive: bool) -> Result<Vec<PathBuf>, Fatal> {
    if !is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = manifests_in(path)?;
    if recursive {
        for folder in subfolders(path) {
            files.extend(manifests_in(&folder).map_err(|error| format!("{}: {error}", folder.display()))?);
        }
    }
    if files.is_empty() {
        let hint = if recursive { "" } else { ", and its subfolders are not read" };
        return Err(format!("the folder has no .json, .yaml or .yml file{hint}").into());
    }
    Ok(files)
}

/// The subfolders of `paths` that hold a manifest other than those that were `read`, or that cannot be listed.
pub(super) fn unread_subfolders(paths: &[PathBuf], read: &[PathBuf]) -> BTreeSet<PathBuf> {
    let read: BTreeSet<_> = read.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let was_read = |file: &PathBuf| file.canonicalize().is_ok_and(|file| read.contains(&file));
    let folders = paths.iter().filter(|path| is_folder(path)).flat_map(|path| subfolders(path));
    folders.filter(|folder| !manifests_in(folder).is_ok_and(|files| files.iter().all(was_read))).collect()
}

fn manifests_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|file| {
        !file.is_dir() && file.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
    });
    Ok(files)
}

/// At any depth, and each once, because symbolic links can form a loop. Hidden folders are left out: `.git` has no
/// manifests, and the `..data` of a mounted ConfigMap repeats the files beside it.
fn subfolders(root: &Path) -> BTreeSet<PathBuf> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let mut seen = BTreeSet::from_iter(root.canonicalize());
    let (mut found, mut pending) = (BTreeSet::new(), vec![root.to_owned()]);
    while let Some(folder) = pending.pop() {
        // The callers list each folder again, and report the error.
        for path in entries(&folder).unwrap_or_default() {
            if path.is_dir() && !is_hidden(&path) && path.canonicalize().is_ok_and(|real| seen.insert(real)) {
                found.insert(path.clone());
                pending.push(path);
            }
        }
    }
    found
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
    Ok(paths.into_iter().collect())
}

pub(super) fn read(path: &Path) -> Result<String, Fatal> {
    let input: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if input.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > SIZE_LIMIT {
        return Err(format!("larger than the limit of {} MiB", SIZE_LIMIT >> 20).into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}
