//! The `<available_skills>` block that Hermes puts in every prompt, byte for byte.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use serde_json::Value;

use super::library::{Library, Skill};
use super::{Home, read, toolsets, value};

/// The longest description that is shown whole.
pub const DESCRIPTION_LIMIT: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// Hermes 0.19 and 0.20
    #[default]
    Classic,
    /// Later releases: no category descriptions, and no heading over a single skill
    Folded,
}

/// The session for which the index is built.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub layout: Layout,
    /// A messaging platform, for `skills.platform_disabled`.
    pub platform: Option<String>,
    /// The toolsets that are on. Without a list, every condition on tools passes.
    pub toolsets: Option<Vec<String>>,
}

pub struct Row<'a> {
    pub skill: &'a Skill,
    pub name: String,
    /// The bytes of its line, line end included.
    pub bytes: usize,
}

#[derive(Default)]
pub struct Index<'a> {
    pub text: String,
    pub rows: Vec<Row<'a>>,
    /// Each category, and the bytes of the line that heads it.
    pub headings: Vec<(&'a str, usize)>,
}

impl<'a> Index<'a> {
    pub fn build(library: &'a Library, home: &Home, view: &View) -> Self {
        let offer = Offer::new(home, view);
        let offered = library.skills.par_iter().filter(|skill| offer.includes(skill));
        let about = |skill: &Skill| shorten(skill.frontmatter.description().unwrap_or_default(), view.layout);
        let offered: Vec<_> = offered.map(|skill| (skill.as_ref(), listed_name(skill), about(skill))).collect();
        let mut by_category: BTreeMap<&str, BTreeMap<&str, (&Skill, &str)>> = BTreeMap::new();
        let mut listed = HashSet::new();
        for (skill, name, about) in &offered {
            if listed.insert(name) || !skill.external {
                by_category.entry(skill.category()).or_default().entry(name).or_insert((skill, about));
            }
        }
        if by_category.is_empty() {
            return Self::default();
        }
        // Of two descriptions of a category the first wins, and local ones come first.
        let described: BTreeMap<_, _> =
            library.categories.iter().rev().map(|it| (it.name.as_str(), it.description.as_str())).collect();
        let mut index = Self { text: "<available_skills>\n".into(), ..Self::default() };
        for (category, skills) in by_category {
            let indent = if view.layout == Layout::Folded && skills.len() == 1 { "  " } else { "    " };
            let start = index.text.len();
            match (view.layout, described.get(category)) {
                (Layout::Classic, Some(about)) if !about.is_empty() => {
                    index.text += &format!("  {category}: {about}\n")
                }
                (Layout::Folded, _) if skills.len() == 1 => {}
                _ => index.text += &format!("  {category}:\n"),
            }
            index.headings.push((category, index.text.len() - start));
            for (name, (skill, about)) in skills {
                let start = index.text.len();
                index.text.extend([indent, "- ", name, if about.is_empty() { "" } else { ": " }, about, "\n"]);
                index.rows.push(Row { skill, name: name.to_owned(), bytes: index.text.len() - start });
            }
        }
        index.text += "</available_skills>";
        index
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// An estimate: a token for four ASCII characters, and one for any other character.
    pub fn tokens(&self) -> usize {
        let ascii = self.text.bytes().filter(u8::is_ascii).count();
        ascii.div_ceil(4) + self.text.chars().count() - ascii
    }
}

/// Unlike elsewhere in Hermes, an empty `name:` is not replaced by the folder's.
fn listed_name(skill: &Skill) -> String {
    skill.frontmatter.fields.get("name").map_or_else(|| skill.folder.clone(), value::display)
}

fn shorten(description: String, layout: Layout) -> String {
    if description.chars().count() <= DESCRIPTION_LIMIT {
        return description;
    }
    let head = |count| description.chars().take(count).collect::<String>();
    let kept = match (layout, head(58).rsplit_once(' ')) {
        (Layout::Folded, Some((words, _))) => words.trim_end_matches([' ', ',', ';', ':', '.', '-']).to_owned(),
        _ => head(57),
    };
    kept + "..."
}

/// Which skills Hermes offers to the agent.
pub struct Offer<'a> {
    disabled: HashSet<String>,
    kanban: bool,
    layout: Layout,
    has_orgs: bool,
    toolsets: Option<&'a [String]>,
}

impl<'a> Offer<'a> {
    pub fn new(home: &Home, view: &'a View) -> Self {
        let config = home.config_or_empty();
        let by_platform = config.get("skills.platform_disabled");
        let here = view.platform.iter().flat_map(|platform| value::strings(&by_platform[platform]));
        let kanban = ["HERMES_KANBAN_TASK", "HERMES_KANBAN_BOARD"].into_iter().any(is_set)
            || config.strings("toolsets").iter().any(|toolset| toolset == "kanban");
        Self {
            disabled: config.strings("skills.disabled").into_iter().chain(here).collect(),
            kanban,
            layout: view.layout,
            has_orgs: view.layout == Layout::Folded || home.version().scans_only_active_org(),
            toolsets: view.toolsets.as_deref(),
        }
    }

    pub fn includes(&self, skill: &Skill) -> bool {
        let any_of = |key, fits: &dyn Fn(&str) -> bool| match skill.frontmatter.get(key) {
            unset if !value::truthy(unset) => true,
            Value::Array(items) => items.iter().any(|item| fits(value::strip(&value::display(item).to_lowercase()))),
            one => fits(value::strip(&value::display(one).to_lowercase())),
        };
        !self.disabled.contains(&listed_name(skill))
            && !self.disabled.contains(&skill.folder)
            && self.is_scanned(skill)
            && any_of("platforms", &is_this_platform)
            && any_of("environments", &|environment| self.is_this_environment(environment))
            && self.toolsets.is_none_or(|on| conditions_hold(skill, on))
    }

    /// Hermes versions after 0.19 pass over more folders than the library's walk does.
    fn is_scanned(&self, skill: &Skill) -> bool {
        let parts = || skill.key.split('/');
        let is_active = |org: &str| {
            let marker = skill.dir.ancestors().nth(parts().count() - 1).map(|orgs| orgs.join(".active_org"));
            marker
                .and_then(|marker| read::text(&marker, read::TEXT_LIMIT).ok()?)
                .is_some_and(|active| active.trim() == org)
        };
        let org = skill.key.strip_prefix("_org/").and_then(|rest| rest.split('/').next()).filter(|_| self.has_orgs);
        let is_newly_skipped = |part| [".curator_backups", ".locks", ".hermes-dist"].contains(&part);
        org.is_none_or(is_active) && !(self.layout == Layout::Folded && parts().any(is_newly_skipped))
    }

    fn is_this_environment(&self, environment: &str) -> bool {
        match environment {
            "" => false,
            "kanban" => self.kanban,
            "docker" => *IN_CONTAINER,
            "s6" => ["/run/s6", "/package/admin/s6-overlay"].iter().any(|path| Path::new(path).is_dir()),
            _ => true,
        }
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn is_this_platform(platform: &str) -> bool {
    let prefix = match platform {
        "macos" => "darwin",
        "windows" => "win32",
        "termux" | "android" => return is_set("TERMUX_VERSION"),
        other => other,
    };
    crate::sys::PYTHON_PLATFORM.starts_with(prefix)
}

static IN_CONTAINER: LazyLock<bool> = LazyLock::new(|| {
    let mentions = |path, marks: &[&str]| {
        std::fs::read_to_string(path).is_ok_and(|text| marks.iter().any(|mark| text.contains(mark)))
    };
    let runtimes = ["kubepods", "containerd", "crio"];
    ["/.dockerenv", "/run/.containerenv"].iter().any(|path| Path::new(path).exists())
        || is_set("KUBERNETES_SERVICE_HOST")
        || mentions("/proc/1/cgroup", &[runtimes, ["docker", "podman", "/lxc/"]].concat())
        || mentions("/proc/self/mountinfo", &runtimes)
});

fn conditions_hold(skill: &Skill, on: &[String]) -> bool {
    // Hermes loops over the value, so a bare string is taken letter by letter.
    let named = |key| match &skill.frontmatter.get("metadata.hermes")[key] {
        Value::String(text) => text.chars().map(String::from).collect(),
        list => value::strings(list),
    };
    let has_toolset = |name: &String| on.contains(name);
    let has_tool = |name: &String| on.iter().flat_map(|toolset| toolsets::tools_of(toolset)).any(|tool| tool == name);
    named("requires_toolsets").iter().all(has_toolset)
        && named("requires_tools").iter().all(has_tool)
        && !named("fallback_for_toolsets").iter().any(has_toolset)
        && !named("fallback_for_tools").iter().any(has_tool)
}
