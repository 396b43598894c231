//! A change to a memory file.

#[derive(Clone, Debug)]
pub enum MemoryEdit {}
