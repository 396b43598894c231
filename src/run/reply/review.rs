//! A review is work for the owner's agent, which can read what we cannot. It is given the steps to take, and then the
//! material. The steps are in English whatever the owner's language, since only a model reads them.

use crate::base::error::{Error, Result};
use crate::base::{chat, text};
use crate::deliver::console;
use crate::finding::Review;
use crate::hermes::locate::Location;
use crate::hermes::{Home, file_access};
use crate::job::{Answer, Context, Exit, ROUND};
use crate::memory::audit::Audit;
use crate::messages::msg;
use crate::run::answers::{Scope, show};
use crate::run::by_hand::Command;
use crate::run::flags::{Common, Format};
use crate::{schedule, tidy};

/// How full "clean up memory" aims to leave a file, in percent.
const MEMORY_TARGET: usize = 60;

/// `review N`: the items' evidence, and the review that each needs in each profile that has it.
pub fn of_items(command: Command<'_>, numbers: &[String]) -> Result<Exit> {
    let survey = Scope::of(command, true)?.survey()?;
    let items = match survey.chosen(numbers) {
        Ok(items) => items,
        Err(exit) => return Ok(exit),
    };
    let mut exit = Exit::Done;
    if items.iter().any(|item| item.review().is_none()) {
        exit = print_steps(include_str!("other.md"));
    }
    exit = exit.max(show::run(command, numbers, false)?);
    for home in &survey.scope.homes {
        for review in [Review::Memory, Review::Skills] {
            if items.iter().any(|item| item.review() == Some(review) && item.in_home(home).is_some()) {
                exit = exit.max(clean_up(command, review, home)?);
            }
        }
    }
    Ok(exit)
}

/// "clean up memory" or "clean up skills".
pub fn clean_up(command: Command<'_>, review: Review, home: &Location) -> Result<Exit> {
    let (tool, steps) = match review {
        Review::Memory => (tidy::TOOL, include_str!("memory.md")),
        Review::Skills => (tidy::skills::TOOL, include_str!("skills.md")),
    };
    // The agent's terminal may have neither our folder on its `PATH`, nor this profile as its home.
    let mut words = schedule::own_command(command.common.config.as_deref())?;
    words.insert(1, tool.to_owned());
    words.extend(["--home".to_owned(), home.root.to_string_lossy().into_owned()]);
    let words: Vec<_> = words.iter().map(|word| text::quote(word)).collect();
    let exit = print_steps(&steps.replace("TIDY", &words.join(" ")));

    let common = &Common { format: Format::Json, ..command.common.clone() };
    let now = command.clock.now;
    let printed = Command { tool, common, ..command }
        .each_home(vec![home.clone()], |home, settings| material(Context { home, settings, now }, review));
    Ok(exit.max(printed))
}

fn material(cx: Context<'_>, review: Review) -> Result<Answer> {
    match review {
        Review::Memory => tidy::target::show(cx, &Audit::of_both_files(cx.home, cx.settings)?, MEMORY_TARGET, None),
        Review::Skills => tidy::skills::show(cx, &[]),
    }
}

fn print_steps(steps: &str) -> Exit {
    Exit::printed(ROUND, console::out(&format!("\nSteps for the agent:\n{steps}\n")))
}

/// The plugin's answer to a review, since what it prints goes to the owner and not to the agent.
pub fn pass_to_agent(home: &Home, words: &str) -> Result<Exit> {
    let words = text::excerpt(words, 60);
    if let Some(backend) = file_access::remote_backend(home) {
        let fault = msg!(
            "review-remote",
            "a review needs your agent, and its terminal runs on {$backend}, where it cannot reach this home",
            backend
        );
        let hint =
            msg!("review-remote-hint", "in a terminal on this machine, run `hermes-upkeep reply {$words}`", words);
        return Err(Error::new(fault).hint(hint));
    }
    let slash = chat::SLASH_COMMAND.trim();
    if !schedule::skill::is_installed(home) {
        let fault = msg!("review-no-skill", "a review needs your agent, which cannot use the hermes-upkeep skill here");
        return Err(Error::new(fault).hint_command(home.command("hermes-upkeep schedule hermes --install --skill")));
    }
    let advice =
        msg!("review-ask-agent", "Your agent does this one. Send \"{$words}\" without {$slash}.", words, slash);
    Ok(Exit::printed(ROUND, console::say(&advice.into())))
}
