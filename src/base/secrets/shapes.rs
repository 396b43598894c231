//! The ordinary ways in which a secret is written down, in English and Chinese.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use super::value::{self, Reader};
use super::{Evidence, Kind, Secret, known};

struct Shape {
    kind: Kind,
    evidence: Evidence,
    /// Every match holds one of these, in any case. The pattern is compiled only once one is seen,
    /// since compiling them all would cost more than a whole quiet run.
    marks: &'static str,
    /// What announces a value. The value begins at the pattern's group, or else at its end.
    lead: LazyLock<Option<Regex>>,
    read: Reader,
}

macro_rules! shape {
    ($kind:expr, $evidence:ident, $marks:expr, $read:ident, $($lead:expr),+) => {
        Shape {
            kind: $kind,
            evidence: Evidence::$evidence,
            marks: $marks,
            lead: LazyLock::new(|| RegexBuilder::new(&[$($lead),+].concat()).unicode(false).build().ok()),
            read: value::$read,
        }
    };
}

const PASSWORD_MARKS: &str = "passw passp passc pwd";
const PASSWORD: &str = r"(?i:pass(?:word|wd|phrase|code)|pwd)";
const CHINESE_PASSWORD_MARKS: &str = "密码 密碼 口令 授权码 授權碼";
const CHINESE_PASSWORD: &str = "(?:密码|密碼|口令|授权码|授權碼)";
const KEY_MARKS: &str = "secret token key credential 密钥 密鑰 秘钥 私钥 金鑰 令牌 凭证 凭据";
const KEY: &str = r"(?:(?i:secret|token|credentials?|(?:api|access|app|secret|private|licen[cs]e)[ _-]?key)|密钥|密鑰|秘钥|私钥|金鑰|令牌|凭证|凭据)";
/// What stands between a label and its value.
const IS: &str = r#"[\\"'`*]*(?:[ \t]|　)*(?:=>|->|:=|[:=]|：|＝|→|(?:是|为|為)(?::|：)?|\b(?:is|was)(?: now)?[: ])(?:\*\* )?(?:[ \t]|　)*"#;
/// A character of Chinese text.
const HAN: &str = r"(?:[\xe4-\xe9][\x80-\xbf]{2})";

static SHAPES: [Shape; 32] = [
    shape!(Kind::PrivateKey, Form, "-----begin", key_block, r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"),
    shape!(
        Kind::GitToken,
        Form,
        "ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- glrt-",
        prefixed,
        r"(gh[posur]_|github_pat_|glpat-|glrt-)"
    ),
    shape!(Kind::SlackToken, Form, "xox xapp-", prefixed, r"(xox[a-z]-|xapp-)"),
    shape!(Kind::CloudKey, Form, "akia asia ltai akid aklt", prefixed, r"\b(AKIA|ASIA|LTAI|AKID|AKLT)[A-Za-z0-9]{16}"),
    shape!(Kind::TelegramToken, Form, ":aa", prefixed, r"\d{8}:(AA)"),
    shape!(Kind::WebToken, Form, "eyj", prefixed, r"\b(eyJ)[\w-]{10,}\."),
    shape!(
        Kind::ApiKey,
        Form,
        "sk- sk_ rk_ hf_ aiza xai- tvly- pplx- nvapi- r8_ npm_ pypi- ntn_ secret_ whsec_ sg. ya29. gocspx- _v1_ shpat_ \
         lin_api_ dckr_pat_ syt_ hvs. sbp_ figd_ fc- jina_ bb_live_ tskey- atatt",
        prefixed,
        r"(?:\b|_|\\n)([gc]?sk[-_]|rk_(?:live|test)_|hf_|AIza|xai-|tvly-|pplx-|nvapi-|r8_|npm_|pypi-|ntn_|secret_|whsec_|SG\.|ya29\.|",
        r"GOCSPX-|do[por]_v1_|shpat_|lin_api_|dckr_pat_|syt_|hvs\.|sbp_|figd_|fc-|jina_|bb_live_|tskey-|ATATT)"
    ),
    shape!(
        Kind::Webhook,
        Context,
        "hook hc-ping.com api.day.app ftqq.com",
        in_address,
        r"(?:hooks\.slack\.com/\w+|hooks\.zapier\.com/hooks|/api/(?:v\d+/)?webhooks?|/bot/(?:v2/)?hook|/webhookb2|hc-ping\.com|api\.day\.app|ftqq\.com)/"
    ),
    shape!(Kind::Webhook, Context, "hook", random, r"/(?:web)?hooks?/"),
    shape!(Kind::PasswordInUrl, Context, "://", before_host, r"://[\w.%+@-]*:"),
    shape!(Kind::TokenInUrl, Context, "://", token_before_host, "://"),
    shape!(
        Kind::KeyInUrl,
        Context,
        "key= token= secret= sig= signature= auth= pass= pwd= code= session= sid= ticket=",
        in_address,
        r"(?i)[?&](?:amp;)?(?:[\w-]*(?:key|token|secret|signature)|sig|auth|pass|pwd|code|session|sid|ticket)="
    ),
    shape!(Kind::BearerToken, Context, "bearer", mixed, r"(?i)bearer:? +"),
    shape!(Kind::PasswordInHeader, Context, "basic", random, r"(?i)\bbasic +"),
    shape!(
        Kind::PasswordInHeader,
        Context,
        "authorization",
        any,
        r#"(?i)authorization[\\"']*[:=] *[\\"']*(?:basic|bearer|token|bot|digest|apikey|key) +"#
    ),
    shape!(Kind::Cookie, Context, "cookie", cookies, r#"(?i)(?:cookies?"#, IS, r#"|--cookie[ =])[\\"']*"#),
    shape!(Kind::Cookie, Context, "sess sid", mixed, r"(?i)(?:sess(?:ion)?(?:id|data)?|\bsid)="),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "-pass -pwd -token -secret -key -apikey -auth",
        any,
        r"(?:^|\s)--?(?:[a-z]+-)*(?:pass(?:word|wd|phrase)?|pwd|token|secret|(?:api|access|secret)-?key|auth)[ =]+"
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "-u",
        any,
        r#"(?:^|\s)(?:-[a-zA-Z]*u ?|--user[ =]|--proxy-user[ =])["']?[A-Za-z][\w.@+-]*:"#
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "mysql maria sshpass mongo login redis-cli",
        any,
        r"(?:(?:mysql|maria)[^\n|;]*? -p|(?:sshpass|mongo|(?:docker|podman|az) login)[^\n|;]*? -p ?|redis-cli[^\n|;]*? -a )"
    ),
    shape!(Kind::PasswordOrKey, Context, "-p", attached, r"(?:^|\s)-p"),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "pass pw secret token key psk",
        any,
        r"(?:(?i:pass(?:word|wd|phrase)|pwd|secret|(?:\b|_)(?:pass|pw|psk))|TOKEN|API_?KEY|_KEY)="
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        PASSWORD_MARKS,
        stated,
        PASSWORD,
        r"(?: (?:for|of|to|on) [^\n,;:=]{1,40}?| \([^\n)]{1,30}\))?",
        IS
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "passphrase seed recovery mnemonic 助记词",
        phrase,
        r"(?i:passphrase|(?:seed|recovery) phrase|mnemonic|助记词)",
        IS
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "pass pw pin psk identified",
        varied,
        r"(?:(?i:pass(?:word|wd|code)|pwd|\bpw|identified by)(?: (?:(?:changed|set|reset) )?to| -)? +|(?:(?i:(?:\b|_)(?:pass|pw|psk))|\bPIN(?: code|码)?)",
        IS,
        r"|\bPIN +)"
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        CHINESE_PASSWORD_MARKS,
        stated,
        CHINESE_PASSWORD,
        "(?:(?:（|\\()[^\n]{1,30}?(?:）|\\)))?(?:",
        HAN,
        "{0,4}?(?:",
        IS,
        "|成了? *)|(?: |　)*)"
    ),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "账 帐 帳 賬 用户 login account credential creds user",
        after_account,
        r"(?:(?:账|帐|帳|賬)(?:号|户|號|戶|密)|用户名|(?i:\b(?:login|account|credentials|creds|user(?:name)?)\b))(?: ?/? ?(?:密码|密碼|(?i:pass(?:word)?)))?(?:",
        IS,
        r"| *)[\w.@-]+ *(?:/|／)"
    ),
    shape!(Kind::PasswordOrKey, Context, "admin root", varied, r"\b(?:admin|root) (?:/|／) "),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "word> secret> token> key>",
        in_tag,
        r"(?i)<\w*(?:password|secret|token|api_?key)>"
    ),
    shape!(Kind::PasswordOrKey, Context, KEY_MARKS, mixed, KEY, IS),
    shape!(Kind::PasswordOrKey, Context, "key auth sk", random, r"(?i:key|auth|authorization|\bsk)(?:", IS, "| +)"),
    shape!(
        Kind::PasswordOrKey,
        Context,
        "secret token key credential passw 密 秘钥 私钥 金鑰 令牌 凭证 凭据",
        nearby,
        "(?:",
        KEY,
        "|",
        PASSWORD,
        "|",
        CHINESE_PASSWORD,
        ")"
    ),
];

/// Finds every mark in one pass, and tells the index of each one's shape.
static MARKS: LazyLock<Option<(AhoCorasick, Vec<usize>)>> = LazyLock::new(|| {
    let all =
        SHAPES.iter().enumerate().flat_map(|(index, shape)| shape.marks.split(' ').map(move |mark| (mark, index)));
    let (marks, shapes): (Vec<&str>, _) = all.unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    Some((builder.build(marks).ok()?, shapes))
});

/// What each shape finds in `text`. They may overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let Some((marks, owners)) = MARKS.as_ref() else { return Vec::new() };
    let mut marked = [false; SHAPES.len()];
    for mark in marks.find_overlapping_iter(text) {
        if let Some(flag) = owners.get(mark.pattern().as_usize()).and_then(|&index| marked.get_mut(index)) {
            *flag = true;
        }
    }
    SHAPES.iter().zip(marked).filter(|(_, marked)| *marked).flat_map(|(shape, _)| shape.find(text)).collect()
}

impl Shape {
    fn find(&self, text: &str) -> Vec<Secret> {
        let mut found: Vec<Secret> = Vec::new();
        for lead in self.lead.iter().flat_map(|lead| lead.captures_iter(text.as_bytes())) {
            let start = lead.get(1).map_or(lead.get_match().end(), |group| group.start());
            if found.last().is_some_and(|last| start < last.range.end) {
                continue;
            }
            let Some(value) = text.get(start..).and_then(self.read) else { continue };
            let range = start + value.start..start + value.end;
            // In a table, the date beside a skill called `reset-password` is no password.
            let label = lead.get_match().start();
            let ends_name = text.get(..label).is_some_and(|before| before.ends_with('-'))
                && !text.get(range.clone()).is_some_and(value::is_random)
                && known::is_in_name(text, &(label..label));
            if !ends_name {
                found.push(Secret { range, kind: self.kind, evidence: self.evidence });
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(SHAPES.iter().all(|shape| shape.lead.is_some() && !shape.marks.split(' ').any(str::is_empty)));
    }
}
