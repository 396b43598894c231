//! The languages, and their translations.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    #[value(name = "en")]
    English,
    /// Simplified Chinese
    #[serde(rename = "zh")]
    #[value(name = "zh")]
    Chinese,
}

/// A file for each subject.
pub(super) const CHINESE: &[&str] = &[
    include_str!("zh/common.ftl"),
    include_str!("zh/home.ftl"),
    include_str!("zh/change.ftl"),
    include_str!("zh/fix.ftl"),
    include_str!("zh/undo.ftl"),
    include_str!("zh/disk.ftl"),
    include_str!("zh/curator.ftl"),
    include_str!("zh/commands.ftl"),
    include_str!("zh/ledger.ftl"),
    include_str!("zh/lint.ftl"),
    include_str!("zh/skills.ftl"),
    include_str!("zh/index.ftl"),
    include_str!("zh/memory.ftl"),
    include_str!("zh/history.ftl"),
    include_str!("zh/cron.ftl"),
    include_str!("zh/stray.ftl"),
    include_str!("zh/cost.ftl"),
    include_str!("zh/settings.ftl"),
    include_str!("zh/schedule.ftl"),
    include_str!("zh/reply.ftl"),
    include_str!("zh/report.ftl"),
    include_str!("zh/briefing.ftl"),
];
