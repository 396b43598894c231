//! The thresholds of `cost-audit`.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cost {
    /// 0 is no limit.
    pub prompt_bytes: u64,
    /// How many days of records show that something is never used.
    pub unused_days: u64,
    /// A week.
    pub skill_tokens: u64,
    /// A week.
    pub job_tokens: u64,
    /// The budget for seven days. 0 is none.
    pub weekly_usd: f64,
    /// Likewise, for models without a price.
    pub weekly_tokens: u64,
}

impl Default for Cost {
    fn default() -> Self {
        Self {
            prompt_bytes: 100_000,
            unused_days: 30,
            skill_tokens: 100_000,
            job_tokens: 500_000,
            weekly_usd: 0.0,
            weekly_tokens: 0,
        }
    }
}
