# my settings
curator:
  stale_after_days: 30
  archive_after_days: 90
