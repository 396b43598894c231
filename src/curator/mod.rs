//! What `curator-run` and `curator-ctl` share: who may be archived, and how it is planned.

pub mod relied;
