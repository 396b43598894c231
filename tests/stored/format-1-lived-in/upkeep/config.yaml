memory:
  backups: 20
