//! The fixes of cron findings.
