//! Generated homes, with text shaped like real skills: Zipf-distributed words, a topic for each
//! skill, Markdown structure, code, paths, numbers, and Chinese in one skill of five.

use std::io::Write;
use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::support::{Home, LEDGER};

const COMMON: &str = "the to a and of in is for with it that use on or file run be if not this you from by as when are \
    each user all then can first check set before after output only one new do data name will into path command error \
    list create should default add test server model tool script value need key token make read write update request \
    always never build system image page search result format example config install open start text line code time";

static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let syllables: Vec<_> =
        "con ter ra pro ment di ver lo sta re in al tion ex po mi ser ca den tri ol fy ing ed".split(' ').collect();
    let mut random = Rng::with_seed(1);
    let invented = (0..30_000).map(|_| (0..random.usize(2..5)).map(|_| *random.choice(&syllables).unwrap()).collect());
    COMMON.split_whitespace().map(str::to_owned).chain(invented).collect()
});

struct Author {
    random: Rng,
    topic: usize,
    chinese: bool,
}

impl Author {
    fn new(seed: usize) -> Self {
        let mut random = Rng::with_seed(seed as u64);
        Self { topic: random.usize(500..29_000), chinese: seed % 5 == 4, random }
    }

    fn word(&mut self) -> String {
        let rank = if self.random.usize(..8) == 0 {
            self.topic + self.random.usize(..40)
        } else {
            30_000_f64.powf(self.random.f64()) as usize - 1
        };
        match self.random.usize(..60) {
            0 => self.random.usize(..5000).to_string(),
            1 => format!("`~/{}/{}.json`", WORDS[self.topic], WORDS[rank]),
            2.. if self.chinese => [rank, rank / 7]
                .map(|index| char::from_u32(0x4e00 + (index as u32 * 37) % 3000).unwrap())
                .iter()
                .collect(),
            _ => WORDS[rank].clone(),
        }
    }

    fn sentence(&mut self, words: std::ops::Range<usize>) -> String {
        let words: Vec<_> = (0..self.random.usize(words)).map(|_| self.word()).collect();
        if self.chinese { words.concat() + "。" } else { words.join(" ") + "." }
    }

    fn markdown(&mut self, bytes: usize) -> String {
        let (mut text, bytes) = (String::new(), self.random.usize(bytes / 2..bytes * 3 / 2));
        while text.len() < bytes {
            text += &match self.random.usize(..10) {
                0 => format!("\n## {}\n\n", self.sentence(1..4)),
                1 => format!("```bash\ncurl https://example.com/{} --{} \"$API_KEY\"\n```\n", self.word(), self.word()),
                2 => format!("| {} | {} |\n", self.sentence(1..4), self.sentence(3..9)),
                3..=5 => format!("- {}\n", self.sentence(5..14)),
                _ => format!("{} {}\n\n", self.sentence(6..18), self.sentence(6..18)),
            };
        }
        text
    }
}

/// Each skill has about 12 KB of `SKILL.md`, `references` Markdown files of 6 KB, and a 2 KB script.
/// With `due`, every tenth is old enough to archive.
pub fn library(skills: usize, references: usize, due: bool) -> Home {
    let (home, mut usage, mut memory) = (Home::live(), Map::new(), Vec::new());
    for number in 0..skills {
        let (mut author, name) = (Author::new(number), format!("skill-{number}"));
        let (dir, description) =
            (format!("skills/category-{}/{name}", number % 20), author.sentence(4..12).replace('`', ""));
        let head = format!(
            "---\nname: {name}\ndescription: \"{description}\"\nversion: 1.0.0\nmetadata:\n  hermes:\n    tags: [a, b, c]\n---\n"
        );
        let body = author.markdown(12_000);
        memory.extend((number < 10).then(|| body.lines().filter(|line| line.len() > 90).take(1).collect::<String>()));
        memory.extend((number < 15).then(|| author.sentence(12..24)));
        home.write(&format!("{dir}/SKILL.md"), head + &body)
            .write(&format!("{dir}/scripts/run.py"), author.markdown(2_000));
        (0..references).for_each(|file| _ = home.write(&format!("{dir}/references/{file}.md"), author.markdown(6_000)));
        let last_used = home.ago(if due && number % 10 == 0 { 120 } else { 2 });
        usage.insert(name, json!({"created_by": "agent", "created_at": home.ago(200), "last_used_at": last_used, "use_count": 4, "state": "active"}));
    }
    let job = |number| json!({"id": format!("{number:012x}"), "name": "job", "prompt": "Go", "schedule": {"kind": "cron", "expr": "0 9 * * *"}, "deliver": "local", "next_run_at": home.ago(-1)});
    home.write("cron/jobs.json", json!({"jobs": (0..skills / 20).map(job).collect::<Vec<_>>()}).to_string());
    home.memory("MEMORY.md", &memory.iter().map(String::as_str).collect::<Vec<_>>())
        .memory("USER.md", &["Prefers short answers."]);
    home.write("skills/.usage.json", format!("{:#}", json!(usage))).write("config.yaml", "_config_version: 33\n");
    home
}

/// A ledger of `megabytes`, over a year, and 500 blobs for each megabyte.
pub fn ledger(megabytes: usize) -> Home {
    let (home, blobs) = (Home::live(), megabytes * 500);
    (0..blobs).for_each(|number| _ = home.blob(&number.to_string()));
    let (mut file, mut written) = (std::io::BufWriter::new(std::fs::File::create(home.path(LEDGER)).unwrap()), 0);
    for number in 0.. {
        let skill = format!("skill-{}", number % (megabytes * 3));
        let entry = |index: usize, content: usize| json!({"path": format!("/home/u/.hermes/skills/category/{skill}/{index}.md"), "sha256": hex::encode(Sha256::digest((content % blobs).to_string()))});
        let side = |version: usize| {
            (0..14).map(|index| entry(index, if index == 0 { number + version } else { index })).collect::<Vec<_>>()
        };
        let age = 365 - (365 * written / (megabytes * 1_000_000)) as i64;
        let row = json!({"id": format!("{number:012x}"), "ts": home.ago(age), "actor": "agent", "action": "patch", "skill": skill, "evidence": {}, "before": side(0), "after": side(1)});
        let line = format!("{row}\n");
        file.write_all(line.as_bytes()).unwrap();
        written += line.len();
        if written >= megabytes * 1_000_000 {
            break;
        }
    }
    home
}

/// A library of 200 skills, with a `state.db` of `megabytes` and as many `files` more: a quarter in one folder, and
/// the rest in folders of 50.
pub fn crowded(megabytes: usize, files: usize) -> Home {
    let home = library(200, 1, false);
    for number in 0..files {
        let folder =
            if number % 4 == 0 { "sessions".into() } else { format!("checkpoints/{}/{}", number / 5000, number / 67) };
        home.write(&format!("{folder}/{number}"), "x");
    }
    // Hermes makes the tables, and a session of 100 messages of 4 KB takes 0.4 MB.
    home.python(&format!(
        "import hermes_state, os, sqlite3, time\nhermes_state.SessionDB().close()\n\
         db = sqlite3.connect(os.environ['HERMES_HOME'] + '/state.db')\n\
         for (name,) in db.execute(\"select name from sqlite_master where type = 'trigger'\").fetchall(): db.execute('drop trigger ' + name)\n\
         count, now = int({megabytes} / 0.4), time.time()\n\
         for n in range(count):\n    \
             at = now - 90 * 86400 * (1 - n / count)\n    \
             db.execute('insert into sessions (id, source, started_at) values (?, ?, ?)', (str(n), 'cli', at))\n    \
             db.executemany('insert into messages (session_id, role, content, timestamp) values (?, ?, ?, ?)', [(str(n), role, 'x' * 3900, at) for role in ['user', 'assistant'] * 50])\n\
         db.commit()\ndb.close()"
    ));
    home
}

/// Adds what `cost-audit` reads to a [`crowded`] home: a year of a job that runs every `minutes`, with the sessions
/// of the last 30 days. Each has a prompt of 20 KB, which in Hermes 0.19 is stored in the session's own row.
pub fn add_frequent_job(home: &Home, minutes: usize) {
    let mut jobs = home.json("cron/jobs.json");
    jobs["jobs"][0]["schedule"] = json!({"kind": "interval", "minutes": minutes});
    let (id, database) = (jobs["jobs"][0]["id"].as_str().unwrap(), home.state_db());
    let (mut audit, prompt) = (String::new(), "x".repeat(20_000));
    database.connection.execute_batch("BEGIN").unwrap();
    for run in (1..365 * 1440 / minutes).rev() {
        let at = home.now - chrono::TimeDelta::minutes((run * minutes) as i64);
        let row = json!({"ts": at.to_rfc3339(), "job_id": id, "fire_id": format!("{run:032x}"), "prompt_tokens": 30_000, "completion_tokens": 20, "total_tokens": 30_020, "response_silent": true, "deliver_target": "local", "model": "some-model", "duration_ms": 2785, "error": null});
        audit += &format!("{row}\n");
        let days = (run * minutes) as f64 / 1440.0;
        if days < 30.0 {
            let session = database.cron_run(id, days);
            session
                .set("system_prompt", &prompt)
                .set("input_tokens", 30_000)
                .load("skill-1")
                .say("assistant", "[SILENT]");
        }
    }
    database.connection.execute_batch("COMMIT").unwrap();
    home.write("cron/usage_audit.jsonl", audit).write("cron/jobs.json", jobs.to_string());
}
