## Making a change

change-raced = 刚刚又被改动了
change-raced-hint = 等 Hermes 空闲时再运行
change-not-folder = 这里应当是一个目录
change-not-folder-hint = 把它移到别处
change-in-the-way = 这个位置已被占用
change-conflict = 已被其他程序改动，因此“{$title}”在写入它之前停止了
change-run-again = 重新运行这条命令
change-undone = 一切仍是运行这条命令之前的样子
change-left-open = 下次运行时会补完或撤回这次改动
change-left-to-finish = 下次运行时会补完这次改动
change-still-open = 因此被中断的“{$title}”仍未了结
lock-timeout = 等了 {$seconds} 秒，仍被其他进程锁定
lock-timeout-hint = 稍后再试；如果一直锁着，看看是否有卡住的 Hermes 或 hermes-upkeep 进程

## Checking it

change-path-wrong = “{$title}”已执行，但这里的结果不对
change-index-wrong = “{$title}”已执行，但技能索引是 {$bytes} B、{$entries} 项，而预期是 {$wanted_bytes} B、{$wanted_entries} 项
index-as-before = 技能索引 {$before} → {$after} B，与归档前一致
index-as-planned = 技能索引 {$before} → {$after} B，与计划一致

## Recovering from an interruption

journal-damaged-hint = 把它移到别处，再用 `curator-ctl verify` 检查主目录；它当时正在移动的内容在 {$folder}
recovered-finished = 曾被中断，现已补完
recovered-undone = 曾被中断，现已撤回
recovered-partly-finished = 曾被中断，现已补完到 {$path} 为止，这个文件后来又被改动过
recovered-partly-undone = 曾被中断，现已撤回；后来改动过的内容保存在 {$folder}

## Changes that Hermes makes

edit-resume = 恢复定时任务“{$name}”
edit-pause = 暂停定时任务“{$name}”
edit-deliver = 把定时任务“{$name}”的投递目标从 {$from} 改为 {$to}
edit-schedule = 把定时任务“{$name}”的运行时间从 `{$from}` 改为 `{$to}`
edit-job-skills = 把定时任务“{$name}”加载的技能从 [{$from}] 改为 [{$to}]
edit-switch-off = 停用 {$skills}：{$names}
edit-switch-on = 启用 {$skills}：{$names}
edit-setting = 把 {$key} 从 {$from} 改为 {$to}
edit-default = Hermes 的默认值
fix-hermes-will = 让 Hermes {$edit}。
fix-hermes-did = Hermes 已完成：{$edit}。
hermes-missing = PATH 中没有 `hermes` 命令
hermes-missing-hint = 把它所在的目录加入 PATH
hermes-cannot-run = 无法运行 `hermes`：{$cause}
hermes-other-user = 属于另一个用户，现在运行 `hermes` 写出的文件对方将无法读取
hermes-other-user-hint = 以主目录所有者的身份运行
hermes-timeout = 运行 {$seconds} 秒仍未结束，已被终止
hermes-edit-raced = 刚刚被其他程序改动了
hermes-edit-failed = `hermes` 没能{$edit}：{$said}
hermes-edit-left = `hermes` 没能撤回这些改动：{$edits}。等它恢复正常后，请运行：{$command}

restore-in-the-way = 之后又被重新创建，占用了这个位置
restore-in-the-way-hint = 把它移走，再重新运行命令
restore-broken-link = 链接到的 {$target} 不存在
restore-broken-link-hint = 放回它指向的内容，或删除这个链接
restore-too-large = 要找回的内容超过 {$limit} GiB
restore-too-large-hint = 先用 tar 解出最大的文件
