//! `hermes-upkeep demo`: a few of our own commands, typed on a sample home.

use clap::Parser;

use super::Args;
use crate::base::error::Result;
use crate::base::text;
use crate::deliver::console;
use crate::hermes::locate::Location;
use crate::job::{Exit, ROUND};
use crate::messages::{Lines, Message, msg};
use crate::run::flags::{Clock, Common, Format};

pub fn run(common: &Common) -> Result<Exit> {
    let home = Location::at(crate::demo::build(Clock::read()?.now)?);
    let common =
        Common { home: Some(home.root.clone()), format: common.format, lang: common.lang, ..Common::default() };
    let say = |lines: Lines| match common.format {
        Format::Text => Exit::printed(ROUND, console::out(&text::printable(&lines, console::language()))),
        Format::Json => Exit::Done,
    };
    let enter = |arguments: &str| {
        let line = format!("{ROUND} {arguments}");
        let typed = say(Message::text(format!("$ {}", home.command(&line))).into());
        let args = Args::parse_from(line.split(' '));
        typed.max(Args { common: common.clone(), ..args }.run())
    };
    let blank = || say(Message::text("").into());

    let mut end = Lines::from(msg!("demo-end", "The sample home is {$home}. Try:", home = home.root.display()));
    for command in ["hermes-upkeep status", "hermes-upkeep show 3", "hermes-upkeep ignore 1"] {
        end.push_indented(Message::text(home.command(command)));
    }
    let mut exits = vec![enter("run"), blank(), enter("run")];
    if !console::is_watched() {
        exits.push(say(msg!("demo-silent", "(There is nothing new, so it says nothing.)").into()));
    }
    // Scripts read two documents from the demo's JSON, both of them rounds.
    if common.format == Format::Text {
        exits.extend([blank(), enter("fix 2 3 -y"), blank(), enter("undo 2 -y"), blank(), say(end)]);
    }
    Ok(exits.into_iter().fold(Exit::Done, Exit::max))
}
