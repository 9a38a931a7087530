//! A finding as one paragraph: its saving, what happened, where, and the remedy.

use crate::model::units::duration;
use crate::present::text::clip;
use crate::present::view::FindingRow;

pub const TITLE: &str = "Findings";

pub fn paragraph(FindingRow { finding, owner, .. }: &FindingRow) -> String {
    let places = [
        finding.range.as_ref().map(|range| format!("in \"{}\"", clip(range, 40))),
        finding.site.as_ref().map(|site| format!("at {site}")),
    ];
    let places: Vec<_> = places.into_iter().flatten().collect();
    let sentences = [
        owner.as_ref().map(|owner| format!("On {owner}:")),
        (finding.saving_ns > 0).then(|| format!("Up to {}.", duration(finding.saving_ns))),
        Some(finding.what.clone()),
        (!places.is_empty()).then(|| format!("Worst {}.", places.join(" "))),
        Some(finding.fix.clone()),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
