## cron/audit/rules/approval_waiting.rs

rule-approval-waiting =
    .title = 等你批准的改动
    .why = Hermes 不会再提醒，你不答复就不会保存。
    .explanation = 对技能或记忆的一次写入已暂存超过三天，而 Hermes 不会再提醒。请在会话中批准或拒绝；`curator-ctl pending` 会显示它要改什么。
    .example = 智能体上周请求记住 VPN 主机，这条消息后来被刷过去了。
approval-has-waited = 已等待 {$span}：{$summary}
approval-hint = /{$kind} approve {$id} 或 /{$kind} reject {$id}
approval-to-memory = 一次对记忆的写入
approval-to-skills = 一次对技能的写入

## cron/audit/rules/delivery.rs

rule-cron-delivery-failed =
    .title = 没有送达的任务消息
    .why = 任务做完了，结果却没人收到。
    .explanation = Hermes 没能投递任务的上一条消息，尽管这次运行可能显示为 `ok`。消息仍保存在 `cron/output/` 中。
    .example = 机器人被移出了接收报告的群。
rule-cron-undelivered =
    .title = 没人收到消息的定时任务
    .why = 它的消息只会存在磁盘上。
    .explanation = 任务的投递目标无处可去，例如写了 `origin` 却既没有来源会话也没有默认频道。`deliver: local` 通常是有意的，只在确有损失时才报告：任务在失败，`no_agent` 任务保存的输出里有消息，或者它是我们的任务。
    .example = 在命令行里建的磁盘检查已经说了十二次“已用 99%”，却没人看到。
cron-check-connection = 检查连接和投递目标，然后运行 {$run}
cron-not-reached-on = 「{$job}」在 {$day} 的消息没能送达 {$target}：{$cause}
cron-not-reached = 「{$job}」的消息没能送达 {$target}：{$cause}
cron-no-origin = 「{$job}」投递到 origin，但它不是在会话里建的，也没有默认频道
cron-no-bot-chat = 「{$job}」投递到 {$target}，但 Hermes 没有这个机器人会话
cron-all-no-channel = 「{$job}」投递到 all，但没有任何默认频道
cron-no-channel = 「{$job}」投递到 {$target}，但没有设置 {$variable}
cron-local-failing = 「{$job}」只投递到 local，它失败了也没人知道
cron-local-ours = 「{$job}」只投递到 local，没人能看到我们的报告
cron-local-messages = 「{$job}」只投递到 local，它的 {$messages}没人看到（最近一条：“{$latest}”）

## cron/audit/rules/failing.rs

rule-cron-failing =
    .title = 运行失败的定时任务
    .why = 这项工作没有完成。
    .explanation = 任务上一次运行以出错告终。只报告一次；正常运行三周后再次失败，才会再报告。
    .example = 模型服务商拒绝了 API 密钥，每日摘要一直没能生成。
cron-failed-on = 「{$job}」在 {$day} 运行失败：{$cause}
cron-failed = 「{$job}」运行失败：{$cause}
cron-read-output = 查看 {$folder} 中它最近的输出
cron-fix-and-run = 排除原因后运行 {$run}

## cron/audit/rules/invalid.rs

rule-cron-invalid =
    .title = 无效的定时任务
    .why = Hermes 无法按本意运行这样的任务。
    .explanation = `cron/jobs.json` 中的某条记录没有可用的时间安排、没有自己的 id，或者是 `no_agent` 任务却没有脚本。Hermes 会跳过这种任务或让它失败；不是对象的记录会让所有任务停摆。另外，带引号的 "false" 会被当成 true。
    .example = 智能体直接编辑了 `jobs.json`，把小时写成了 25。
cron-keyed = 其中的任务按 id 存放，而这个版本的 Hermes 只认列表
cron-id-taken = 「{$job}」的 id 与前面的任务重复
cron-edit-by-hand = 先停止网关，再改正 {$file}
cron-no-id = 「{$job}」没有 id
cron-not-a-job = 这条记录不是任务：{$record}
cron-quoted-no = 「{$job}」的 `{$key}` 带了引号，Hermes 会把它当成 true
cron-bad-schedule = 「{$job}」的时间安排 Hermes 无法使用：{$schedule}
cron-no-script = 「{$job}」是 no_agent 任务，却没有脚本

## cron/audit/rules/other_home.rs

rule-upkeep-other-home =
    .title = 作用在别的主目录上的体检
    .why = 这个主目录没人检查，被改动的却是另一个。
    .explanation = 这个主目录被复制或移动过，`hermes-upkeep schedule` 为该任务写的脚本仍指向原来的位置。重新安装一次定时安排，新脚本就会作用于它所在的主目录。
    .example = 克隆了一个配置档，它的每周体检却还在检查原来那个。
cron-other-home = 「{$job}」作用于 {$other}，而不是这个主目录

## cron/audit/rules/scheduler.rs

rule-cron-ticker-dead =
    .title = Hermes 没有在运行定时任务
    .why = 调度器恢复之前，所有任务都不会运行。
    .explanation = 网关本应每分钟查看一次到期任务，却已有一小时没这样做；或者从未做过，而任务已经逾期。所有在等待的任务都归入这一个问题。
    .example = 机器重启后，网关没有再启动。
rule-cron-overdue =
    .title = 逾期未运行的定时任务
    .why = 调度器还在运行，这项工作却没人做。
    .explanation = 任务两个多小时前就已到期，调度器也在运行，它却没有执行。已暂停或已完成的任务不算逾期。
    .example = 每日摘要周一就该运行，到了周四还在等。
cron-ticker-silent = 调度器已有 {$span}没有运行（{$jobs}，{$overdue} 个已逾期）
cron-was-due = 「{$job}」{$span}前就该运行了

## cron/audit/rules/script.rs

rule-cron-script-missing =
    .title = 找不到脚本的定时任务
    .why = 没有脚本，任务就做不了它的工作。
    .explanation = 任务的脚本不在这个主目录的 `scripts/` 里。每个配置档各有自己的 `scripts/`，如果脚本在别的配置档里，会一并指出。
    .example = 任务建在配置档 `work` 里，脚本却存到了根主目录。
rule-cron-script-unrunnable =
    .title = Hermes 无法运行的任务脚本
    .why = 每次运行都会失败。
    .explanation = 脚本必须实际位于 `scripts/` 之内，Hermes 才会运行：`.sh` 和 `.bash` 交给 bash，其余一律交给 Python，不看首行。其他程序需要再包一层脚本。
    .example = `report.js` 被交给了 Python。
cron-script-arguments = 「{$job}」要运行 {$script}，但脚本不能带参数
cron-script-misplaced = 「{$job}」要运行 {$script}，但这个脚本就在 scripts/ 下
cron-script-elsewhere = 「{$job}」要运行 {$script}，但它不在这个主目录，而在 {$found}
cron-script-gone = 「{$job}」要运行 {$script}，但它不存在
cron-script-gone-hint = 把它放回 {$path}，或暂停任务：{$pause}
cron-script-wrap = 在 scripts/ 里新建一个脚本来调用它，然后运行 {$edit}
cron-script-outside = 「{$job}」要运行 {$script}，但它实际在 scripts/ 之外的 {$real}
cron-script-not-file = 「{$job}」要运行 {$script}，但它不是文件
cron-script-binary = 「{$job}」的脚本 {$script} 会被 Hermes 交给 {$runner}，但它不是文本
cron-script-language = 「{$job}」的脚本 {$script} 会被 Hermes 交给 {$runner}，但它是为 {$language} 写的
cron-script-crlf = 「{$job}」的脚本 {$script} 用了 Windows 换行符，bash 无法识别

## cron/audit/rules/skill_missing.rs

rule-cron-skill-missing =
    .title = 缺少技能的定时任务
    .why = Hermes 会在缺少这些说明的情况下照常运行任务。
    .explanation = 任务要加载的技能已归档、被禁用或不存在。Hermes 会跳过它照常运行任务。
    .example = 早间摘要要加载 `news-sources`，而它已被合并进别的技能。
cron-skill-disabled = 「{$job}」要加载 {$skill}，但它已被禁用
cron-skill-disabled-hint = 把它从 config.yaml 的 `skills.disabled` 中去掉
cron-skill-archived = 「{$job}」要加载 {$skill}，但它已归档
cron-skill-gone = 「{$job}」要加载 {$skill}，但它不存在

## cron/audit/rules/upkeep_overdue.rs

rule-upkeep-overdue =
    .title = 已停止运行的定时检查
    .why = 它不运行时，没有消息并不代表一切正常。
    .explanation = 某项定时体检或检查没有运行的时间已达到平常间隔的一倍半，且至少多出一天。如果是有意停掉的，请用 `hermes-upkeep schedule … --remove` 取消。
    .example = crontab 被替换后，每晚的记忆备份就没再运行。
upkeep-last-ran = 上一次定时运行是在 {$span}前
upkeep-never-ran = 自 {$span}前安排以来从未运行
upkeep-overdue-hint = {$command} --install（如果是有意停掉的，改用 --remove）

## cron/audit/rules/vanished.rs

rule-cron-jobs-vanished =
    .title = 消失的定时任务
    .why = 消失的任务不会再运行，也不会有任何提示。
    .explanation = 上次报告时还在的、不限次数的周期任务不见了。一次少了至少两个且不少于一半时算错误；更少则只是提示，因为多半是有意删除的。
    .example = `jobs.json` 被覆盖，18 个任务只剩 1 个。
cron-jobs-lost = 原有的 {$had} 个周期任务少了 {$lost} 个：{$names}
cron-jobs-copy = {$path} 里有一份副本
