//! The rows that pruning has dropped. They can still be read, but no longer rolled back.

use crate::base::error::Result;
use crate::base::read;
use crate::hermes::Home;
use crate::hermes::ledger::{self, Lines, Row};

/// A gzipped file for each run.
pub const HISTORY: &str = "upkeep/ledger-history";

/// Every row that the home has had, oldest first: those that were dropped, then the ledger's. `visit` is told
/// whether the row was dropped.
pub fn each_row_ever(home: &Home, mut visit: impl FnMut(Row, bool)) -> Result<()> {
    for name in read::names(&home.path(HISTORY))? {
        let path = home.path(HISTORY).join(name);
        let gzip = read::open(&path)?.map(|(file, _)| flate2::read::MultiGzDecoder::new(file));
        Lines::over(gzip, &path).rows().try_for_each(|row| row.map(|row| visit(row, true)))?;
    }
    ledger::rows(home)?.try_for_each(|row| row.map(|row| visit(row, false)))
}
