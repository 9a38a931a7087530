//! Turns the value of `-o` into a path, one that no other rank of the job arrives at.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, process};

use anyhow::{Context, Result, bail, ensure};
use xpuprof_report::event::Rank;

use crate::run::rank::is_rank_variable;

pub fn expand(pattern: &Path, host: &str, rank: Option<Rank>) -> Result<PathBuf> {
    let (mut path, differs_by_rank) = substitute(pattern, host, rank.map_or(0, |rank| rank.rank))
        .with_context(|| format!("bad output name {}", pattern.display()))?;
    ensure!(
        path.extension() == Some("json".as_ref()) && !path.as_os_str().as_bytes().ends_with(b"/"),
        "cannot write {}: the extension picks the format, and the supported one is .json",
        path.display()
    );
    if let (Some(Rank { rank, .. }), false) = (rank, differs_by_rank) {
        path.set_extension(format!("rank{rank}.json"));
    }
    Ok(path)
}

/// Also tells whether some part of the name differs from rank to rank.
fn substitute(pattern: &Path, host: &str, rank: u32) -> Result<(PathBuf, bool)> {
    let mut name = OsString::new();
    let mut differs_by_rank = false;
    let mut rest = pattern.as_os_str().as_bytes();
    while let Some((literal, field)) = split_at(rest, b'%') {
        let (value, differs, after): (OsString, _, _) = match field {
            [b'%', after @ ..] => ("%".into(), false, after),
            [b'h', after @ ..] => (host.into(), false, after),
            [b'p', after @ ..] => (process::id().to_string().into(), true, after),
            [b'r', after @ ..] => (rank.to_string().into(), true, after),
            [b'q', b'{', after @ ..] => {
                let (variable, after) = split_at(after, b'}').context("%q{ has no closing brace")?;
                let shown = OsStr::from_bytes(variable);
                let value = env::var_os(shown).with_context(|| format!("{} is not set", shown.display()))?;
                (value, is_rank_variable(variable), after)
            }
            _ => bail!("a percent sign has to start %p, %h, %r, %q{{VAR}} or %%"),
        };
        name.extend([OsStr::from_bytes(literal), &value]);
        differs_by_rank |= differs;
        rest = after;
    }
    name.push(OsStr::from_bytes(rest));
    Ok((name.into(), differs_by_rank))
}

fn split_at(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}
