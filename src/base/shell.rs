//! Commands for a person to paste: into PowerShell on Windows, and into any POSIX shell elsewhere.

use std::path::Path;

use super::sys::WINDOWS;
use super::text::quote;

pub fn path(path: &Path) -> String {
    quote(&path.to_string_lossy()).into_owned()
}

/// `command`, run with a variable set to an absolute path.
pub fn with_variable(name: &str, value: &Path, command: &str) -> String {
    let value = path(value);
    if WINDOWS { format!("$env:{name}={value}; {command}") } else { format!("{name}={value} {command}") }
}

/// Copies a file, and makes the folder that it needs.
pub fn copy_file(from: &Path, to: &Path) -> String {
    let folder = path(to.parent().unwrap_or(to));
    if WINDOWS {
        format!("New-Item -Force -Type Directory {folder}; Copy-Item -LiteralPath {} {}", path(from), path(to))
    } else {
        format!("mkdir -p {folder} && cp {} {}", path(from), path(to))
    }
}

/// PowerShell's `diff` is another command, and Hermes on Windows comes with Git.
pub fn compare_folders(one: &Path, other: &Path) -> String {
    format!("{} {} {}", if WINDOWS { "git diff --no-index" } else { "diff -r" }, path(one), path(other))
}

/// The PowerShell that comes with Windows has no `&&`.
pub fn in_turn(commands: &[String]) -> String {
    commands.join(if WINDOWS { "; " } else { " && " })
}
