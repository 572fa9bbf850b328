//! Parses a file into objects. It may hold single objects, lists and bare arrays, in any number.

use std::{
    cell::Cell,
    io::{self, BufReader, Read},
};

use outrigger_common::manifest;
use serde::de::DeserializeSeed;

use super::{
    file::File,
    kinds::ObjectType,
    limits,
    object::Object,
    visitor::{Document, List, Reducer},
};

/// Enough of a file to tell JSON from YAML.
const HEAD: u64 = 4096;

#[derive(Default)]
pub(crate) struct Contents {
    /// Values that are not Kubernetes objects are here too, with no name.
    pub objects: Vec<Object>,
    /// Whether any document is a list with `items`, as the API server and kubectl write them.
    pub has_list: bool,
    /// Whether any document is a bare array.
    pub has_array: bool,
    /// The item type of each list such as `JobList`, which is the API server's own answer.
    pub typed_lists: Vec<ObjectType>,
}

pub(crate) fn parse(file: &File) -> Result<Contents, String> {
    let (mut input, mut head) = (file.open().map_err(|error| error.to_string())?, Vec::new());
    input.by_ref().take(HEAD).read_to_end(&mut head).map_err(|error| error.to_string())?;
    let is_json = file.is_json(&String::from_utf8_lossy(&head));
    let (input, mut contents) = (head.chain(input), Contents::default());
    if is_json { contents.add_json(input) } else { contents.add_yaml(input) }?;
    Ok(contents)
}

/// Fails once it has read too much in all, or since the last object ended.
struct Limited<'a, R> {
    input: R,
    total: u64,
    in_object: &'a Cell<u64>,
}

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.total += count as u64;
        self.in_object.update(|bytes| bytes + count as u64);
        if self.total > limits::STREAM {
            return Err(limits::beyond_stream());
        }
        if self.in_object.get() > limits::WHOLE {
            return Err(io::Error::other(format!("an object is larger than the limit of {} MiB", limits::WHOLE >> 20)));
        }
        Ok(count)
    }
}

impl Contents {
    /// Only one object at a time is in memory whole.
    fn add_json(&mut self, input: impl Read) -> Result<(), String> {
        let in_object = Cell::default();
        let input = BufReader::new(Limited { input, total: 0, in_object: &in_object });
        let (mut parser, mut reducer) = (serde_json::Deserializer::from_reader(input), Reducer::new(&in_object));
        loop {
            match parser.end() {
                Ok(()) => return Ok(()),
                Err(error) if error.is_io() => return Err(io::Error::from(error).to_string()),
                Err(_) => {}
            }
            let document = (&mut reducer).deserialize(&mut parser);
            self.add(document.map_err(|error| {
                let is_cut_short = error.is_eof();
                format!("{}{}", io::Error::from(error), if is_cut_short { ", so the file is cut short" } else { "" })
            })?)?;
        }
    }

    /// An anchor can be anywhere in a document, so YAML is not read as a stream.
    fn add_yaml(&mut self, input: impl Read) -> Result<(), String> {
        let mut text = String::new();
        let mut input = input.take(limits::WHOLE + 1);
        let read = input.read_to_string(&mut text);
        if input.limit() == 0 {
            let limit = limits::WHOLE >> 20;
            return Err(format!("it is larger than the limit of {limit} MiB for YAML; make the dump with -o json"));
        }
        read.map_err(|error| error.to_string())?;
        manifest::documents(&text)?.into_iter().try_for_each(|document| self.add(document))
    }

    fn add(&mut self, document: Document) -> Result<(), String> {
        match document {
            Document::Null | Document::Scalar => {}
            Document::Object(object) => self.objects.push(*object),
            Document::Array(items) => {
                self.has_array = true;
                self.objects.extend(items);
            }
            Document::List(list) => self.add_list(*list)?,
        }
        Ok(())
    }

    fn add_list(&mut self, List { api_version, kind, is_one_page, mut items }: List) -> Result<(), String> {
        // YAML that is cut short often still parses. A list's kind comes after its items.
        if !api_version.is_empty() && !kind.ends_with("List") {
            return Err("a list has no kind that ends in List, so the file may be cut short".to_owned());
        }
        if is_one_page {
            return Err("it holds only one page of a list".to_owned());
        }
        if let Some(kind) = kind.strip_suffix("List").filter(|kind| !kind.is_empty()) {
            let item_type = ObjectType::new(&api_version, kind);
            for item in &mut items {
                item.type_meta.get_or_insert_with(|| item_type.clone());
            }
            self.typed_lists.push(item_type);
        }
        if kind == "List" && items.iter().any(|item| item.type_meta.is_none()) {
            return Err("an item of its List has no apiVersion or no kind".to_owned());
        }
        self.has_list = true;
        self.objects.extend(items);
        Ok(())
    }
}
