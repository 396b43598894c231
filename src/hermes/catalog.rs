//! Which of several skills of one name a current Hermes loads, and what it calls the others.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::library::{Library, Skill};
use super::value;
use super::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    ByName,
    /// Another skill has an equal claim to the name.
    ByPath,
    /// Another skill has an equal claim to the name, and to the path.
    Unloadable,
    /// The name goes to a skill in an earlier folder, or to an identical copy that is less deep.
    Shadowed,
}

/// The name by which a current Hermes knows the skill.
pub fn name(skill: &Skill, version: &Version) -> String {
    let name = skill.frontmatter.as_read_by(version).fields.get("name").map(value::display);
    name.filter(|name| !name.is_empty()).unwrap_or_else(|| skill.folder.clone())
}

/// The path that stands for the skill where its name does not.
pub fn path(skill: &Skill) -> &str {
    if skill.key.is_empty() { "." } else { &skill.key }
}

/// How each skill of `library` is listed, in order. Skills that are not offered still hold their names.
pub fn listings(library: &Library, version: &Version) -> Vec<Listing> {
    let names: Vec<_> = library.iter().map(|skill| name(skill, version)).collect();
    let mut claims: FxHashMap<&str, Vec<Claim<'_>>> = FxHashMap::default();
    for (number, (skill, name)) in library.iter().zip(&names).enumerate() {
        for alias in [name, &skill.folder, path(skill)] {
            let rivals = claims.entry(alias).or_default();
            if rivals.last().is_none_or(|last| last.number != number) {
                rivals.push(Claim { number, skill, precedence: library.precedence(skill) });
            }
        }
    }
    let owners: FxHashMap<_, _> = claims.into_iter().map(|(alias, rivals)| (alias, Owner::among(rivals))).collect();
    let listing = |(number, (skill, name)): (usize, (&Skill, &String))| {
        let Some(owner) = owners.get(name.as_str()) else { return Listing::ByName };
        match owner.winner {
            Some(winner) if winner == number => Listing::ByName,
            Some(_) => Listing::Shadowed,
            None if owner.precedence < library.precedence(skill) => Listing::Shadowed,
            None if owners.get(path(skill)).is_some_and(|owner| owner.winner == Some(number)) => Listing::ByPath,
            None => Listing::Unloadable,
        }
    };
    library.iter().zip(&names).enumerate().map(listing).collect()
}

struct Claim<'a> {
    number: usize,
    skill: &'a Skill,
    precedence: u8,
}

impl Claim<'_> {
    fn depth(&self) -> usize {
        Path::new(&self.skill.key).components().count()
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let ours = self.skill;
        let theirs = other.skill;
        ours.fingerprint.is_some()
            && ours.fingerprint == theirs.fingerprint
            && ours.dir.ancestors().nth(self.depth()) == theirs.dir.ancestors().nth(other.depth())
    }
}

struct Owner {
    precedence: u8,
    winner: Option<usize>,
}

impl Owner {
    fn among(mut rivals: Vec<Claim<'_>>) -> Self {
        let precedence = rivals.iter().map(|claim| claim.precedence).min().unwrap_or_default();
        rivals.retain(|claim| claim.precedence == precedence);
        let shallowest = rivals.iter().min_by_key(|claim| claim.depth());
        let winner = shallowest.filter(|first| {
            let mut others = rivals.iter().filter(|other| other.number != first.number);
            others.all(|other| other.depth() > first.depth() && other.is_copy_of(first))
        });
        Self { precedence, winner: winner.map(|claim| claim.number) }
    }
}
