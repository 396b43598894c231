//! Twelve weeks of a busy home, as its owner reads them in a chat.

use serde_json::json;

use super::{assert_fits, items, number_of};
use crate::support::{Home, assert_has};

const ROUND: &str = "hermes-upkeep run --deliver hermes";
const LONG_SKILL: &str = "skills/work/subtitles/SKILL.md";
const OWN_SKILL: &str = "skills/work/quotes/SKILL.md";

struct Weeks {
    home: Home,
    week: u32,
    transcript: String,
}

fn skill(name: &str, sections: usize, lines: usize) -> String {
    let mut text = format!("---\nname: {name}\ndescription: Prepare {name} for a client.\n---\n\n# {name}\n");
    for section in 1..=sections {
        text += &format!("\n## Client {section}\n\n");
        for line in 1..=lines {
            text += &format!(
                "- Check item {section}.{line} of the {name} against the client's style sheet, and note what differs.\n"
            );
        }
    }
    text
}

impl Weeks {
    fn begin(language: &str) -> Self {
        let home = Home::ordinary();
        home.write("upkeep/config.yaml", format!("language: {language}\n"));
        let ours = concat!(env!("CARGO_MANIFEST_DIR"), "/contrib/skill/hermes-upkeep/SKILL.md");
        home.write("skills/hermes-upkeep/SKILL.md", std::fs::read(ours).unwrap());
        home.write(LONG_SKILL, skill("subtitles", 20, 35)).write(OWN_SKILL, skill("quotes", 4, 15));
        // The story starts three weeks on, with a history of chats.
        let mut weeks = Self { home, week: 0, transcript: String::new() };
        (0..3).for_each(|_| weeks.work());
        weeks
    }

    /// A week passes, with a chat on each day.
    fn work(&mut self) {
        self.week += 1;
        self.home.pass_days(7);
        let database = self.home.state_db();
        for day in (0..7).rev() {
            let chat = database.session("telegram", f64::from(day) + 0.5 + f64::from(self.week) / 1000.0);
            chat.set("input_tokens", 330_000).set("estimated_cost_usd", 0.6).set("api_call_count", 10);
            (0..10).for_each(|_| _ = chat.say("user", "Hello").say("assistant", "Hello"));
            (0..4).for_each(|_| _ = chat.load("subtitles"));
            chat.load("quotes");
            for tool in ["cronjob", "delegate_task", "session_search", "execute_code", "clarify", "todo"] {
                chat.call(tool, "{}");
            }
        }
        self.home.use_skills(&[]).cron_jobs(None);
        self.home.write("cron/ticker_heartbeat", self.home.now.timestamp().to_string());
    }

    /// Monday's round, after a week in which `what` happened.
    fn monday(&mut self, what: &str) -> String {
        let briefing = self.home.ok(ROUND);
        assert_fits(&briefing);
        assert_eq!(self.home.ok(ROUND), "");
        let shown = if briefing.is_empty() { "(no message)\n" } else { &briefing };
        self.transcript += &format!("\n===== {}: {what}\n{shown}", self.home.now.date_naive());
        briefing
    }

    fn reply(&mut self, words: &str) -> String {
        let output = self.home.run(&format!("hermes-upkeep reply {words}"));
        let text = output.stdout + &output.stderr;
        self.transcript += &format!("\n> {words}\n{text}");
        text
    }

    fn edit(&self, path: &str, edit: impl Fn(String) -> String) {
        self.home.write(path, edit(self.home.read(path)));
    }

    fn set_in_jobs(&self, fields: &[(&str, serde_json::Value)]) {
        let mut jobs = self.home.json("cron/jobs.json");
        for job in jobs["jobs"].as_array_mut().unwrap() {
            fields.iter().for_each(|(key, value)| job[key] = value.clone());
        }
        self.home.write("cron/jobs.json", jobs.to_string());
    }
}

impl Drop for Weeks {
    /// Shows how far the story got.
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.transcript);
        }
    }
}

fn first_month(weeks: &mut Weeks) -> u32 {
    weeks.work();
    let first = weeks.monday("the first round");
    let memory = number_of(&first, "MEMORY.md");
    let frontmatter = number_of(&first, "blog-search");
    weeks.reply(&format!("show {frontmatter}"));
    weeks.reply(&format!("fix {memory} {frontmatter}"));
    weeks.reply(&format!("fix {}", number_of(&first, "subtitles")));

    weeks.work();
    weeks.edit("memories/USER.md", |text| text + "\n§\nDrinks tea, never coffee.");
    weeks.monday("the agent learns something");
    assert!(!weeks.home.has("skills/media/gif-finder"));
    weeks.reply("undo 3");
    assert!(weeks.home.has("skills/media/gif-finder"));
    weeks.reply("fix all");
    weeks.reply(&format!("ignore {}", number_of(&first, "references/")));

    weeks.work();
    weeks.monday("an idle skill's day comes near");
    weeks.reply("keep visa-checklist");

    weeks.work();
    assert_eq!(weeks.monday("nothing happens"), "");
    memory
}

fn second_month(weeks: &mut Weeks, settled: u32) {
    let error = Some("rsync: connection refused");
    weeks.work();
    weeks.edit("memories/USER.md", |text| text.replace("\n§\n写中文时不要用感叹号。", ""));
    weeks.home.idle_skill("travel/ferry-times", 0).cron_jobs(error);
    let failing = number_of(&weeks.monday("a job fails, and the agent forgets and makes things"), "sync-photos");
    weeks.reply("news");
    weeks.reply(&format!("snooze {failing} 14 days"));

    weeks.work();
    weeks.home.cron_jobs(error);
    assert_eq!(items(&weeks.monday("the job still fails")), []);
    assert!(!weeks.reply(&format!("fix {settled}")).contains("MEMORY.md#"));

    weeks.work();
    weeks.home.cron_jobs(error);
    assert_eq!(number_of(&weeks.monday("the snooze ends"), "sync-photos"), failing);

    weeks.work();
    assert_eq!(weeks.monday("the job works again"), "");
    weeks.reply("status");
}

fn third_month(weeks: &mut Weeks) {
    weeks.work();
    let whole = weeks.home.read(OWN_SKILL);
    let cut = skill("quotes", 1, 2);
    let mut row =
        weeks.home.row("c1 patch quotes", 3, &[("work/quotes/SKILL.md", &whole)], &[("work/quotes/SKILL.md", &cut)]);
    row["actor"] = "curator".into();
    weeks.home.write(OWN_SKILL, cut).log(row).cron_jobs(Some("rsync: disk quota exceeded"));
    let briefing = weeks.monday("a skill is cut short, and a job fails");
    let (number, first) = items(&briefing)[0];
    assert_has(first, "quotes");
    weeks.reply(&format!("fix {number}"));
    assert_eq!(weeks.home.read(OWN_SKILL), whole);

    weeks.work();
    let database = weeks.home.state_db();
    database.session("telegram", 2.25).set("input_tokens", 61_000_000).set("estimated_cost_usd", 97.0);
    drop(database);
    weeks.set_in_jobs(&[("no_agent", json!(false)), ("prompt", json!("Report")), ("deliver", json!("telegram"))]);
    weeks.set_in_jobs(&[("last_status", json!("error")), ("last_error", json!("HTTP 402: out of credit"))]);
    weeks.monday("one chat uses up the credit");

    weeks.work();
    let habits: String = (1..=14)
        .map(|n| format!("\n§\nFor client {n}, always ask before quoting a rush fee, and copy in their editor."))
        .collect();
    weeks.edit("memories/USER.md", |text| text + &habits);
    weeks.edit(OWN_SKILL, |text| text + "\nSee [the rates](references/rates.md).\n");
    weeks.monday("the agent learns much, and links to a page that it never wrote");
    weeks.reply("fix all");

    weeks.work();
    weeks.home.write("cron/ticker_heartbeat", (weeks.home.now.timestamp() - 5 * 86_400).to_string());
    weeks.set_in_jobs(&[("last_run_at", json!(weeks.home.ago(5))), ("next_run_at", json!(weeks.home.ago(4)))]);
    weeks.monday("the gateway did not start after a reboot");
    weeks.reply("status all");
}

fn live(language: &str) -> String {
    let mut weeks = Weeks::begin(language);
    let settled = first_month(&mut weeks);
    second_month(&mut weeks, settled);
    third_month(&mut weeks);
    assert!(weeks.home.has("skills/travel/visa-checklist"));
    weeks.home.tilde(&weeks.transcript)
}

#[test]
fn twelve_weeks_in_english() {
    insta::assert_snapshot!(live("en"));
}

#[test]
fn twelve_weeks_in_chinese() {
    insta::assert_snapshot!(live("zh"));
}
