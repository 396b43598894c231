# Fixes, and the draft of a change.

review-memory = 清理记忆
review-skills = 清理技能
item-reply-fix = 处理 {$number}
item-review = 请对 Hermes 说「{$reply}」。
item-fix-or-review = 处理：{$fix}。也可以对 Hermes 说「{$reply}」。
