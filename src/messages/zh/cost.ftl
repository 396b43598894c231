## Rules

rule-cost-prompt =
    .title = 每条提示词的固定部分
    .why = 每次请求模型都要发送它，也都要为它付费。
    .explanation = 人设、项目上下文、记忆、技能索引、工具和 Hermes 自带的指令，每条提示词里都有。它们的大小只提示一次。增长一成（会指出是哪部分变大了）或超过 `cost.prompt_bytes` 时，会给出警告。
    .example = 把一份写作规范贴进了 `SOUL.md`，提示词从 60 KB 涨到 75 KB。
rule-cost-skills-unused =
    .title = 从未加载过的技能
    .why = 每条提示词都会列出它们，也都要为此付费。
    .explanation = 使用记录和 `state.db` 都显示这些技能从未被加载，而且其中之一至少覆盖 30 天。它们不是新技能，没有被固定，定时任务、设置、记忆、人设和在用的技能也都没提到它们。处理方式是在 `config.yaml` 里停用，技能文件不动。
    .example = Hermes 内置的技能里，有 40 个在 80 天内从未加载。
    .fix = 把它们移出技能索引
rule-cost-toolset-unused =
    .title = 从未调用过的工具集
    .why = 每条提示词都要为它们的说明付费。
    .explanation = 在某个平台（或定时任务）至少 30 天的对话里，这些工具集的工具一次也没被调用。处理方式是在该平台停用它们。停用后智能体就用不了，所以 `fix --all` 不包含这一项。
    .example = 定时任务从不委派子任务，每次运行却都要发送 6 KB 的委派说明。
    .fix = 停用它们
rule-cost-skill-load =
    .title = 又长又常加载的技能
    .why = 每次加载都要把整个 SKILL.md 发给模型。
    .explanation = 你自己的某个技能超过 20,000 个字符，大小乘以加载次数每周超过 `cost.skill_tokens`；或者它离 Hermes 拒绝编辑的 100,000 个字符已不到一成。处理方式是把整节内容原文移到 `references/`。
    .example = 一个 99,900 个字符的技能每周被加载 40 次。
    .fix = 原文拆分它们
rule-cost-split-saving =
    .title = 拆分技能省下了多少
    .why = 智能体每读技能的一个文件都要付费。
    .explanation = 拆分四周后：加载 `SKILL.md` 少花的 token，减去用 `skill_view` 读取已移走章节所花的 token。如果某个文件几乎每次加载都被读取，会指出来，这些内容更适合留在 `SKILL.md`。
    .example = 一个技能每周被加载 40 次，它的新文件被读取 9 次。
rule-cost-cron =
    .title = 白白消耗 token 的定时任务
    .why = 每次运行都发送整条提示词，却没人盯着账单。
    .explanation = 同一个任务排了两遍；或者每周消耗超过 `cost.job_tokens`（或 1 美元），却几乎从不说话；或者单次运行的花费翻了一倍；或者调用模型只是为了跑一个脚本。其他任务的消耗达到该值的四倍时，只提示一次。
    .example = 一个任务每五分钟查一次邮箱，每次发送 30,000 token，只回一句 `[SILENT]`。
    .fix = 暂停它们、降低运行频率，或改为不调用模型
rule-cost-spending =
    .title = 花费远高于平常
    .why = 在账单到来之前，没有别的提醒。
    .explanation = 最近 7 天的花费达到平常一周的三倍，或者某一次对话的花费达到较贵的那些对话的三倍。多花的部分至少 5 美元；没有价格时至少 2,000 万 token。一周的花费超过 `cost.weekly_usd` 或 `cost.weekly_tokens` 时也会报告。
    .example = 智能体整夜陷在循环里，一次对话花了 145 美元，而平常一周只花 3 美元。
rule-cost-side-task =
    .title = 比聊天本身还贵的附带任务
    .why = 它们在后台运行，不另行指定就用主模型。
    .explanation = 某一项附带任务（如后台复盘或压缩）占了最近 7 天花费的一半以上，且至少 5 美元；没有价格时至少 2,000 万 token。
    .example = 后台复盘把每段长对话再读一遍，占了账单的五分之四。
    .fix = 降低后台复盘的频率

## Spending

cost-figure-week = 每周约 {$tokens} token
cost-task-review = 后台复盘
cost-task = 附带任务 {$task}
cost-one-run = {$day} 「{$job}」的一次运行
cost-one-chat = {$day} 开始的一次 {$source} 对话
cost-dear-conversation = {$what}花了 {$amount}，平常只要 {$usual}
cost-dear-conversation-hint = 看看它当时在做什么：{$open}
cost-dear-week = 最近 7 天花了 {$amount}，平常只要 {$usual}
cost-over-budget = 最近 7 天花了 {$amount}，超过了 {$budget} 的预算
cost-most = 其中 {$amount} 用在{$purpose}
cost-side-task = {$task} 7 天花了 {$amount}，占全部花费的 {$percent}%
cost-side-task-hint = 在 config.yaml 的 {$key} 下给它指定更便宜的 `provider` 和 `model`
cost-fix-review = 改为每 {$steps} 步才运行一次；智能体自己学到的东西会变少

## Amounts

cost-cached = 缓存命中 {$tokens}
cost-tokens = {$tokens} token
cost-tokens-detailed = {$tokens} token（{$details}）

## The prompt

cost-part-persona = 人设
cost-part-soul = 人设（SOUL.md）
cost-part-context = 项目上下文
cost-part-memory = 记忆
cost-part-index = 技能索引
cost-part-tools = 工具
cost-part-instructions = Hermes 自带指令
cost-figure = 每轮固定 {$size}
cost-figure-at-least = 每轮固定至少 {$size}
cost-part-size = {$part} {$size}
cost-part-grew = {$part} +{$size}
cost-prompt-size = {$figure}：{$parts}
cost-prompt-grew = 每条提示词从 {$old} 涨到了 {$new}：{$parts}

## Skills and toolsets

cost-skills-unused = {$number} 个技能在 {$days}里从未加载，却让每条提示词多出 {$size}：{$names}
cost-fix-switch-off = 停用它们
cost-toolset-unused = 这些工具集 {$days}里在 {$platform} 从未被调用，却让那里的每条提示词多出约 {$size}：{$names}
edit-toolsets-off = 在 {$platform} 停用工具集：{$names}
edit-toolsets-on = 在 {$platform} 启用工具集：{$names}
cost-fix-toolsets = 在 {$platform} 停用它们
cost-skill-load = {$name} 有 {$chars} 个字符，每周加载 {$loads} 次，约 {$tokens} token
cost-skill-near-limit = {$name} 再多 {$left} 个字符，Hermes 就会拒绝编辑它
cost-skill-loads-cost = 加载它每周约消耗 {$tokens} token
cost-skill-load-ever = {$name} 有 {$chars} 个字符，自创建以来加载了 {$loads} 次，平均每周约 {$tokens} token
cost-split-fix = {$fix}，每周最多省 {$tokens} token
cost-split-saves = {$day} 拆分 {$name} 后，每周约省 {$tokens} token
cost-split-costs = {$day} 拆分 {$name} 后，每周约多花 {$tokens} token
cost-split-counted = {$result}（加载 {$loads} 次，读取其文件 {$reads} 次）
cost-split-always-read = 智能体几乎每次加载都会读 {$files}，这些内容更适合留在 SKILL.md

## Cron jobs

cost-cron-dear = 「{$job}」最近 7 天消耗了 {$spent}
cost-cron-spent = 它 7 天消耗了 {$spent}
cost-cron-twice = 「{$job}」排了两遍
cost-cron-repeats = 「{$job}」和「{$first}」做的事、运行的频率完全一样
cost-fix-pause-copy = 暂停重复的那个
cost-cron-silent = 「{$name}」7 天消耗了 {$spent}，最近 {$runs} 次运行却什么都没说
cost-cron-mostly-silent = 「{$name}」7 天消耗了 {$spent}，最近 {$runs} 次运行有 {$silent} 次什么都没说
cost-cron-silent-hint = 降低运行频率，或加一个脚本先做检查，有新情况再唤醒模型
cost-fix-hourly = 改为每小时运行一次
cost-fix-one-time = 改为只在 {$time} 运行
cost-fix-same-hours = 改为在原有时段（{$hours} 点）内每小时只运行一次
cost-fix-pause = 暂停它
cost-cron-dearer = 「{$job}」每次运行的消耗从 {$before} 涨到了 {$now} token
cost-cron-pricier = 「{$job}」每次运行的花费从 {$before} 涨到了 {$now}
cost-cron-dearer-hint = 看看是什么变了：提示词、技能、模型，还是它读取的内容
cost-cron-script = 「{$job}」调用模型只是为了跑一个脚本
cost-fix-no-model = 不调用模型，直接运行脚本并发送它的输出
edit-without-model = 让定时任务「{$name}」直接运行 {$script}，不调用模型
edit-with-model = 让定时任务「{$name}」重新调用模型
cost-cron-script-hint = 把命令写进 scripts/{$file}，然后运行：{$command}

## The breakdown

cost-heading-prompt = {$platform}：{$figure}
cost-heading-weekly = 每周约 {$tokens} token
cost-heading-week = 最近 7 天（据 Hermes 的记录）：{$spent}
cost-unpriced = 另有 {$sessions} 个会话没有价格
cost-weeks-unknown = 最近 7 天：读不到 Hermes 的 state.db，无从得知
cost-heading-jobs = 这 7 天里的定时任务
cost-heading-trend = 各周用量（按截止日期）
cost-label-recorded = {$name}（按上次会话）
cost-label-estimated = {$name}（估算）
cost-label-unknown = {$name}（未知）
cost-label-job = {$name}，{$runs} 次
cost-label-rest = 其余 {$number} 项
cost-row = {$columns} {$label}
