//! The rules of `skill-lint`. Each file has a rule, its check and its fix.

pub mod archives;
mod conditions;
mod config_key_repeated;
mod context_files;
mod description;
mod frontmatter;
mod frontmatter_length;
mod frozen;
mod hidden_characters;
mod hub_modified;
mod injection;
pub mod links;
mod misnamed;
mod name;
pub mod name_duplicate;
mod nested;
mod outside_trusted;
pub mod overlap;
mod prerequisites;
mod related;
mod secret;
mod sections;
mod set_aside;
mod settings;
mod slash_command;
mod spec_portability;
mod too_large;
pub mod topics;
mod usage_ghost;

use super::context::Steps;
use crate::finding::{Check, Rule, rules_of};

/// In the order in which a report shows them.
pub const CHECKS: &[Check<Steps>] = &[
    secret::CHECK,
    injection::CHECK,
    hidden_characters::CHECK,
    hub_modified::CHECK,
    outside_trusted::CHECK,
    context_files::CHECK_DROPPED,
    context_files::CHECK_CUT,
    misnamed::CHECK,
    name_duplicate::CHECK,
    nested::CHECK,
    frontmatter::CHECK_INVALID,
    frontmatter::CHECK_MISSING,
    config_key_repeated::CHECK,
    settings::CHECK,
    conditions::CHECK,
    prerequisites::CHECK_VARIABLES,
    prerequisites::CHECK_COMMANDS,
    description::CHECK_MISSING,
    name::CHECK_INVALID,
    slash_command::CHECK,
    frontmatter_length::CHECK,
    frozen::CHECK,
    too_large::CHECK,
    links::CHECK,
    set_aside::CHECK,
    overlap::CHECK,
    topics::CHECK,
    archives::CHECK_EMPTY,
    description::CHECK_CUT,
    related::CHECK,
    archives::CHECK_ALSO_LIVE,
    usage_ghost::CHECK,
    name::CHECK_MISMATCH,
    sections::CHECK,
    spec_portability::CHECK,
];

/// Those that `curator-ctl verify` runs too.
pub const OF_RECORDS: [Check<Steps>; 4] =
    [nested::CHECK, archives::CHECK_EMPTY, archives::CHECK_ALSO_LIVE, usage_ghost::CHECK];

pub static RULES: [&Rule; CHECKS.len()] = rules_of(CHECKS);
