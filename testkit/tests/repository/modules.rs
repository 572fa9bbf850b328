//! Which module of a crate uses which.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenTree};

use crate::source::{ModulePath, Source, contents, is, is_group};

/// A path as it is written, such as `crate::plan::Reason`, and the name that a `use` gives it.
struct Mention {
    segments: Vec<String>,
    name: String,
}

/// One module uses another, which has the same parent. A use between their descendants counts for them.
pub type Dependency = (ModulePath, ModulePath);

/// A name that is re-exported counts for the module that defines it.
pub fn dependencies(source: &Source) -> BTreeSet<Dependency> {
    let (mut imports, mut paths) = (BTreeMap::new(), Vec::new());
    for (module, tokens) in &source.0 {
        for (mention, is_import) in mentions(tokens) {
            let Some(path) = absolute(source, module, &mention.segments) else { continue };
            if is_import {
                imports.insert([&module[..], &[mention.name]].concat(), path.clone());
            }
            paths.push((module, path));
        }
    }
    let siblings = |(user, path): (&ModulePath, Vec<String>)| {
        let used = defining_module(source, &imports, path);
        let fork = user.iter().zip(&used).position(|(ours, theirs)| ours != theirs)?;
        Some((user[..=fork].to_vec(), used[..=fork].to_vec()))
    };
    paths.into_iter().filter_map(siblings).collect()
}

/// The dependencies that are part of a cycle.
pub fn cycles(dependencies: &BTreeSet<Dependency>) -> Vec<&Dependency> {
    let reaches = |start: &ModulePath, goal: &ModulePath| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(module) = waiting.pop() {
            if seen.insert(module) {
                waiting.extend(dependencies.iter().filter(|(user, _)| user == module).map(|(_, used)| used));
            }
        }
        seen.contains(goal)
    };
    dependencies.iter().filter(|(user, used)| reaches(used, user)).collect()
}

fn defining_module(source: &Source, imports: &BTreeMap<Vec<String>, Vec<String>>, path: Vec<String>) -> ModulePath {
    let length = (0..=path.len()).rev().find(|length| source.0.contains_key(&path[..*length])).unwrap_or(0);
    match path.get(..=length).and_then(|item| imports.get(item)) {
        Some(origin) => defining_module(source, imports, [origin, &path[length + 1..]].concat()),
        None => path[..length].to_vec(),
    }
}

/// `None` for a path into another crate, or a local name.
fn absolute(source: &Source, module: &[String], segments: &[String]) -> Option<Vec<String>> {
    let (first, rest) = segments.split_first()?;
    let parent = || &module[..module.len().saturating_sub(1)];
    match first.as_str() {
        "crate" => Some(rest.to_vec()),
        "self" => Some([module, rest].concat()),
        "super" if rest.first().is_some_and(|next| next == "super") => absolute(source, parent(), rest),
        "super" => Some([parent(), rest].concat()),
        _ => source.0.contains_key(&[module, &segments[..1]].concat()).then(|| [module, segments].concat()),
    }
}

/// Every path with at least two segments, and whether it is in a `use`.
fn mentions(mut tokens: &[TokenTree]) -> Vec<(Mention, bool)> {
    let (mut found, mut follows_use) = (Vec::new(), false);
    while let [first, rest @ ..] = tokens {
        if matches!(tokens, [TokenTree::Ident(_), colon, second, ..] if is(colon, ":") && is(second, ":")) {
            found.extend(tree(&mut tokens, Vec::new()).into_iter().map(|mention| (mention, follows_use)));
        } else {
            found.extend(mentions(&contents(first)));
            tokens = rest;
        }
        follows_use = is(first, "use");
    }
    found
}

/// Takes `a::b as c` or `a::{b, c::d}` off the front of `tokens`.
fn tree(tokens: &mut &[TokenTree], mut segments: Vec<String>) -> Vec<Mention> {
    let [first, rest @ ..] = *tokens else { return Vec::new() };
    *tokens = rest;
    if is_group(first, Delimiter::Brace) {
        let branches = contents(first);
        let branches = branches.split(|token| is(token, ","));
        return branches.flat_map(|mut branch| tree(&mut branch, segments.clone())).collect();
    }
    if segments.is_empty() || !is(first, "self") {
        segments.push(first.to_string());
    }
    match rest {
        [colon, second, rest @ ..] if is(colon, ":") && is(second, ":") => {
            *tokens = rest;
            tree(tokens, segments)
        }
        [keyword, name, ..] if is(keyword, "as") => vec![Mention { segments, name: name.to_string() }],
        _ => vec![Mention { name: segments.last().cloned().unwrap_or_default(), segments }],
    }
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let cases = [
        ("use crate::a::A;", true),
        ("use crate::{a::{self, A}, other::Thing};", true),
        ("use crate::Renamed;", true),
        ("fn f() { super::super::a::A::new() }", true),
        ("use std::a::A; use super::Parent;", false),
        ("/// See [`crate::a`].\nconst TEXT: &str = \"crate::a::A\";", false),
        ("#[cfg(test)] mod tests { use crate::a::A; }", false),
    ];
    for (text, is_cycle) in cases {
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::A as Renamed;"),
            ("a.rs", "use crate::b::Parent;"),
            ("b/mod.rs", "mod inner;"),
            ("b/inner.rs", text),
        ];
        let source = Source::from_files(files.map(|(file, text)| (file.to_owned(), text.to_owned())));
        assert_eq!(!cycles(&dependencies(&source)).is_empty(), is_cycle, "{text}");
    }
}
