//! A change to a skill.

#[derive(Clone, Debug)]
pub enum SkillEdit {}
