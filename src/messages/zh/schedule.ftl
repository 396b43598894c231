## schedule/crontab.rs

crontab-backslash = 无法定时运行：各种 cron 对路径中反斜杠的处理不一致
crontab-backslash-hint = 改用 `schedule systemd` 或 `schedule hermes`
crontab-way-back = 要恢复原来的 crontab：crontab {$copy}
crontab-unchecked = 无法核对新的 crontab
crontab-not-stored = `crontab` 没有保存交给它的内容
crontab-put-back = 已恢复原来的 crontab
crontab-not-put-back = 没能恢复原来的 crontab

## schedule/destination.rs

test-job-reaches-nobody = Hermes 定时任务 {$job} 的消息没有人能收到
test-bot-chat = Hermes 只能从定时任务向机器人会话发消息，请运行该任务来测试
test-no-hermes-job = Hermes 中还没有运行体检的定时任务

## schedule/hermes.rs

schedule-the-job = 定时任务
schedule-name-target = 这个主目录没有默认频道：请用 --to 指定接收方。
schedule-no-gateway = Hermes 只在网关运行时才执行定时任务，而这里还没有运行过网关：
schedule-plan = 定时运行 {$tool}
schedule-days-differ = Hermes 和 cron 对 `{$at}` 中日期的理解不同
schedule-days-differ-hint = 日期和星期只填一项，另一项写 `*`
target-unknown-platform = Hermes 没有名为 {$platform} 的平台
target-local = 它只会把输出存在本地
target-no-bot-chat = Hermes 没有这个机器人会话
target-misspelt = 它没有默认频道（是不是想写 {$near}？）
target-variable-unset = 主目录的 .env 中没有设置 {$variable}
target-reaches-nobody = 发往 {$target} 的消息没有人能收到：{$reason}
target-no-home-channel = 这个主目录没有默认频道
target-use-channel = 使用 --to {$platform}，或指定一个会话：--to PLATFORM:CHAT_ID
target-set-home = 在要接收报告的会话里发送 /sethome，或指定一个会话：--to telegram:CHAT_ID

## schedule/mod.rs

schedule-the-round = 体检
schedule-comment = # {$note}
schedule-no-own-path = 找不到本程序的位置：{$cause}
schedule-odd-path = 无法定时运行：这个路径不是单行文本
schedule-odd-path-hint = 移动它或给它改名
schedule-not-our-file = 这个文件不是 `hermes-upkeep schedule` 写的
schedule-not-our-file-hint = 把它移走，再重新运行这条命令

## schedule/program.rs

schedule-no-command = PATH 中没有 `{$name}` 命令
schedule-no-command-hint = 把它所在的文件夹加入 PATH，或换一种调度方式
schedule-cannot-run = 无法运行 `{$name}`：{$cause}
schedule-command-failed = `{$line}` 执行失败：{$reason}

## schedule/setup.rs

schedule-only-shown = 未做任何改动：加上 --install 才会安装。
schedule-nothing-scheduled = 没有安排任何定时运行
schedule-installed = 已交给 {$by} 定时运行：{$what}，时间为 `{$at}`。
schedule-already = 之前已交给 {$by} 定时运行：{$what}，时间为 `{$at}`。
schedule-run-now = 要现在就运行一次：
schedule-would-remove = 正式运行时会取消这项定时安排：{$what}。
schedule-removed = 已从 {$by} 取消这项定时安排：{$what}。
schedule-not-there = 无需取消，{$by} 中没有这项定时安排：{$what}。
schedule-program-missing = 这个程序没有安装
schedule-program-missing-hint = 把所有程序安装到同一个文件夹
schedule-password-in-shell = 邮箱密码只存在于当前 shell 的环境变量中
schedule-password-in-shell-hint = 把它写进主目录的 .env，或改用 `email.password_file`
schedule-only-journal = 警告：报告只会写进 systemd 日志。
schedule-only-cron-mail = 警告：只有 cron 自己的邮件（MAILTO）能送达时，你才会收到报告。
schedule-set-up-email = 请在 {$file} 中设置 `deliver: email` 和 `email:`，或改用 `schedule hermes`。
schedule-by-email = 报告会通过邮件发给 {$to}。
schedule-email-warning = 警告：{$fault}。
schedule-two-curators = Hermes 自带的技能整理仍在运行，会归档我们本想保留的技能。
schedule-hand-over = 要交给我们来做，请在 {$file} 中设置 `{$setting}`，然后运行：
schedule-no-curator = 这个主目录没有任何技能整理在运行。要启用我们的，请在 {$file} 中设置 `{$setting}`。

## schedule/systemd.rs

systemd-linger = 要让定时器在你退出登录后继续运行：
systemd-no-folder = 无法确定你的 systemd 单元文件在哪里
systemd-no-folder-hint = 设置 HOME 环境变量
systemd-no-session = 这需要 systemd 用户会话；没有的话请改用 `schedule crontab`

## deliver/account.rs

email-env-address = EMAIL_HOME_ADDRESS 应为邮箱地址
email-no-recipient = 没有收件人
email-no-server = 没有设置邮件服务器
email-unencrypted = 不会把密码以明文发给 {$host}
email-unencrypted-hint = 把 `email.security` 设为 starttls 或 tls
email-env-port = EMAIL_SMTP_PORT 应为端口号
email-no-user = 有密码，但没有用户名
email-no-password = 有用户名，但没有密码
email-password-file-empty = 文件不存在或为空
email-password-file-hint = 把邮箱密码写在它的第一行
email-password-unset = `email.password_env` 指定的变量没有设置
email-password-unset-hint = 把它写进主目录的 .env，这样定时运行时也能读到
email-cannot-send = 无法发送邮件：{$reason}
email-missing-hint = 在 {$file} 中设置 `email.{$key}`，或在主目录的 .env 中设置 {$variable}
email-env-hint = 在主目录的 .env 中改正它

## deliver/email.rs

email-cannot-compose = 无法生成邮件：{$cause}
email-no-sendmail = 它没有安装
email-check-sendmail = 检查本机的邮件系统，或在 `email.host` 中指定 SMTP 服务器
email-check-login = 检查用户名和密码；很多邮箱要求使用授权码或应用专用密码
email-check-addresses = 检查 `email.to` 和 `email.from` 中的地址
email-check-certificate = 检查主机名；如果用的是私有 CA，把 SSL_CERT_FILE 指向它的证书
email-check-server = 检查主机、端口和加密方式；可用 `hermes-upkeep test-delivery` 测试
smtp-refused = 服务器拒绝了（{$code}）：{$words}
smtp-reply-too-long = 服务器的回复太长
smtp-no-answer = {$seconds} 秒内没有响应
email-failed = 无法通过 {$carrier} 发送邮件：{$cause}

## deliver/ping.rs

ping-failed = 警告：无法通知监控服务 {$host}：{$cause}
ping-failed-hint = 检查 `ping_url`

## cli/programs/hermes_upkeep/test_delivery.rs

test-by-stdout = 当前投递方式是 stdout：由 cron 运行时，只能靠 cron 自己的邮件送达。
test-headline = hermes-upkeep：测试消息
test-footer = 关于 {$home} 的报告会以这种方式送达。
test-would-mail = 正式运行时会通过 {$carrier} 向 {$to} 发送一条测试消息。
test-subject = {"["}hermes-upkeep] 测试消息
test-mailed = 已通过 {$carrier} 向 {$to} 发送测试消息。
test-would-send = 正式运行时会通过 Hermes 向 {$to} 发送一条测试消息。
test-sent = 已通过 Hermes 向 {$to} 发送测试消息。

skill-question = 要安装 hermes-upkeep 技能，以便直接在聊天里回复报告吗？[y/N]
skill-install-title = 安装 hermes-upkeep 技能
skill-remove-title = 移除 hermes-upkeep 技能
skill-removed = 已移除 hermes-upkeep 技能。
skill-not-installed = 如果想直接在聊天里回复报告（「处理 1 2」「撤销」），请加上 --skill 再运行一次。
skill-is-archived = 用来回复报告的技能已被归档。恢复方法：{$command}
skill-is-theirs = 已保留你自己的那份技能。如需自带的版本，请把 {$folder} 移走后再运行一次。
skill-is-installed = hermes-upkeep 技能已安装。在聊天里发送 /reload-skills，之后就可以对智能体说「处理 1 2」或「清理记忆」了。
skill-is-remote = 智能体的终端运行在 {$backend} 上，访问不到这个主目录。所以智能体无法处理回复，也做不了「清理记忆」这类审阅。
skill-is-unusable = hermes-upkeep 技能已安装，但智能体在该聊天里用不了它：它必须处于启用状态、没有重名，并且开启了 terminal 和 skills 工具集。

## Setup

setup-plan-backup = 还会定时运行 `home-backup`，为你的文件保留历史版本。
setup-copy-stays = 主目录之外还留有一份历史副本：{$file}
setup-backup-kept = 已保留你自己为 {$job} 设的定时安排。
setup-plan-chat = 接下来会：向 {$chats} 发一条测试消息，让 Hermes 按 `{$at}` 定时体检，并安装用来答复的技能。
setup-plan-email = 接下来会：向 {$to} 发一条测试消息，并把体检按 `{$at}` 加进你的 crontab。
setup-plan-systemd = 接下来会：向 {$to} 发一条测试消息，并让 systemd 按 `{$at}` 定时体检。
setup-odd-time = 无法沿用现有的时间安排 `{$time}`
setup-odd-time-hint = 请用 --at 指定时间
setup-nothing-to-remove = 这里没有我们的定时任务。
setup-backups-stay = 你的备份和我们的设置仍保留在 {$folder}。
setup-no-channel = 找不到能联系到你的渠道，因此没有设置定时任务
setup-no-channel-hint = 把 `hermes` 加进 PATH 并在聊天里发送 /sethome，或在 {$file} 里设置 `email:`
setup-no-backup = 未能安排每晚的备份，因此只有每轮体检时才会备份：{$cause}
