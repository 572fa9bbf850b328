//! Finds the YAML and JSON files in a folder, an archive or standard input. Nothing is written to disk.

use std::{
    fmt::Display,
    fs,
    io::{self, Cursor, ErrorKind, Read},
    path::Path,
    sync::Mutex,
};

use flate2::read::MultiGzDecoder;

use super::{
    file::{Content, File, extension, open_on_disk},
    limits,
};

const LINK: &str = "it is a link, and links are not followed";

/// What messages and reports call the snapshot at `path`.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The files at `path`, which is a folder, an archive, one file of any name, or `-` for standard input.
pub(crate) fn find(path: &Path) -> io::Result<Vec<File>> {
    let mut found = Found::default();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    match extension(&file_name).as_str() {
        _ if path == "-" => found.stream(&name(path), io::stdin())?,
        _ if fs::metadata(path)?.is_dir() => found.folder(path, "")?,
        "zip" | "xz" | "bz2" | "zst" | "7z" => return Err(refusal("only gzip and tar are read; unpack it first")),
        _ => found.stream(&file_name, open_on_disk(path)?)?,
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
    /// One file or an archive, either of which may be compressed.
    fn stream(&mut self, name: &str, input: impl Read + Send + 'static) -> io::Result<()> {
        let (mut head, mut input) = peek(input)?;
        let is_compressed = head.starts_with(&[0x1f, 0x8b]);
        if is_compressed {
            (head, input) = peek(MultiGzDecoder::new(input)).map_err(damaged)?;
        }
        let path = unpacked(name).to_owned();
        if head.get(257..262) == Some(b"ustar") || matches!(extension(&path).as_str(), "tar" | "tgz") {
            return self.archive(input);
        }
        let input = if is_compressed { Box::new(Decompressed(input)) } else { input };
        self.files.push(File { path, content: Content::Stream(Mutex::new(Some(input))) });
        Ok(())
    }

    fn folder(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
        for entry in fs::read_dir(folder).map_err(named)? {
            let entry = entry.map_err(named)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let (path, file_type) = (format!("{prefix}{name}"), entry.file_type().map_err(named)?);
            self.count(&path)?;
            if file_type.is_dir() && name != ".git" {
                self.folder(&entry.path(), &format!("{path}/"))?;
            } else if file_type.is_file() && is_wanted(&path) && extension(&path) == "gz" {
                let bytes = fs::File::open(entry.path()).and_then(|file| self.decompress(file));
                self.keep(&path, bytes)?;
            } else if file_type.is_file() && is_wanted(&path) {
                self.files.push(File { path, content: Content::OnDisk(entry.path()) });
            } else if file_type.is_symlink() && is_wanted(&path) {
                self.keep(&path, Err(refusal(LINK)))?;
            }
        }
        Ok(())
    }

    fn archive(&mut self, input: impl Read) -> io::Result<()> {
        let mut archive = tar::Archive::new(input.take(limits::STREAM));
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
        self.count(&path)?;
        if entry.raw_file_position().saturating_add(size) > limits::STREAM {
            return Err(beyond(&format!("{} GiB", limits::STREAM >> 30)));
        }
        if entry_type.is_dir() || !is_wanted(&path) {
            return Ok(());
        }
        if entry_type.is_symlink() || entry_type.is_hard_link() {
            return self.keep(&path, Err(refusal(LINK)));
        }
        let bytes = match read_entry(entry, size) {
            Err(error) if error.kind() != ErrorKind::FileTooLarge => return Err(damaged(error)),
            Ok(packed) if extension(&path) == "gz" => self.decompress(packed.as_slice()),
            other => other,
        };
        self.keep(&path, bytes)
    }

    /// What a damaged file yields counts towards the limit too.
    fn decompress(&mut self, input: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = MultiGzDecoder::new(input).take(limits::WHOLE + 1).read_to_end(&mut bytes);
        let size = read.inspect_err(|_| self.bytes_in_memory += bytes.len() as u64).map_err(damaged)?;
        if size as u64 > limits::WHOLE { Err(too_large()) } else { Ok(bytes) }
    }

    /// A file that can't be read is reported by the checks that need it. One that is past a limit ends the search,
    /// because a folder of small compressed files could otherwise take hours.
    fn keep(&mut self, path: &str, bytes: io::Result<Vec<u8>>) -> io::Result<()> {
        self.bytes_in_memory += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        if self.bytes_in_memory > limits::IN_MEMORY {
            return Err(beyond(&format!("{} GiB of YAML and JSON", limits::IN_MEMORY >> 30)));
        }
        let content = match bytes {
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                return Err(refusal(&format!("{path}: {error}; unpack it to check the rest")));
            }
            Err(error) => Content::Unreadable(error.to_string()),
            Ok(bytes) => Content::InMemory(bytes),
        };
        self.files.push(File { path: unpacked(path).to_owned(), content });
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
    let path = unpacked(path);
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_text = name == "timestamp" || matches!(extension(name).as_str(), "yaml" | "yml" | "json");
    is_text && !name.starts_with('.') && !path.ends_with("/core/events.yaml")
}

fn unpacked(path: &str) -> &str {
    path.strip_suffix(".gz").unwrap_or(path)
}

/// The first block of `input`, and all of `input` to read on from its start.
fn peek(mut input: impl Read + Send + 'static) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let mut head = Vec::new();
    input.by_ref().take(512).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

/// Says what an error of the decompressor means.
struct Decompressed<R>(R);

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(damaged)
    }
}

fn read_entry(mut entry: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size > limits::WHOLE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size.try_into().unwrap_or_default());
    entry.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn damaged(why: impl Display) -> io::Error {
    refusal(&format!("it is damaged, or its download was cut short: {why}"))
}

fn too_large() -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limits::WHOLE >> 20))
}

fn beyond(limit: &str) -> io::Error {
    refusal(&format!("it holds more than the limit of {limit}; unpack it, and pass the folder"))
}

fn refusal(why: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}
