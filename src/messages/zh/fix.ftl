# Fixes, and the draft of a change.

review-memory = 清理记忆
review-skills = 清理技能
commands-repair-fix = 修复
draft-skill-needed = 这次改动的一部分需要 {$name}，另一部分却会把它拿走
draft-skill-needed-hint = 两者只能选一个
config-not-edited = 无法安全地修改它来{$edit}
config-not-edited-hint = 请手动修改
fix-config-did = 已修改 config.yaml：{$edit}。
step-will = 将{$step}。
step-done = 已{$step}。
fix-changed = 没有做任何改动，因为 {$number} 的处理方式与之前显示的不同了。现在是：{$fix}
fix-changed-hint = 如果同意，请再说一次「处理 {$number}」
draft-file-changed = 已修改 {$file}
draft-resume-curator = 恢复技能整理（Hermes 的和我们的）
draft-pin = 固定 {$names}
draft-move-folder = 把 {$from} 移到 {$to}
draft-archive = 归档 {$names}
