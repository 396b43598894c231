//! `memory-audit` and `memory-tidy`.

mod audit;
mod conflict;
mod limit;
mod near_misses;
mod notes;
mod oracle;
mod plan;
mod relief;
mod scope;
mod scores;
pub mod skill;
mod tidy;

use serde_json::Value;

use crate::support::Home;

const COVERED: &str = "Labels: send raw ZPL to the Zebra at 203 dpi, since a PDF prints blurry.";
const PARTLY: &str = "The depot in Leith shuts early on match days. Customs forms for parcels need HS code 490199 and the declared value.";
const STALE: &str = "Deleted 12 orphaned cover images.";
const HOSTS: &str = "Inventory DB: db.example.net:5433, dump in /var/backups/shop/.";
const IDS: &str = "Orders chat -1002244668800, price-watch cron 4ab81c09e7f2.";
const FULLER: &str = "Signed and inscribed copies go on our own site only and are never listed on the marketplaces.";
const REWORDED: &str = "Signed copies are not listed on marketplaces, only on our own site.";
const PLAIN: &str = "The marketplace pays out fortnightly and nets off refunds.";

const SKILL: &str = "skills/shop/parcel-labels/SKILL.md";

type Edit = fn(&Home) -> &Home;

/// A home with one skill, and these entries in `MEMORY.md`.
fn shop(entries: &[&str]) -> Home {
    let home = Home::new();
    let skill = "---\nname: parcel-labels\ndescription: Print labels.\n---\n\
        Send raw ZPL to the Zebra, at 203 dpi.\nA PDF is rescaled and prints blurry.\n";
    home.write(SKILL, skill).memory("MEMORY.md", entries);
    let customs = "# Abroad\n\nThe customs form of a parcel needs HS code 490199 and the declared value.\n";
    home.write("skills/shop/parcel-labels/references/customs.md", customs);
    home
}

fn open(home: &Home) -> Vec<String> {
    home.findings("memory-audit --all")
}

/// The first open finding of a rule.
#[track_caller]
fn finding(home: &Home, rule: &str) -> Value {
    let report = home.report("memory-audit --all");
    let found = report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {report:#}")).clone()
}

#[track_caller]
fn field(home: &Home, rule: &str, name: &str) -> String {
    finding(home, rule)[name].as_str().unwrap().to_owned()
}

fn entries(home: &Home, file: &str) -> Vec<String> {
    home.read(&format!("memories/{file}")).split("\n§\n").map(str::to_owned).collect()
}
