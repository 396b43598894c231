//! The programs as built for another system. `.ci/cross` builds them, and points `UPKEEP_TEST_BIN` at them.

mod flows;
mod windows;

use crate::support::Home;

const SKILL: &str = "skills/影音 tools/字幕/SKILL.md";
const MEMORY: &str = "memories/MEMORY.md";

/// Saves every text file again with CRLF, as Hermes writes them on Windows.
fn with_crlf(home: Home) -> Home {
    for path in home.tree("").into_keys().filter(|path| !path.contains("blobs") && !path.ends_with(".sh")) {
        if let Ok(text) = std::fs::read_to_string(home.path(&path)) {
            home.write(&path, text.replace('\n', "\r\n"));
        }
    }
    home
}

/// With a skill to archive and one to mend, both with Chinese names.
fn home() -> Home {
    let home = Home::lived_in();
    home.idle_skill("影音 tools/旧的", 90).write("skills/影音 tools/旧的/references/说明.md", "第一行\n第二行\n");
    home.write(
        SKILL,
        "---\nname: 字幕\ndescription: Use when: 做字幕\nmetadata: {}\n---\n\n见 [说明](references/说明.md)。\n",
    );
    home.write("skills/影音 tools/字幕/references/说明.md", "用 ffmpeg。\n");
    with_crlf(home)
}

/// Each file under a folder, with its bytes. Modes are left out, since Windows has none.
fn files(home: &Home, folder: &str) -> Vec<(String, Vec<u8>)> {
    let paths = home.tree(folder).into_keys().map(|path| format!("{folder}/{path}"));
    paths.filter_map(|path| Some((path.clone(), std::fs::read(home.path(&path)).ok()?))).collect()
}
