//! `cost-spending` and `cost-side-task`.

use serde_json::{Value, json};

use super::open;
use crate::support::{Home, assert_has};

/// A chat on each of the last 28 days, at the price that `usd` gives for its age. A dollar buys a million tokens.
fn spending(usd: fn(u32) -> f64, is_priced: bool) -> Home {
    let home = Home::new();
    let database = home.state_db();
    for day in 0..28 {
        let session = database.session("telegram", f64::from(day) + 0.5);
        session.used("", (usd(day) * 1e6) as u32, if is_priced { usd(day) } else { 0.0 }, 0.01);
    }
    home
}

fn kinds(home: &Home) -> Vec<Value> {
    open(home, "cost-spending").iter().map(|finding| finding["data"]["kind"].clone()).collect()
}

#[test]
fn one_dear_conversation_is_named_once() {
    let mut home = spending(|day| if day == 2 { 145.0 } else { 0.4 }, true);
    assert_eq!(kinds(&home), ["conversation"]);
    let said = home.ok("cost-audit");
    assert_has(&said, "A telegram conversation begun on 2026-05-29 cost $145.00, where $0.40 is usual");
    assert_has(&said, "--resume telegram_2.5");
    home.pass_days(3);
    assert_eq!(home.ok("cost-audit"), "");
    assert_has(&spending(|day| if day == 2 { 145.0 } else { 0.4 }, false).ok("cost-audit"), "cost 145M tokens, where");
}

#[test]
fn a_dear_week_is_told_and_ordinary_ups_and_downs_are_not() {
    let home = spending(|day| if day < 7 { 4.0 } else { 1.0 }, true);
    assert_has(&home.ok("cost-audit"), "The last 7 days cost $28.00, where $7.00 is usual; $28.00 went on telegram");
    let ordinary: [fn(u32) -> f64; 5] = [
        |day| if day < 7 { 0.5 } else { 0.05 },
        |day| if day / 7 % 2 == 0 { 9.0 } else { 1.0 },
        |day| if day % 7 == 2 { 30.0 } else { 1.0 },
        |day| if day < 7 { 9.0 } else { f64::from(day == 9) },
        |day| if day == 2 { 4.0 } else { 0.1 },
    ];
    for (number, usd) in ordinary.into_iter().enumerate() {
        assert!(kinds(&spending(usd, true)).is_empty(), "{number}");
    }
}

#[test]
fn a_budget_is_optional_and_sees_a_chat_that_began_long_ago() {
    let home = Home::new();
    home.state_db().session("telegram", 70.0).used("", 100_000_000, 100.0, 70.0);
    assert!(kinds(&home).is_empty());
    assert_eq!(home.report("cost-audit")["metrics"]["weeks"][0]["tokens"], 10_000_000);
    assert!(kinds(home.write("upkeep/config.yaml", "cost: {weekly_usd: 12}")).is_empty());
    let said = home.write("upkeep/config.yaml", "cost: {weekly_usd: 7.5}").ok("cost-audit");
    assert_has(&said, "cost $10.00, over your budget of $7.50");
    assert_eq!(kinds(home.write("upkeep/config.yaml", "cost: {weekly_tokens: 9000000}")), ["budget"]);
    assert_has(&home.write("upkeep/config.yaml", "cost: {weekly_usd: -1}").fails("cost-audit"), "such as 12.50");
}

#[test]
fn the_review_is_shown_apart_and_can_be_made_rarer() {
    let with_review = |usd: f64| {
        let home = spending(|_| 1.0, true);
        home.state_db()
            .session("telegram", 0.5)
            .used("background_review", 9_000_000, usd, 0.01)
            .used("vision", 9, 0.01, 0.0);
        home
    };
    let modest = with_review(6.0);
    assert!(open(&modest, "cost-side-task").is_empty());
    let breakdown = modest.ok("cost-audit --all");
    assert_has(&breakdown, "telegram, $7.00");
    assert_has(&breakdown, "the background review, $6.00");
    let metrics = &modest.report("cost-audit")["metrics"];
    assert_eq!(metrics["side_tasks"]["background_review"]["tokens"], 9_000_000);
    assert_eq!(metrics["sources"]["telegram"]["tokens"], 16_000_009);

    let home = with_review(28.0);
    home.write("config.yaml", "memory:\n  nudge_interval: 0 # off\n");
    let finding = &open(&home, "cost-side-task")[0];
    assert_eq!(finding["message"], "In 7 days the background review cost $28.00, 80% of all that was spent");
    home.ok(&format!("hermes-upkeep fix --finding {} -y", finding["fingerprint"].as_str().unwrap()));
    assert_eq!(
        home.read("config.yaml"),
        "memory:\n  nudge_interval: 0 # off\nskills:\n  creation_nudge_interval: 30\n"
    );
    assert!(open(&home, "cost-side-task").is_empty());
}

#[test]
fn the_review_that_hermes_records_is_the_one_that_we_show() {
    let mut home = Home::live();
    home.now += chrono::TimeDelta::hours(1);
    home.python(
        "from hermes_state import SessionDB\ndb = SessionDB()\ndb.create_session('s', 'cli')\n\
         db.update_token_counts('s', input_tokens=100, model='m', api_call_count=1)\n\
         db.record_auxiliary_usage('s', 'background_review', model='m', input_tokens=900)\ndb.close()",
    );
    let metrics = &home.report("cost-audit")["metrics"];
    let tokens = json!([metrics["weeks"][0]["tokens"], metrics["side_tasks"]["background_review"]["tokens"]]);
    assert_eq!(tokens, json!([1000, 900]));
}
