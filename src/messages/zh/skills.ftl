# skill-tidy: splitting, merging and rewriting skills.

skill-tidy-title = 整理技能
skills-own = 你自己的技能共有 {$skills}。
skills-long = {$name} 有 {$before} 个字符（{$uses}）：{$outcome}。
skills-can-split = 拆分后剩 {$after} 个字符
skills-leads = 相似的技能：{$groups} 组。被索引截断的描述：{$cut} 条。含失效链接的文件：{$links} 个。
skills-next = 要让智能体逐个整理，请对 Hermes 说「{$reply}」。
skills-next-split = 请运行 `skill-tidy split NAME`，或对 Hermes 说「{$reply}」。

skill-unknown = 没有名为 {$shown} 的技能
skill-unknown-hint = 是不是指 {$near}？
skill-name-ambiguous = 有多个技能都叫 {$shown}
skill-name-ambiguous-hint = 请指明其中一个：{$keys}
skill-merged-earlier = 前面的步骤已经移走了 {$shown}
skill-merged-earlier-hint = 把这一步放到那一步之前
skill-not-editable = 我们不能修改 {$name}：{$why}
skill-not-editable-hint = 保持原样，或手动修改
skill-not-own = 它不是你自己的技能，更新时改动可能被覆盖
skill-path-outside = {$file} 不是这个技能的文件
skill-path-outside-hint = 请填写 SKILL.md，或 references/、templates/、scripts/、assets/ 下不含符号链接的路径
skill-frontmatter-not-edited = 无法安全地修改它的头部信息
skill-frontmatter-not-edited-hint = 运行 `skill-lint --all` 可以看到问题所在
skill-text-masked = 新文本里本该是密钥的地方是我们的掩码
skill-text-masked-hint = 写上真实的值，或不要改动那一行
skill-text-blocked = 技能里有“{$phrase}”时，Hermes 会拦截所有加载它的定时任务
skill-text-blocked-hint = 换一种说法

accept-refused = Hermes 会拒绝新的文本：{$why}
accept-refused-hint = 请修改计划
accept-too-long = 它将有 {$size} 个字符，而上限是 100,000
accept-frontmatter = 开头没有有效的头部信息
accept-name = 它的 `name` 必须仍是 {$name}
accept-description = 它需要一条不超过 1,024 个字符的 `description`
accept-empty = 头部信息之后没有正文

split-fix = 原文拆分，缩短到 {$left} 个字符
split-did = 拆分 {$name}：{$before} → {$after} 个字符，{$sections} 节原文移到 {$files}
split-short = 它仍超过 {$target} 个字符：{$why}。
split-no-headings = {$name} 没有可供拆分的标题
split-long-opening = {$name} 在第一节之前就有 {$opening} 个字符
split-rest-stays = {$name} 剩下的是标题、规则等必须保留的内容
split-review-hint = 对 Hermes 说「{$reply}」，让它重新组织正文
split-namesake = 另一个技能与它重名，需要先解决
split-job-cannot-read = 定时任务“{$job}”会加载 {$name}，却没有读取该技能其他文件的工具
split-job-cannot-read-hint = 先给这个任务加上 `skills` 工具集
split-section-unknown = 这个技能里没有“{$shown}”这一节
split-section-unknown-hint = 运行 `skill-tidy --format json` 可以列出所有标题
split-section-near = 是不是指“{$near}”？
split-section-twice = 有 {$count} 节都叫“{$shown}”
split-section-twice-hint = 在前面加上它的上级标题，例如 "Banks > Fees"
split-section-filled-in = “{$name}”里有 Hermes 只在 SKILL.md 中才会替换的变量或命令
split-section-filled-in-hint = 让这一节留在原处
split-file-taken = 这个技能已经有 {$file} 了
split-file-taken-hint = 换一个文件名，或不指定
split-file-elsewhere = 不能把章节移到 {$file}
split-file-elsewhere-hint = 请指定 references/banks.md 这样的文件

merge-did = 把 {$name} 并入 {$into}，成为 {$page}
merge-followed = 更新提到它的地方：{$files}
merge-still-named = {$name} 已并入 {$into}，但{$why}。
merge-nothing = 没有指定要合并的技能
merge-nothing-hint = 把它们列在 `skills` 下
merge-refused = 无法把 {$name} 并入 {$into}：{$why}
merge-refused-hint = 先解决这个问题，或反过来合并
merge-same = 两者是同一个技能
merge-pinned = 它已被固定
merge-not-offered = Hermes 不向智能体提供后者
merge-needs-field = 它的 `{$key}` 里有后者没有的条目
merge-odd-file = 它的 {$path} 是符号链接或安装目录
merge-job-stuck = 定时任务 {$job} 会加载 {$name}，而且无法改为加载 {$into}
merge-job-stuck-hint = 把 `hermes` 加入 PATH，或先修改这个任务的技能

describe-did = 把 {$name} 的描述改为“{$text}”
describe-kept = 原来的描述写入技能正文
describe-cut = {$name} 的描述超过 {$limit} 个字符，智能体只能看到开头。
describe-empty = 描述是空的
describe-empty-hint = 用 60 个字符以内说明技能的用途

write-did = 写入 {$name} 的 {$file}：{$before} → {$after}
write-passage = “{$passage}”在 {$file} 里出现了 {$times} 次
write-passage-hint = `replace` 必须是恰好出现一次的文本
to-skill-did = 把“{$start}”加入 {$name}
to-skill-secret = “{$start}”含有密钥，而技能常常会被分享
to-skill-hidden = Hermes 不让智能体看到“{$start}”，放进技能就会被看到
to-skill-hint = 让这条记忆留在原处
rename-did = 把 {$dir} 里的技能改名为 {$name}
copy-did = 把 {$from} 复制到 {$to}
