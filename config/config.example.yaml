# Settings for hermes-upkeep. None is needed. Copy what you want to <home>/upkeep/config.yaml.
# Flags win over this file, which wins over Hermes's config.yaml, which wins over the defaults.

deliver: stdout # or email, or hermes (for a no_agent cron job)

# language: zh # or en; the default follows Hermes's display.language
digest: false # true sends the news every round, even with nothing to decide
# remind_after_days: 28 # repeats an error that is still open

# Without this, email uses the EMAIL_* values in the home's .env.
email:
  to: me@example.com
  from: upkeep@example.com
  host: smtp.example.com
  port: 587
  security: starttls # or tls, plain, sendmail
  user: me
  password_env: UPKEEP_SMTP_PASSWORD # or password_file

# Called after every round, with /fail appended if it failed.
# ping_url: https://monitor.example.com/ping/abc

# Findings that you never want. Without a subject, the whole rule.
ignore:
  - { rule: cron-undelivered, subject: nightly-* }
select: [sections-missing] # rules that are off by default
skip: [] # jobs to leave out of the round

# Each of these defaults to what Hermes's config says, or else to Hermes's default.
curator:
  enabled: true # true here and false in Hermes's config hands the curator over
  interval_hours: 168 # for curator-run --if-due
  stale_after_days: 30
  archive_after_days: 90
  prune_builtins: false # whether bundled skills age too
  archive_ttl_days: 0 # what a bare `curator-ctl purge` deletes; 0 is nothing

memory:
  backups: 30
  context_file: config/context.md # where memory-tidy moves hosts, IDs and paths
  # A primary word marks an entry as covered by that skill. A secondary one never does alone.
  keywords:
    blog-writing: { primary: [pubDate], secondary: [blog] }
  stale_patterns:
    - { pattern: 'ticket \d+ closed', label: closed ticket }

cost:
  prompt_bytes: 100000 # the fixed part of every prompt; 0 is no limit
  unused_days: 30 # of records, before a skill or a toolset is called unused
  skill_tokens: 100000 # a week, in loads of one long skill
  job_tokens: 500000 # a week, for one cron job

disk: # for each, 0 is no limit
  large_mb: 500 # one part of the home
  many_outputs: 1000 # saved by one cron job
  grew_mb: 500 # the whole home, within five weeks
  low_mb: 1000 # free on its disk
  full_within_days: 30

ledger:
  keep_days: 90
  keep_last: 10 # rows of each skill that stay whatever their age
  max_bytes: 4194304 # 0 is no limit

index:
  budget_bytes: 20000 # 0 is no limit
