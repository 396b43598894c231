## Files

file-not-regular = 不是普通文件
file-not-regular-hint = 把它换成普通文件
file-too-large = 大小为 {$size}，超过了 {$limit} MiB 的上限
file-too-large-hint = 拆分或精简这个文件
file-too-many-values = 其中的值太多：上限约为 {$limit} 个
file-not-utf8 = 不是 UTF-8 编码
file-not-utf8-hint = 用 UTF-8 编码重新保存
file-empty = 文件是空的
file-cut-short = 内容不完整
file-not-json = 不是有效的 JSON（{$cause}）
file-not-json-object = 内容应当是一个 JSON 对象
folder-too-deep = 目录层级超过了 {$limit} 层
folder-too-deep-hint = 减少层级，或删除它
link-one-of-many = 指向同一目录的符号链接超过 {$most} 个，这是其中之一
link-one-of-many-hint = 删除互相指向的链接
link-dangling = 是一个失效的链接
link-dangling-hint = 删除这个链接，或把它指向的文件放回原处
link-loop = 符号链接形成了循环
store-newer-format = 由更新版本的 hermes-upkeep 写入
store-newer-format-hint = 升级 hermes-upkeep
store-no-format = 缺少格式版本号
store-damaged = 已损坏（{$cause}）
store-cannot-encode = 无法记录这次改动：{$cause}
store-cannot-encode-hint = 把名称不是 UTF-8 的目录改名

## Homes

home-empty = 不是 Hermes 主目录：里面没有 config.yaml、skills/、memories/ 或 cron/
home-missing = 不是 Hermes 主目录：这个目录不存在
home-missing-hint = 用 --home DIR 指定主目录，或先试试 `hermes-upkeep demo`
home-unknown = 无法确定 Hermes 主目录的位置
home-unknown-hint = 用 --home DIR 指定
profile-missing = 没有名为 {$name} 的配置档
profile-missing-hint = 现有的配置档：{$names}
version-unknown = 未知
version-newer = 比 0.23.5 更新
version-or-later = {$number} 或更高

## YAML

yaml-invalid = 不是有效的 YAML（{$fault}）
yaml-not-mapping = 内容应当是 `key: value` 形式的行
yaml-too-long = 超过了 256 KiB 的上限
yaml-too-deep = 嵌套或展开后超过了上限
yaml-bare-colon = 有个值里带冒号，却没加引号
yaml-complaint = YAML 格式有误（{$complaint}）
yaml-tab = 缩进用了制表符
yaml-wide-space = 普通空格被写成了全角空格或不换行空格
yaml-question-mark = 括号里的 `?` 需要加引号
yaml-complex-key = 把列表或映射用作了键
yaml-bad-merge = `<<` 后面应当是映射
yaml-key-repeated = 键 `{$key}` 重复出现
yaml-bare-equals = 单独的 `=` 不能作为值
yaml-bad-date = 不存在 {$date} 这个日期
config-key-repeated = 不是有效的 YAML（{$fault}），Hermes 0.22 及更高版本会忽略整个文件
config-key-repeated-hint = 这个键只保留一处
frontmatter-past-limit = 无法读取它的 frontmatter：{$fault}
frontmatter-past-limit-hint = 简化 frontmatter

## Hermes's other formats

database-unreadable = 无法作为 Hermes 的数据库读取（{$cause}）
database-locked = 被另一个程序锁住了
database-locked-hint = 如果一直如此，请重启 Hermes
hub-lock-not-object = `installed` 应当是一个 JSON 对象
jobs-file-not-list = 内容应当是定时任务的列表
row-too-long = 有一条记录超过了 64 MiB 的上限
row-too-long-hint = 删除这一行
tarball-broken = 压缩包不完整（{$cause}）
tarball-missing = 文件不存在
tarball-member-outside = 其中有文件会被解压到技能目录之外：{$member}
tarball-member-in-link = 其中有文件的路径穿过了链接或另一个文件：{$member}
tarball-hard-link = 其中有硬链接指向不存在的文件：{$member}
tarball-hint = 换一个快照
origin-agent = 智能体
origin-user = 用户
origin-bundled = 内置
origin-hub = 技能市场
origin-external = 外部
trigger-invisible = 不可见字符 {$code}
trigger-words = “{$words}”这几个词

## Secrets

secret-private-key = 私钥
secret-api-key = API 密钥
secret-git-token = Git 托管平台的令牌
secret-slack-token = Slack 令牌
secret-cloud-key = 云服务访问密钥
secret-telegram-token = Telegram 机器人令牌
secret-web-token = JWT 令牌
secret-bearer-token = Bearer 令牌
secret-webhook = Webhook 地址
secret-password-in-url = 网址中的密码
secret-token-in-url = 网址中的令牌
secret-key-in-url = 网址中的密钥
secret-password-in-header = 请求头中的密码
secret-cookie = Cookie
secret-password-or-key = 密码或密钥
secret-from-env = .env 中的密钥
