//! Builds the index of a snapshot from its files.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Snapshot,
    document::{self, Contents},
    file::{Content, File},
    gathers::Gathers,
    kinds::{self, GroupResource, ObjectType},
    layout::{self, BUNDLE_FOLDER, Place},
    object::Object,
    parallel,
    part::{self, Parsed, Part},
};

/// A file that does not parse, and whose path follows no collector's layout.
pub(crate) struct BrokenFile {
    pub error: String,
    /// The resources that its name and its text mention. If there are none, it may hold anything.
    pub plurals: BTreeSet<String>,
    /// Whether its name says what it holds. If not, a part that was cut off may have held other kinds.
    pub is_named_for_its_kind: bool,
    /// It could not be searched for kinds, or kubectl says that it left some out.
    pub may_hold_any: bool,
}

/// Objects from files that follow no layout, by type, namespace and file.
type Selections = BTreeMap<(ObjectType, Option<String>, String), Parsed>;

impl Snapshot {
    /// Fails unless the files are, or may be, from one cluster at one time.
    pub(crate) fn load(&mut self, files: Vec<File>, custom_plurals: &[&str]) -> Result<(), String> {
        let (mut gathers, mut others) = (Gathers::default(), Vec::new());
        let paths: BTreeSet<_> = files.iter().map(|file| file.path.clone()).collect();
        for file in files {
            if file.name() == "timestamp" {
                gathers.add_timestamps(&file);
                continue;
            }
            let path = file.path.clone();
            match layout::place(&path) {
                Place::Collected { root, resource, namespace, form } => {
                    gathers.roots.insert(root.to_owned());
                    if path.strip_prefix(root).is_some_and(|rest| rest.starts_with(BUNDLE_FOLDER)) {
                        self.bundle_namespaces.extend(namespace.map(str::to_owned));
                        // A bundle has custom resources in both formats, and redaction can break the YAML.
                        if path.strip_suffix(".yaml").is_some_and(|stem| paths.contains(&format!("{stem}.json"))) {
                            continue;
                        }
                    }
                    self.add(resource.clone(), namespace.map(str::to_owned), Part::collected(file, resource, form));
                }
                Place::CustomResourceErrors => self.bundle_errors.push((None, file)),
                Place::Errors(resource) => self.bundle_errors.push((Some(resource), file)),
                Place::Unknown => others.push(file),
            }
        }
        let mut selections = Selections::new();
        let mut has_list = false;
        let below_root = |file: &'_ File| {
            gathers.roots.iter().rev().find_map(|root| file.path.strip_prefix(root.as_str())).map(str::to_owned)
        };
        others.retain(|file| !below_root(file).is_some_and(|rest| layout::is_of_no_use(&rest)));
        for (file, contents) in others.iter().zip(parallel::map(&others, document::parse)) {
            let below_root = below_root(file);
            // A collector's other folders hold metrics and the output of commands, under any name.
            let is_collectors = below_root.is_some_and(|rest| rest.contains('/') && !rest.starts_with("namespaces/"));
            let stem = file.name().split('.').next().unwrap_or_default().to_ascii_lowercase();
            let is_plural = |word: &&str| custom_plurals.contains(word) || kinds::built_in_by_plural(word).is_some();
            let named_for = stem.split(['-', '_']).find(is_plural).filter(|_| !is_collectors).map(str::to_owned);
            match contents.and_then(|contents| select(file, contents, named_for.is_some(), &mut selections)) {
                Ok(is_list) => has_list |= is_list,
                Err(why) if matches!(file.content, Content::Stream(_)) => return Err(why),
                Err(why) => {
                    let mentioned = mentioned_kinds(file);
                    let (is_named_for_its_kind, may_hold_any) = (named_for.is_some(), mentioned.is_none());
                    let plurals: BTreeSet<_> = mentioned.into_iter().flatten().chain(named_for).collect();
                    if !(is_collectors && plurals.is_empty()) {
                        let error = part::unreadable(file, &why);
                        self.broken_files.push(BrokenFile { error, plurals, is_named_for_its_kind, may_hold_any });
                    }
                }
            }
        }
        let selected = selections.keys().map(|(.., path)| path.clone()).collect();
        self.add_selections(selections);
        if !has_list && self.parts.is_empty() && self.broken_files.is_empty() {
            return Err("it holds no Kubernetes objects in YAML or JSON".to_owned());
        }
        self.date(&gathers, &selected).map_err(|why| format!("{why}; pass one snapshot at a time"))
    }

    fn date(&mut self, gathers: &Gathers, selected: &BTreeSet<String>) -> Result<(), String> {
        let gather = gathers.only(selected)?;
        self.started_at = gather.map_or(Ok(None), |folder| gathers.start_of(folder))?;
        self.compare_copies(gather.is_some())
    }

    fn add(&mut self, resource: GroupResource, namespace: Option<String>, part: Part) {
        self.parts.entry(resource).or_default().entry(namespace).or_default().push(part);
    }

    /// The CRDs go first, because they know the plurals of the rest.
    fn add_selections(&mut self, selections: Selections) {
        let (custom, built_in): (Vec<_>, Vec<_>) = selections
            .into_iter()
            .partition(|((of, ..), _)| of.group.contains('.') && of.resource() != GroupResource::crds());
        for ((of, namespace, path), parsed) in built_in {
            self.add(of.resource(), namespace, Part::selection(path, parsed));
        }
        let mut resources = BTreeMap::new();
        for ((of, namespace, path), parsed) in custom {
            let resource = resources.entry(of).or_insert_with_key(|of| {
                let mut definitions = self.definitions().iter();
                let defined =
                    definitions.find(|(resource, served)| resource.group == of.group && served.kind == of.kind);
                defined.map_or_else(|| of.resource(), |(resource, _)| resource.clone())
            });
            let resource = resource.clone();
            self.add(resource, namespace, Part::selection(path, parsed));
        }
    }
}

/// Takes the Kubernetes objects of a file, and ignores its other values. Returns whether it has a list.
fn select(
    file: &File,
    contents: Contents,
    must_hold_objects: bool,
    selections: &mut Selections,
) -> Result<bool, String> {
    let is_object = |object: &Object| object.type_meta.is_some() && !object.name.is_empty();
    let is_cut_short = |object: &Object| {
        let is_built_in = |of: &ObjectType| kinds::built_in().any(|(resource, _)| *resource == of.resource());
        object.name.is_empty() && object.type_meta.as_ref().is_some_and(is_built_in)
    };
    if contents.objects.iter().any(is_cut_short) {
        return Err("an object has no metadata.name".to_owned());
    }
    let mut types = contents.objects.iter().filter(|object| is_object(object)).flat_map(|object| &object.type_meta);
    if types.any(|of| !of.kind.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')) {
        return Err("the kind of an object is not a valid name".to_owned());
    }
    // That is what `kubectl get jobs > jobs.yaml` leaves when it fails.
    if must_hold_objects && !contents.has_list && !contents.objects.iter().any(is_object) {
        return Err("it holds no objects".to_owned());
    }
    let empty = || Parsed { objects: Vec::new(), is_whole: false, is_from_list: contents.has_list };
    for of in contents.typed_lists {
        // A typed list does not say which namespace it is of.
        if kinds::built_in().any(|(resource, served)| *resource == of.resource() && !served.namespaced) {
            selections.entry((of, None, file.path.clone())).or_insert_with(empty).is_whole = true;
        }
    }
    for object in contents.objects.into_iter().filter(is_object) {
        if let Some(of) = object.type_meta.clone() {
            selections
                .entry((of, object.namespace.clone(), file.path.clone()))
                .or_insert_with(empty)
                .objects
                .push(object.into());
        }
    }
    Ok(contents.has_list)
}

/// The plurals of the kinds in a file that does not parse. A `kind` that is indented further than
/// kubectl indents an item's belongs to a reference. `None` if the file can't be read to its end.
fn mentioned_kinds(file: &File) -> Option<BTreeSet<String>> {
    let text = if matches!(file.content, Content::Unreadable(_)) { String::new() } else { file.text()? };
    let (key, deepest) = if file.is_json(&text) { ("\"kind\":", 12) } else { ("kind:", 2) };
    let lines = text.lines().filter(|line| line.len() - line.trim_start_matches([' ', '-']).len() <= deepest);
    let values = lines.flat_map(|line| line.split(key).skip(1));
    let kinds =
        values.filter_map(|value| value.trim_start_matches([' ', '"']).split(|c: char| !c.is_alphanumeric()).next());
    Some(kinds.map(|kind| kind.trim_end_matches("List")).filter(|kind| !kind.is_empty()).map(kinds::plural).collect())
}
