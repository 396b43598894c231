# home-backup

rule-skills-lost =
    .title = 技能丢失
    .why = 智能体不再知道其中的内容。
    .explanation = 某个用过、固定过或有独有内容的技能既不在技能目录里，也不在归档里，内容也没有并入别的技能；或者 60 天内有一半的技能不见了；或者 `skills/` 是一个失效的链接。如果是有意删除的，不用处理：这个问题 30 天后会自动关闭。
    .example = 智能体整理时对一个分类执行了 `rm -r`，三个已固定的技能也一起被删掉了。
    .fix = 找回它们
lost-link = {$link} 是指向 {$target} 的链接，但目标不存在
lost-link-hint = 把 {$target} 放回原处
lost-all-unreachable = 所有技能都无法访问：{$cause}
lost-unreachable = 无法访问：{$cause}
lost-pinned = 原本已固定，现在不见了，也没有归档
lost-used = 原本在用，现在不见了，也没有归档
lost-other = 不见了，也没有归档
lost-many-unreachable = {$skills}无法访问（{$names}）：{$cause}
lost-many = 丢失了 {$skills}，且没有归档：{$names}
lost-no-copy = 它在我们第一次备份之前就不见了；快照里可能还有：{$command}
lost-fix = 找回 {$names}
history-wiped = 主目录被清空了，丢失了 {$missing}
history-wiped-skills = {$skills}（{$names}）
history-fix-all = 从主目录之外的副本全部找回

rule-skill-shrunk =
    .title = 丢失了内容的技能
    .why = 丢失的部分，智能体不会再照着做。
    .explanation = 技能的某个页面或脚本丢失了大量内容，或者丢失了代替某条记忆的那一行，而且这些内容在别处也找不到。修复时会保留之后新写的内容。
    .example = 后台复盘把 `proposal-review` 从 86 行删到了 5 行。
    .fix = 把这些行放回去
history-lost-lines = {$had} 行里丢失了 {$lost} 行（例如 `{$line}`）
history-lost-relied = 丢失了代替某条记忆的那一行（`{$line}`）
history-in-file = {$file} {$message}
history-more-lines = 另外还少了 {$more} 行
history-fix-lines = 把这 {$in_all} 行放回去，并保留之后新写的内容

rule-merge-lost =
    .title = 丢失了内容的合并
    .why = Hermes 不会检查合并后保留了多少内容。
    .explanation = 某个技能被合并到了另一个技能里，但超过十分之一的内容现在哪里都找不到。修复会找回这个技能，不改动另一个。
    .example = `client-intake` 被合并到了 `sheet-cli`，40 行里只留下了 1 行。
    .fix = 找回被合并的技能
history-merged = 被合并到了 {$into}
history-merge-lost = 原有的 {$lines} 行里有 {$lost} 行不在任何技能中，例如 `{$line}`

rule-file-shrunk =
    .title = 丢失了内容的文件
    .why = Hermes 会照常运行，不会提醒你。
    .explanation = `SOUL.md` 或 `scripts/` 里的文件丢失了大量内容；或者 `config.yaml` 的设置、定时任务、`.env` 的变量一次少了一半。修复时会保留之后新写的内容。
    .example = 一次更新把 `SOUL.md` 换成了默认人设。
    .fix = 放回丢失的内容
history-lost-settings = {$had} 项设置里丢失了 {$lost} 项：{$names}
history-lost-jobs = {$had} 个周期任务里丢失了 {$lost} 个：{$names}
history-lost-names = 不再设置 {$names}
history-env-hint = 请重新设置；我们不保存 .env 里的值
history-fix-settings = 把这些设置放回去
history-fix-jobs = 生成一份包含它们的任务列表，由你放到原位

rule-history-set-aside =
    .title = 无法使用的历史库
    .why = 有些旧版本可能只存在于那个文件里。
    .explanation = 历史库或它的副本已损坏、由更新的版本写入，或者与另一份对不上。它已被改名保留，并用另一份重建了新的。
    .example = 磁盘故障损坏了 `upkeep/history.db`。
history-unusable = 已损坏、版本过新或属于另一个主目录，已改名保留
history-unusable-hint = 确认没有缺少东西后，可以删除 {$files}

rule-history-not-copied =
    .title = 主目录之外没有备份
    .why = 主目录被删除时，历史库也会一起消失。
    .explanation = 无法写入历史库的副本。请把 `backup.copy_folder` 设为别的目录，或把 `backup.copy` 设为 `false`。
    .example = `~/.local/state` 是只读的。
history-no-copy = 在主目录之外没有副本：{$cause}
history-no-copy-hint = 在 upkeep/config.yaml 里把 backup.copy_folder 设为一个可写的目录
history-not-stored = 最近的改动没有备份
history-content-damaged = 某个旧文件的内容已损坏

rule-skill-changed =
    .title = 有变化的技能
    .why = 这些是智能体自己学到的东西。
    .explanation = 上次报告以来新建、修改和移除的技能：每周体检时，就是智能体这一周自学内容的摘要。第一次运行只做记录。内置技能和技能市场技能的更新不算在内。
    .example = 智能体这周修改了 `deploy` 两次。
history-by-curator = {$what}，操作者是后台复盘
history-by-agent = {$what}，操作者是智能体
history-by-user = {$what}，操作者是你
history-lines = +{$added} −{$removed} 行
history-created = 新建
history-edited = 已修改（{$lines}）
history-archived = 已移入归档
history-removed = 已移除，归档里也没有
news-changed = 改动了 {$skills}
news-changed-yours = {$edits}（其中 {$yours} 个是你写的）
news-your-skill = 你写的技能 {$name}：{$change}
news-other-skill = 技能 {$name}：{$change}
news-see-change = 查看改动：{$command}

# log, diff, verify

history-empty = 这个主目录还没有历史记录
history-unknown = 历史库里没有叫 {$what} 的技能或文件
history-unknown-near = 历史库里没有 {$what}；你是指 {$near} 吗？
history-ambiguous = {$what} 可能是以下任何一个：{$files}
history-bad-time = --at 后面应是版本号、日期（如 2026-05-01）或时间
history-no-version = 历史库里没有 {$at} 的版本
history-not-in-version = 版本 {$run} 里没有 {$path}
history-log-row = {$version}  {$time}  {$change}  {$subjects}
history-log-empty = 还没有任何版本。
history-log-more = 还有 {$more} 个更早的版本。指定技能或文件，可以看到它的全部版本。
history-left-out = 以下是运行环境、代码仓库或超过 {$size} 的文件，没有保存：{$paths}
history-diff = 自版本 {$version} 以来：{$lines}
history-diff-none = 自版本 {$version} 以来没有变化。
history-verify-empty = 还没有可校验的历史库。
history-not-file = 不是普通文件
history-damaged = 已损坏（{$cause}）
history-verified = {$path}：{$contents} 份内容全部完好（{$size}）
history-verified-damaged = {$path}：{$contents} 份内容里有 {$damaged} 份已损坏
history-verify-hint = 用完好的部分重建：{$command}
history-copy-off = 主目录之外没有副本。如果需要，请设置 backup.copy_folder。

# restore

history-restore-title = 恢复 {$what}
history-restore-all-title = 恢复所有丢失的内容
history-nothing-to-restore = 没有需要恢复的内容。查看更早的版本：{$command}
history-put-back = 放回 {$path} 丢失的内容
history-bring-back-more = 另外找回 {$more} 项
history-settings-replaced = config.yaml 里有些较新的设置会被旧设置取代。之后可以这样查看：{$command}
history-newer-kept-beside = {$file} 的两个版本无法合并，较新的版本另存为 {$beside}。
history-env-not-kept = 我们从不保存 {$file} 里的值。请重新设置：{$names}
history-jobs-steps = 在终端里运行以下命令后，定时任务就会恢复：
history-two-fixes = 其中两项修复都要改动这个文件
history-two-fixes-hint = 先找回丢失的内容，再修复其余问题

# erase

erase-bad-text = 请只给出完整的密钥，至少 {$least} 个字符
erase-will = 将从以下位置抹除，且无法撤销：
erase-done = 已从以下位置抹除：
erase-nowhere = 我们能搜索的副本里都没有它。
erase-not-searched = {$fault}。其中可能有这段文字：删除该文件才能确保清除。
erase-not-ours = 以下位置也有它，但不归我们改动：
erase-again = 只要记忆、技能或设置里还有它，它就会再次被备份。请先从那里删掉，再运行一次本命令。
