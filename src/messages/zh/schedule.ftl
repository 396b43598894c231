## Email and the monitor

ping-failed = 警告：无法通知监控服务 {$host}：{$cause}
ping-failed-hint = 检查 `ping_url`
email-cannot-send = 无法发送邮件：{$reason}
email-no-recipient = 没有收件人
email-no-server = 没有设置邮件服务器
email-no-user = 有密码，但没有用户名
email-no-password = 有用户名，但没有密码
email-missing-hint = 在 {$file} 中设置 `email.{$key}`，或在主目录的 .env 中设置 {$variable}
email-env-address = EMAIL_HOME_ADDRESS 应为邮箱地址
email-env-port = EMAIL_SMTP_PORT 应为端口号
email-env-security = EMAIL_SMTP_SECURITY 应为 tls、starttls 或 plain
email-env-hint = 在主目录的 .env 中改正它
email-unencrypted = 不会把密码以明文发给 {$host}
email-unencrypted-hint = 把 `email.security` 设为 starttls 或 tls
email-password-file-empty = 文件不存在或为空
email-password-file-hint = 把邮箱密码写在它的第一行
email-password-unset = `email.password_env` 指定的变量没有设置
email-password-unset-hint = 把它写进主目录的 .env，这样定时运行时也能读到
