//! The Rust source of a workspace member as tokens, without its tests.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use testkit::tools;

/// The path of a module inside its crate: `["plan", "delete"]`, or none for the root.
pub type ModulePath = Vec<String>;

pub struct Source(pub BTreeMap<ModulePath, Vec<TokenTree>>);

impl Source {
    pub fn of(member: &str) -> Self {
        let folder = tools::repo(member).join("src");
        let files =
            tools::files_in(&folder).into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs"));
        Self::from_files(files.map(|file| {
            (file.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(&file).unwrap())
        }))
    }

    /// Takes the path of each file below `src/`, and its text.
    pub fn from_files(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let modules = files.into_iter().filter_map(|(file, text)| {
            let segments = file.trim_end_matches(".rs").split('/').filter(|segment| !["mod", "lib"].contains(segment));
            let path: ModulePath = segments.map(str::to_owned).collect();
            let tokens: TokenStream = text.parse().unwrap_or_else(|error| panic!("{file}: {error}"));
            (!path.iter().any(|segment| segment == "tests")).then(|| (path, without_tests(tokens)))
        });
        Self(modules.collect())
    }

    /// The tokens of every module, with those inside brackets.
    pub fn tokens(&self) -> Vec<TokenTree> {
        self.0.values().flat_map(|tokens| flattened(tokens)).collect()
    }
}

/// Each group is followed by its contents.
pub fn flattened(tokens: &[TokenTree]) -> Vec<TokenTree> {
    tokens.iter().flat_map(|token| [vec![token.clone()], flattened(&contents(token))].concat()).collect()
}

/// The tokens inside a pair of brackets, or none for any other token.
pub fn contents(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().collect(),
        _ => Vec::new(),
    }
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Whether the token is this keyword, name or punctuation mark.
pub fn is(token: &TokenTree, text: &str) -> bool {
    matches!(token, TokenTree::Ident(_) | TokenTree::Punct(_)) && token.to_string().as_str() == text
}

/// Drops each item that `#[cfg(test)]` marks.
fn without_tests(tokens: TokenStream) -> Vec<TokenTree> {
    let (mut tokens, mut kept) = (tokens.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        if is_group(&token, Delimiter::Bracket) && token.to_string().replace(' ', "") == "[cfg(test)]" {
            tokens.find(|token| is(token, ";") || is_group(token, Delimiter::Brace));
        } else {
            kept.push(token);
        }
    }
    kept
}
