## Reading the ledger

ledger-count-rows = {$n} 条账本记录
ledger-no-rows = 没有记录。
ledger-no-row = 变更账本里没有记录 {$wanted}
ledger-was-pruned = 记录 {$wanted} 已被清理，文件内容也一并删除了
ledger-row-absorbed = {$columns}（并入 {$other}）
ledger-row-undoes = {$columns}（针对 {$id}）
ledger-row-pruned = {$line} [已清理]
ledger-moved = 从 {$from} 移到了 {$to}
ledger-lists-phantom = 列出了一个从未存在过的路径：{$path}
ledger-diff-missing = {$path} 有改动，但历史文件里没有它的内容
ledger-diff-binary = {$path} 有改动，但它是二进制文件或太大，无法显示

## ledger-prune

ledger-prune-title = 清理变更账本
ledger-nothing-pruned = 没有清理任何内容
ledger-count-unused = {$n} 个无用的历史文件
ledger-count-old = {$n} 条旧记录
ledger-would-free = 删除 {$rows}和 {$blobs}可腾出 {$size}
ledger-would-free-later = 删除 {$rows}和 {$blobs}后，下次运行时可腾出 {$size}
ledger-frees = 删除了 {$rows}和 {$blobs}，腾出 {$size}
ledger-frees-later = 删除了 {$rows}和 {$blobs}，下次运行时将腾出 {$size}
ledger-snapshots-size = {$snapshots}共占 {$size}
ledger-phantom = 记录 {$id} 列出了一份从未存在过的嵌套副本；请用 curator-ctl 撤销，不要用 Hermes
ledger-contents-missing = {$rows}缺少文件内容
ledger-not-a-row = 不是有效的账本记录，已原样保留
ledger-not-text = {$fault}，已原样保留
ledger-fix-line = 改正或删除这一行

rule-ledger-malformed =
    .title = 无法读取的账本记录
    .why = 只要有这样的行，新版 Hermes 就不再清理历史文件。
    .explanation = 变更账本中有一行不是有效的记录。这一行和它提到的历史文件都会保留。只要它还在，新版 Hermes 就不再清理历史文件。
    .example = Hermes 在写入记录时被终止，只留下半行。
    .fix = 把这些行移到 upkeep/ledger-history
rule-ledger-blob-missing =
    .title = 已无法撤销的改动
    .why = 回滚需要文件的旧内容。
    .explanation = 记录提到的文件内容不在 `.curator_backups/blobs` 里。通常是因为迁移或备份主目录时漏掉了这个文件夹。
    .example = 把主目录复制到新机器时没有带上隐藏文件夹。
rule-snapshots-large =
    .title = 技能快照
    .why = 每次技能整理都会把全部技能重新打包一遍。
    .explanation = `skills/.curator_backups` 里的快照超过了 500 MB。通常是因为某个技能里有 `.git` 或虚拟环境，而 Hermes 每次都会把它打包进去。
    .example = 某个技能带有 300 MB 的虚拟环境，而快照保留了五份。
    .fix = 从下次快照起只保留一份
rule-ledger-phantom-path =
    .title = Hermes 会回滚出错的记录
    .why = 用 Hermes 回滚会在技能内部多留下一份副本。
    .explanation = 一条归档记录列出了从未存在过的路径。Hermes 回滚时会创建它，使技能内部多出一份副本；`curator-ctl rollback` 会跳过它。
    .example = 归档 `media/gif-search` 的记录还列出了 `media/gif-search/media/gif-search/SKILL.md`。
rule-ledger-pruned =
    .title = 已清理变更账本
    .why = 这些旧改动不能再回滚了。
    .explanation = 清理腾出了至少 10 MB。被删除的记录保存在 `upkeep/ledger-history` 里，但不含文件内容。
    .example = 第一次清理积累了一年的变更账本。

## Fixes

ledger-fix-malformed = 把这一行移到 upkeep/ledger-history
ledger-will-take-out = 把变更账本中无法读取的 {$lines} 行移到 {$folder}。
ledger-took-out = 已把变更账本中无法读取的 {$lines} 行移到 {$folder}。
ledger-fix-snapshots = 从下次快照起只保留一份
