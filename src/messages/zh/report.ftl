## A report as a list

finding-line = {$subject}：{$statement}
list-headline = {$tool}：{$counts}
list-headline-profile = {$tool}（配置档 {$profile}）：{$counts}
list-no-findings = 没有问题
list-error = 错误：
list-warning = 警告：
list-info = 提示：
list-folded = 另有 {$count} 个：{$names}
list-ignored = 已忽略 {$count} 个：{$command}
list-saved = 完整报告：{$path}
list-cut = 未完，其余见：{$rest}
verified = 已核实：{$result}
would-archive = 正式运行时会归档：{$names}
would-back-up = 正式运行时会备份：{$names}
would-expire-backup = 正式运行时会删除旧备份：{$names}
would-mark-stale = 正式运行时会标为闲置：{$names}
would-reactivate = 正式运行时会取消闲置标记：{$names}
would-seed = 正式运行时会开始计算闲置天数：{$names}
would-snapshot = 正式运行时会创建快照：{$names}
would-act = 正式运行时会执行 {$action}：{$names}
email-home = 主目录：{$home}
email-subject = {$title}：{$what}
email-subject-more = {$title}：{$what}（另有 {$more} 个）

## Running

usage-unknown = 用法有误：没有 {$argument} 这个参数。
usage-no-command = 用法有误：没有 {$command} 这个命令。
usage-missing = 用法有误：缺少 {$argument}。
usage-value = 用法有误：{$argument} 不能是“{$value}”。
usage-conflict = 用法有误：{$argument} 不能和 {$other} 一起用。
usage-other = 用法有误，请看 --help。
ask-go-ahead = 继续吗？[y/N]
bad-upkeep-now = UPKEEP_NOW 应当是一个时间，例如 2026-05-01T09:00:00Z
bad-upkeep-lock-wait = UPKEEP_LOCK_WAIT 应当是秒数
hint-bad-variable = 改正它，或取消这个环境变量
cannot-print = 无法输出：{$cause}
changed-while-asked = 等待确认期间主目录有变动，未做任何改动
hint-run-again = 重新运行这条命令
declined = 未做任何改动
needs-yes = 未做任何改动：此操作需要确认，但当前没有终端可以询问
hint-add-yes = 加上 -y
dry-run = 试运行：未做任何改动。
to-undo = 如需撤销：{$command}
fix-none = {$finding_id}（{$rule}）无法自动处理
nothing-to-report = 没有需要报告的
nothing-new = 没有新情况；还有 {$open} 个问题未处理，用 --all 查看
nothing-new-status = 没有新情况；还有 {$open} 个问题未处理，用 `hermes-upkeep status` 查看
email-without-settings = 无法发送邮件：读不了设置
will-report-again = 下次运行时会再次报告
will-be-repeated = 这份报告下次还会再发一遍
nothing-changed-or-remembered = 未做任何改动，也没有记下这次报告
progress-email = 正在发送邮件
progress-lock = 正在等待另一次运行结束

## About the toolkit

demo-end = 示例主目录是 {$home}，可以试试：
demo-silent = （没有新情况，所以什么也不说。）
man-would-write = 将把手册页写入 {$folder}
man-wrote = 已把手册页写入 {$folder}
rules-any-job = 任何检查
rules-level-off = {$severity}，默认关闭
rules-title-off = {$title}（默认关闭）
rules-heading = {$id}（{$job}；{$level}）
rules-example = 例如：{$example}
rules-fix = 处理：{$fix}。
