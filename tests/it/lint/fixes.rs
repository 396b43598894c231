//! Each mechanical fault, and the text that its fix leaves.

use crate::support::Home;

#[test]
fn what_cannot_change_the_meaning_is_fixed_unasked() {
    let head = "---\nname: s\ndescription: x\n";
    let hermes = format!("{head}metadata:\n  hermes:\n");
    for (before, after) in [
        (format!("\n\n{head}---\nx"), format!("{head}---\nx")),
        (format!("{head}name: s\n---\nx"), format!("{head}---\nx")),
        (format!("{head}---\npip in\u{200b}stall 👩‍💻"), format!("{head}---\npip install 👩‍💻")),
        ("---\nname: 2048\ndescription: x\n---\nx".into(), "---\nname: \"2048\"\ndescription: x\n---\nx".into()),
        (format!("{hermes}    requires_tools:\n---\nx"), format!("{hermes}    requires_tools: []\n---\nx")),
        (
            format!("{hermes}    requires_toolsets: \"web, file\"\n---\nx"),
            format!("{hermes}    requires_toolsets: [web, file]\n---\nx"),
        ),
    ] {
        let home = Home::new();
        home.write("skills/a/s/SKILL.md", &before).ok("skill-lint --fix");
        assert_eq!(home.read("skills/a/s/SKILL.md"), after);
        assert_eq!(home.ok("skill-lint --all"), "", "{before}");
    }
}
