//! The objects of one resource and namespace that come from one file.

use std::sync::{Arc, LazyLock};

use super::{
    document,
    file::File,
    kinds::{self, GroupResource},
    layout::Form,
    object::Object,
};

type Parse = Box<dyn FnOnce() -> Result<Parsed, String> + Send>;

/// Most of a must-gather is of no use to any check, so a file is parsed when it is first read.
pub(crate) struct Part {
    pub path: String,
    pub form: Form,
    parsed: LazyLock<Result<Parsed, String>, Parse>,
}

pub(crate) struct Parsed {
    pub objects: Vec<Arc<Object>>,
    /// Whether these come from the API server's own list, so that nobody has filtered them.
    pub is_whole: bool,
    /// Whether the file has a list at all. kubectl prints none for an object that it gets by name.
    pub is_from_list: bool,
}

impl Part {
    /// A file whose path says that it holds `resource`.
    pub fn collected(file: File, resource: GroupResource, form: Form) -> Self {
        let path = file.path.clone();
        let parse = move || parse(&file, &resource, form).map_err(|why| unreadable(&file, &why));
        Self { path, form, parsed: LazyLock::new(Box::new(parse)) }
    }

    pub fn selection(path: String, parsed: Parsed) -> Self {
        Self { path, form: Form::Selection, parsed: LazyLock::new(Box::new(|| Ok(parsed))) }
    }

    pub fn read(&self) -> Result<&Parsed, &str> {
        self.parsed.as_ref().map_err(String::as_str)
    }
}

fn parse(file: &File, resource: &GroupResource, form: Form) -> Result<Parsed, String> {
    let contents = document::parse(file)?;
    if contents.objects.is_empty() && !contents.has_list && !contents.has_array {
        return Err("it holds no objects".to_owned());
    }
    for object in &contents.objects {
        if object.name.is_empty() {
            return Err("it holds something that has no metadata.name".to_owned());
        }
        // A custom resource may have any plural.
        let is_other = object.type_meta.as_ref().is_some_and(|of| {
            of.group != resource.group || (!resource.group.contains('.') && kinds::plural(&of.kind) != resource.plural)
        });
        if is_other {
            return Err(format!("its path is that of {resource}, but it contains another kind"));
        }
    }
    Ok(Parsed {
        objects: contents.objects.into_iter().map(Arc::new).collect(),
        is_whole: form == Form::List && contents.has_list,
        is_from_list: contents.has_list,
    })
}

pub(crate) fn unreadable(file: &File, why: &str) -> String {
    format!("cannot parse {}: {why}", file.path)
}
