//! Getting a report to a person.

pub mod console;

use crate::error::Result;
use crate::settings::Section;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Route {
    #[default]
    Stdout,
}

/// The settings that concern delivery.
#[derive(Clone, Default)]
pub struct Delivery {
    pub route: Route,
}

impl Delivery {
    pub fn read(top: &mut Section<'_>) -> Result<Self> {
        Ok(Self { route: top.choice("deliver")?.unwrap_or_default() })
    }
}
