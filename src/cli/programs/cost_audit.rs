use serde_json::Value;

use crate::cost::{JOB, breakdown};
use crate::job::{Answer, Exit};
use crate::run::flags::{Common, Format, Reporting};
use crate::run::{by_hand, jobs};

/// Set what the home costs in tokens against what is used; --all shows where they go
#[derive(clap::Parser)]
#[command(name = "cost-audit", version)]
#[command(after_help = "Examples:\n  cost-audit --all\n  cost-audit --all --format json")]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        let is_by_hand = self.reporting.deliver.is_none() && !self.reporting.scheduled;
        // In JSON the same figures are the report's `metrics`.
        if self.reporting.all && is_by_hand && self.common.format == Format::Text {
            let shown = by_hand::show(JOB.name, &self.common, |cx| Ok(Answer::new(breakdown::of(cx), Value::Null)));
            if shown != Exit::Done && !self.common.all_profiles {
                return shown;
            }
        }
        jobs::job(&JOB, &self.common, &self.reporting, |_| {})
    }
}
