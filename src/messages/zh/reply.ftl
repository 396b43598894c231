# Replies in a chat, and the plugin that takes them.

reply-help = 可以回复：状态、全部状态、动态、查看 1、处理 1 2、全部处理、忽略 1、稍后 1、撤销、撤销 14、保留 技能名、恢复 技能名、任务名 为什么没消息、审阅 1、清理记忆、清理技能。只看一个配置档：状态 在 配置档名。
reply-not-understood = 「{$words}」不是一条回复，所以没有做任何改动
reply-no-profile = 这个聊天里没有名为 {$name} 的配置档，只有 {$names}
reply-cut = ……还有 {$left_out} 行。在终端里运行 `hermes-upkeep` 可以看到全部内容。
reply-nothing-to-undo = 没有撤销任何改动：「撤销」只撤回上一条回复，而且只撤一次。要撤销别的改动，请回复「{$reply}」。
reply-refused = /upkeep 只能在接收体检简报的聊天里使用，或者由管理员使用
reply-unknown-sender = Hermes 允许多人使用，但没有说明这条消息是谁发的
reply-unknown-sender-hint = 请在终端里使用 `hermes-upkeep reply`
to-undo-reply = 如需撤销，请回复「{$reply}」。

review-remote = 审阅要由智能体来做，但它的终端运行在 {$backend} 上，访问不到这个主目录
review-remote-hint = 请在这台机器的终端里运行 `hermes-upkeep reply {$words}`
review-no-skill = 审阅要由智能体来做，但它在这里用不了 hermes-upkeep 技能
review-ask-agent = 这一项要由智能体来做。请直接发送「{$words}」，不要加 {$slash}。

plugin-install-title = 安装 /upkeep 插件
plugin-remove-title = 移除 /upkeep 插件
plugin-installed = 插件已安装（{$profiles}）。之后在聊天里发送「/upkeep 处理 1」即可，不需要调用模型。
plugin-needs-restart = 需要重启网关才能加载它：
plugin-not-installed = /upkeep 在配置档 {$profile} 里无法使用：{$fault}。所有回复仍可在终端里使用，例如 `hermes-upkeep reply status`。
plugin-removed = 已移除 /upkeep 插件。正在运行的网关要到重启后才会卸载它。
plugin-edited = 与我们写入的内容不同，所以保留了它
plugin-edited-hint = 请把它移走后再运行一次
plugin-config-not-edited = 由别处管理，或者无法安全地修改 {$key}

rule-upkeep-plugin-broken =
    .title = /upkeep 插件无法使用
    .why = 以 /upkeep 开头的回复得不到回应。
    .explanation = `setup` 安装的插件被关闭、改动或删除了，或者 Hermes 加载不了它，或者它要运行的程序已被移走。请重新运行 `hermes-upkeep setup`；不想再用插件就加上 `--no-plugin`。
    .example = Hermes 更新后，`plugins.enabled` 被清空了。
plugin-broken = 聊天里的 /upkeep 无法使用：{$fault}
plugin-file-gone = 它的 {$file} 不见了
plugin-file-changed = 它的 {$file} 被改动过
plugin-off = 它在 config.yaml 里被关闭了
plugin-program-gone = 它要运行的 {$program} 不见了
plugin-not-loaded = Hermes 加载不了它：{$cause}
