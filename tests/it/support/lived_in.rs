//! A home with one of each file that people edit, and work for every job.

use serde_json::json;

use super::Home;

impl Home {
    /// Each file has some Chinese, and each setting changes what a round finds.
    pub fn lived_in() -> Self {
        let home = Self::new();
        home.write("config.yaml", "# 中文\ncurator:\n  stale_after_days: 20\n  prune_builtins: false\nmemory:\n  memory_char_limit: 80\n  user_char_limit: 30\n");
        home.write(
            "upkeep/config.yaml",
            "# 中文\ncurator:\n  enabled: true\n  archive_after_days: 60\nledger:\n  keep_last: 1\n",
        );
        home.idle_skill("media/old", 70).idle_skill("media/resting", 25).idle_skill("notes", 1);
        home.record("notes", json!({"note": "中文"}));
        home.write("skills/notes/SKILL.md", "---\nname: notes\ndescription: 中文 notes.\nmetadata:\n  hermes:\n    related_skills: [nowhere]\n---\n\n# Notes\n");
        home.memory("MEMORY.md", &["The balcony faces north.", "The car is lent out on Tuesdays.", "中文"]);
        home.memory("USER.md", &["Prefers short answers.", "中文"]);
        let job = json!({
            "id": "7be20c41d9aa", "name": "中文", "prompt": "Say hello", "deliver": "telegram:1", "enabled": true,
            "schedule": {"kind": "cron", "expr": "30 2 * * *"}, "next_run_at": home.ago(9),
        });
        home.write("cron/jobs.json", format!("{:#}", json!({"jobs": [job]})));
        for (head, days, content) in [("a1 edit notes", 200, "one"), ("a2 edit notes", 2, "two")] {
            let mut row = home.row(head, days, &[], &[("notes/SKILL.md", content)]);
            row["evidence"] = json!({"why": "中文"});
            home.log(row);
        }
        home
    }
}
