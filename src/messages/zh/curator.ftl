## The pass

curator-pass-archiving = 技能整理归档 {$names}
curator-pass = 技能整理
curator-did-nothing = 没有归档或标记任何技能
curator-misread-hint = 在 config.yaml 中改正这个值

## Why a skill is not archived

hold-create-dir = 它在 skills.create_dir 中，那里没有归档区
hold-external-dir = 它在 skills.external_dirs 中，可能有别人共用
hold-linked = 它是通过符号链接引入的，可能有别人共用
hold-at-top = 它的 SKILL.md 直接放在技能目录下
hold-folder-not-utf8 = 它的目录名不是 UTF-8
hold-locked = 它已被锁定
hold-loaded-by-job = 定时任务 {$job} 以 {$spelling} 这个名字加载它
hold-loaded-by-file = {$file} 以 {$spelling} 这个名字加载它
hold-loaded-by-hermes = Hermes 自己的代码会加载它
hold-files-used-by-job = 定时任务 {$job} 用到了它目录里的文件
hold-files-used-by-file = {$file} 用到了它目录里的文件
hold-named-by-job = 定时任务 {$job} 提到了它
hold-named-by-file = {$file} 提到了它
hold-may-be-named = 有个可能提到它的文件读不了（{$fault}）
hold-script-run = 智能体在 {$day} 运行的命令用到了它的文件
hold-referred-to = 技能 {$skill} 引用了它的文件
hold-shared-with-profile = 配置档 {$profile} 从它所在的目录加载技能
hold-linked-from = {$skill} 处的技能是指向它目录的链接
hold-covers-memory = 有 {$entries} 条记忆因为这个技能已包含同样的内容而被删除
hold-same-name = {$folder} 处有同名的技能
hold-unreadable = 无法读取它的 SKILL.md（{$fault}）
hold-contains-skill = 它的目录里还有需要保留的技能 {$name}
hold-newer-than-record = 它创建于 {$day}，使用记录比它还旧
hold-load-not-recorded = 它在 {$day} 被加载过，只是使用记录漏记了
hold-loads-unknown = state.db 读不了，它可能还在用
hold-used-under-other-name = 它正以另一个名字被使用
hold-pinned-under-other-name = 它已用另一个名字固定
hold-bad-time = 它的使用记录中，`{$field}` 不是 ISO 8601 格式的时间

## Rules

rule-skill-archived =
    .title = 已归档的技能
    .why = 归档后智能体就看不到它了，但没有删除任何内容。
    .explanation = `curator-run` 或 Hermes 把某个技能移到了 `skills/.archive`，不再提供给智能体。没有删除任何内容：`curator-ctl restore NAME` 可以恢复它，`restore --last-run` 可以恢复上一次整理归档的全部技能。
    .example = `gif-finder` 已有 120 天没用过，预告期也已结束。
archived-dry-run = 将会归档，已有 {$days}没用过
archived-now = 已归档，此前 {$days}没用过
archived-by-on = {$who} 已于 {$day} 将其归档
archived-by = {$who} 已将其归档

rule-skill-stale =
    .title = 即将归档的闲置技能
    .why = 技能归档后，智能体就用不了它了。
    .explanation = 某个由技能整理管理的技能，闲置天数已达到 `stale_after_days`。报告会给出归档的日期。想保留它，就用一次或把它固定。定时运行要在预告六天之后才会归档，所以如果忽略了某个技能的预告，它就永远不会被归档。
    .example = 智能体为一次旅行写了 `visa-checklist`，之后 47 天都没再加载过。
    .fix = 固定它们，永不归档
stale-due = 已有 {$days}没用过；如果不使用也不固定，将于 {$day} 归档
stale-due-or-sooner = 已有 {$days}没用过；如果不使用也不固定，将于 {$day} 归档（Hermes 可能更早归档它）
stale-in-mass = 已有 {$days}没用过；闲置的技能太多，我们会先问过你再归档

rule-archive-held =
    .title = 暂不归档的闲置技能
    .why = 闲置的技能如果仍被依赖，归档后依赖它的东西就会出错。
    .explanation = 某个技能已闲置到可以归档，但还有东西依赖它，或者情况不明；报告会说明原因。Hermes 自己的技能整理不知道这些，所以在把技能整理交给 hermes-upkeep 之前，只有固定才能保住它。
    .example = `backup-tools` 已有 100 天没在对话中加载过，但有个定时任务在运行它目录里的脚本。
    .fix = 固定它们，永不归档
held = 未归档：{$reason}
held-unpinned = 未归档：{$reason}；只有固定才能阻止 Hermes 自己把它归档
held-too-many = {$all} 个技能中有 {$held} 个会被同时归档（是很久没用了，还是时钟不对？）：{$names}
held-notice-ignored = 定时运行永远不会归档 {$names}：归档前必须先预告，而 `ignore` 屏蔽了预告
held-notice-ignored-hint = 把 {$rule} 从 `ignore` 中去掉，或固定这些技能

rule-skill-reactivated =
    .title = 重新用上的技能
    .why = 在用的技能不会被归档。
    .explanation = 某个闲置的技能又被用到了，因此不会归档。
    .example = `tax-return` 闲置了十个月，昨天智能体又加载了它。
reactivated = 不再闲置

rule-curator-paused =
    .title = 技能整理
    .why = 不用的技能会一直留在每一轮提示词里。
    .explanation = 技能整理已暂停或停用，因此不会把任何技能标为闲置或归档。
    .example = 休假前运行了 `hermes curator pause`，之后一直没有恢复。
    .fix = 恢复技能整理
curator-is-disabled = 已停用，不会把任何技能标为闲置或归档
curator-is-disabled-hint = 要交给 hermes-upkeep 来做，请在 upkeep/config.yaml 中写入 `{$setting}`
curator-is-paused = 已暂停，不会把任何技能标为闲置或归档

## Fixes

curator-fix-pin = 固定它，永不归档
curator-fix-resume = 恢复技能整理
held-fix-archive = 照样归档
