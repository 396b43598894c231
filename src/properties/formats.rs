//! Hermes's files: YAML, frontmatter, `.env`, memory and the ledger.

use std::collections::HashSet;
use std::path::{Component, Path};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{seeded, soup};
use crate::base::{text, time};
use crate::hermes::dotenv::{self, Dotenv};
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::ledger::{self, FileRef, Lines, Row};
use crate::hermes::library::Skill;
use crate::hermes::locate::Location;
use crate::hermes::memory::{DELIMITER, MemoryFile};
use crate::hermes::{Home, value, yaml};

const YAML: &str = "a|b: |: |\n|\n  |- |[|]|{|}|,|\"|'|#| |\t|&x |*x|<<|!t |>|yes|null|1_0|017|1:30|2026-02-30|=|\\|\
    ---|\n---\n|中|\u{7f}|\u{85}|\u{2028}|\u{feff}|\u{ffff}";
const ENV: &str = "A|B|=|\n| |#|\"|'|\\|$|{|}|:-|export |中";
const MEMORY: &str = "a|b|中|§|\n|\n§\n|\n§\n| |\t|\u{1c}|\u{3000}";
const PATH: &str = "/|/|\\|..|.|skills|/skills/|/profiles/|.hermes|C:|a|\0|中 文";

fn memory(text: &str) -> MemoryFile {
    MemoryFile::parse(text.into(), Path::new("MEMORY.md"))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn yaml_reads_back_any_text_that_we_write(text in soup(YAML)) {
        let scalar = yaml::scalar(&text);
        let parsed = yaml::parse(&format!("a: {scalar}\nb: [{scalar}]")).map_err(|fault| fault.message);
        prop_assert_eq!(parsed, Ok(json!({"a": text, "b": [text]})));
    }

    #[test]
    fn yaml_types_a_number_unless_it_is_quoted(number in 1..1_000_000_000_u64) {
        let grouped = text::thousands(number).replace(',', "_");
        let parsed = yaml::parse(&format!("[{grouped}, {}:{:02}, '{grouped}']", number, number % 60)).unwrap();
        prop_assert_eq!(&parsed, &json!([number, number * 60 + number % 60, grouped]));
        prop_assert_eq!(value::integer(&parsed[2]), parsed[0].as_i64());
    }

    #[test]
    fn frontmatter_ends_at_a_fence_and_its_faults_are_inside_the_file(block in soup(YAML)) {
        let text = format!("---\n{block}\n---\nbody");
        let parsed = Frontmatter::parse(&text);
        prop_assert!(value::strip(&text[..parsed.body]).ends_with("\n---") && text[..parsed.body].ends_with('\n'));
        prop_assert!(parsed.fields.is_object() || parsed.fields.is_null());
        prop_assert_eq!(Frontmatter::parse(&text[..parsed.body]).fields, parsed.fields);
        let lines = text.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).count();
        prop_assert!(parsed.fault.is_none_or(|fault| (1..=lines).contains(&fault.line)));
    }

    #[test]
    fn a_skill_is_the_same_with_crlf_and_a_bom(block in soup(YAML)) {
        let text = format!("---\n{}\n---\nbody", block.replace('\r', ""));
        let read = |text: &str| Skill::new(Path::new(""), Path::new("a"), Ok(text.into()));
        let (clean, saved) = (read(&text), read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));
        prop_assert_eq!((clean.name, clean.text, clean.frontmatter.fields), (saved.name, saved.text, saved.frontmatter.fields));
    }

    #[test]
    fn dotenv_reads_back_quoted_values(values in btree_map("[A-Z_]{1,6}", soup(ENV), 0..5), quote in "[\"']") {
        let line = |(key, value): (&String, &String)| {
            let escaped = value.replace('\\', r"\\").replace(&quote, &format!("\\{quote}"));
            format!("# {key}=no\nexport {key} = {quote}{escaped}{quote} # comment\n")
        };
        let env = Dotenv::parse(&values.iter().map(line).collect::<String>());
        prop_assert!(env.keys().eq(values.keys()));
        for (key, value) in values.iter().filter(|(_, value)| !value.contains("${")) {
            prop_assert_eq!(env.get(key).unwrap_or_default(), value);
        }
    }

    #[test]
    fn dotenv_keeps_the_last_line_whatever_precedes_it(noise in soup(ENV)) {
        let env = Dotenv::parse(&format!("{noise}\nLAST=1"));
        prop_assert_eq!(env.get("LAST"), Some("1"));
    }

    #[test]
    fn an_unset_variable_stays_as_it_is_written(text in soup(ENV)) {
        let text = text.replace('-', "");
        prop_assert_eq!(dotenv::expand(&text, |_| None), text);
    }

    #[test]
    fn memory_entries_are_distinct_stripped_and_at_their_lines(text in soup(MEMORY)) {
        let (file, mut seen) = (memory(&text), HashSet::new());
        for entry in &file.entries {
            prop_assert!(!entry.text.is_empty() && value::strip(&entry.text) == entry.text && seen.insert(&entry.text));
        }
        prop_assert!(file.repeats.iter().all(|repeat| seen.contains(&repeat.text)));
        for entry in file.entries.iter().chain(&file.repeats) {
            let from_line = file.text.splitn(entry.line, '\n').last().unwrap();
            prop_assert!(from_line.trim_start_matches(|c| c != '\n' && value::is_space(c)).starts_with(&entry.text));
        }
        let joined = file.entries.iter().map(|entry| entry.text.as_str()).collect::<Vec<_>>().join(DELIMITER);
        prop_assert_eq!(file.chars(), joined.chars().count());
    }

    #[test]
    fn memory_is_the_same_with_any_line_ends(text in soup(MEMORY), end in "\r\n?") {
        let text = text.replace('\r', "");
        prop_assert_eq!(memory(&text.replace('\n', &end)).entries, memory(&text).entries);
    }

    #[test]
    fn memory_that_is_not_utf_8_is_never_taken_for_sound(bytes in vec(any::<u8>(), 0..12)) {
        let file = MemoryFile::parse(bytes.clone(), Path::new("MEMORY.md"));
        prop_assert!(file.undecodable.is_some() || str::from_utf8(&bytes).is_ok());
        prop_assert_eq!(file.bytes, Some(bytes));
    }

    #[test]
    fn a_ledger_row_is_one_line_and_keeps_every_field(text in soup(YAML), path in soup(PATH)) {
        let hash = text::sha256(&text);
        let written = json!({
            "id": "1", "ts": "2026-05-01T00:00:00Z", "actor": "user", "action": "edit", "skill": text,
            "evidence": {"why": text}, "before": [{"path": path, "sha256": hash, "new": 1.5}], "after": [], "fork": [text],
        });
        let line = Row::parse(written.to_string().as_bytes()).unwrap().encode();
        prop_assert!(!line.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']), "{}", line);
        prop_assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), written);
        prop_assert!(ledger::hashes_in(line.as_bytes()).any(|found| hex::encode(found) == hash));
    }

    #[test]
    fn a_ledger_s_lines_are_all_of_its_bytes(text in soup(YAML)) {
        let text = format!("rows{text}");
        let lines: Vec<_> = Lines::over(Some(text.as_bytes()), Path::new("")).map(|line| line.unwrap().bytes).collect();
        prop_assert_eq!(lines, text.split_inclusive('\n').map(str::as_bytes).collect::<Vec<_>>());
    }

    #[test]
    fn a_recorded_path_never_leads_out_of_the_skills(path in soup(PATH)) {
        let home = Home::new(Location::at("/no/such/home".into()));
        for path in [format!("/no/such/home/skills/{path}"), format!(r"C:\hermes\skills\{path}"), path] {
            let Some(inside) = ledger::resolve(&home, &path) else { continue };
            prop_assert!(inside.starts_with("skills") && inside != Path::new("skills"));
            prop_assert!(inside.components().all(|part| matches!(part, Component::Normal(_))));
        }
    }

    #[test]
    fn a_recorded_path_is_found_after_the_home_has_moved(parts in vec("[a-z中][a-z .]{0,4}[a-z]|skills", 1..4)) {
        let (home, inside) = (Home::new(Location::at("/no/such/home".into())), parts.join("/"));
        let windows = format!(r"C:\Users\u\hermes\skills\{}", parts.join(r"\"));
        for path in [format!("/srv/skills/.hermes/skills/{inside}"), format!("/opt/profiles/p/skills/{inside}"), windows] {
            prop_assert_eq!(ledger::resolve(&home, &path), Some(Path::new("skills").join(&inside)));
        }
    }

    #[test]
    fn a_package_named_after_its_skill_is_no_phantom(name in "[a-c]{1,2}", archived: bool) {
        let paths = ["SKILL.md".to_owned(), "__init__.py".to_owned(), format!("{name}/__init__.py")];
        let under = |dir: &str| Vec::from(paths.each_ref().map(|path| FileRef::new(&Path::new(dir).join(&name).join(path), "0")));
        let mut row = Row::new("user", if archived { "archive" } else { "delete" }, &name, time::parse("2026-05-01").unwrap());
        row.before = under("/h/skills");
        row.after.extend(archived.then(|| under("/h/skills/.archive")).into_iter().flatten());
        prop_assert!(row.phantoms().is_empty());
    }

    #[test]
    fn a_doubled_path_is_a_phantom_unless_it_was_moved_too(key in "[a-c]{1,2}/[a-c]{1,2}", moved: bool) {
        let file = |path: String| FileRef::new(Path::new(&format!("/h/skills/{path}/SKILL.md")), "0");
        let mut row = Row::new("curator", "archive", "a", time::parse("2026-05-01").unwrap());
        row.before = vec![file(format!("{key}/{key}")), file(key.clone())];
        row.after.extend(moved.then(|| file(format!(".archive/a/{key}"))));
        prop_assert_eq!(row.phantoms(), Vec::from_iter(row.before.first().filter(|_| !moved)));
    }
}
