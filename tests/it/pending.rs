//! `curator-ctl pending`, on writes that Hermes staged.

use crate::support::{Home, assert_has};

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
