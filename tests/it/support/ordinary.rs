//! An invented home in the proportions of real ones: 110 skills, nearly full memory, a few cron jobs, much to find.

use serde_json::{Value, json};

use super::Home;

const SUBJECTS: [&str; 11] =
    ["blog", "budget", "calendar", "garden", "invoice", "mail", "music", "photo", "recipe", "server", "travel"];
const TASKS: [&str; 10] =
    ["backup", "check", "cleanup", "export", "import", "plan", "report", "search", "sync", "tags"];

const MEMORY: [&str; 13] = [
    "Never delete a file or send a message on the user's behalf without asking first.",
    "NAS: 192.0.2.14, ssh port 2207, share /volume1/photos. The nightly rsync starts at 02:30 and writes its log to /var/log/nas-sync.log.",
    "NAS: the second disk was replaced on 2026-03-02. Scrubs run on the first Sunday, take about 9 hours, and slow every copy meanwhile.",
    "Blog: built with Astro in ~/sites/quiet-harbour. A future pubDate keeps a post hidden. Images go to WebP, 1600 pixels wide, under public/img.",
    "Blog: deploys go through `npm run deploy`, which needs the VPN. The preview is at https://preview.quiet-harbour.example and lags by 5 minutes.",
    "Invoices: numbered 2026-NNN in ~/work/invoices/ledger.csv. Fjordline AS pays in NOK within 45 days and wants order number 77120 on each.",
    "Invoices: VAT returns are due on the 10th of every second month. The export is made by ~/work/invoices/vat.py --period, as CSV with semicolons.",
    "Garden: the drip line is on the smart plug garden-2, 192.0.2.41. It runs 12 minutes at 06:00 from May to September, and is drained in October.",
    "Ferry: line 83 leaves Nesodden at 07:12 and 07:32 on weekdays. The timetable feed is https://ferry.example/v2/lines/83, refreshed hourly.",
    "打印机：192.0.2.30:631，驱动是 brlaser。双面打印要在 CUPS 里把 Duplex 设为 DuplexNoTumble，否则背面会倒过来。",
    "Music: the library is in /volume1/music, tagged by beets with ~/.config/beets/config.yaml. Compilations go under Various, FLAC only.",
    "Server: the VPS is harbour-1 at 198.51.100.7, Debian 13. Caddy's config is /etc/caddy/Caddyfile; reload it with `systemctl reload caddy`.",
    "Recipes: kept in Mealie at http://192.0.2.14:9925. The weekly plan is made on Saturdays, and its shopping list goes to the Groceries board.",
];

const USER: [&str; 4] = [
    "The user is Ingrid, a freelance translator in Oslo.",
    "Prefers short answers, with the command first and the explanation after.",
    "写中文时不要用感叹号。",
    "Time zone: Europe/Oslo. Do not write before 08:00.",
];

impl Home {
    pub fn ordinary() -> Self {
        let home = Self::new();
        home.write("config.yaml", "_config_version: 33\nmemory:\n  memory_char_limit: 1800\n");
        home.write(".env", "TELEGRAM_BOT_TOKEN=1\nTELEGRAM_HOME_CHANNEL=4242\n");
        let mut usage = json!({});
        for (number, (subject, task)) in SUBJECTS.iter().flat_map(|it| TASKS.map(|task| (it, task))).enumerate() {
            let name = format!("{subject}-{task}");
            home.write(&format!("skills/{subject}/{name}/SKILL.md"), skill_text(number, &name));
            // Most skills are not the curator's.
            let maker = if number % 4 == 0 { json!("agent") } else { Value::Null };
            usage[name] = json!({"created_by": maker, "created_at": home.ago(200), "use_count": 5, "state": "active"});
        }
        home.write("skills/.usage.json", format!("{usage:#}")).use_skills(&[]);
        home.idle_skill("media/gif-finder", 95).idle_skill("travel/visa-checklist", 47);
        home.memory("MEMORY.md", &MEMORY).memory("USER.md", &USER);
        home.write("scripts/sync-photos.sh", "rsync -a ~/Pictures/ nas:/volume1/photos/\n");
        home.cron_jobs(None);
        home
    }

    /// The agent has used each of the ordinary skills yesterday, but for `idle`.
    pub fn use_skills(&self, idle: &[&str]) -> &Self {
        let mut usage = self.usage();
        for (name, record) in usage.as_object_mut().unwrap() {
            if TASKS.iter().any(|task| name.ends_with(&format!("-{task}"))) && !idle.contains(&name.as_str()) {
                record["last_used_at"] = self.ago(1).into();
            }
        }
        self.write("skills/.usage.json", format!("{usage:#}"))
    }

    /// Two nightly jobs that ran last night. The photo sync ends in `error`, if one is given.
    pub fn cron_jobs(&self, error: Option<&str>) -> &Self {
        let job = |id: &str, name: &str, fields: Value| {
            let mut job = json!({
                "id": id, "name": name, "enabled": true, "state": "scheduled", "created_at": "2026-01-05T10:00:00+00:00",
                "schedule": {"kind": "cron", "expr": "30 2 * * *", "display": "30 2 * * *"},
                "last_run_at": self.ago(0), "next_run_at": self.ago(-1), "last_status": "ok",
            });
            job.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            job
        };
        let status = if error.is_some() { "error" } else { "ok" };
        let sync = json!({"script": "sync-photos.sh", "no_agent": true, "deliver": "local", "last_status": status, "last_error": error});
        let jobs = [
            job("7be20c41d9aa", "sync-photos", sync),
            job("31c09a7e55b2", "morning news", json!({"prompt": "Sum up the news", "deliver": "telegram:4242"})),
        ];
        self.write("cron/jobs.json", format!("{:#}", json!({"jobs": jobs})))
    }
}

/// Every skill has a fault or two of the small kinds that real ones have.
fn skill_text(number: usize, name: &str) -> String {
    let description = match number {
        7 | 58 => format!("Use when: the user asks for {name}."),
        _ if number % 5 < 3 => {
            format!("This skill should be used whenever the user asks about anything to do with {name}.")
        }
        _ => format!("Does the {name} task."),
    };
    let related = if number % 3 < 2 {
        format!("metadata:\n  hermes:\n    related_skills: [{name}-old]\n")
    } else {
        String::new()
    };
    let link = if number % 2 == 1 { format!("See [the details](references/{name}.md).\n") } else { String::new() };
    format!("---\nname: {name}\ndescription: {description}\n{related}---\n\n# {name}\n\nStep {number}.\n{link}")
}
