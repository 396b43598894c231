//! The docs' examples are run, and their links followed.

use std::path::{Path, PathBuf};

use crate::support::{Home, run};

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = std::fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain(["README.md", "README.zh.md"].map(|name| project().join(name)))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n').map(str::to_owned)).collect()
}

/// `…` stands for anything.
#[track_caller]
fn assert_like(actual: &str, expected: &str) {
    let pattern = format!("(?s)^{}$", regex::escape(expected).replace('…', ".*"));
    assert!(regex::Regex::new(&pattern).unwrap().is_match(actual), "expected:\n{expected}\nfound:\n{actual}");
}

/// `output` less what names the home at `root` in hints, and the code spans that this calls for.
fn as_own(output: &str, root: &str) -> String {
    let root_pattern = regex::escape(root);
    let span = format!("`([^`\n]* --home {root_pattern}[^`\n]*|HERMES_HOME={root_pattern} [^`\n]*)`");
    let output = regex::Regex::new(&span).unwrap().replace_all(output, "$1");
    output.replace(&format!(" --home {root}"), "").replace(&format!("HERMES_HOME={root} "), "")
}

/// The demo's home as the user's own, and the demo's report as it would read there.
fn demo() -> (Home, String) {
    demo_in("en")
}

fn demo_in(language: &str) -> (Home, String) {
    let home = Home::new();
    let shown = run(home.command(&format!("hermes-upkeep demo --lang {language}")).env("TMPDIR", &home.user)).ok();
    let root = shown.lines().next().unwrap().rsplit(' ').next().unwrap().to_owned();
    std::fs::rename(&root, &home.remove("").root).unwrap();
    (home, as_own(&shown, &root))
}

#[test]
fn each_readme_shows_what_the_demo_prints() {
    for (name, language) in [("README.md", "en"), ("README.zh.md", "zh")] {
        let readme = std::fs::read_to_string(project().join(name)).unwrap();
        assert_like(&demo_in(language).1, &format!("{}…", blocks(&readme, "console")[0]));
    }
}

#[test]
#[ignore = "needs jq"]
fn the_guide_is_a_true_transcript() {
    let transcript = blocks(&std::fs::read_to_string(project().join("docs/guide.md")).unwrap(), "console").concat();
    let commands = transcript.lines().filter_map(|line| line.strip_prefix("$ "));
    let script: String =
        commands.map(|line| format!("echo {}\n{line}\n", shlex::try_quote(&format!("$ {line}")).unwrap())).collect();
    // As a reader follows it: on the demo's home, with a home of their own that must come to no harm.
    let (demo, reader) = (demo().0, Home::new());
    let own = reader.memory("MEMORY.md", &["The reader's own"]).tree("");
    let mut shell = reader.program("bash");
    let output = run(shell.args(["-ec", &script]).env("DEMO", &demo.root).env("HERMES_HOME", &demo.root)).ok();
    assert_eq!(reader.tree(""), own);
    let output = as_own(&output, demo.root.to_str().unwrap());
    let steps =
        |text: &str| format!("\n{text}").split("\n$ ").map(|step| step.trim_end().to_owned()).collect::<Vec<_>>();
    assert_eq!(steps(&output).len(), steps(&transcript).len());
    steps(&output).iter().zip(steps(&transcript)).for_each(|(actual, expected)| assert_like(actual, &expected));
}

#[test]
fn every_command_parses_and_every_setting_loads() {
    let (home, mut tried) = (demo().0, 0);
    for (path, page) in pages() {
        let is_ours = |line: &&str| crate::support::bin_dir().join(line.split(' ').next().unwrap()).is_file();
        for line in blocks(&page, "sh").concat().lines().filter(is_ours) {
            let command = line.split(['#', '>', '|']).next().unwrap().replace("--dry-run", "");
            assert_ne!(home.run(&format!("{command} --dry-run")).code, 2, "{}: {line}", path.display());
            tried += 1;
        }
        for settings in blocks(&page, "yaml") {
            home.write("example.yaml", settings).ok("curator-run --dry-run --config .hermes/example.yaml");
        }
    }
    assert!(tried > 5);
}

#[test]
fn every_link_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", path.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let slug = |line: &str| {
                    line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-").replace(['?', ','], "")
                };
                let text = std::fs::read_to_string(target).unwrap();
                assert!(
                    text.lines().any(|line| line.starts_with('#') && slug(line) == anchor.as_str()),
                    "{}: {}",
                    path.display(),
                    &found[0]
                );
            }
        }
    }
}
