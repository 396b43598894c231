//! What the findings about one skill of a pass have in common.

use crate::base::text::operand;
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Rule};
use crate::job::JobContext;
use crate::messages::{Message, count, msg};
use crate::skills::curator::pass::Verdict;

impl Verdict<'_> {
    pub(super) fn finding(&self, cx: &JobContext<'_>, rule: &'static Rule, message: Message) -> Finding {
        let finding = Finding::new(rule, &self.skill.name, message).path(cx.home.relative(&self.skill.dir));
        finding.data("origin", self.origin).data("idle_days", self.activity.idle_days(cx.now))
    }

    pub(super) fn idle_days(&self, cx: &JobContext<'_>) -> Message {
        count::days(self.activity.idle_days(cx.now).unwrap_or(0))
    }

    /// To keep an idle skill in every prompt is the owner's choice, so `fix --all` does not make it.
    pub(super) fn pin_fix(&self, cx: &JobContext<'_>) -> Fix {
        let name = &self.skill.name;
        let summary = msg!("curator-fix-pin", "pin it, so that it is never archived");
        let argv = cx.home.argv(&["curator-ctl", "pin", "--", name]);
        Fix::new(FixKind::Choice, summary, Op::Pin { name: name.clone() }).argv(argv)
    }

    pub(super) fn pin_command(&self, cx: &JobContext<'_>) -> String {
        cx.home.command(&format!("curator-ctl pin {}", operand(&self.skill.name)))
    }
}
