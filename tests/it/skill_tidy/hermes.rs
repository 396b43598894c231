//! The real Hermes, with a scripted model, cleans up skills and then works with the result.

use super::*;
use crate::memory::skill::tool_results;
use crate::shipped_skill::command_for;
use crate::support::{MOCK_MODEL_CONFIG, assert_has, bin_dir, hermes_venv, run};

#[test]
fn hermes_follows_the_review_and_then_loads_and_patches_the_result() {
    let home = Home::live();
    skill(&home, "work/books", &format!("{}\n## 旧账\n\n{}", long_body(), steps(1000, "old")));
    skill(&home, "work/vat", "File by the 10th.\n");
    home.write("skills/hermes-upkeep/SKILL.md", include_str!("../../../contrib/skill/hermes-upkeep/SKILL.md"));
    home.write("config.yaml", MOCK_MODEL_CONFIG).link("../.local/bin/hermes-upkeep", bin_dir().join("hermes-upkeep"));
    let file = home.user.join("plan.json");
    let review = home.ok("hermes-upkeep reply clean up skills");
    let tidy = |end: &str| {
        let command = review.split('`').find(|span| span.ends_with(end)).unwrap();
        json!(["terminal", {"command": command.replace("FILE", file.to_str().unwrap())}])
    };
    let plan = json!({"schema": 1, "steps": [
        {"op": "split", "skill": "books"},
        {"op": "merge", "skills": ["vat"], "into": "books"},
        {"op": "describe", "skill": "books", "text": "Books and VAT."},
    ]});
    let replies = json!([
        ["terminal", {"command": command_for(&home, "清理技能")}],
        ["write_file", {"path": file, "content": plan.to_string()}],
        tidy("--plan FILE"),
        tidy("--plan FILE --apply"),
        ["skill_view", {"name": "books"}],
        ["skill_view", {"name": "books", "file_path": "references/旧账.md"}],
        ["skill_view", {"name": "books", "file_path": "references/vat.md"}],
        "Done.",
    ]);
    home.hermes_with_model("chat -Q -q 清理技能", &replies).ok();
    let results = tool_results(&home);
    for (number, part) in [
        (0, "Bank 11"),
        (2, "Nothing was changed"),
        (3, "undo 1"),
        (4, "references/vat.md"),
        (5, "Check old 0"),
        (6, "File by the 10th"),
    ] {
        assert_has(&results[number], part);
    }
    // A current `chat -q` has no tool for this.
    home.python(
        "from tools.skill_manager_tool import skill_manage\n\
         for file, old in (None, 'Ask before sending.'), ('references/旧账.md', 'Check old 999'):\n \
         skill_manage(action='patch', name='books', file_path=file, old_string=old, new_string='Patched.')",
    );
    assert_has(&home.read(BOOKS), "Patched.");
    assert_has(&home.read("skills/work/books/references/旧账.md"), "Patched.");
    let index = home.hermes_index("");
    assert!(index.contains("books: Books and VAT.") && !index.contains("- vat"), "{index}");
}

#[test]
fn a_job_loads_the_skill_that_stays_until_the_merge_is_undone() {
    let home = Home::live();
    home.skill("work/books").skill("work/vat").skill("work/pay");
    home.hermes("cron create 'every 60m' File --skill vat --skill pay").ok();
    let path = format!("{}:{}:/usr/bin:/bin", hermes_venv().join("bin").display(), bin_dir().display());
    let upkeep =
        |words: &str| run(home.offline(bin_dir().join("hermes-upkeep")).args(words.split(' ')).env("PATH", &path)).ok();
    upkeep("skill-tidy merge vat pay --into books --apply");
    assert_eq!(home.json("cron/jobs.json")["jobs"][0]["skills"], json!(["books"]));
    upkeep("undo -y");
    assert_eq!(home.json("cron/jobs.json")["jobs"][0]["skills"], json!(["vat", "pay"]));
}
