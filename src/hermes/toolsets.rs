//! The toolsets and tools of Hermes 0.19.0, which skills name in their conditions.

/// Each toolset that stands alone, and its tools.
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

/// The toolsets that a condition can meet. Hermes works them out from the tools that are on, and
/// each tool is registered under one name, which is not always the one that turns it on.
pub fn in_conditions() -> impl Iterator<Item = &'static str> {
    let names = TOOLSETS.iter().map(|(name, _)| *name);
    names
        .filter(|name| !["context_engine", "search", "yuanbao"].contains(name))
        .chain(["browser-cdp", "hermes-yuanbao"])
}

pub fn tools() -> impl Iterator<Item = &'static str> {
    TOOLSETS.iter().flat_map(|(_, tools)| tools.split_whitespace())
}

pub fn tools_of(toolset: &str) -> impl Iterator<Item = &'static str> {
    TOOLSETS.iter().filter(move |(name, _)| *name == toolset).flat_map(|(_, tools)| tools.split_whitespace())
}
