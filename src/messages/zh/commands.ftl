## Naming a skill, an archive or an id

commands-ambiguous-id = {$wanted} 对应多个编号：{$ids}
commands-ambiguous-name = {$wanted} 对应多个技能：{$paths}
commands-name-by-path = 请改用其中一个路径来指定
commands-is-archived = {$wanted} 已归档
commands-no-skill = 没有名为 {$wanted} 的技能
commands-no-archive = 归档中没有名为 {$wanted} 的技能
commands-did-you-mean = 你是指 {$near} 吗？

## status, list and list-archived

commands-curator-disabled = 技能整理：已关闭
commands-curator-paused = 技能整理：已暂停
commands-curator-on = 技能整理：已开启
commands-last-pass = 上次整理于 {$day}
commands-no-pass = 还没有整理过
commands-hermes-passes = Hermes 自己也会整理
commands-hermes-no-passes = Hermes 自己不会整理
commands-setting-row = {$key} {$value} {$source}
commands-version = Hermes 版本：{$number}，依据是 {$source}
commands-version-guessed = Hermes 版本：{$number}，依据是 {$source}。可在 upkeep/config.yaml 中用 hermes_version 明确指定
commands-version-unknown = Hermes 版本：未知，因此采用最保守的默认值。可在 upkeep/config.yaml 中用 hermes_version 明确指定
commands-origins-heading = 技能         在用   闲置    已归档
commands-next-pass = 技能整理管理着 {$managed} 个技能，下次整理将会：
commands-next-pass-idle = 技能整理管理着 {$managed} 个技能，下次整理不会有任何改动
commands-will-archive = 归档：{$names}
commands-will-mark = 标为闲置：{$names}
commands-will-reactivate = 恢复为在用：{$names}
commands-will-seed = 开始计算闲置天数：{$names}
commands-will-hold = 暂不处理：{$names}
commands-only-by-hand = 定时运行永远不会归档 {$names}：`ignore` 屏蔽了它们的预告（skill-stale）。
commands-no-skills = 没有技能。
commands-list-heading = 来源      状态      固定  次数   闲置   字节  名称
commands-archive-in-folder = {$row}（位于 {$folder}）
commands-no-archives = 没有已归档的技能。

## pin, adopt and pause

commands-pin-title = 固定 {$names}
commands-unpin-title = 取消固定 {$names}
commands-would-pin = 将固定 {$name}
commands-pinned = 已固定 {$name}
commands-would-unpin = 将取消固定 {$name}
commands-unpinned = 已取消固定 {$name}
commands-already-pinned = {$names}：已经是固定的
commands-not-pinned = {$names}：本来就没有固定
commands-adopt-title = 把技能交给技能整理
commands-not-yours = {$name} 的来源是 {$origin}；只有你自己创建的技能才能交给技能整理，因此一个也没有移交
commands-would-adopt = 将把 {$name} 交给技能整理
commands-adopted = 已把 {$name} 交给技能整理
commands-nothing-to-adopt = 无需移交：这些技能已由技能整理管理。
commands-adopted-overdue = 以下技能闲置已久，不固定的话，下次整理就会归档：{$names}
commands-already-paused = 技能整理已经处于暂停状态。
commands-pause-title = 暂停技能整理
commands-would-pause = 将暂停技能整理，包括 Hermes 自己的
commands-paused = 已暂停技能整理，包括 Hermes 自己的
commands-not-paused = 技能整理并未暂停。
commands-resume-title = 继续技能整理
commands-would-resume = 将继续技能整理，包括 Hermes 自己的
commands-resumed = 已继续技能整理，包括 Hermes 自己的

## archive

commands-archive-title = 归档 {$names}
commands-would-archive = 将把 {$name} 归档到 {$place}
commands-archived = 已把 {$name} 归档到 {$place}
commands-not-archived = 没有归档 {$name}：{$reason}
commands-holds-skill = 它的文件夹里还有技能 {$inner}
commands-force-both = 加 --force 可把两个一起归档
commands-successor-goes = --absorbed-into 必须指向一个保留下来的技能
commands-disable-instead = 如果只是不想让它出现在提示词里，把它加入 config.yaml 的 skills.disabled
commands-from-hub = 它是从技能市场安装的
commands-hermes-needs-it = Hermes 需要它
commands-is-pinned = 它已被固定
commands-force-archive = 仍要归档请加 --force

## restore

commands-restore-title = 恢复 {$names}
commands-would-restore = 将把 {$name} 恢复到 {$place}
commands-restored = 已把 {$name} 恢复到 {$place}
commands-not-restored = 没有恢复 {$name}：{$reason}
commands-name-is-live = 已有同名技能在用；请先归档它，再恢复 {$dir}
commands-two-archives = 这些归档中有两个同名，同时恢复的话 Hermes 一个也加载不了
commands-restore-one = 只恢复其中一个
commands-skill-in-place = 技能 {$inner} 在它的文件夹里；请先归档该技能，再把两个一起恢复
commands-pass-restored = 无需恢复：上次整理归档的技能都已不在归档中。
commands-last-pass-was = 最近一次有归档的整理由 {$who} 在 {$day}（{$days}前）执行。仍在归档中的有 {$skills}。

## purge

commands-purge-title = 彻底删除归档
commands-purge-never = 没有可删除的归档：curator.archive_ttl_days 为 0，表示永久保留。请指定名称，或使用 --days。
commands-purge-none = 没有可删除的归档：没有满 {$days}的归档。
commands-would-delete = 将删除 {$dir}（{$day} 归档，{$files}）
commands-deleted = 已删除 {$dir}（{$day} 归档，{$files}）
commands-lost-for-good = {$lost} 里已安装的软件包无法通过撤销找回
commands-not-in-ledger = 其中的 {$paths} 无法通过回滚找回
commands-ledger-off = 变更账本已关闭，因此只能用 `hermes-upkeep undo` 撤销。

## rollback

commands-rollback-title = 回滚 {$id}
commands-would-roll-back = 将回滚对 {$skill} 的 {$action} 操作（记录 {$id}）：
commands-rolled-back = 已回滚对 {$skill} 的 {$action} 操作（记录 {$id}）：
commands-already-rolled-back = 无需回滚：{$skill} 已经是记录 {$id} 之前的样子。
commands-edited-since = {$files} 之后又被修改过（加 --force 会把这些修改保存在变更账本里）
commands-step-record = 还原 {$skill} 的使用记录
commands-step-leave-out = 跳过从未存在过的 {$path}
commands-live-elsewhere = {$name} 正在 {$dir} 使用，而 Hermes 无法加载两个同名技能
commands-moved-since = {$name} 后来被移到了 skills/{$key}
commands-archived-since = {$name} 后来被归档了
commands-path-outside = 这条记录指向技能文件夹之外的路径：{$path}
commands-through-link = {$path}（经由符号链接）
commands-undo-by-hand = 用 `curator-ctl show` 查看，然后手动撤销
commands-blob-damaged = {$path} 的历史文件与哈希值不符
commands-blob-missing = {$path} 的历史文件已丢失
commands-without-blobs = `curator-ctl restore` 不需要历史文件；`curator-ctl snapshot list` 里也可能有副本

## snapshot

commands-snapshot-title = 创建快照
commands-nothing-to-snapshot = 无法创建快照：主目录里没有技能文件夹。
commands-would-snapshot = 将创建快照 {$id}
commands-took-snapshot = 已创建快照 {$id}
commands-ours-only = Hermes 无法安全地恢复它，因此不会列出它
commands-rotated-out = 按 curator.backup.keep 淘汰：{$id}
commands-snapshot-row = {$id}{$skills}  {$size}  {$reason}
commands-no-tarball = 缺少压缩包
commands-snapshot-list-empty = 没有快照。
commands-no-snapshot = 没有快照 {$wanted}
commands-no-snapshots = 还没有任何快照
commands-now = 现在
commands-diff-heading = {$from} → {$to}：{$n} 个文件不同
commands-diff-added = 新增  {$path}
commands-diff-removed = 删除  {$path}
commands-diff-changed = 修改  {$path}
commands-snapshot-restore-title = 恢复快照 {$id}
commands-as-in-snapshot = 无需恢复：技能与快照 {$id} 一致。
commands-would-restore-snapshot = 将先创建一份保险快照，再恢复快照 {$id}，改动 {$files}
commands-restored-snapshot = 已恢复快照 {$id}，改动了 {$files}
commands-safety-snapshot = 保险快照：{$safety}
commands-live-again = 重新启用：{$names}
commands-archived-again = 重新归档：{$names}
commands-skills-in-safety = 只保存在保险快照中（该快照不会被淘汰）：{$names}
commands-files-in-safety = 只保存在保险快照中的文件和修改（该快照不会被淘汰）：{$names}

## pending

commands-nothing-pending = 没有等待批准的写入。
commands-no-staged-write = 没有待批准的写入 {$wanted}
commands-approve-in-chat = 在聊天中发送：/{$subsystem} approve {$id}，或 /{$subsystem} reject {$id}
commands-no-longer-applies = 已无法应用：{$reason}
commands-deletes-skill = 它会删除 {$folder} 及其中的所有文件。
commands-outside-skill = {$path} 在技能文件夹之外
commands-name-taken = 已有名为 {$name} 的技能
commands-unknown-action = 无法识别操作 `{$action}`
commands-file-lacks = 文件里没有“{$quoted}”
commands-file-has-twice = “{$quoted}”在文件里出现了不止一次
commands-no-entry-has = 没有条目包含“{$words}”
commands-entries-have = 有多个条目包含“{$words}”
commands-entry-changed = 条目“{$entry}”已被修改或删除

## verify and repair

commands-all-agree = 全部与磁盘一致：{$rows}、{$blobs}、{$snapshots}，以及使用记录和归档。
commands-change-open = 有一次改动已开始但没有结束
commands-rescued = 存放着故障恢复时没能放回原处的内容
commands-move-back = 手动把需要的内容移回去，然后删除这个文件夹
commands-hash-differs = 与哈希值不符
commands-put-back-blob = 换回一份完好的 {$path}
commands-changed-since-row = {$path} 在记录 {$id} 之后被修改过
commands-gone-since-row = {$path} 在记录 {$id} 之后不见了
commands-leftover = 所在的文件夹里没有技能
commands-leftover-hint = 从快照恢复该技能，或把它移出技能文件夹
commands-take-snapshot = 重新创建一份：curator-ctl snapshot create
commands-recorded-archived = 正在使用，却被记为已归档
commands-recorded-live = 已在归档中，却被记为在用
commands-repair-title = 修复
commands-nothing-to-repair = 没有需要修复的地方。
commands-remove-empty = 删除空文件夹 {$dir}
commands-remove-nested = 删除嵌套的副本 {$dir}
commands-record-live = 把 {$name} 记为在用
commands-record-archived = 把 {$name} 记为已归档
commands-drop-record = 删除 {$name} 的记录，它已没有文件夹

rule-change-interrupted =
    .title = 改动只做了一半
    .why = 处理完之前，可能有技能缺失或不在原位。
    .explanation = 某条命令中途停止，或此刻仍在运行。下一条会写入的命令将补完或撤回这次改动。如果其间 Hermes 占用了某个文件夹的位置，该文件夹会另行保存，并在这里报告。
    .example = 执行 `curator-ctl snapshot restore` 时断电了。
rule-ledger-blob-damaged =
    .title = 损坏的历史文件
    .why = 用 Hermes 回滚会把损坏的内容写进技能。
    .explanation = 历史文件的内容与作为文件名的哈希值不符。`curator-ctl rollback` 会拒绝回滚需要它的记录；Hermes 则会把损坏的内容写进技能。
    .example = 复制主目录时，`.curator_backups/blobs` 里的一个文件被截断了。
rule-record-contradicted =
    .title = 与文件夹不符的记录
    .why = Hermes 可能漏掉这样的技能，或擅自把它装回来。
    .explanation = 使用记录或 `.curator_suppressed` 把在用的技能记为已归档，或把已归档的记为在用。Hermes 的回滚会留下这两种情况。`curator-ctl repair` 以文件夹为准。
    .example = Hermes 回滚了对 `gif-search` 的归档，但它的记录仍是 `archived`。
rule-skill-leftover =
    .title = 失去所属技能的仓库和软件包
    .why = 快照里没有它们的副本，也没有技能在用它们。
    .explanation = 某个文件夹里只剩 `.git` 或已安装的软件包。快照不包含这些内容，所以恢复快照而移除技能时不会删除它们。技能恢复后，它们会回到技能里。
    .example = 恢复到早于 `deploy` 的快照后，`skills/ops/deploy/.git` 仍然留着。
rule-ledger-diverged =
    .title = 变更账本之外的修改
    .why = 回滚会覆盖这次修改，所以需要加 --force。
    .explanation = 技能的文件与最新一条账本记录留下的状态不同，因此这条记录只能加 `--force` 回滚。
    .example = 智能体上次修改之后，你又手动编辑了 `SKILL.md`。
