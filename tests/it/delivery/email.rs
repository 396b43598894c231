//! `--deliver email`, against a real SMTP server.

use serde_json::json;

use super::server::{PASSWORD, Server, plain};
use super::troubled;
use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has, run};

const MAIL: &str = "cron-audit --deliver email";

fn configure(home: &Home, server: &Server, security: &str, password: &str) {
    let email = format!(
        "email: {{to: me@example.com, host: 127.0.0.1, port: {}, security: {security}, user: bot@example.com, password_env: UPKEEP_PASSWORD}}",
        server.port
    );
    home.write("upkeep/config.yaml", email).write(".env", format!("UPKEEP_PASSWORD='{password}'"));
}

#[test]
fn each_kind_of_connection_delivers_once() {
    for security in ["starttls", "tls", "plain"] {
        let (home, server) = (troubled(), Server::start(security));
        configure(&home, &server, security, PASSWORD);
        let output = server.run(&home, MAIL);
        assert_eq!((output.code, output.stdout + &output.stderr), (0, String::new()), "{security}");
        let message = server.take_one();
        assert_eq!((&message["encrypted"], &message["logged_in"]), (&json!(security != "plain"), &json!(true)));
        assert_eq!(message["to"], json!(["me@example.com"]));
        assert_eq!(
            message["headers"]["Subject"],
            "[cron-audit] Cron jobs that fail: \"nightly\" failed on 2026-05-31: disk on fire"
        );
        assert_has(message["headers"]["Message-ID"].as_str().unwrap(), "@example.com>");
        server.run(&home, MAIL).ok();
        assert!(server.take().is_empty());
    }
}

#[test]
fn both_parts_are_whole_and_quoted_text_stays_text() {
    let (home, server) = (Home::new(), Server::start("starttls"));
    let failing = |id: &str, name: &str, error: &str| {
        job(&home, id, json!({"name": name, "last_status": "error", "last_error": error}))
    };
    let mut jobs = vec![failing("a", "备份\r\nBcc: x@example.com", "=?utf-8?b?aGk=?= <b>失败</b>")];
    jobs.extend((0..60).map(|number| failing(&format!("job{number}"), "sync", &"no ".repeat(30))));
    set_jobs(&home, &jobs);
    home.write(".env", server.dotenv());
    server.run(&home, MAIL).ok();

    let message = server.take_one();
    let (subject, html) =
        (message["headers"]["Subject"].as_str().unwrap(), message["parts"]["text/html"].as_str().unwrap());
    assert_eq!(
        subject,
        "[cron-audit] Cron jobs that fail: \"备份 Bcc: x@example.com\" failed on 2026-05-31: = ?utf-8?b?aGk= ?= <b>失败</b> (+60 more)"
    );
    assert_eq!((&message["to"], &message["headers"]["Bcc"]), (&json!(["me@example.com"]), &json!(null)));
    assert_has(plain(&message), "<b>失败</b>");
    assert_has(html, "&lt;b&gt;失败&lt;/b&gt;");
    assert_eq!([plain(&message), html].map(|part| part.matches("failed on").count()), [61, 61]);
}

#[test]
fn what_was_refused_is_sent_next_time_archives_included() {
    let (home, server) = (troubled(), Server::start("starttls"));
    home.idle_skill("media/gif-search", 200)
        .write(".env", server.dotenv())
        .write("upkeep/config.yaml", "deliver: email");
    server.refuse(true);
    let output = server.run(&home, "hermes-upkeep run");
    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    for part in ["Not today", "disk on fire", "skill-archived"] {
        assert_has(&output.stderr, part);
    }
    assert!(home.has("skills/.archive/gif-search"));

    server.refuse(false);
    server.run(&home, "hermes-upkeep run").ok();
    let message = server.take_one();
    assert_has(plain(&message), "disk on fire");
    assert_has(plain(&message), "gif-search: archived");
    server.run(&home, "hermes-upkeep run").ok();
    assert!(server.take().is_empty());
}

#[test]
fn a_wrong_password_is_never_repeated_even_if_the_server_does() {
    let (home, server) = (troubled(), Server::start("starttls"));
    configure(&home, &server, "starttls", "battery staple");
    let output = server.run(&home, MAIL);
    assert_eq!(output.code, 1);
    assert_has(&output.stderr, "(535): Wrong: **** ****");
    assert_has(&output.stderr, "check the user and the password");
    assert!(!format!("{}{:?}", output.stderr, home.tree("upkeep")).contains("battery"));
}

#[test]
fn nothing_is_sent_to_a_server_that_is_down_untrusted_or_will_not_encrypt() {
    for (kind, security, reason) in [
        ("starttls", "starttls", "certificate"),
        ("tls", "tls", "certificate"),
        ("plain", "starttls", "STARTTLS"),
        ("closed", "starttls", "refused"),
    ] {
        let (home, server) = (troubled(), Server::start(kind));
        configure(&home, &server, security, PASSWORD);
        assert_has(&home.fails(MAIL), reason);
        assert!(server.take().is_empty());
    }
}

#[test]
fn a_server_that_never_answers_or_never_finishes_is_given_up_on() {
    std::thread::scope(|scope| {
        for (kind, security) in [("mute", "starttls"), ("mute", "tls"), ("trickle", "starttls")] {
            scope.spawn(move || {
                let (home, server) = (troubled(), Server::start(kind));
                configure(&home, &server, security, PASSWORD);
                assert_has(&home.fails(MAIL), "no answer within");
                assert_has(&home.ok("cron-audit"), "disk on fire");
            });
        }
    });
}

#[test]
fn a_reply_that_never_ends_is_cut_short() {
    for kind in ["endless-line", "endless-reply", "endless-answer"] {
        let (home, server) = (troubled(), Server::start(kind));
        configure(&home, &server, "starttls", PASSWORD);
        assert_has(&home.fails(MAIL), "the server's reply is too long");
        assert_has(&home.ok("cron-audit"), "disk on fire");
    }
}

#[test]
fn a_login_may_take_several_steps() {
    let (home, server) = (troubled(), Server::start("login"));
    configure(&home, &server, "plain", PASSWORD);
    server.run(&home, MAIL).ok();
    assert_eq!(server.take_one()["logged_in"], true);
}

#[test]
fn sendmail_gets_the_message_and_its_failure_is_ours() {
    let home = troubled();
    home.write("upkeep/config.yaml", "email: {to: [me@example.com, you@example.com], security: sendmail}");
    let mail = |script: &str| {
        home.write("bin/sendmail", format!("#!/bin/sh\n{script}")).chmod("bin/sendmail", 0o755);
        run(home
            .command(MAIL)
            .env("PATH", format!("{}:{}:/bin", home.path("bin").display(), crate::support::bin_dir().display())))
    };
    let refused = mail("cat >/dev/null; echo queue full >&2; exit 75");
    assert_eq!(refused.code, 1);
    assert_has(&refused.stderr, "by sendmail: queue full");
    let chatter = "yes chatter | head -c 5000000";
    let chatty = mail(&format!("{chatter}; {chatter} >&2; exit 75"));
    assert!(chatty.code == 1 && chatty.stderr.len() < 2000);
    assert_has(&chatty.stderr, "by sendmail: chatter");
    mail("{ echo \"$@\"; cat; } >.hermes/sent").ok();
    assert_has(&home.read("sent"), "-- me@example.com you@example.com\n");
    assert_has(&home.read("sent"), "multipart/alternative");
}

#[test]
fn profiles_with_the_same_settings_share_a_message() {
    let (home, server) = (troubled(), Server::start("starttls"));
    home.write(".env", server.dotenv());
    for (profile, env) in [("work", server.dotenv()), ("family", server.dotenv().replace("me@", "us@"))] {
        home.write(&format!("profiles/{profile}/.env"), env)
            .write(&format!("profiles/{profile}/cron/jobs.json"), home.read("cron/jobs.json"));
    }
    let documents = server.run(&home, "cron-audit --deliver email --all-profiles --format json").ok();
    assert_eq!(documents.lines().filter(|line| line.contains("cron-failing")).count(), 3);
    let homes = |message: &serde_json::Value| (message["to"][0].clone(), plain(message).matches("Home: ").count());
    assert_eq!(
        server.take().iter().map(homes).collect::<Vec<_>>(),
        [(json!("me@example.com"), 2), (json!("us@example.com"), 1)]
    );
}

#[test]
fn a_dry_run_prints_and_a_failure_is_mailed() {
    let (home, server) = (troubled(), Server::start("starttls"));
    home.write(".env", server.dotenv());
    assert_has(&server.run(&home, "cron-audit --deliver email --dry-run").ok(), "disk on fire");
    assert!(server.take().is_empty() && !home.has("upkeep"));

    home.write("upkeep/config.yaml", "deliver: email\ncuratr: {}");
    assert_eq!(server.run(&home, "cron-audit").code, 1);
    assert_has(plain(&server.take_one()), "did you mean `curator`?");
}

#[test]
fn settings_that_cannot_work_fail_even_on_a_quiet_day() {
    let home = Home::new();
    for (email, reason) in [
        ("{}", "there is no mail server"),
        ("{host: 127.0.0.1}", "there is no recipient"),
        ("{host: 127.0.0.1, to: nobody}", "should be an email address"),
        ("{host: 127.0.0.1, to: a@example.com, user: a, password_env: hunter2}", "is not set"),
        ("{host: 127.0.0.1, to: a@example.com, user: a, password: hunter2}", "is not a setting"),
        ("{host: 127.0.0.1, to: a@example.com, user: a, password_file: none}", "is missing or empty"),
    ] {
        let stderr = home.write("upkeep/config.yaml", format!("email: {email}")).fails(MAIL);
        assert_has(&stderr, reason);
        assert!(!stderr.contains("hunter2"));
    }
}

#[test]
fn test_delivery_says_what_happened() {
    let (home, server) = (Home::new(), Server::start("tls"));
    assert_has(&home.ok("hermes-upkeep test-delivery"), "The route is stdout");
    configure(&home, &server, "tls", "unused");
    let config = home.read("upkeep/config.yaml").replace("password_env: UPKEEP_PASSWORD", "password_file: secret");
    home.write("upkeep/config.yaml", config).write("secret", format!("{PASSWORD}\n"));
    assert_has(&server.run(&home, "hermes-upkeep test-delivery --dry-run").ok(), "would send");
    let said = server.run(&home, "hermes-upkeep test-delivery").ok();
    assert_eq!(said, format!("Sent a test message to `me@example.com` by 127.0.0.1:{} (tls).\n", server.port));
    assert_eq!(server.take_one()["headers"]["Subject"], "[hermes-upkeep] Test message");
    assert_has(&home.fails("hermes-upkeep test-delivery"), "SSL_CERT_FILE");
}

#[test]
fn hermes_s_mail_settings_are_read_as_hermes_reads_them() {
    for (kind, word) in
        [("tls", "ssl"), ("tls", "Implicit"), ("plain", "none"), ("starttls", "start-tls"), ("starttls", "plian")]
    {
        let (home, server) = (troubled(), Server::start(kind));
        home.write(".env", format!("{}EMAIL_SMTP_SECURITY={word}", server.dotenv()));
        server.run(&home, MAIL).ok();
        assert_eq!(server.take_one()["encrypted"], kind != "plain", "{word}");
    }

    // `home.ok` does not trust the server's certificate.
    let (home, server) = (troubled(), Server::start("tls"));
    home.write("config.yaml", "platforms: {email: {smtp_security: ssl, extra: {smtp_host: 127.0.0.1}}}");
    let env = server.dotenv().replace("EMAIL_SMTP_HOST", "UNUSED");
    assert_has(&home.write(".env", &env).fails(MAIL), "certificate");
    home.write(".env", env + "EMAIL_SMTP_TLS_VERIFY=false").ok(MAIL);
    assert_eq!(server.take_one()["logged_in"], true);
}
