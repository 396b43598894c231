## Our config file

settings-file-missing = 文件不存在
settings-file-missing-hint = 检查 --config 给出的路径
setting-hint = 改正这一行
setting-missing = 缺少 `{$key}`
setting-unknown = 没有 `{$key}` 这项设置
setting-did-you-mean = 是不是想写 `{$meant}`？
setting-known-keys = 这里可用的设置有 {$known}
setting-not-flag = `{$key}` 应为 true 或 false
setting-not-amount = `{$key}` 应为数字，如 12.50
setting-not-number = `{$key}` 应为不小于 {$least} 的整数
setting-not-text = `{$key}` 应为文本
setting-not-list = `{$key}` 应为列表
setting-not-mapping = `{$key}` 下面应写成“键: 值”的形式
setting-not-one-of = `{$key}` 只能是 {$names} 之一
setting-unreadable = 无法读取 `{$key}`：{$cause}
setting-not-url = `{$key}` 应为以 http:// 或 https:// 开头的地址
setting-port-too-high = `{$key}` 不能超过 65535
setting-not-address = `{$key}` 应为邮箱地址
setting-not-in-home = `{$key}` 应为主目录内的文件，例如 memories/NOTES.md
setting-not-regex = `{$key}` 不是有效的正则表达式（{$cause}）：{$pattern}
setting-not-version = `{$key}` 应为三段数字的版本号，例如 0.22.2
setting-no-such-job = `{$key}` 中的 {$name} 不是检查的名称（{$advice}）
setting-no-such-rule = `{$key}` 中的 {$id} 不是规则的名称（{$advice}）
setting-known-jobs = 可用的检查有 {$jobs}
setting-known-rules = `hermes-upkeep rules` 会列出所有规则
setting-likely-name = 是不是想写 {$meant}？

## The curator's settings in Hermes's config

setting-source-default = 默认值
setting-misread-flag = `{$line}` 不是不带引号的 true 或 false，Hermes 会把它当成 true
setting-misread-number = `{$line}` 不是数字，Hermes 会改用 {$default}
setting-misread-section = `{$line}` 不是“键: 值”的形式，Hermes 会改用默认值
