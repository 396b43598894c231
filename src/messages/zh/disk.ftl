## disk-audit

disk-total = 主目录共 {$total}，{$files}
disk-free = 磁盘还剩 {$free}

rule-disk-large =
    .title = 占空间的文件和目录
    .why = 它们会占满磁盘，还会拖慢每次备份和更新。
    .explanation = 主目录的某一部分超过了 `disk.large_mb`，或者某个定时任务保存的输出超过了 `disk.many_outputs` 份。提示里给出了安全的清理办法。如果不是 Hermes 的文件、是 Hermes 正在使用的文件，或者是 Hermes 已在定期清理的对话且未超过上限的四倍，则只作为提示。
    .example = `state.db` 有 7.8 GB，因为不开启 `sessions.auto_prune`，Hermes 就从不删除对话。
    .fix = 让 Hermes 彻底删除旧的部分
disk-large = {$what}占了 {$size}
disk-many = {$what}已有 {$files}（{$size}）

rule-disk-grew =
    .title = 主目录在变大
    .why = 放任不管，磁盘迟早会被占满。
    .explanation = 主目录在五周内的增长超过了 `disk.grew_mb`。报告会指出增长最多的部分；增长量每翻一倍会再提醒一次。
    .example = 一个每分钟运行的任务让 `logs` 一周内多了 900 MB。
    .fix = 让 Hermes 彻底删除旧的部分
disk-grew = 自 {$day} 以来增加了 {$grown}；整个主目录增加了 {$growth}，现为 {$total}

rule-disk-low =
    .title = 磁盘快满了
    .why = 磁盘一满，Hermes 就无法保存对话和记忆。
    .explanation = 主目录所在磁盘的剩余空间少于 `disk.low_mb`，或者按主目录的增长速度会在 `disk.full_within_days` 天内被占满。任一项只剩四分之一时升级为错误。
    .example = 磁盘还剩 2 GB，而主目录每周增加 1 GB。
disk-low = 只剩 {$free}
disk-full-in = 按每周 {$week} 的速度，主目录会在 {$days}后把它占满
disk-low-hint = 请腾出空间；主目录中最大的是 {$path}（{$size}）：{$command}
disk-low-hint-plain = 请腾出空间

## What a part is

disk-kind-conversations = 保存的对话
disk-kind-database-copies = 对话数据库的旧副本
disk-kind-sessions = 对话记录和请求转储
disk-kind-state-snapshots = Hermes 数据库和设置的快照
disk-kind-backups = 主目录的备份
disk-kind-checkpoints = 项目文件的检查点
disk-kind-logs = 日志
disk-kind-cache = 缓存文件
disk-kind-cron-output = 一个定时任务保存的输出
disk-kind-cron-usage = 定时任务的 token 用量记录
disk-kind-skills = 技能文件（每次快照都会重新打包）
disk-kind-environment = 技能里的依赖包或代码仓库
disk-kind-archive = 已归档的技能
disk-kind-skill-snapshots = 技能快照
disk-kind-blobs = 技能的历史文件
disk-kind-memory-copies = Hermes 留下的记忆文件副本
disk-kind-pending = 等待批准的写入
disk-kind-upkeep = hermes-upkeep 自己的记录
disk-kind-cron-runs = 定时任务的运行记录
disk-kind-in-use = Hermes 运行所需的文件
disk-kind-installed = Hermes 为自己安装的程序和模型
disk-kind-agent-home = 智能体运行命令时所用的用户目录
disk-kind-other = 不会被自动清理的文件

## How to bound it

disk-hint-state-snapshots = 在 `hermes` 里输入 `/snapshot prune 2`，只保留最新的两份
disk-hint-logs = 删除旧日志；Hermes 只会轮转它自己的主日志
disk-hint-cache = 先停止 Hermes，再删除不需要的旧文件
disk-hint-job-gone = 删除 {$dir}；对应的定时任务已经不存在
disk-fix-job-gone = 删除这些输出，因为对应的定时任务已经不存在
disk-hint-cron-output = 删除旧的输出；只有这个任务再次运行时 Hermes 才会清理
disk-hint-cron-usage = 把它移走，Hermes 会新建一份
disk-hint-skills = 把大的数据文件移出技能目录
disk-hint-environment = 把它放到技能目录之外，并在技能里写明新位置
disk-hint-blobs = 调低 upkeep/config.yaml 里的 `ledger.keep_days`
disk-hint-upkeep = 想少保留一些旧版本，可以调低 backup.keep_days 或 backup.max_mb
disk-hint-last-copies = 这里没有 Hermes 会清理的旧副本；要腾出空间，请把它移到别的磁盘
disk-hint-backups = Hermes 下次更新时会删除较旧的备份
disk-hint-cron-runs = 先停止 Hermes，再回收其中未使用的空间：{$command}
disk-hint-in-use = 请保留它；只把你自己放进去的大文件移走
disk-hint-installed = 请保留它；Hermes 靠这些文件运行
disk-hint-agent-home = 请保留它，里面有智能体所用工具的登录信息；其中的 .cache 目录可以删除
disk-hint-conversations = 先停止网关，再删除 {$days} 天前的对话：{$prune}；然后运行 {$compact}
disk-hint-copies = 它们可能是 Hermes 已丢失内容的唯一副本；要腾出空间，请把它们移到别的磁盘
disk-hint-other = 看看是否还需要它
disk-fix-conversations = 让 Hermes 彻底删除 {$days} 天前的对话
disk-fix-checkpoints = 让 Hermes 彻底删除旧的检查点
disk-fix-backups = 让 Hermes 从下次更新起只保留一份备份
disk-fix-cron-output = 让 Hermes 为每个任务只保留最新的 {$kept} 份输出
