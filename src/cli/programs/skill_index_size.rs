use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::deliver::console;
use crate::hermes::Home;
use crate::hermes::index::{Index, Layout, View};
use crate::job::{Answer, Context, Exit};
use crate::report::seen::{Reader, State};
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};
use crate::skills::index_size::breakdown::{Breakdown, Style};
use crate::skills::index_size::{JOB, history};

const EXAMPLES: &str = "Examples:
  skill-index-size --breakdown
  skill-index-size --bytes --platform telegram";

/// Measure what the skill index costs in every prompt, and say when it grows
#[derive(clap::Parser)]
#[command(name = "skill-index-size", version, after_help = EXAMPLES)]
pub struct Args {
    /// Print only the size in bytes
    #[arg(long, group = "output", conflicts_with = "format")]
    bytes: bool,
    /// Print only the index, as the model sees it
    #[arg(long, group = "output", conflicts_with = "format")]
    render: bool,
    /// Show where the bytes go, and which unused skills to disable
    #[arg(long, group = "output", conflicts_with_all = ["check", "deliver"])]
    breakdown: bool,
    /// Chart the size over past runs
    #[arg(long, group = "output", conflicts_with_all = ["check", "deliver"])]
    history: bool,
    /// Also leave out the skills that are disabled for this messaging platform
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    /// Apply the skills' conditions, with these toolsets on
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    toolsets: Option<Vec<String>>,
    /// The layout to measure [default: that of the home's Hermes]
    #[arg(long, value_enum)]
    layout: Option<Layout>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        let view = View { layout: self.layout, platform: self.platform.clone(), toolsets: self.toolsets.clone() };
        if self.bytes || self.render {
            return self.print_bare(&view).unwrap_or_else(|error| Exit::failure(JOB.name, &error));
        }
        if self.breakdown || self.history {
            return by_hand::show(JOB.name, &self.common, |cx| self.explain(cx, &view));
        }
        jobs::job(&JOB, &self.common, &self.reporting, |settings| settings.index.view = view.clone())
    }

    fn explain(&self, Context { home, settings, now }: Context<'_>, view: &View) -> Result<Answer> {
        home.library().unreadable().for_each(|error| console::error(JOB.name, error));
        home.config()?;
        let index = Index::build(home.library(), home, view);
        if self.history {
            let memos = Reader::ALL.map(|reader| State::load(&home.root, JOB.name, reader).reported.memo);
            let points = history::points(&memos, home, view, &index, now);
            return Ok(Answer::new(history::chart(&points), BTreeMap::from([("history", &points)])));
        }
        let breakdown = Breakdown::of(home, settings, now, view, &index)?;
        let style = Style { bars: console::is_watched(), unfolded: self.reporting.all };
        Ok(Answer::new(breakdown.text(home, style), breakdown.json()))
    }

    /// For a pipeline: nothing but the number or the block on stdout, and no state.
    fn print_bare(&self, view: &View) -> Result<Exit> {
        let mut printed = Vec::new();
        for location in self.common.locations()? {
            location.check()?;
            let mut home = Home::new(location);
            home.drop_bodies();
            // Only `hermes_version` matters here, so a slip in another setting does not stop the answer.
            if let Err(error) = crate::run::read_settings(&mut home, &self.common) {
                console::error(JOB.name, &error);
            }
            for error in home.config().err().iter().chain(home.library().unreadable()) {
                console::error(JOB.name, error);
            }
            let index = Index::build(home.library(), &home, view);
            printed.push(if self.bytes { index.bytes().to_string() } else { index.text });
        }
        // The block ends without a line end, so that `--render | wc -c` agrees with `--bytes`.
        let end = if self.bytes || console::is_watched() { "\n" } else { "" };
        Ok(Exit::printed(JOB.name, console::out_raw((printed.join("\n") + end).as_bytes())))
    }
}
