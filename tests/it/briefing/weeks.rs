//! Eight weeks of an ordinary home, as its owner reads them.

use super::{assert_fits, number_of};
use crate::support::Home;

struct Weeks {
    home: Home,
    transcript: String,
}

impl Weeks {
    fn begin(language: &str) -> Self {
        let home = Home::ordinary();
        home.write("upkeep/config.yaml", format!("language: {language}\n"));
        let skill = concat!(env!("CARGO_MANIFEST_DIR"), "/contrib/skill/hermes-upkeep/SKILL.md");
        home.write("skills/hermes-upkeep/SKILL.md", std::fs::read(skill).unwrap());
        Self { home, transcript: String::new() }
    }

    /// Monday's round, after a week in which the agent did `what`. The photo sync ends in `error`.
    fn monday(&mut self, what: &str, error: Option<&str>) -> String {
        self.home.use_skills(&[]).cron_jobs(error);
        let round = "hermes-upkeep run --deliver hermes";
        let briefing = self.home.ok(round);
        assert_fits(&briefing);
        assert_eq!(self.home.ok(round), "");
        let shown = if briefing.is_empty() { "(no message)\n" } else { &briefing };
        self.transcript += &format!("\n===== {}: {what}\n{shown}", self.home.now.date_naive());
        briefing
    }

    /// The owner replies, and the agent runs the command.
    fn reply(&mut self, command: &str) -> String {
        let output = crate::support::run(self.home.command(command).env("HERMES_SESSION_PLATFORM", "telegram"));
        let text = output.stdout + &output.stderr;
        self.transcript += &format!("\n$ {command}\n{text}");
        text
    }

    fn edit_memory(&self, file: &str, edit: impl Fn(String) -> String) {
        let path = format!("memories/{file}");
        self.home.write(&path, edit(self.home.read(&path)));
    }
}

fn live(language: &str) -> String {
    let mut weeks = Weeks::begin(language);
    let first = weeks.monday("the first round", None);
    let (memory, frontmatter) = (number_of(&first, "MEMORY.md"), number_of(&first, "blog-search"));
    weeks.reply(&format!("hermes-upkeep show {frontmatter}"));
    weeks.reply(&format!("hermes-upkeep fix {memory} {frontmatter} -y"));

    weeks.home.pass_days(7);
    weeks.edit_memory("USER.md", |text| text + "\n§\nDrinks tea, never coffee.");
    weeks.monday("the agent learns something", None);
    assert!(!weeks.home.has("skills/media/gif-finder"));
    weeks.reply("hermes-upkeep undo -y");
    assert!(weeks.home.has("skills/media/gif-finder"));
    weeks.reply("hermes-upkeep fix --all -y");
    weeks.reply("hermes-upkeep ignore --all -y");

    weeks.home.pass_days(7);
    assert_eq!(weeks.monday("nothing happens", None), "");

    weeks.home.pass_days(7);
    weeks.edit_memory("USER.md", |text| text.replace("\n§\n写中文时不要用感叹号。", ""));
    weeks.home.idle_skill("travel/ferry-times", 0);
    let error = Some("rsync: connection refused");
    let failing = number_of(&weeks.monday("a job fails, and the agent forgets and makes things", error), "sync-photos");
    weeks.reply("hermes-upkeep news");
    weeks.reply(&format!("hermes-upkeep snooze {failing} --days 14 -y"));

    weeks.home.pass_days(7);
    weeks.monday("the job still fails", error);
    weeks.reply(&format!("hermes-upkeep fix {memory} -y"));

    weeks.home.pass_days(7);
    assert_eq!(number_of(&weeks.monday("the snooze ends", error), "sync-photos"), failing);

    weeks.home.pass_days(7);
    weeks.monday("the job works again", None);
    weeks.reply("curator-ctl pin visa-checklist");

    weeks.home.pass_days(7);
    assert_eq!(weeks.monday("nothing happens", None), "");
    weeks.reply("hermes-upkeep status");
    assert!(weeks.home.has("skills/travel/visa-checklist"));
    weeks.home.tilde(&weeks.transcript)
}

#[test]
fn eight_weeks_in_english() {
    insta::assert_snapshot!(live("en"));
}

#[test]
fn eight_weeks_in_chinese() {
    insta::assert_snapshot!(live("zh"));
}
