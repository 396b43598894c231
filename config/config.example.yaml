# Example settings for hermes-upkeep. All are optional; docs/reference.md lists them with their defaults.
# Copy only the lines that you need to upkeep/config.yaml in your Hermes home. Some values here are not the defaults.

deliver: stdout # where reports go: stdout, email, or hermes (when a Hermes cron job runs the command)
digest: false # true sends a briefing whenever there is news, even with nothing to decide
# remind_after_days: 28 # report an error again if it is still open after this many days
# language: zh # en or zh; the default is Hermes's display.language
# hermes_version: 0.22.2 # needed only if `curator-ctl status` shows the wrong version

# The account for `deliver: email`. Leave this out to use the EMAIL_* values in the home's .env.
email:
  to: me@example.com
  from: upkeep@example.com
  host: smtp.example.com
  port: 587
  security: starttls # or tls, plain, sendmail
  user: me
  password_env: UPKEEP_SMTP_PASSWORD # the variable that holds the password; or use password_file

# A monitoring service to call after every round. If the round failed, /fail is added to the address.
# ping_url: https://monitor.example.com/ping/abc

# Findings to hide. Leave out the subject to hide every finding of the rule.
ignore:
  - { rule: cron-undelivered, subject: nightly-* }
select: [sections-missing] # turn on rules that are off by default
skip: [] # jobs to leave out of the round

# Leave a key out to follow Hermes's own setting. These keys do not change what Hermes's curator does.
curator:
  enabled: true # run our curator even if Hermes's is turned off
  interval_hours: 168 # the time between passes, for `curator-run --if-due`
  stale_after_days: 30
  archive_after_days: 90
  prune_builtins: false # true also archives unused skills that came with Hermes
  archive_ttl_days: 0 # `curator-ctl purge` without arguments deletes archives older than this; 0 deletes none

memory:
  backups: 30
  # context_file: memories/NOTES.md # the notes file, to which memory-tidy moves entries
  max_memory_limit: 6600 # the highest limit that a fix gives MEMORY.md
  max_user_limit: 4125 # and USER.md
  # An entry with a primary word counts as covered by that skill.
  # Secondary words only choose between skills that both match a primary word.
  keywords:
    blog-writing: { primary: [pubDate], secondary: [blog] }
  # An entry that matches one of these regular expressions is reported as stale.
  stale_patterns:
    - { pattern: 'ticket \d+ closed', label: closed ticket }

# Limits at which cost-audit reports.
cost:
  prompt_bytes: 100000 # the fixed part of every prompt; 0 is no limit
  unused_days: 30 # the days of records needed to call a skill or toolset unused
  skill_tokens: 100000 # tokens a week spent on loading one long skill
  job_tokens: 500000 # tokens a week spent by one cron job
  weekly_usd: 0 # a budget for seven days, in US dollars; 0 is none
  weekly_tokens: 0 # the same in tokens, for models without a price

# Limits at which disk-audit reports. A value of 0 turns one off.
disk:
  large_mb: 500 # the size of one part of the home
  many_outputs: 1000 # the outputs saved by one cron job
  grew_mb: 500 # the home's growth within five weeks
  low_mb: 1000 # the free space on its disk
  full_within_days: 30 # the time until that growth fills the disk

ledger:
  keep_days: 90 # drop rows that are older
  keep_last: 10 # but always keep this many rows of each skill
  max_bytes: 4194304 # shorten and drop rows if the ledger is larger; 0 is no limit

index:
  budget_bytes: 20000 # warn if the list of skills in the prompt is larger; 0 is no limit
