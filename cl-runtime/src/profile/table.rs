//! Prints a profile, with the row that took longest first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use super::{CommandKind, Profile, TimedCommand, guard};

pub(super) fn write(profile: &Profile, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut groups: HashMap<_, Vec<&TimedCommand>> = HashMap::new();
    for command in profile.commands() {
        groups.entry((command.kind, command.name())).or_default().push(command);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_cached_key(|group| (Reverse(total(group)), group[0].name()));

    let titles = ["command", "count", "total", "share", "mean", "min", "max", "bytes", "GB/s"];
    let mut rows = vec![titles.map(String::from)];
    let whole = profile.total();
    rows.extend(groups.iter().map(|group| row(group, whole)));
    let widths: [usize; 9] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for [name, numbers @ ..] in &rows {
        let cells =
            numbers.iter().zip(&widths[1..]).map(|(cell, width)| format!("  {cell:>width$}"));
        writeln!(f, "{name:0$}{1}", widths[0], String::from_iter(cells).trim_end())?;
    }
    write!(f, "{whole:.1?} of commands within {:.1?}", profile.span())?;
    if profile.omitted() > 0 {
        write!(f, ", after {} that were not kept", profile.omitted())?;
    }
    groups.iter().try_for_each(|group| write_guards(group, f))
}

/// Lists the guards of one kernel's launches, if any had some.
fn write_guards(group: &[&TimedCommand], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let guarded = Vec::from_iter(group.iter().filter(|command| command.guards() > 0));
    let Some(most) = guarded.iter().map(|command| command.guards()).max() else { return Ok(()) };
    let (name, guards) = (group[0].name(), if most == 1 { "guard" } else { "guards" });
    write!(
        f,
        "\n{name} has run with up to {most} {guards}, in {} of {} launches:",
        guarded.len(),
        group.len()
    )?;
    let lines = guard::distinct(guarded.iter().flat_map(|command| command.kept_guards()));
    lines.iter().try_for_each(|guard| write!(f, "\n  {guard}"))
}

fn total(group: &[&TimedCommand]) -> Duration {
    group.iter().map(|command| command.duration()).sum()
}

fn row(group: &[&TimedCommand], whole: Duration) -> [String; 9] {
    let (first, total) = (group[0], total(group));
    let durations = || group.iter().map(|command| command.duration());
    let time = |time: Option<Duration>| format!("{:.1?}", time.unwrap_or_default());
    let bytes: u128 = group.iter().map(|command| command.bytes as u128).sum();
    let rate = bytes as f64 / total.as_nanos() as f64;
    let only_if = |holds: bool, cell: String| if holds { cell } else { String::new() };
    [
        // A kernel can be called `fill` too.
        match first.kind {
            CommandKind::Kernel => first.name().into(),
            _ => format!("[{}]", first.name()),
        },
        group.len().to_string(),
        time(Some(total)),
        only_if(!whole.is_zero(), format!("{:.1}%", 100.0 * total.div_duration_f64(whole))),
        time(total.checked_div(group.len() as u32)),
        time(durations().min()),
        time(durations().max()),
        only_if(bytes > 0, bytes.to_string()),
        only_if(bytes > 0 && !total.is_zero(), format!("{rate:.2}")),
    ]
}

#[cfg(test)]
mod tests {
    use std::panic::Location;

    use super::*;

    #[test]
    fn a_row_sums_up_one_kernel_or_one_kind_of_command() {
        let command = |kind, name: &str, bytes, start, end| {
            let [start, end] = [start, end].map(Duration::from_micros);
            let (name, call_site) = (name.into(), Location::caller());
            TimedCommand {
                name,
                guards: None,
                kind,
                bytes,
                queued: start,
                submitted: start,
                start,
                end,
                call_site,
            }
        };
        let commands = vec![
            command(CommandKind::Fill, "fill", 500_000, 0, 250),
            command(CommandKind::Kernel, "fill", 0, 300, 800),
            command(CommandKind::Kernel, "fill", 0, 950, 1200),
        ];
        assert_eq!(
            Profile { commands, omitted: 2 }.to_string(),
            "command  count    total  share     mean      min      max   bytes  GB/s\n\
             fill         2  750.0µs  75.0%  375.0µs  250.0µs  500.0µs\n\
             [fill]       1  250.0µs  25.0%  250.0µs  250.0µs  250.0µs  500000  2.00\n\
             1.0ms of commands within 1.2ms, after 2 that were not kept"
        );
    }
}
