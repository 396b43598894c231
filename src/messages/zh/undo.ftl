## hermes-upkeep undo

undo-change = {$time} 的“{$title}”
undo-title = 撤销 {$change}
undo-of = 撤销{$title}
undo-listed = [{$number}] {$change}
undo-list-undos = 要重做某次改动，请按编号撤销对应的那次撤销：
undo-already = 改动 {$number} 已经撤销过了（改动 {$by}），这次没有做任何改动。
to-undo-in-this-home = 如需撤销，请带上同样的 --home 运行 `hermes-upkeep undo {$number}`。
undo-would = 将撤销 {$change}：
undo-did = 已撤销 {$change}：
undo-more = 另有 {$rest} 项
undo-nothing = 没有可撤销的改动。
undo-own-records = 只涉及本工具自己的记录
undo-nothing-left = 这次改动已没有需要还原的内容
undo-skip-title = 跳过 {$change}
undo-would-skip = 将保留 {$change}，之后无法再用 `undo` 撤销它
undo-skipped = 已保留 {$change}。下一次 `undo` 将撤销更早的那次改动。
undo-damaged = 一次记录已损坏的改动（{$path}）

## What it does

undo-move = 把 {$from} 移回 {$to}
undo-remove = 删除 {$path}
undo-put-back = 把 {$path} 还原成原样
undo-bring-back = 找回 {$path}
undo-merged = 之后的修改会保留
undo-memory = {$file}：{$now} → {$wanted}，已用 {$used}%
undo-records = 还原 {$names} 的使用记录
undo-field = 把 `{$name}` 改回 {$value}
undo-pruning = 放回被清理掉的账本记录和历史文件

## What stays different

undo-edit-overtaken = 之后又被改动或删除，因此跳过：{$edit}
undo-gone = 已不在原处，因此跳过：{$path}
undo-lost = {$path} 可以找回，但其中的 {$lost} 找不回来
undo-memory-over = {$file} 会因此超出上限：Hermes 仍会加载它，但新条目存不进去
undo-pruning-again = 下次体检仍会清理掉 `ledger` 设置不保留的内容
undo-pruning-expired = 已移出变更账本的那几行不会放回

## Refusals

undo-refused = 因此没有撤销 {$change}
undo-refused-hint = 如果想保留这次改动、去撤销更早的一次，请运行：{$command}
undo-unknown = 没有编号为 {$number} 的改动
undo-expired = 改动 {$number} 已无法撤销：记录已过期，或已被跳过
undo-elsewhere = 当前配置档没有改动 {$number}，但 {$profile} 有
undo-ambiguous = 改动 {$number} 在这些配置档里指的不是同一次改动：{$profiles}
undo-ambiguous-hint = 请用 --profile 指定一个
undo-interrupted = 先了结了一次被中断的改动，因此没有再撤销别的
undo-record-missing = 不见了
undo-no-content = 里面缺少一个文件
undo-folder-changed = 之后又有改动，撤销会丢掉这些改动
undo-file-gone = 之后已被删除
undo-file-changed = 同一处之后又被修改过，撤销会丢掉这些修改
undo-name-taken = 是后来新建的同名技能 {$name}，两个同名技能 Hermes 都无法加载
undo-ledger-rewritten = 之后已被重写

## Bringing back lost memory

memory-lost-fix = 从备份 {$backup} 补回缺少的内容
undo-notes-moved = 之后已被移到 {$file}
