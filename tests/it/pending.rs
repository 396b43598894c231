//! `curator-ctl pending`, on writes that Hermes staged.

use serde_json::{Value, json};

use crate::support::{Home, assert_has, hermes_is_current};

#[test]
fn pending_shows_what_hermes_staged_as_diffs() {
    let home = Home::live();
    home.skill("a/blog").memory("USER.md", &["Likes tea."]);
    home.python(concat!(
        "from tools.write_approval import stage_write as s\n",
        "s('skills', dict(action='patch', name='blog', old_string='# blog', new_string='# Blog'), summary='Retitle', origin='x')\n",
        "s('skills', dict(action='patch', name='blog', old_string='gone', new_string='x'), summary='Stale', origin='x')\n",
        "s('memory', dict(action='replace', target='user', old_text='tea', content='Likes coffee.'), summary='Drink', origin='x')",
    ));
    let shown = home.ok("curator-ctl pending");
    for part in [
        "-# blog\n+# Blog\n",
        "no longer applies: the file does not have \"gone\"",
        "-Likes tea.\n+Likes coffee.\n",
        "/memory approve",
    ] {
        assert_has(&shown, part);
    }
}

/// Has Hermes stage each call, and gives what we show for it and the diff that Hermes's approval then makes.
fn shown_and_made(calls: &Value) -> Vec<(String, String)> {
    let home = Home::live();
    home.write("config.yaml", "skills: {write_approval: true}\nmemory: {write_approval: true}");
    home.skill("a/blog").skill("a/old").memory("USER.md", &["Likes green tea, hot.", "tea", "Lives in Oslo."]);
    let script = r#"
import difflib, json, os, pathlib, subprocess
from tools import memory_tool as m, skill_manager_tool as s, write_approval as w
root = pathlib.Path(os.environ['HERMES_HOME'])
files = lambda: {str(p.relative_to(root)): p.read_text() for top in ('skills', 'memories') for p in (root / top).rglob('*.md')}
for call in json.loads((root / 'calls.json').read_text()):
    store = m.MemoryStore(); store.load_from_disk()
    kind = 'memory' if 'target' in call else 'skills'
    said = m.memory_tool(store=store, **call) if kind == 'memory' else s.skill_manage(**call)
    id = json.loads(said)['pending_id']
    shown = json.loads(subprocess.check_output(['curator-ctl', 'pending', id, '--format', 'json']))['pending'][0]['diff']
    before, payload = files(), w.get_pending(kind, id)['payload']
    m.apply_memory_pending(payload, store) if kind == 'memory' else s.apply_skill_pending(payload)
    after = files()
    made = [line for path in sorted({*before, *after}) for line in difflib.unified_diff(
        before.get(path, '').splitlines(), after.get(path, '').splitlines(), 'a/' + path, 'b/' + path, lineterm='')]
    print(json.dumps([shown, '\n'.join(made)]))
"#;
    let pairs = home.write("calls.json", calls.to_string()).python(script);
    pairs.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_kind_of_staged_write_shows_what_its_approval_does() {
    let skill = |name: &str, body: &str| format!("---\nname: {name}\ndescription: Does {name}.\n---\n\n{body}\n");
    let mut calls = vec![
        json!({"action": "add", "target": "memory", "content": "Deploys on Friday."}),
        json!({"action": "remove", "target": "user", "old_text": "Oslo"}),
        json!({"action": "create", "name": "new", "category": "b", "content": skill("new", "One  two")}),
        json!({"action": "patch", "name": "new", "old_string": "One two", "new_string": "Three"}),
        json!({"action": "edit", "name": "blog", "content": skill("blog", "Edited")}),
        json!({"action": "write_file", "name": "blog", "file_path": "references/a.md", "file_content": "x\ny\nx\n"}),
        json!({"action": "patch", "name": "blog", "file_path": "references/a.md", "old_string": "x", "new_string": "z"}),
        json!({"action": "patch", "name": "blog", "file_path": "references/a.md", "old_string": "x", "new_string": "z", "replace_all": true}),
        json!({"action": "remove_file", "name": "blog", "file_path": "references/a.md"}),
        json!({"action": "delete", "name": "old"}),
    ];
    if hermes_is_current() {
        calls.extend([
            json!({"action": "patch", "target": "user", "old_text": "green ", "content": "black "}),
            json!({"target": "user", "operations": [
                {"action": "patch", "old_text": "tea", "new_text": "coffee"}, {"action": "add", "content": "Terse."}]}),
            json!({"action": "patch", "name": "blog", "content": skill("blog", "Rewritten")}),
            json!({"action": "", "name": "", "operations": [
                {"action": "patch", "name": "blog", "old_string": "Rewritten", "new_string": "Patched"},
                {"action": "create", "name": "more", "category": "c", "content": skill("more", "More")},
                {"action": "write_file", "name": "more", "file_path": "references/b.md", "file_content": "b\n"}]}),
        ]);
    } else {
        calls.extend([
            json!({"action": "replace", "target": "user", "old_text": "green", "content": "Likes water."}),
            json!({"target": "user", "operations": [
                {"action": "replace", "old_text": "water", "content": "Likes milk."}, {"action": "add", "content": "Terse."}]}),
        ]);
    }
    let changes = |diff: &str| diff.lines().filter(|line| line.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n");
    let pairs = shown_and_made(&json!(calls));
    assert_eq!((pairs.len(), pairs.iter().filter(|(_, made)| made.is_empty()).count()), (calls.len(), 1), "{pairs:?}");
    for ((shown, made), call) in pairs.iter().zip(&calls) {
        assert_eq!(changes(shown), changes(made), "{call}: {shown}");
        assert_eq!(shown.contains("no longer applies"), made.is_empty(), "{call}");
    }
}

#[test]
fn a_write_to_an_entry_that_has_changed_no_longer_applies() {
    let home = Home::new();
    let payload = json!({"action": "patch", "target": "user", "old_text": "tea", "content": "milk", "matched_entry": "Likes tea."});
    home.memory("USER.md", &["Hates tea."]).write("pending/memory/a.json", json!({"payload": payload}).to_string());
    assert_has(&home.ok("curator-ctl pending"), "no longer applies: the entry \"Likes tea.\" has changed or gone");
}
