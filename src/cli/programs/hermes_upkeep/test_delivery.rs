use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::sanitize;
use crate::deliver::account::Account;
use crate::deliver::email;
use crate::deliver::email_message::EmailMessage;
use crate::job::{Answer, Context, Exit, ROUND};
use crate::messages::{Lines, Message, msg};
use crate::report::list::Page;
use crate::run::by_hand;
use crate::run::flags::Common;
use crate::schedule::{destination, hermes};
use crate::settings::Route;

/// Send a test message the way that reports go, and say what happened
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hermes-upkeep test-delivery --deliver email")]
pub struct Args {
    /// The route to try [default: the one that is configured or scheduled]
    #[arg(long, value_enum, value_name = "ROUTE", hide_possible_values = true)]
    deliver: Option<Route>,
}

#[derive(Serialize)]
struct Sent {
    dry_run: bool,
    route: Route,
    to: String,
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        by_hand::show(ROUND, common, |cx| self.answer(cx, common.dry_run))
    }

    fn answer(&self, cx: Context<'_>, dry_run: bool) -> Result<Answer> {
        let route = self.deliver.unwrap_or_else(|| destination::usual_route(cx));
        let mut text = Lines::default();
        let to = match route {
            Route::Stdout => {
                text.push_block(page(cx).plain());
                text.push(msg!(
                    "test-by-stdout",
                    "The route is stdout: under cron it reaches you only by cron's own mail."
                ));
                "stdout".to_owned()
            }
            Route::Email => by_email(cx, dry_run, &mut text)?,
            Route::Hermes => by_hermes(cx, dry_run, &mut text)?,
        };
        Ok(Answer::new(text, Sent { dry_run, route, to }))
    }
}

pub fn page(Context { home, settings, .. }: Context<'_>) -> Page {
    let headline = msg!("test-headline", "hermes-upkeep: test message");
    let footer = msg!("test-footer", "Reports on {$home} will arrive this way.", home = home.root.display());
    Page {
        headline: headline.render_in(settings.language),
        sections: Vec::new(),
        footer: vec![sanitize(&footer.render_in(settings.language))],
    }
}

/// Gives the recipients.
pub fn by_email(cx: Context<'_>, dry_run: bool, text: &mut Lines) -> Result<String> {
    let account = Account::of(&cx.settings.delivery.email, cx.home)?;
    let to = &account.recipients();
    let carrier = account.carrier();
    if dry_run {
        text.push(msg!("test-would-mail", "A real run would send a test message to {$to} by {$carrier}.", to, carrier));
    } else {
        let subject = msg!("test-subject", "[hermes-upkeep] Test message").render_in(cx.settings.language);
        email::send(&account, &EmailMessage::new(&subject, &[page(cx)]))?;
        text.push(msg!("test-mailed", "Sent a test message to {$to} by {$carrier}.", to, carrier));
    }
    Ok(to.clone())
}

/// Gives the targets.
fn by_hermes(cx: Context<'_>, dry_run: bool, text: &mut Lines) -> Result<String> {
    let targets = destination::hermes_targets(cx.home)?;
    let to = &targets.join(", ");
    if dry_run {
        text.push(msg!("test-would-send", "A real run would send a test message to {$to} through Hermes.", to));
    } else {
        for target in &targets {
            hermes::send(cx.home, target, &page(cx).plain())?;
        }
        text.push(sent_through_hermes(to));
    }
    Ok(to.clone())
}

pub fn sent_through_hermes(to: &str) -> Message {
    msg!("test-sent", "Sent a test message to {$to} through Hermes.", to)
}
