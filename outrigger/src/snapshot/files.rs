//! Finds the YAML and JSON files in a folder or an archive. Nothing is written to disk.

use std::{
    borrow::Cow,
    fmt::Display,
    fs,
    io::{self, BufReader, ErrorKind, Read},
    path::{Path, PathBuf},
};

use flate2::bufread::MultiGzDecoder;

use super::limits;

pub(super) struct File {
    /// Inside the snapshot, with `/` between folders on every platform.
    pub path: String,
    content: Content,
}

enum Content {
    OnDisk(PathBuf),
    InMemory(Vec<u8>),
    Link,
}

impl File {
    pub fn text(&self) -> Result<Cow<'_, str>, String> {
        Ok(match &self.content {
            Content::InMemory(bytes) => encoding_rs::UTF_8.decode(bytes).0,
            Content::OnDisk(path) => {
                let bytes = read_file(path).map_err(|error| error.to_string())?;
                encoding_rs::UTF_8.decode(&bytes).0.into_owned().into()
            }
            Content::Link => return Err("it is a link, and links are not followed".to_owned()),
        })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_json(&self) -> bool {
        extension(&self.path) == "json"
    }
}

/// The files at `path`, which is a folder, an archive or one file of any name.
pub(super) fn find(path: &Path) -> io::Result<Vec<File>> {
    let mut found = Found::default();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let open = || fs::File::open(path).map(BufReader::new);
    match extension(&name).as_str() {
        _ if fs::metadata(path)?.is_dir() => found.folder(path, "")?,
        "gz" | "tgz" => found.archive(MultiGzDecoder::new(open()?))?,
        "tar" => found.archive(open()?)?,
        "zip" | "xz" | "bz2" | "zst" | "7z" => return Err(refusal("only .tar.gz and .tar are read; unpack it first")),
        _ => found.files.push(File { path: name.into_owned(), content: Content::InMemory(read_file(path)?) }),
    }
    found.files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(found.files)
}

#[derive(Default)]
struct Found {
    files: Vec<File>,
    entries: usize,
    bytes_in_memory: u64,
}

impl Found {
    fn folder(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
        for entry in fs::read_dir(folder).map_err(named)? {
            let entry = entry.map_err(named)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let (path, file_type) = (format!("{prefix}{name}"), entry.file_type().map_err(named)?);
            self.count(&path)?;
            if file_type.is_dir() && name != ".git" {
                self.folder(&entry.path(), &format!("{path}/"))?;
            } else if file_type.is_file() && is_wanted(&path) {
                self.files.push(File { path, content: Content::OnDisk(entry.path()) });
            } else if file_type.is_symlink() && is_wanted(&path) {
                self.files.push(File { path, content: Content::Link });
            }
        }
        Ok(())
    }

    fn archive(&mut self, input: impl Read) -> io::Result<()> {
        let mut archive = tar::Archive::new(input.take(limits::ARCHIVE));
        for entry in archive.entries()? {
            self.entry(entry.map_err(damaged)?)?;
        }
        // An archive ends in padding, and gzip's checksum comes after that.
        match io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(damaged)? {
            0 => Err(damaged("it ends too early")),
            _ => Ok(()),
        }
    }

    fn entry(&mut self, entry: tar::Entry<impl Read>) -> io::Result<()> {
        let path = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
        let (size, entry_type) = (entry.size(), entry.header().entry_type());
        let beyond = |limit: &str| {
            Err(refusal(&format!("it holds more than the limit of {limit}; unpack it, and pass the folder")))
        };
        self.count(&path)?;
        if entry.raw_file_position().saturating_add(size) > limits::ARCHIVE {
            return beyond(&format!("{} GiB", limits::ARCHIVE >> 30));
        }
        if entry_type.is_dir() || !is_wanted(&path) {
            return Ok(());
        }
        if size > limits::FILE {
            return Err(refusal(&format!("{path}: {}; unpack the archive to check the rest", too_large())));
        }
        self.bytes_in_memory += size;
        if self.bytes_in_memory > limits::IN_MEMORY {
            return beyond(&format!("{} GiB of YAML and JSON", limits::IN_MEMORY >> 30));
        }
        let is_link = entry_type.is_symlink() || entry_type.is_hard_link();
        let content =
            if is_link { Content::Link } else { Content::InMemory(read_limited(entry, size).map_err(damaged)?) };
        self.files.push(File { path, content });
        Ok(())
    }

    fn count(&mut self, path: &str) -> io::Result<()> {
        self.entries += 1;
        if self.entries > limits::ENTRIES {
            return Err(refusal(&format!("it holds more than the limit of {} files", limits::ENTRIES)));
        }
        if path.matches('/').count() > limits::FOLDER_DEPTH {
            return Err(refusal(&format!("its folders are nested deeper than the limit of {}", limits::FOLDER_DEPTH)));
        }
        Ok(())
    }
}

/// macOS adds a `._NAME` beside each file of an archive. No check reads Events, the largest part of a must-gather.
fn is_wanted(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_text = name == "timestamp" || matches!(extension(name).as_str(), "yaml" | "yml" | "json");
    is_text && !name.starts_with('.') && !path.ends_with("/core/events.yaml")
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_limited(file, size)
}

/// A pipe has no size, so the limit also applies to what is read.
fn read_limited(input: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > limits::FILE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size.try_into().unwrap_or_default());
    if input.take(limits::FILE + 1).read_to_end(&mut bytes)? as u64 > limits::FILE {
        return Err(too_large());
    }
    Ok(bytes)
}

fn damaged(why: impl Display) -> io::Error {
    refusal(&format!("it is not a tar archive, or its download was cut short: {why}"))
}

fn too_large() -> io::Error {
    refusal(&format!("it is larger than the limit of {} MiB", limits::FILE >> 20))
}

fn refusal(why: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}
