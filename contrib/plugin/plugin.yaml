name: hermes-upkeep
version: 1.0.0
description: Answers a Hermes upkeep briefing with /upkeep, with no model.
provides_hooks:
  - pre_gateway_dispatch
