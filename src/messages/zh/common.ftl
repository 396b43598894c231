## Amounts

count-blobs = {$n} 个历史文件
count-characters = {$n} 个字符
count-days = {$n} 天
count-entries = {$n} 条记忆
count-errors = {$n} 个错误
count-files = {$n} 个文件
count-findings = {$n} 个问题
count-hours = {$n} 小时
count-jobs = {$n} 个任务
count-messages = {$n} 条消息
count-notes = {$n} 条提示
count-rows = {$n} 条记录
count-skills = {$n} 个技能
count-snapshots = {$n} 个快照
count-uses = {$n} 次使用
count-warnings = {$n} 个警告
list-and-more = {$named}，另有 {$rest} 个

## Errors

error-in-file = {$place}：{$fault}
nothing-changed = 未做任何改动
system-permission = 没有权限（{$words}）
system-disk-full = 磁盘已满（{$words}）
system-read-only = 文件系统是只读的（{$words}）
system-not-found = 找不到这个文件（{$words}）
system-is-folder = 这是一个文件夹（{$words}）
cannot-read = 无法读取：{$cause}
cannot-write = 无法写入：{$cause}
cannot-create = 无法创建：{$cause}
cannot-replace = 无法替换：{$cause}
cannot-move = 无法移动：{$cause}
cannot-remove = 无法删除：{$cause}
cannot-lock = 无法加锁：{$cause}
cannot-set-attributes = 无法设置所有者、权限或日期：{$cause}
hint-damaged-file = 修好这个文件，或换回一份完好的副本
hint-in-use = 关闭正在使用它的程序，或确认你有权修改它，然后再运行一次
hint-permission = 检查它的所有者和权限，或以主目录所有者的身份运行
hint-disk-full = 腾出一些磁盘空间后重试
hint-read-only = 让主目录可写，或加 --dry-run 只查看
hint-disk = 检查路径和磁盘后重试

## Rules that any job may raise

rule-file-unreadable =
    .title = 无法读取的文件
    .why = Hermes 可能把这种文件当成空文件。
    .explanation = 文件已损坏、没有读取权限，或超出了大小限制。Hermes 多半会把这种文件当成空文件，它原本保护的内容也就失去了保护。只读的检查会跳过它继续进行；依赖它的内容一律不改动。
    .example = 磁盘写满时，`skills/.usage.json` 只写了一半。
rule-job-failed =
    .title = 没能完成的检查
    .why = 主目录的这一部分目前无人照看。
    .explanation = 某项检查中途停止，原因不是文件无法读取。在它恢复正常之前，每次运行都会报告。
    .example = 磁盘已满，或某个锁一直没有释放。
rule-change-recovered =
    .title = 被中断的改动
    .why = 有一次改动中途停止，现已补完或撤回。
    .explanation = 之前的某条命令在改动途中被终止，或遇到了磁盘错误。下一条会写入的命令已根据日志把它补完或撤回。如果还有需要查看的地方，会以警告的形式报告。
    .example = 归档技能时机器重启了。
