#!/bin/sh
# Copy this to the home's scripts/ (Hermes refuses a symlink), then:
#   hermes cron create "0 9 * * 1" --name hermes-upkeep-home-audit --script hermes-upkeep-home-audit.sh --no-agent --deliver telegram
PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/usr/local/bin"
exec home-audit --deliver hermes
