//! One YAML or JSON file of a snapshot.

use std::{
    fs,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    sync::Mutex,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{limits, messages::WithoutMessages};

pub(crate) struct File {
    /// Inside the snapshot, with `/` between folders on every platform. A compressed file has no `.gz` here.
    pub path: String,
    pub content: Content,
}

pub(crate) enum Content {
    OnDisk(PathBuf),
    InMemory(Vec<u8>),
    /// The only file of its snapshot. It may be a pipe, so it can be read once.
    Stream(Mutex<Option<Box<dyn Read + Send>>>),
    Unreadable(String),
}

impl File {
    /// Its text in UTF-8, without kubectl's warnings.
    pub fn open(&self) -> io::Result<impl Read> {
        let bytes: Box<dyn Read> = match &self.content {
            Content::InMemory(bytes) => Box::new(bytes.as_slice()),
            Content::OnDisk(path) => Box::new(open_on_disk(path)?),
            Content::Stream(stream) => {
                stream.lock().ok().and_then(|mut stream| stream.take()).ok_or(io::ErrorKind::NotSeekable)?
            }
            Content::Unreadable(why) => return Err(io::Error::other(why.clone())),
        };
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
        Ok(WithoutMessages::new(BufReader::new(text)))
    }

    /// `None` if it can't be read to its end, or is too large to hold.
    pub fn text(&self) -> Option<String> {
        let text = io::read_to_string(self.open().ok()?.take(limits::WHOLE + 1)).ok()?;
        (text.len() as u64 <= limits::WHOLE).then_some(text)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Standard input has no name to go by.
    pub fn is_json(&self, text: &str) -> bool {
        match extension(&self.path).as_str() {
            "json" => true,
            "yaml" | "yml" => false,
            _ => text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')),
        }
    }
}

pub(crate) fn open_on_disk(path: &Path) -> io::Result<fs::File> {
    let file = fs::File::open(path)?;
    if file.metadata()?.len() > limits::STREAM {
        return Err(limits::beyond_stream());
    }
    Ok(file)
}

pub(crate) fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}
