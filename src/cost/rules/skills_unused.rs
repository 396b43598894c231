//! Skills that every prompt lists and nobody has ever loaded.

use crate::base::error::Result;
use crate::base::time;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::index::{Index, View};
use crate::hermes::{library, state_db};
use crate::messages::{Message, count, msg};
use crate::skills::unused::{self, Unused};

pub static RULE: Rule = Rule {
    id: "cost-skills-unused",
    impact: Impact::Cost,
    title: "Skills that are never loaded",
    why: "Each is listed, and paid for, in every prompt.",
    explanation: "Neither the usage records nor `state.db` show a load of these skills, and one of the two goes back \
                  at least 30 days. None is new, pinned, or named by a job, a setting, the memory, the persona or a \
                  skill in use. The fix switches them off in `config.yaml`, and leaves their files as they are.",
    example: "40 of the skills that came with Hermes have not been loaded in 80 days.",
    fix: Some("take them out of the index"),
    ..Rule::USUAL
};

/// A smaller saving is only a note.
const WORTH_A_WARNING: usize = 500;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let cx = audit.cx.context();
    let home = cx.home;
    let long_ago = cx.now - time::days(cx.settings.cost.unused_days);
    let listed_then = state_db::prompt::last_before(&home.root, &audit.prompt.platform, long_ago)?;
    let listed_then = listed_then.map(|prompt| prompt.skills).unwrap_or_default();
    let view = View::default();
    let Some(unused) = Unused::find(cx, &view, |name| listed_then.contains(name))? else { return Ok(()) };
    let Unused { ref names, since, bytes } = unused;
    let message = msg!(
        "cost-skills-unused",
        "{$number} {$number ->\n[one] skill has not been loaded in {$days}, and adds\n\
         *[other] skills have not been loaded in {$days}, and add\n} {$size} to every prompt: {$names}",
        days = count::days((cx.now - since).num_days()),
        number = names.len(),
        size = amounts::kilobytes(bytes),
        names = Message::some_of(names, 3)
    );
    let tokens = audit.tokens_a_week(bytes, None);
    let mut finding = Finding::new(&RULE, library::FOLDER, message)
        .name(library::FOLDER)
        .path(library::FOLDER)
        .cause(unused::CAUSE, None)
        .amount(tokens.max(bytes as u64));
    finding.weekly_tokens = Some(tokens).filter(|tokens| *tokens > 0);
    finding = finding.data("skills", names).data("bytes", bytes).data("tokens_a_week", tokens);
    finding.presentation.listed_as = Some(names.join(", "));
    finding.fix = unused.fix(home);
    if finding.fix.is_none() {
        finding = finding.hint_command(home.hermes_command("skills config"));
    }
    if bytes < WORTH_A_WARNING && bytes * 10 < Index::build(home.library(), home, &view).bytes() {
        audit.outcome.findings.push(finding.clone().dormant());
        audit.outcome.findings.push(finding.identity("a few").severity(Severity::Info));
    } else {
        audit.raise_from(finding, bytes.max(WORTH_A_WARNING) as u64, WORTH_A_WARNING as u64);
    }
    Ok(())
}
