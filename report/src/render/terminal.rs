//! The summary on one screen.
//!
//! No line is wider than the screen, but for a path that must stay whole. The only escapes are our colours, and
//! without them the text is the same.

use comfy_table::{CellAlignment, ColumnConstraint, Table, Width, presets};
use unicode_width::UnicodeWidthStr;

use super::sheets::{self, ESSENTIAL, Sheet};
use super::text::{clip, printable, wrap};
use super::{overview, units};
use crate::names::tag;
use crate::summary::{Coverage, Summary};
use crate::view::{Options, View};

/// The rows of kernels and of host calls that fit on a screen.
const DEFAULT_LIMITS: (usize, usize) = (10, 6);
/// Columns are dropped to leave this much for names that need it.
const NAME_WIDTH: usize = 30;
const GAP: usize = 2;
const SPARK_CELLS: usize = 24;
const SEPARATOR: &str = " · ";

pub const BOLD: &str = "1";
const DIM: &str = "2";
pub const RED: &str = "31";
const YELLOW: &str = "33";
const CYAN: &str = "36";

#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub width: usize,
    pub colour: bool,
}

/// The file that holds a run.
#[derive(Clone, Debug)]
pub struct TraceFile {
    /// It is for `xpuprof replay`, and has no timeline to view.
    pub is_recording: bool,
    pub path: String,
    pub bytes: u64,
}

pub struct Page {
    screen: Screen,
    pub text: String,
}

pub fn terminal(summary: &Summary, options: &Options, files: &[TraceFile], screen: Screen) -> String {
    let view = View::condensed(summary, options, Some(DEFAULT_LIMITS));
    let mut page = Page::new(screen);
    page.headline(&view);
    match (overview::imbalance(&view), view.runs.first()) {
        (Some(imbalance), _) => {
            page.list("", &imbalance.split(SEPARATOR).map(str::to_owned).collect::<Vec<_>>())
        }
        (None, Some(run)) => {
            page.devices(&view, run.wall_ns);
            page.list("host    ", &overview::host(&view, run));
        }
        (None, None) => {}
    }
    for sheet in sheets::all(&view, options.limit.is_none()) {
        page.sheet(sheet);
    }
    if options.by_range && view.ranges.is_empty() && options.limit != Some(0) {
        page.blank();
        let hint = "No ranges: mark steps with ITT, as with `ittapi.task` or PyTorch's `emit_itt()`.";
        page.line(YELLOW, if options.filter.is_some() { "No range matches the filter." } else { hint });
    } else if options.by_origin.is_some() {
        if options.filter.is_some() && options.limit != Some(0) && view.origins.shown().is_empty() {
            page.blank();
            page.line(YELLOW, "No library or call site matches the filter.");
        }
    } else if options.filter.is_some()
        && view.runtime_calls.is_empty()
        && view.origins.libraries.is_empty()
        && view.ranges.is_empty()
        && options.limit != Some(0)
        && view.kernels.is_empty()
        && view.calls.is_empty()
    {
        page.blank();
        page.line(YELLOW, "No kernel or host call matches the filter.");
    }
    if options.shows_findings() {
        super::findings::top(&mut page, &view.advice);
    }
    let unfinished = overview::unfinished(&view);
    if !unfinished.is_empty() {
        page.blank();
        page.line(BOLD, overview::UNFINISHED);
        unfinished.iter().for_each(|line| page.line(RED, &format!("  {line}")));
    }
    page.blank();
    if !summary.saw_calls() && view.warnings.is_empty() {
        page.line("", "No Level Zero or OpenCL call was seen.");
    }
    page.warnings(&view.warnings);
    page.footer(summary, &view, files);
    page.text
}

fn sparkline(activity: &[u8]) -> String {
    let cells = activity.chunks(activity.len().div_ceil(SPARK_CELLS).max(1));
    let glyph = |cell: &[u8]| {
        let sum: usize = cell.iter().map(|&percent| usize::from(percent.min(100))).sum();
        // The lowest is for idle alone.
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(sum * 7).div_ceil(100 * cell.len())]
    };
    cells.map(glyph).collect()
}

/// Clips names to `width`, and tags those that clipping would make look alike.
fn clip_names(names: &[String], width: usize) -> Vec<String> {
    let clipped: Vec<_> = names.iter().map(|name| clip(name, width)).collect();
    let mut owners = std::collections::BTreeMap::new();
    for (name, short) in names.iter().zip(&clipped) {
        let (owner, shared) = owners.entry(short).or_insert((name, false));
        *shared |= *owner != name;
    }
    let distinct = |(name, short): (&String, &String)| match owners[short] {
        (_, true) => clip(name, width.saturating_sub(5)) + &tag(name),
        (_, false) => short.clone(),
    };
    names.iter().zip(&clipped).map(distinct).collect()
}

impl Page {
    pub fn new(screen: Screen) -> Self {
        Self { screen: Screen { width: screen.width.max(40), ..screen }, text: String::new() }
    }

    pub fn warnings(&mut self, warnings: &[String]) {
        for warning in warnings {
            let lines = wrap(printable(warning).split(' '), " ", self.screen.width - 2);
            for (index, line) in lines.iter().enumerate() {
                self.line(YELLOW, &format!("{} {line}", if index == 0 { '!' } else { ' ' }));
            }
        }
    }

    fn paint(&self, style: &str, text: &str) -> String {
        if self.screen.colour && !style.is_empty() {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    /// Adds a line that is safe and fits already.
    fn put(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    pub fn blank(&mut self) {
        self.put("");
    }

    pub fn line(&mut self, style: &str, text: &str) {
        self.put(&self.paint(style, &clip(&printable(text), self.screen.width)));
    }

    /// Adds facts after a label, on as many lines as they need.
    pub fn list(&mut self, label: &str, facts: &[String]) {
        let facts: Vec<_> = facts.iter().map(|fact| printable(fact)).collect();
        self.hang(
            BOLD,
            label,
            &wrap(facts.iter().map(String::as_str), SEPARATOR, self.screen.width - label.len()),
        );
    }

    /// The same for running text.
    pub fn paragraph(&mut self, label: &str, text: &str) {
        self.painted_paragraph(BOLD, label, text);
    }

    pub fn painted_paragraph(&mut self, style: &str, label: &str, text: &str) {
        self.hang(style, label, &wrap(printable(text).split(' '), " ", self.screen.width - label.len()));
    }

    fn hang(&mut self, style: &str, label: &str, lines: &[String]) {
        for (index, line) in lines.iter().enumerate() {
            let label = if index == 0 { label.to_owned() } else { " ".repeat(label.len()) };
            self.put(&(self.paint(if label.trim().is_empty() { "" } else { style }, &label) + line));
        }
    }

    fn headline(&mut self, view: &View) {
        let (command, facts) = overview::headline(view);
        let (command, facts) =
            (printable(command), printable(&format!("{SEPARATOR}{}", facts.join(SEPARATOR))));
        let command =
            clip(&command, self.screen.width.saturating_sub(facts.width()).max(self.screen.width / 4));
        let facts = clip(&facts, self.screen.width - command.width());
        self.put(&(self.paint(BOLD, &command) + &facts));
    }

    fn devices(&mut self, view: &View, wall_ns: u64) {
        const INDENT: &str = "        ";
        let devices = overview::used_devices(view);
        for device in &devices {
            let mut label = self.paint(BOLD, "device  ");
            if devices.len() > 1 {
                self.list("device  ", &[format!("{}: {}", device.id, overview::device_name(device))]);
                label = INDENT.to_owned();
            }
            let load = overview::load(device, wall_ns);
            let spark = if device.timed > 0 && !device.activity.is_empty() {
                sparkline(&device.activity) + "  "
            } else {
                String::new()
            };
            let room = self.screen.width - INDENT.len() - spark.width();
            for (index, line) in wrap(load.split_inclusive(": "), "", room).iter().enumerate() {
                let start = if index == 0 {
                    label.clone() + &self.paint(CYAN, &spark)
                } else {
                    " ".repeat(self.screen.width - room)
                };
                self.put(&(start + line.trim_end()));
            }
            overview::details(device, wall_ns).iter().for_each(|facts| self.list(INDENT, facts));
        }
    }

    pub fn sheet(&mut self, mut sheet: Sheet) {
        for column in &mut sheet.columns {
            column.cells.iter_mut().for_each(|cell| *cell = printable(cell));
        }
        let widest = |column: &sheets::Column| {
            column.cells.iter().map(|cell| cell.width()).max().unwrap_or(0).max(column.header.width())
        };
        let wanted = widest(&sheet.columns[0]).min(NAME_WIDTH);
        let name_width = loop {
            let figures: usize = sheet.columns[1..].iter().map(|column| GAP + widest(column)).sum();
            let room = self.screen.width.saturating_sub(figures);
            let least = (1..sheet.columns.len()).min_by_key(|&index| sheet.columns[index].importance);
            match least.filter(|&index| room < wanted && sheet.columns[index].importance < ESSENTIAL) {
                Some(index) => _ = sheet.columns.remove(index),
                None => break room.clamp(sheet.columns[0].header.len().max(12), u16::MAX.into()),
            }
        };
        sheet.columns[0].cells = clip_names(&sheet.columns[0].cells, name_width);

        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(sheet.columns.iter().map(|column| column.header));
        for row in 0..sheet.alerts.len() {
            table.add_row(sheet.columns.iter().map(|column| &column.cells[row]));
        }
        for (index, (laid_out, column)) in table.column_iter_mut().zip(&sheet.columns).enumerate() {
            laid_out.set_padding((if index == 0 { 0 } else { GAP as u16 }, 0));
            laid_out.set_cell_alignment(if column.is_text {
                CellAlignment::Left
            } else {
                CellAlignment::Right
            });
            if index == 0 {
                laid_out.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(name_width as u16)));
            }
        }
        self.blank();
        let styles = [BOLD].into_iter().chain(sheet.alerts.iter().map(|&alert| if alert { RED } else { "" }));
        for (line, style) in table.lines().zip(styles) {
            let line = clip(line.trim_end(), self.screen.width);
            let is_bar = |c: char| ('█'..='▏').contains(&c);
            let painted = match line.find(is_bar).filter(|_| style.is_empty()) {
                Some(at) => {
                    let rest = line[at..].trim_start_matches(is_bar);
                    format!("{}{}{rest}", &line[..at], self.paint(CYAN, &line[at..line.len() - rest.len()]))
                }
                None => self.paint(style, &line),
            };
            self.put(&painted);
        }
        for note in &sheet.notes {
            self.line(if note.starts_with("and ") { DIM } else { RED }, note);
        }
    }

    fn footer(&mut self, summary: &Summary, view: &View, files: &[TraceFile]) {
        let sized = |file: &TraceFile| format!("{} ({})", printable(&file.path), units::bytes(file.bytes));
        // One run's files hold the same trace. A job's each hold a part.
        let (trace, to_view) = match (files, summary.runs.len()) {
            ([], _) => return,
            ([first, ..], 1) => {
                let all: Vec<_> = files.iter().map(sized).collect();
                (format!("Trace: {}", all.join(", ")), printable(&super::shell_word(&first.path)))
            }
            _ => {
                let size = units::bytes(crate::summary::sum(files.iter().map(|file| file.bytes)));
                (format!("Traces: {} files ({size})", files.len()), "FILE...".to_owned())
            }
        };
        let any = |test: fn(&Coverage) -> bool| summary.runs.iter().any(|run| test(&run.coverage));
        let cut_off = any(|coverage| matches!(coverage, Coverage::CutOff { .. } | Coverage::WriteFailed(_)));
        let mut gaps = Vec::new();
        gaps.extend(cut_off.then(|| "cut off".to_owned()));
        gaps.extend(any(|coverage| matches!(coverage, Coverage::Capped(_))).then(|| "capped".to_owned()));
        gaps.extend((view.lost.records > 0).then(|| units::plural(view.lost.records, "record") + " lost"));
        gaps.extend((view.lost.processes > 0).then(|| "not all traced".to_owned()));
        gaps.extend((view.lost.untimed > 0).then(|| units::count(view.lost.untimed) + " untimed"));
        let mut rest = if gaps.is_empty() { "nothing lost".to_owned() } else { gaps.join(", ") };
        rest += &match files.iter().any(|file| file.is_recording) {
            true => format!("{SEPARATOR}use with: xpuprof replay {to_view} -- PROGRAM"),
            false => format!("{SEPARATOR}open with: xpuprof view {to_view}"),
        };
        if trace.width() + SEPARATOR.width() + rest.width() <= self.screen.width {
            self.put(&format!("{trace}{SEPARATOR}{rest}"));
        } else {
            self.put(&trace);
            self.list("       ", &rest.split(SEPARATOR).map(str::to_owned).collect::<Vec<_>>());
        }
    }
}
