//! Rules that the source keeps: imports go one way, and every message is whole in both languages.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fluent_bundle::FluentResource;
use proc_macro2::{Group, TokenStream, TokenTree};
use regex::Regex;

/// Each imports only from those before it.
const LAYERS: &str = "messages base language hermes store finding settings change job ledger skills memory history cron stray cost disk \
                      registry draft tidy undo report deliver schedule run demo cli";

/// Each file of the library by its path from `src/`, without its tests.
fn sources() -> BTreeMap<String, String> {
    let mut sources = BTreeMap::new();
    for entry in walkdir::WalkDir::new("src").into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix("src").unwrap().to_str().unwrap();
        if path.ends_with(".rs") && path != "lib.rs" && !path.starts_with("bin/") && !path.starts_with("properties/") {
            let text = fs::read_to_string(entry.path()).unwrap();
            sources.insert(path.to_owned(), text.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned());
        }
    }
    sources
}

#[test]
fn imports_go_one_way() {
    let rank = |name: &str| LAYERS.split_whitespace().position(|layer| layer == name);
    // `crate::a::…`, or `crate::{a, b::…}`.
    let import = Regex::new(r"crate::(?:([a-z_]+)|\{([^;]*))").unwrap();
    let mut faults = BTreeSet::new();
    for (path, text) in sources() {
        let own = rank(path.split(['/', '.']).next().unwrap()).unwrap_or_else(|| panic!("{path} is in no layer"));
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for found in import.captures_iter(&code) {
            let named = found.get(1).or(found.get(2)).unwrap().as_str();
            let names = named.split(',').filter_map(|item| item.trim().split([':', '}']).next());
            faults.extend(names.filter(|name| rank(name) > Some(own)).map(|name| format!("{path} imports {name}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_two_formats_of_hermes_depend_on_each_other() {
    // `super::a` or `super::{a, b}`. In a folder's own files, `super` is that folder.
    let import = Regex::new(r"(super|crate::hermes)::(\w+|\{[^;]*)").unwrap();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in sources() {
        let Some(path) = path.strip_prefix("hermes/") else { continue };
        let is_inner = path.contains('/') && !path.ends_with("/mod.rs");
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let used = imports.entry(path.split(['/', '.']).next().unwrap().to_owned()).or_default();
        for found in import.captures_iter(&code).filter(|found| !is_inner || &found[1] != "super") {
            used.extend(found[2].split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase));
        }
    }
    while let Some(free) =
        imports.iter().find(|(name, used)| used.iter().all(|it| it == *name || !imports.contains_key(it)))
    {
        imports.remove(&free.0.clone());
    }
    assert!(imports.is_empty(), "these are in a circle, or import from one: {:?}", imports.keys());
}

/// One use of `msg!`, or one text of a rule.
struct Declared {
    path: String,
    id: String,
    english: String,
    arguments: BTreeSet<String>,
}

fn declared() -> Vec<Declared> {
    fn collect(path: &str, tokens: TokenStream, found: &mut Vec<Declared>) {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            match &tokens[..at] {
                [.., TokenTree::Ident(name), TokenTree::Punct(_)] if name == "msg" => {
                    found.extend(message(path, group))
                }
                [.., TokenTree::Ident(name)] if name == "Rule" => found.extend(texts_of_rule(path, group)),
                _ => {}
            }
            collect(path, group.stream(), found);
        }
    }
    let mut found = Vec::new();
    sources().iter().for_each(|(path, text)| collect(path, text.parse().unwrap(), &mut found));
    assert!(found.len() > 100);
    found
}

fn parts(group: &Group) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(group.stream());
    tokens.split(|token| token.to_string() == ",").filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}

/// The text of `"…"` or of `Some("…")`.
fn string(part: &[TokenTree]) -> Option<String> {
    match part.last()? {
        TokenTree::Group(group) => string(&Vec::from_iter(group.stream())),
        token => syn::parse_str::<syn::LitStr>(&token.to_string()).ok().map(|literal| literal.value()),
    }
}

fn message(path: &str, group: &Group) -> Option<Declared> {
    let [id, english, rest @ ..] = &parts(group)[..] else { return None };
    let arguments = rest.iter().map(|part| part[0].to_string()).collect();
    Some(Declared { path: path.to_owned(), id: string(id)?, english: string(english)?, arguments })
}

fn texts_of_rule(path: &str, group: &Group) -> Vec<Declared> {
    let fields: BTreeMap<_, _> =
        parts(group).iter().filter_map(|part| Some((part[0].to_string(), string(part)?))).collect();
    let Some(rule) = fields.get("id") else { return Vec::new() };
    let text = |name: &str| Declared {
        path: path.to_owned(),
        id: format!("rule-{rule}.{name}"),
        english: fields.get(name).cloned().unwrap_or_default(),
        arguments: BTreeSet::new(),
    };
    ["title", "why", "explanation", "example"].into_iter().chain(fields.get("fix").map(|_| "fix")).map(text).collect()
}

/// The names of the arguments that a Fluent pattern uses.
fn variables(pattern: &str) -> BTreeSet<String> {
    let variable = Regex::new(r"\{\s*\$(\w+)").unwrap();
    variable.captures_iter(pattern).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_message_parses_and_uses_exactly_its_arguments() {
    let (mut ids, mut faults) = (BTreeSet::new(), Vec::new());
    for Declared { path, id, english, arguments } in declared() {
        let source = format!("message = {}\n", english.replace('\n', "\n "));
        if english.is_empty() || (!arguments.is_empty() && FluentResource::try_new(source).is_err()) {
            faults.push(format!("{path}: {id} is empty or does not parse"));
        }
        if variables(&english) != arguments {
            faults.push(format!("{path}: {id} is given {arguments:?}"));
        }
        if !ids.insert(id.clone()) {
            faults.push(format!("{path}: {id} is declared twice"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Each Chinese pattern by its id.
fn translations() -> BTreeMap<String, String> {
    let start = Regex::new(r"^(?:([a-z][\w-]*)| +(\.[a-z]+)) =(.*)").unwrap();
    let mut patterns = BTreeMap::new();
    for file in fs::read_dir("src/messages/zh").unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        if let Err((_, errors)) = FluentResource::try_new(text.clone()) {
            panic!("{}: {errors:?}", file.display());
        }
        let (mut entry, mut id) = (String::new(), String::new());
        for line in text.lines().filter(|line| !line.starts_with('#') && !line.is_empty()) {
            let Some(found) = start.captures(line) else {
                patterns.entry(id.clone()).and_modify(|pattern: &mut String| *pattern += line);
                continue;
            };
            entry = found.get(1).map_or(entry, |name| name.as_str().to_owned());
            id = format!("{entry}{}", found.get(2).map_or("", |attribute| attribute.as_str()));
            assert!(patterns.insert(id.clone(), found[3].trim().to_owned()).is_none(), "{id} is translated twice");
        }
    }
    patterns.retain(|_, pattern| !pattern.is_empty());
    patterns
}

#[test]
fn no_message_is_missing_in_either_language() {
    let (mut chinese, mut faults) = (translations(), Vec::new());
    for Declared { path, id, arguments, .. } in declared() {
        match chinese.remove(&id) {
            None => faults.push(format!("{path}: {id} has no Chinese")),
            Some(pattern) if variables(&pattern) != arguments => {
                faults.push(format!("{path}: the Chinese of {id} should use {arguments:?}"));
            }
            Some(_) => {}
        }
    }
    faults.extend(chinese.keys().map(|id| format!("{id} has no English")));
    assert!(faults.is_empty(), "{faults:#?}");
}
