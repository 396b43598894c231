//! The toolsets and tools of Hermes, which skills name in their conditions.

use super::version::Version;

/// Each toolset of 0.19 that stands alone, and its tools.
const TOOLSETS: &[(&str, &str)] = &[
    (
        "browser",
        "browser_back browser_cdp browser_click browser_console browser_dialog browser_get_images browser_navigate browser_press browser_scroll browser_snapshot browser_type browser_vision web_search",
    ),
    ("clarify", "clarify"),
    ("code_execution", "execute_code"),
    ("computer_use", "computer_use"),
    ("context_engine", ""),
    ("cronjob", "cronjob"),
    ("delegation", "delegate_task"),
    ("discord", "discord"),
    ("discord_admin", "discord_admin"),
    ("feishu_doc", "feishu_doc_read"),
    (
        "feishu_drive",
        "feishu_drive_add_comment feishu_drive_list_comment_replies feishu_drive_list_comments feishu_drive_reply_comment",
    ),
    ("file", "patch read_file search_files write_file"),
    ("homeassistant", "ha_call_service ha_get_state ha_list_entities ha_list_services"),
    ("image_gen", "image_generate"),
    (
        "kanban",
        "kanban_attach kanban_attach_url kanban_attachments kanban_block kanban_comment kanban_complete kanban_create kanban_heartbeat kanban_link kanban_list kanban_show kanban_unblock",
    ),
    ("memory", "memory"),
    ("project", "project_create project_list project_switch"),
    ("search", "web_search"),
    ("session_search", "session_search"),
    ("skills", "skill_manage skill_view skills_list"),
    (
        "spotify",
        "spotify_albums spotify_devices spotify_library spotify_playback spotify_playlists spotify_queue spotify_search",
    ),
    ("terminal", "close_terminal process read_terminal terminal"),
    ("todo", "todo"),
    ("tts", "text_to_speech"),
    ("video", "video_analyze"),
    ("video_gen", "video_generate xai_video_edit xai_video_extend"),
    ("vision", "vision_analyze"),
    ("web", "web_extract web_search"),
    ("x_search", "x_search"),
    ("yuanbao", "yb_query_group_info yb_query_group_members yb_search_sticker yb_send_dm yb_send_sticker"),
];

/// The toolsets that 0.22 adds or changes, and their tools.
const CHANGED: &[(&str, &str)] = &[
    ("a2a", "a2a_call a2a_discover a2a_history a2a_list a2a_orchestrate"),
    (
        "browser",
        "browser_back browser_cdp browser_click browser_console browser_dialog browser_exec browser_get_images browser_navigate browser_press browser_scroll browser_snapshot browser_type browser_vault browser_vision",
    ),
    ("browser-use", "browser_exec"),
    ("catalog", "manage_catalog"),
    ("connections", "manage_connections"),
    ("cronjob", "cronjob_manage"),
    (
        "desktop_ui",
        "annotate_preview close_terminal desktop_preview drive_preview focus_pane gui_tour react_to_message read_terminal read_window_below set_theme show_tip",
    ),
    ("homeassistant", ""),
    (
        "kanban",
        "kanban_attach kanban_attach_url kanban_attachments kanban_block kanban_comment kanban_complete kanban_create kanban_heartbeat kanban_link kanban_list kanban_request_changes kanban_request_review kanban_schedule kanban_show kanban_unblock",
    ),
    ("mqtt", "mqtt_device_command mqtt_publish mqtt_subscribe_recent"),
    ("onboarding", "setup_beat"),
    ("project", "desktop_project"),
    ("spotify", ""),
    ("terminal", "process_manage terminal"),
    ("todo", "todo_list"),
];

/// The tools that 0.23 no longer has. `browser_exec` does their work.
const SINGLE_STEP: [&str; 10] = [
    "browser_back",
    "browser_click",
    "browser_console",
    "browser_get_images",
    "browser_navigate",
    "browser_press",
    "browser_scroll",
    "browser_snapshot",
    "browser_type",
    "browser_vision",
];

fn is_retired(tool: &str, version: &Version) -> bool {
    !version.has_single_step_browser_tools() && SINGLE_STEP.contains(&tool)
}

fn toolsets(renamed: bool) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    let changed = if renamed { CHANGED } else { &[] };
    TOOLSETS.iter().filter(move |(name, _)| changed.iter().all(|(other, _)| other != name)).chain(changed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tool,
    Toolset,
}

fn names(kind: Kind, renamed: bool) -> Vec<&'static str> {
    if kind == Kind::Tool {
        return toolsets(renamed).flat_map(|(_, tools)| tools.split_whitespace()).collect();
    }
    // Hermes works out the toolsets from the tools that are on, and each tool is registered under
    // one name, which is not always the one that turns it on.
    let registered =
        toolsets(renamed).filter(|(name, tools)| !tools.is_empty() && !["search", "yuanbao"].contains(name));
    registered.map(|(name, _)| *name).chain(["browser-cdp", "hermes-yuanbao"]).collect()
}

/// The names that a condition may be able to meet on this Hermes.
pub fn possible(kind: Kind, version: &Version) -> Vec<&'static str> {
    match version.has_renamed_tools() {
        Some(_) => certain(kind, version),
        None => [names(kind, false), names(kind, true)].concat(),
    }
}

/// The names that a condition can meet on this Hermes, whichever it turns out to be.
pub fn certain(kind: Kind, version: &Version) -> Vec<&'static str> {
    if let Some(renamed) = version.has_renamed_tools() {
        return names(kind, renamed).into_iter().filter(|name| !is_retired(name, version)).collect();
    }
    let current = names(kind, true);
    names(kind, false).into_iter().filter(|name| current.contains(name)).collect()
}

pub fn tools_of(toolset: &str, version: &Version) -> impl Iterator<Item = &'static str> {
    let known = toolsets(version.has_renamed_tools() == Some(true));
    let tools = known.filter(move |(name, _)| *name == toolset).flat_map(|(_, tools)| tools.split_whitespace());
    tools.filter(|tool| !is_retired(tool, version))
}

/// What another version calls a tool that was renamed or replaced.
pub fn other_name(tool: &str) -> Option<&'static str> {
    for (old, new) in [("cronjob", "cronjob_manage"), ("process", "process_manage"), ("todo", "todo_list")] {
        if tool == old || tool == new {
            return Some(if tool == old { new } else { old });
        }
    }
    SINGLE_STEP.contains(&tool).then_some("browser_exec")
}
