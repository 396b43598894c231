#!/bin/sh
# Copy this to the home's scripts/ (Hermes refuses a symlink), then:
#   hermes cron create "30 3 * * *" --name hermes-upkeep-home-backup --script hermes-upkeep-home-backup.sh --no-agent --deliver telegram
PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/usr/local/bin"
exec home-backup --deliver hermes
