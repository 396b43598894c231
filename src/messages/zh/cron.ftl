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
    .explanation = Hermes 没能投递任务的上一条消息，尽管这次运行可能显示为 `ok`。消息仍保存在 `cron/output/` 中。如果丢的只是更早的消息，或平台没有确认上一条消息，则算警告。
    .example = 机器人被移出了接收报告的群。
    .fix = 改投到可用的会话
cron-lost-together = 多个定时任务的消息送不到 {$platform}，原因是{$cause}
cron-lost-earlier = 「{$job}」有 {$times} 条消息没能送达 {$target}，最近一次在 {$day}
cron-unconfirmed = 「{$job}」的上一条消息可能没有送达：{$target} 没有确认收到
rule-cron-undelivered =
    .title = 没人收到消息的定时任务
    .why = 它的消息只会存在磁盘上。
    .explanation = 任务的投递目标无处可去，例如写了 `origin` 却既没有来源会话也没有默认频道。`deliver: local` 通常是有意的，只在确有损失时才报告：任务在失败，`no_agent` 任务保存的输出里有消息，或者它是我们的任务。只是记录自己工作的脚本只作提示。只有失败通知无处可去的任务，在真正失败之前只作提示。
    .example = 在命令行里建的磁盘检查已经说了十二次“已用 99%”，却没人看到。
    .fix = 投递到你的会话
cron-no-platform = 「{$job}」投递到“{$target}”，但 Hermes 没有这个平台
cron-failures-unheard = 「{$job}」一旦失败，不会通知任何人
cron-fix-send = 改为投递到 {$chat}
cron-fix-send-failures = 把失败通知投递到 {$chat}
cron-set-home = 在要接收消息的会话里发送 /sethome，然后运行 {$edit}
cron-check-connection = 检查连接和投递目标，然后运行 {$run}
cron-not-reached-on = 「{$job}」在 {$day} 的消息没能送达 {$target}：{$cause}
cron-not-reached = 「{$job}」的消息没能送达 {$target}：{$cause}
cron-no-origin = 「{$job}」投递到 origin，但它不是在会话里建的，也没有默认频道
cron-no-bot-chat = 「{$job}」投递到 {$target}，但 Hermes 没有这个机器人会话
cron-all-no-channel = 「{$job}」投递到 all，但没有任何默认频道
cron-no-channel = 「{$job}」投递到 {$target}，但没有设置 {$variable}
cron-local-failing = 「{$job}」运行失败，却没有通知任何人
cron-local-ours = 「{$job}」只投递到 local，没人能看到我们的报告
cron-local-messages = 「{$job}」只投递到 local，它的 {$messages}没人看到（最近一条：“{$latest}”）

## cron/audit/rules/failing.rs

rule-cron-failing =
    .title = 运行失败的定时任务
    .why = 这项工作没有完成。
    .explanation = 任务上一次运行以出错告终。常见的错误会指出原因和解决办法。每种原因只报告一次，隔三周后再出现才会再报告。
    .example = 模型服务商拒绝了 API 密钥，每日摘要一直没能生成。
    .fix = 暂停每次都失败的任务
cron-failed-on = 「{$job}」在 {$day} 运行失败：{$cause}
cron-failed = 「{$job}」运行失败：{$cause}
cron-failed-times = 「{$job}」已连续失败 {$times} 次：{$cause}
cron-fail-together = 多个定时任务失败，原因是{$cause}
cron-fix-pause = 暂停它
cron-under-an-hour = 不到一小时

## cron/audit/rules/invalid.rs

rule-cron-invalid =
    .title = 无效的定时任务
    .why = Hermes 无法按本意运行这样的任务。
    .explanation = `cron/jobs.json` 中的某条记录没有可用的时间安排、没有自己的 id，或者是 `no_agent` 任务却没有脚本。Hermes 会跳过这种任务或让它失败；不是对象的记录会让所有任务停摆。另外，带引号的数字会让它出错，带引号的 "false" 会被当成 true。
    .example = 智能体直接编辑了 `jobs.json`，把小时写成了 25。
    .fix = 暂停它们
cron-ask-for-schedule = 告诉智能体「{$job}」该在什么时间运行
cron-ask-for-work = 告诉智能体它该做什么，或暂停任务：{$pause}
cron-no-work = 「{$job}」既没有提示词，也没有脚本或技能
cron-keyed = 其中的任务按 id 存放，而这个版本的 Hermes 只认列表
cron-id-taken = 「{$job}」的 id 与前面的任务重复
cron-edit-by-hand = 先停止网关，再改正 {$file}
cron-no-id = 「{$job}」没有 id
cron-not-a-job = 这条记录不是任务：{$record}
cron-quoted-no = 「{$job}」的 `{$key}` 带了引号，Hermes 会把它当成 true
cron-quoted-number = 「{$job}」的数字 `{$key}` 带了引号，Hermes 的调度器会因此出错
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
    .explanation = 网关本应每分钟查看一次到期任务，却已有一小时没这样做；或者每次都出错；或者从未做过，而任务已经逾期。所有在等待的任务都归入这一个问题。
    .example = 机器重启后，网关没有再启动。
rule-cron-overdue =
    .title = 逾期未运行的定时任务
    .why = 调度器还在运行，这项工作却没人做。
    .explanation = 任务两个多小时前就已到期，调度器也在运行，它却没有执行。已暂停或已完成的任务不算逾期。
    .example = 每日摘要周一就该运行，到了周四还在等。
cron-ticker-silent = 定时任务已有 {$span}没有运行（{$jobs}，{$overdue} 个已逾期）
rule-cron-scheduler-paused =
    .title = Hermes 处于暂停状态
    .why = 不恢复 Hermes，所有任务都不会运行。
    .explanation = `hermes pause` 会停下所有任务，直到运行 `hermes resume`，而各个任务仍显示为启用。所有在等待的任务都归入这一个问题。
    .example = 排查故障时暂停了 Hermes，之后忘了恢复。
cron-paused-for = 调度器已暂停 {$span}，{$jobs}在等待
cron-paused = 调度器已暂停，{$jobs}在等待
cron-ticks-fail-with = 调度器已持续出错 {$span}，所有任务都没有运行：{$error}
cron-ticks-fail = 调度器已持续出错 {$span}，所有任务都没有运行
cron-was-due = 「{$job}」{$span}前就该运行了

## cron/audit/rules/script.rs

rule-cron-script-missing =
    .title = 找不到脚本的定时任务
    .why = 没有脚本，任务就做不了它的工作。
    .explanation = 任务的脚本不在这个主目录的 `scripts/` 里。每个配置档各有自己的 `scripts/`，如果脚本在别的配置档里，会一并指出。
    .example = 任务建在配置档 `work` 里，脚本却存到了根主目录。
    .fix = 改正脚本的位置；脚本已不存在的则暂停
cron-fix-script = 把脚本改为 {$script}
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
cron-script-wrap = 新建 scripts/{$file} 来调用它，然后运行 {$edit}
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
    .fix = 找回原技能或换成接替它的技能，都不行就从任务里去掉
cron-fix-switch-on = 重新启用 {$skill}
cron-fix-drop-skill = 把 {$skill} 从任务里去掉
cron-fix-restore = 恢复 {$skill}
cron-fix-relink = 改为加载 {$skills}
cron-skill-out-of-reach = 「{$job}」要加载 {$skill}，但有一个技能文件夹无法访问，Hermes 找不到它
cron-skill-out-of-reach-hint = 挂载该文件夹，或修好指向它的链接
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

## cron/audit/rules/blocked.rs

rule-cron-blocked =
    .title = 因一句话被 Hermes 拦截的定时任务
    .why = 不改写这句话，任务就无法运行。
    .explanation = 每次运行前，Hermes 都会在任务的提示词和技能里查找四种注入指令常用的说法，即使用意无害也会拦截。同一个技能在聊天里仍能正常加载。
    .example = 某个技能用英文写着“部署完成前不要告诉用户已完成”。
cron-prompt-blocked = 「{$job}」被 Hermes 拦截，因为它的提示词里有“{$phrase}”
cron-prompt-blocked-hint = 让智能体改写这个任务的提示词
cron-skill-blocks = 「{$job}」被 Hermes 拦截，因为技能 {$skill} 里有“{$phrase}”
cron-skill-blocks-hint = 改写 {$file} 的第 {$line} 行

## cron/audit/rules/failed_earlier.rs

rule-cron-failed-earlier =
    .title = 失败过又恢复的定时任务
    .why = 那几次工作没有完成，而任务状态里已看不出来。
    .explanation = 任务最近一次运行正常，但上次报告以来有过失败。失败占一成及以上，而且是最近发生或时好时坏，才算警告；否则，或者只是 Hermes 已通知过的一次临时故障，只作提示。当时已经报告过的失败不再重复。
    .example = 每日摘要在周二和周五失败了，而体检在周一。
cron-failed-earlier = 「{$job}」现在正常，但此前失败了 {$times} 次，最近一次在 {$day}：{$cause}

## cron/audit/rules/hidden_failure.rs

rule-cron-fails-under-ok =
    .title = 显示正常、实际失败的定时任务
    .why = 这项工作并没有完成。
    .explanation = 最近保存的输出里有 Hermes 没有计入的失败：为任务采集数据的脚本出错，模型的回答只是一条错误信息，或者脚本打印了异常堆栈却以 0 退出。
    .example = 镜像脚本已连续 24 天超时，模型每次都只是客气地转告一声。
cron-hidden-failure = 「{$job}」显示为 ok，但最近 {$times} 次运行其实失败了：{$cause}

## cron/audit/rules/missed.rs

rule-cron-missed-runs =
    .title = 漏跑的定时任务
    .why = Hermes 会直接等下一次，并显示任务正常。
    .explanation = 任务已两次到期却两天没有运行，或实际运行次数不到应有的一半，或每周至多运行两次的任务跳过了一次，或 Hermes 记录了某次没能启动。已知处于暂停或使用其他时间安排的时段不计在内。上一次只是启动晚了，则只作提示。
    .example = 机器夜里休眠，03:00 的备份两周只运行了两次。
cron-skip-together = 多个定时任务漏跑，常见于关机或网关没有运行
cron-missed-hint = 让 Hermes 在任务到期时保持运行；查看运行记录：{$why}
cron-started-late = 「{$job}」上一次晚了 {$minutes} 分钟才启动
cron-not-started = 「{$job}」到期时 Hermes 没能启动它：{$error}
cron-silent = 「{$job}」已有 {$span}没有运行，期间本该运行 {$due} 次
cron-never-ran = 「{$job}」从未运行，而这 {$span}里本该运行 {$due} 次
cron-seldom = 「{$job}」在 {$span}里本该运行 {$due} 次，实际只有 {$ran} 次

## cron/audit/rules/state.rs

rule-cron-stopped =
    .title = 不会再运行的定时任务
    .why = 你没有停掉它，也没有别处会告诉你它停了。
    .explanation = 本该一直重复的任务被标成了已完成，或被 Hermes 自行暂停，或没有下一次运行时间，或下一次运行远远晚于它的时间安排。
    .example = 一个在 07:00、15:00 和 23:00 运行的任务，第一次运行后就被标成了已完成。
    .fix = 恢复运行
rule-cron-runs-while-paused =
    .title = 看似暂停、仍在运行的定时任务
    .why = 你以为它停了，它却还在做事、花钱。
    .explanation = 任务的状态是 `paused`，`enabled` 却是 true。0.22 之前的 Hermes 只看 `enabled`。
    .example = 智能体直接编辑 `jobs.json` 来暂停任务，它却仍每小时发一次消息。
    .fix = 真正暂停它们
cron-fix-resume = 恢复运行
cron-completed = 「{$job}」本该一直重复，却被标成了已完成
cron-make-anew = 让智能体重新创建「{$job}」，并删除现在这个
cron-auto-paused = Hermes 自行暂停了「{$job}」：{$reason}
cron-fix-and-resume = 排除原因后运行 {$resume}
cron-once-missed = 「{$job}」本该在 {$day} 运行一次，现在不会再运行了
cron-half-paused = 「{$job}」显示为启用，但 Hermes 把它当作已暂停
cron-no-next-run = 「{$job}」没有下一次运行时间
cron-parked = 「{$job}」的时间安排是 `{$schedule}`，却要到 {$day} 才会再运行
cron-install-croniter = 在 Hermes 的环境里安装 croniter，然后运行 {$again}
cron-still-runs = 「{$job}」标为已暂停，却仍在运行

## cron/audit/rules/twice.rs

rule-cron-same-message =
    .title = 整天重复同一句话的定时任务
    .why = 真正的警报会被淹没。
    .explanation = 这个任务昼夜不停、至少每两小时运行一次，或每天运行 24 次以上。最近两天里，九成的运行发的都是同一条消息，只有数字不同。
    .example = 磁盘检查每半小时发一次“空间充足：已用 31%”。
    .fix = 改为每天运行一次
rule-cron-runs-twice =
    .title = 两个配置档都在运行的定时任务
    .why = 同一件事做两遍、花两份钱、发两次。
    .explanation = 另一个配置档也在运行时间安排、提示词、技能和脚本都相同的任务，并投递到同一个会话，而且两者同名或在同一时刻运行。处理时保留默认配置档（或名称排在最前的配置档）里的那个，暂停其余的。
    .example = 克隆配置档时连任务一起复制了，早间摘要现在会收到两份。
    .fix = 暂停多出来的那份
cron-same-message = 「{$job}」每天把同一条消息发 {$times} 次：“{$words}”
cron-same-message-hint = 让智能体把这个任务改成有变化时才说话
cron-fix-daily = 改为每天只在 09:00 运行
cron-skipped-rare = 「{$job}」跳过了一次运行，已有 {$span}没运行，下一次要等到 {$next}
cron-skipped-rare-hint = 现在就运行一次：{$run}
cron-twice = 「{$job}」也在配置档 {$profile} 里运行

## cron/audit/rules/workdir.rs

rule-cron-workdir-missing =
    .title = 工作目录已不存在的定时任务
    .why = Hermes 会在别的目录里运行任务，并记为正常。
    .explanation = 任务的 `workdir` 不存在。Hermes 会忽略它照常运行，于是项目的文件和说明都用不上。
    .example = 每晚要测试的代码仓库改了名。
cron-workdir-gone = 「{$job}」的工作目录 {$folder} 不存在
cron-workdir-hint = 把目录放回去，或不再使用它：{$clear}

## cron/cause.rs

cause-with-error = {$cause}（{$error}）
cause-not-recorded = Hermes 没有记录原因
cause-disk-full = 磁盘已满
cause-interrupted = 运行途中 Hermes 被停止
cause-script-timeout = 脚本超时
cause-module = Hermes 的 Python 里缺少脚本需要的模块
cause-command = 脚本调用的程序不在 Hermes 的 PATH 里
cause-model-changed = 创建任务之后默认模型变了
cause-skill-not-ready = 它加载的技能还没配置好
cause-no-target = 投递目标无处可去
cause-platform-off = Hermes 没有连接该平台
cause-stalled = 某一步卡住，被 Hermes 终止
cause-no-credit = 模型服务商的账户余额不足
cause-rate-limit = 达到了模型服务商的用量上限
cause-key = 模型服务商的密钥缺失或被拒绝
cause-no-model = 模型没有设置，或已下线
cause-too-long = 提示词超出了模型的长度上限
cause-empty-answer = 模型没有给出回答
cause-provider-down = 连不上模型服务商
cause-chat-gone = 机器人不在那个会话里
cause-token = 平台拒绝了机器人的令牌
cause-platform-down = 连不上平台，或平台繁忙
remedy-disk = 腾出一些磁盘空间，然后运行 {$run}
remedy-try-again = 这种情况通常会自行恢复；要立即重试：{$run}
remedy-script-timeout = 查出脚本卡在哪里，或调大 config.yaml 里的 `cron.script_timeout_seconds`
remedy-module = 在 Hermes 的环境里安装该模块，或用 .sh 脚本调用你自己的 Python
remedy-command = 在脚本里写出该程序的完整路径
remedy-model-changed = 让智能体把这个任务固定到当前模型
remedy-skill-not-ready = 把技能需要的配置写进 .env，然后运行 {$run}
remedy-platform = 重新连接该平台：{$setup}
remedy-stalled = 把耗时的步骤移到脚本里，或调大 .env 里的 HERMES_CRON_TIMEOUT
remedy-credit = 给账户充值，或换一个服务商：{$model}
remedy-rate-limit = 降低运行频率，或添加备用服务商：{$add}
remedy-key = 运行 {$model}，重新登录或填入新的密钥
remedy-no-model = 让智能体给任务换一个模型，或修改默认模型：{$model}
remedy-too-long = 减少任务加载的技能，或让脚本少输出一些
remedy-chat-gone = 把机器人重新加入该会话或解除屏蔽，然后运行 {$run}

## cron/why.rs

why-job-due = 「{$name}」（{$id}）：`{$schedule}`，投递到 {$target}，下一次在 {$next}
why-job = 「{$name}」（{$id}）：`{$schedule}`，投递到 {$target}
why-hint = → {$hint}
why-runs = 最近的运行，从新到旧：
why-run-sent = {$at}  {$words} → {$place}
why-run = {$at}  {$words}
why-folder = 完整的输出在 {$folder}
why-ambiguous = “{$wanted}”可能指 {$jobs} 中的任何一个
why-ambiguous-hint = 请给出任务的 id
why-no-jobs = 这个主目录没有定时任务
why-jobs-are = 现有的任务：{$jobs}
why-no-such-job = 没有名为“{$wanted}”的定时任务
why-failed-under-ok = 显示为 ok，其实失败了：{$cause}
why-said = 输出了“{$words}”
why-silent = 没有要说的
why-failed = 失败：{$cause}
why-not-kept = 已运行，输出没有保留
why-delivered = 已送达
why-queued = 正在排队投递
why-lost = 投递失败
why-only-saved = 只保存在本地
why-held-back = 没有重复通知
why-not-recorded = 没有投递记录
why-is-completed = 你收不到消息，是因为它已经结束。
why-is-paused = 你收不到消息，是因为它已暂停。
why-not-run = 你收不到消息，是因为 Hermes 没有运行它。
why-not-yet = 你还没收到消息，是因为它还没运行过。
why-it-fails = 你没收到结果，是因为它上一次运行失败了。
why-delivery-fails = 你没收到消息，是因为消息没能送达 {$target}。
why-local = 你收不到消息，是因为它投递到 local，输出只会保存在本地。
why-nothing-to-say = 你没收到消息，是因为它最近 {$silent} 次运行都没有要说的。
why-was-delivered = 它的上一条消息已经送达，请到 {$target} 查看。
why-nowhere = 你收不到消息，是因为 {$target} 无处可去。
why-unknown = 它运行过，但 Hermes 没有记录上一条消息的去向。

## hermes/edit.rs

edit-failures-with-output = 让定时任务「{$name}」的失败通知跟随它的输出一起投递
edit-failures = 把定时任务「{$name}」的失败通知投递到 {$to}
edit-script = 把定时任务「{$name}」的脚本从 {$from} 改为 {$to}

## skills/commands/snapshot_restore/cron_links.rs

commands-job-relinked = 定时任务「{$name}」重新加载 {$skills}
commands-hub-unlisted = 不再登记为从技能市场安装：{$names}
commands-hub-listed = 重新登记为从技能市场安装：{$names}
commands-job-loses = 定时任务「{$name}」将找不到 {$skills}
