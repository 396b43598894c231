## Findings

rule-index-baseline =
    .title = 技能索引
    .why = 以后的增长都从这个大小算起。
    .explanation = Hermes 放进每条提示词的技能列表有多大。只报告一次，以后的增长都从它算起。
    .example = 在一个主目录里第一次运行。
rule-index-grew =
    .title = 技能索引变大了
    .why = 每条提示词都要为技能列表付费。
    .explanation = 索引比上次报告时至少大了 10%。报告会列出增加最多的技能。
    .example = 安装了一个含 40 个技能的技能包。
rule-index-over-budget =
    .title = 技能索引超出预算
    .why = 每条提示词都要为技能列表付费。
    .explanation = 索引超过了 `index.budget_bytes`。可以停用或归档不用的技能，也可以提高预算。
    .example = 250 个技能的索引有 28,000 字节，而预算是 20,000。
    .fix = 停用从未加载过的技能
index-fix = 停用 {$skills}
index-cost = {$skills}共 {$bytes} B，每条提示词约占 {$tokens} token
index-cost-estimated = {$skills}，每条提示词约 {$tokens} token
index-over-budget = {$bytes} B，超出了 {$budget} B 的预算
index-would-save = 停用 {$skills}可省下 {$bytes} B（{$names}）
index-unused-skills = {$number} 个不用的技能
index-longer-categories = 变长的分类说明
index-grew = {$old} → {$new} B（+{$percent}%），来源：{$cause}

## --history

index-history-row = {$size}{$skills}  {$bar}
index-no-history = 还没有更早的记录：正式运行时每天会记下一个大小。

## --breakdown

index-empty = 索引是空的。
index-category-lines = 其中分类行占 {$bytes} B
index-by-category = {" "}字节 技能数   次数  上次使用  分类
index-by-origin = {" "}字节 技能数   次数  上次使用  来源
index-by-skill = {" "}字节 技能数   次数  上次使用  技能
index-row-never = {$figures}      从未  {$name}
index-row-unknown = {$figures}      不详  {$name}
index-row-used = {$figures}  {$days} 天前  {$name}
index-rows-folded = {$bytes} 属于其余 {$number} 项；加 --all 可全部列出
index-nothing-to-cut = 每个技能都在使用、刚创建、已固定或被定时任务用到，没有可精简的。
index-advice-disable = 停用 {$skills}（{$never} 个从未用过，{$idle} 个长期闲置）可省下 {$saved} B，剩余 {$left} B。
index-no-use-recorded = 没有任何技能的使用记录，请先把列表看一遍。
index-paste-list = 把下面的内容写进 {$file}；如果已有 `skills:`，就放在它下面：
index-advice-archive = 也可以把能归档的 {$number} 个归档，省下 {$bytes} B。最大的一个：{$command}
