curator: {stale_after_days: 30}
ledger: {keep_last: 0}
select: [skill-changed]
