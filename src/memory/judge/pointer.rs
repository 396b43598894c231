//! The skills that an entry sends the agent to.

use super::note::Note;
use super::signs::Cues;
use crate::language::words::words;

const SKILL: Cues = Cues("skill|技能|skill_view");
const SENDS: Cues = Cues("see|load|use|follow|run|via|in|per|见|用|加载|调用|走|按|参考");
/// The entry knows that the skill is no more, or not yet.
const ABSENT: Cues = Cues(
    "archived|deleted|removed|retired|merged|renamed|replaced|no longer|create|write|plan|归档|删除|已删|合并|废弃|弃用|改名|取代|创建|新建|计划",
);

/// A word that an entry calls a skill.
pub struct Pointer<'a> {
    pub name: &'a str,
    /// Whether it can only be a name. "The deploy skill" may just as well describe one.
    pub certain: bool,
}

fn is_filler(c: char) -> bool {
    c.is_whitespace() || "`'\"“”「」*:：=(（)）".contains(c)
}

/// Whether `word` has the shape of a skill's name, rather than of "built-in" or "agent-created".
fn is_slug(word: &str) -> bool {
    word.contains('-')
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && !word.ends_with("ed")
        && words(word).last().is_some_and(|last| last.meaningful)
}

pub fn pointers<'a>(note: &'a Note) -> Vec<Pointer<'a>> {
    let mut found = Vec::new();
    for sentence in note.sentences.iter().map(|span| note.at(span)) {
        if !sentence.contains("skill") && !sentence.contains("技能") {
            continue;
        }
        let mut end = 0;
        for piece in sentence.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)) {
            let start = end;
            end += piece.len();
            let name = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
            let (before, after) =
                (sentence.get(..start).unwrap_or_default(), sentence.get(start + name.len()..).unwrap_or_default());
            if name.is_empty() || ABSENT.any(before) || ABSENT.any(after) {
                continue;
            }
            let lead = before.trim_end_matches(is_filler).trim_end_matches("name").trim_end_matches(is_filler);
            let trailed = SKILL.opening(after.trim_start_matches(is_filler)).is_some();
            let quoted =
                before.ends_with(['`', '"', '\'', '“', '「']) && after.starts_with(['`', '"', '\'', '”', '」']);
            let sent = SENDS.closing(lead.trim_end_matches("the").trim_end()).is_some();
            let in_path = before.rsplit(char::is_whitespace).next().is_some_and(|path| path.contains("skills/"))
                && after.starts_with("/skill.md");
            if SKILL.closing(lead).is_some() && !after.starts_with(['/', '=']) {
                found.push(Pointer { name, certain: quoted || is_slug(name) });
            } else if trailed || in_path {
                found.push(Pointer { name, certain: in_path || quoted || (sent && is_slug(name)) });
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn certain(text: &str) -> Vec<String> {
        pointers(&Note::new(text, false))
            .iter()
            .filter(|pointer| pointer.certain)
            .map(|pointer| pointer.name.to_owned())
            .collect()
    }

    #[test]
    fn the_ways_to_point() {
        for text in [
            "See skill tax-filing.",
            "Use the tax-filing skill",
            "报税详见 tax-filing 技能",
            "skill_view(name='tax-filing')",
            "~/.hermes/skills/tax-filing/SKILL.md",
        ] {
            assert_eq!(certain(text), ["tax-filing"], "{text}");
        }
    }

    #[test]
    fn talk_about_skills_is_no_pointer() {
        for text in [
            "Use the built-in skill",
            "Writing is a high-value skill",
            "Skill tax-filing was archived",
            "The skill needs work",
        ] {
            assert_eq!(certain(text), [""; 0], "{text}");
        }
    }
}
