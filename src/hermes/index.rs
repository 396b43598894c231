//! The `<available_skills>` block that Hermes puts in every prompt, byte for byte.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use serde_json::Value;

use super::catalog::{self, Listing};
use super::frontmatter::Frontmatter;
use super::library::{self, Library, Skill};
use super::version::Version;
use super::{Home, toolsets, value};
use crate::base::read;

/// The longest description that is shown whole, unless [`description_limit`] is higher.
pub const DESCRIPTION_LIMIT: usize = 60;
/// With a longer one, Hermes refuses to patch the skill.
pub const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// That of Hermes up to 0.22
    Classic,
    /// That of Hermes 0.23: no category descriptions, and no heading over a single skill
    Folded,
}

/// The session for which the index is built.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// `None` is that of the home's Hermes.
    pub layout: Option<Layout>,
    /// A messaging platform, for `skills.platform_disabled`.
    pub platform: Option<String>,
    /// The toolsets that are on. Without a list, every condition on tools passes.
    pub toolsets: Option<Vec<String>>,
}

impl View {
    pub fn layout_in(&self, home: &Home) -> Layout {
        self.layout.unwrap_or(if home.version().folds_index() { Layout::Folded } else { Layout::Classic })
    }
}

/// The longest description that this home's index shows whole.
pub fn description_limit(home: &Home) -> usize {
    limit_in(View::default().layout_in(home), home)
}

fn limit_in(layout: Layout, home: &Home) -> usize {
    match (layout, home.config_or_empty().count("skills.index_desc_limit")) {
        (Layout::Folded, Some(limit)) => (limit.min(1024) as usize).max(DESCRIPTION_LIMIT),
        _ => DESCRIPTION_LIMIT,
    }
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
        let version = home.version();
        let layout = view.layout_in(home);
        let limit = limit_in(layout, home);
        let listings = version.resolves_shared_names().then(|| catalog::listings(library, version));
        let row = |(number, skill): (usize, &'a std::sync::Arc<Skill>)| {
            let name = match listings.as_ref().and_then(|listings| listings.get(number)) {
                None if is_unlisted(library, version, &skill.dir, &skill.key) => return None,
                None | Some(Listing::ByName) => listed_name(skill, version),
                Some(Listing::ByPath) => catalog::path(skill).to_owned(),
                Some(Listing::Unloadable | Listing::Shadowed) => return None,
            };
            if offer.disabled.contains(&name) || !offer.includes(skill) {
                return None;
            }
            let description = skill.frontmatter.as_read_by(version).description().unwrap_or_default();
            Some((skill.as_ref(), name, shorten(description, layout, limit)))
        };
        let offered: Vec<_> = library.skills.par_iter().enumerate().filter_map(row).collect();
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
        let mut described = BTreeMap::new();
        for category in library.categories.iter().filter(|it| !is_unlisted(library, version, &it.dir, &it.name)) {
            if let Some(description) = category.frontmatter.as_read_by(version).description() {
                described.entry(category.name.as_str()).or_insert(description);
            }
        }
        let mut index = Self { text: "<available_skills>\n".into(), ..Self::default() };
        for (category, skills) in by_category {
            let indent = if layout == Layout::Folded && skills.len() == 1 { "  " } else { "    " };
            let start = index.text.len();
            match (layout, described.get(category)) {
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

/// Whether `dir`, at `key` in its skills folder, is in the library only in case this Hermes has `skills.create_dir`.
fn is_unlisted(library: &Library, version: &Version, dir: &Path, key: &str) -> bool {
    let is_its_root = |root: &std::path::PathBuf| root.join(key) == dir && !library.external_dirs.contains(root);
    !version.lists_create_dir() && library.create_dir.as_ref().is_some_and(is_its_root)
}

fn listed_name(skill: &Skill, version: &Version) -> String {
    if version.resolves_shared_names() {
        return catalog::name(skill, version);
    }
    // Unlike elsewhere in Hermes, an empty `name:` is not replaced by the folder's.
    skill.frontmatter.fields.get("name").map_or_else(|| skill.folder.clone(), value::display)
}

fn shorten(description: String, layout: Layout, limit: usize) -> String {
    if description.chars().count() <= limit {
        return description;
    }
    // One character more than fits, since a space there means that the last word is whole.
    let mut head = String::from_iter(description.chars().take(limit - 2));
    if layout == Layout::Folded
        && let Some((words, _)) = head.rsplit_once(value::is_space).filter(|(words, _)| !words.is_empty())
    {
        return words.trim_end_matches(|c| value::is_space(c) || ".,;:-–—(/".contains(c)).to_owned() + "...";
    }
    head.pop();
    head + "..."
}

/// Which skills Hermes offers to the agent.
pub struct Offer<'a> {
    disabled: HashSet<String>,
    kanban: bool,
    layout: Layout,
    version: Version,
    platform: Option<&'a str>,
    toolsets: Option<&'a [String]>,
}

impl<'a> Offer<'a> {
    pub fn new(home: &Home, view: &'a View) -> Self {
        let config = home.config_or_empty();
        let version = home.version().clone();
        let platform = view.platform.as_deref();
        let has_kanban = |toolsets: &Value| toolsets.as_array().is_some_and(|on| on.iter().any(|it| it == "kanban"));
        let by_platform = config.get("platform_toolsets");
        let kanban = ["HERMES_KANBAN_TASK", "HERMES_KANBAN_BOARD"].into_iter().any(is_set)
            || config.strings("toolsets").iter().any(|toolset| toolset == "kanban")
            || version.finds_kanban_by_platform()
                && by_platform.as_object().is_some_and(|it| it.values().any(has_kanban));
        Self {
            disabled: config.disabled_skills(&version, platform).into_iter().collect(),
            kanban,
            layout: view.layout_in(home),
            toolsets: view.toolsets.as_deref(),
            version,
            platform,
        }
    }

    pub fn includes(&self, skill: &Skill) -> bool {
        let frontmatter = skill.frontmatter.as_read_by(&self.version);
        let any_of = |key, fits: &dyn Fn(&str) -> bool| match frontmatter.get(key) {
            unset if !value::truthy(unset) => true,
            Value::Array(items) => items.iter().any(|item| fits(value::strip(&value::display(item).to_lowercase()))),
            one => fits(value::strip(&value::display(one).to_lowercase())),
        };
        !self.disabled.contains(&listed_name(skill, &self.version))
            && !self.disabled.contains(&skill.folder)
            && self.is_scanned(skill)
            && any_of("platforms", &|platform| is_this_platform(platform, &self.version))
            && any_of("environments", &|environment| self.is_this_environment(environment))
            && self.toolsets.is_none_or(|on| conditions_hold(frontmatter, on, &self.version))
            && (!self.version.checks_apps_and_session_platforms() || self.fits_session(frontmatter))
    }

    /// Only a running plugin can declare an app, so a skill that needs one is taken to be hidden.
    fn fits_session(&self, frontmatter: &Frontmatter) -> bool {
        let wanted = named(frontmatter, "session_platforms");
        let is_wanted = |platform: &str| wanted.iter().any(|it| it.eq_ignore_ascii_case(platform.trim()));
        !value::truthy(frontmatter.get("requires_apps")) && (wanted.is_empty() || self.platform.is_none_or(is_wanted))
    }

    /// Hermes 0.20 and 0.23 pass over more folders than the library's walk does.
    fn is_scanned(&self, skill: &Skill) -> bool {
        let parts = Vec::from_iter(skill.key.split('/'));
        if let ["_org", org, ..] = parts[..]
            && self.version.scans_only_active_org()
        {
            let marker = skill.dir.ancestors().nth(parts.len() - 1).map(|orgs| orgs.join(".active_org"));
            let active = marker.and_then(|marker| read::text(&marker, read::TEXT_LIMIT).ok()?);
            return active.is_some_and(|active| active.trim() == org);
        }
        self.layout == Layout::Classic
            || !parts.iter().any(|part| library::HERMES_OWN.contains(part) || *part == ".hermes-dist")
    }

    fn is_this_environment(&self, environment: &str) -> bool {
        match environment {
            "" => false,
            "kanban" => self.kanban,
            "docker" => *IN_CONTAINER || self.version.takes_any_mount_for_a_container() && *HAS_CONTAINER_MOUNT,
            "s6" => ["/run/s6", "/package/admin/s6-overlay"].iter().any(|path| Path::new(path).is_dir()),
            _ => true,
        }
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn is_this_platform(platform: &str, version: &Version) -> bool {
    let prefix = match platform {
        "macos" => "darwin",
        "windows" => "win32",
        "termux" | "android" if version.knows_termux() => return is_set("TERMUX_VERSION"),
        other => other,
    };
    crate::base::sys::PYTHON_PLATFORM.starts_with(prefix)
}

const RUNTIMES: [&str; 3] = ["kubepods", "containerd", "crio"];

fn lines_mentioning(path: &str, marks: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    text.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))).map(str::to_owned).collect()
}

static HAS_CONTAINER_MOUNT: LazyLock<bool> =
    LazyLock::new(|| !lines_mentioning("/proc/self/mountinfo", &RUNTIMES).is_empty());

static IN_CONTAINER: LazyLock<bool> = LazyLock::new(|| {
    let is_root = |mount: &String| mount.split(' ').nth(4) == Some("/");
    ["/.dockerenv", "/run/.containerenv"].iter().any(|path| Path::new(path).exists())
        || is_set("KUBERNETES_SERVICE_HOST")
        || !lines_mentioning("/proc/1/cgroup", &[RUNTIMES, ["docker", "podman", "/lxc/"]].concat()).is_empty()
        || lines_mentioning("/proc/self/mountinfo", &RUNTIMES).iter().any(is_root)
});

/// The names in a condition. Hermes loops over the value, so a bare string is taken letter by letter.
fn named(frontmatter: &Frontmatter, key: &str) -> Vec<String> {
    match &frontmatter.get("metadata.hermes")[key] {
        Value::String(text) => text.chars().map(String::from).collect(),
        list => value::strings(list),
    }
}

fn conditions_hold(frontmatter: &Frontmatter, on: &[String], version: &Version) -> bool {
    let named = |key| named(frontmatter, key);
    let has_toolset = |name: &String| on.contains(name);
    let has_tool =
        |name: &String| on.iter().any(|toolset| toolsets::tools_of(toolset, version).any(|tool| tool == name));
    named("requires_toolsets").iter().all(has_toolset)
        && named("requires_tools").iter().all(has_tool)
        && !named("fallback_for_toolsets").iter().any(has_toolset)
        && !named("fallback_for_tools").iter().any(has_tool)
}
