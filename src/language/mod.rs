//! Words, clauses, numbers and names in English and Chinese, read with no dictionary and no model.

mod amount;
pub mod clauses;
pub mod compare;
pub mod contrast;
pub mod label;
pub mod literal;
pub mod quantity;
pub mod search;
pub mod values;
pub mod words;
