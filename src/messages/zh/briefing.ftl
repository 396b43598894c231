## The briefing

briefing-headline = Hermes 体检：{$count} 件事等你决定
briefing-incomplete = Hermes 体检：有些检查没能完成
briefing-nothing = Hermes 体检：没有需要决定的事
briefing-nothing-new = Hermes 体检：没有新的事需要决定
briefing-and-notes = {$headline}，另有 {$notes}
briefing-sentence = {$what}。
briefing-notice = 如果仍未使用，将于 {$day} 归档：{$names}。
briefing-notice-from = 如果仍未使用，将从 {$day} 起陆续归档：{$names}。
briefing-news = 上次以来：{$news} → {$command}
briefing-answer-later = 要处理这些事，先运行：{$command}
briefing-command-undo = 取消这次归档：{$command}
briefing-command-keep = 如需保留：{$command}
briefing-smaller = {$smaller} 条小问题
briefing-undecided = {$undecided} 件事待决定
briefing-more = 另有 {$what}：{$command}
briefing-more-reply = 另有 {$what}，回复「{$reply}」查看。
briefing-more-profiles = 其余已检查的配置档：{$names}
briefing-more-errors = 还有这些错误：{$errors}。
briefing-still-open = 仍未解决：{$errors}。
briefing-other-errors = 另有 {$rest} 个
briefing-news-reply = 上次以来：{$news}。回复「{$reply}」查看。
briefing-reply = 回复「{$fix}」可做完稳妥的处理，也可以「{$show}」「{$ignore}」。
briefing-reply-choice = 回复「{$show}」先看改动，再「{$fix}」或「{$ignore}」。
briefing-reply-no-fix = 可以回复「{$show}」「{$snooze}」或「{$ignore}」。
reply-words-snooze = 稍后 {$number}
briefing-reply-undo = 回复「{$reply}」可取消这次归档。
briefing-reply-keep = 想留下哪个就回复，例如「{$reply}」。
briefing-command = 做完稳妥的处理（查看用 show，忽略用 ignore，稍后用 snooze）：{$command}
briefing-command-no-fix = 先查看（再用 fix 处理、ignore 忽略或 snooze 推迟）：{$command}
reply-words-show = 查看 {$number}
reply-words-ignore = 忽略 {$number}
reply-words-undo = 撤销 {$number}
reply-words-keep = 保留 {$name}
reply-words-news = 动态
reply-words-status-all = 全部状态

## Items

item-numbered = {$number}. {$title}
item-what-and-why = {$what}。{$why}
item-and-more = {$first}（另有 {$more} 个）
item-listing = {$title}（{$count} 个）：{$names}
item-fix = 处理：{$fix}。
item-fix-part = 处理（只解决一部分）：{$fix}。
item-fix-some = 处理（{$all} 个中的 {$fixed} 个）：{$fix}。
item-cause = {$summary}：{$names}
item-likewise = {$first}（同类的还有 {$names}）
item-all-profiles = 全部 {$count} 个配置档
item-fix-or-review = 处理：{$fix}。也可以对 Hermes 说「{$reply}」。
item-step = 需要你做：{$hint}
item-look = 查找原因：{$hint}
item-review = 回复「{$reply}」，Hermes 会先给出方案。
item-review-later = 可以让 Hermes 查一查，再给出方案。
item-review-command = 请让助手运行这条命令并照做：{$command}
item-reply-fix = 处理 {$number}
item-reply-review = 审阅 {$number}

## Answers

answer-open-now = 未做任何改动。现在未处理的有：
answer-outdated = 第 {$number} 项已经解决或已被忽略。它原来是：{$title}
answer-unknown = 没有第 {$number} 项
answer-not-a-number = “{$word}”不是事项的编号
answer-no-number = 没有给出编号
show-more = - 另有 {$count} 个：{$command}
show-fix = 「处理 {$number}」会做这些改动：
show-cannot-fix = 现在无法处理：{$reason}
fix-by-hand-only = 未做任何改动，因为这一项无法自动处理：{$item}
fix-nothing = 剩下的问题都需要你来决定，没有可以直接处理的。
fix-nothing-here = 这里没有可以自动处理的。
fix-no-finding = 未处理的问题中没有指纹为 {$start} 的
fix-title = 处理 {$names}
fix-done = 已处理 {$names}：{$fix}
fix-figure = {$was} → {$now}
fix-measured = 实测：{$changes}
fix-no-fix = 这部分没有把握自动处理：{$title}
fix-no-fix-way = → {$way}
fix-needs-review = 需要先读一读：请对 Hermes 说「{$reply}」
fix-done-more = 另有 {$more} 项。
fix-left = 未解决：{$finding}
ignore-failure = 未做任何改动，因为运行失败的检查不能忽略：{$item}
ignore-failure-hint = 修好它，或用 `skip` 设置跳过这项检查
ignore-nothing = 没有未处理的问题。
ignore-title = 忽略 {$named}
ignore-heading = 已忽略 {$count} 项，情况变糟时会再提醒：
snooze-title = 推迟 {$named}
snooze-heading = 已把 {$count} 项推迟到 {$day}，情况变糟时会提前提醒：
ignore-more = 另有 {$more} 项
ignore-until = {$item}（到 {$day} 为止）
ignore-none = 没有被忽略的事项。
ignore-how-to-remove = 恢复提醒：{$command}
ignore-not-ignored = 第 {$number} 项没有被忽略
unignore-title = 不再忽略 {$named}
unignore-heading = 不再忽略这 {$count} 项：

## News

news-learned = 新记住 {$learned} 条
news-forgot = 忘掉 {$forgot} 条
news-skills = 新建 {$skills} 个技能
news-too-early = 还没有动态：从第一次体检起才开始记录。
news-none = {$day} 以来没有动态。
news-since = {$day} 以来：{$news}。
news-entry-learned = 新记住 {$entry}
news-entry-forgotten = 已忘掉 {$entry}
news-entry-unsaved = 忘掉了一条，备份里也已经没有了。
news-bring-back = 找回：{$command}
news-skill = 新技能 {$skill}

## Profiles

profile-unchecked = 这个配置档没有被检查
hint-all-profiles = 在命令后加上 --all-profiles
rule-profiles-unchecked =
    .title = 没有被检查的配置档
    .why = 那里丢了东西或定时任务失败，都不会有人知道。
    .explanation = 主目录下还有别的配置档，而我们的程序已有一个多月没在其中运行过。加上 `--all-profiles` 就会全部检查，并合成一份体检报告。每个配置档只提醒一次。
    .example = `hermes-upkeep run` 只为默认配置档定了时，后来用户又建了一个叫 `work` 的配置档。
news-quotation = {$name}：`{$words}`
own-chat-no-channel = 它的机器人没有主频道
own-chat-no-channel-hint = 在与那个机器人的聊天里发送 /sethome
own-chat-undelivered = 配置档 {$profile} 有自己的聊天，但它的报告没能发到那里：{$cause}
briefing-in-profile = {$name} [{$profile}]
fix-delete-outputs = 删除 {$dir}，共 {$files}
