//! Counts the events that were skipped or lost, and words the notices that tell the user.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::dialect::{Tool, is_ignored};
use crate::model::event::End;
use crate::model::units::{count, plural};

const MAX_CATEGORIES: usize = 4;
const MAX_NAME_CHARS: usize = 40;

static CATEGORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)"cat"\s*:\s*"(\w*)""#).expect("the pattern is valid"));

#[derive(Default)]
pub struct Omissions {
    /// Events that may have been calls, ranges or device work.
    pub lost: u64,
    /// Events that are no JSON, and where the first is.
    malformed: Option<(u64, u64)>,
    /// Where the first such member of the outermost object is.
    pub malformed_member: Option<u64>,
    /// By category.
    unknown: BTreeMap<String, u64>,
    has_unknown_work: bool,
    pub ambiguous: u64,
    /// A bare array ended between two events, as cliloader leaves it when the program does not return from `main`.
    pub left_open: bool,
}

impl Omissions {
    pub fn malformed(&mut self, offset: u64, text: &str) {
        self.malformed.get_or_insert((0, offset)).0 += 1;
        // Most are Python frames. Nothing is lost with one of those, so it must not cost the findings.
        let mut categories = CATEGORY.captures_iter(text).peekable();
        self.lost += u64::from(categories.peek().is_none() || categories.any(|found| !is_ignored(&found[1])));
    }

    pub fn unknown(&mut self, category: &str, is_on_device: bool) {
        let category: String = category.chars().take(MAX_NAME_CHARS).collect();
        let has_room = self.unknown.len() < MAX_CATEGORIES || self.unknown.contains_key(&category);
        *self.unknown.entry(if has_room { category } else { "…".to_owned() }).or_default() += 1;
        self.has_unknown_work |= is_on_device;
        self.lost += u64::from(is_on_device);
    }

    /// Why a trace that has only such events cannot be read.
    pub fn first_malformed(&self) -> Option<u64> {
        self.malformed.map(|(_, offset)| offset)
    }

    /// `lacks_work` is for a whole trace in which none was read.
    pub fn write_notices(self, tool: Tool, lacks_work: bool, end: &mut End) {
        end.lost_records = self.lost;
        let notices = &mut end.notices;
        if self.left_open {
            notices.push(format!(
                "{} did not close this trace, so its last events may be missing.",
                tool.name()
            ));
        }
        if lacks_work && self.has_unknown_work {
            notices.push("This trace's device work is of a kind that xpuprof does not read.".to_owned());
        } else if lacks_work && self.lost == 0 {
            notices.push(format!("This trace holds no device work. {}", tool.advice()));
        }
        notices.extend(self.malformed.map(|(events, offset)| {
            let first = if events == 1 { "" } else { "the first " };
            format!("Skipped {}, {first}at byte {}.", plural(events, "malformed event"), count(offset))
        }));
        notices.extend(
            self.malformed_member.map(|offset| {
                format!("Skipped malformed text beside the events, at byte {}.", count(offset))
            }),
        );
        notices.extend(self.unknown.iter().map(|(category, &events)| {
            let place = match &**category {
                "" => "with no category".to_owned(),
                _ => format!("in category \"{category}\""),
            };
            format!("Left out {} of a kind that xpuprof does not know, {place}.", plural(events, "event"))
        }));
        if self.ambiguous > 0 {
            notices.push(format!(
                "Several processes have the same correlation ids, so {} could not be given a call or a range. \
                 Give each rank's own file.",
                plural(self.ambiguous, "command")
            ));
        }
    }
}
