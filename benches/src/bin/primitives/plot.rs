//! Draws the speeds as an SVG, with a panel for each task.

use std::fmt::Write;

use crate::Row;
use crate::work::{Keys, Task};

const COLOURS: [&str; 4] = ["#0b62a4", "#8fc1e3", "#4d9221", "#d6604d"];
/// The width and the height of a panel's bars, and the room around them.
const PANEL: [f64; 3] = [340.0, 150.0, 60.0];

/// The bars are billions of elements a second, for random keys.
pub fn svg(title: &str, names: &[&str], rows: &[Row]) -> Result<String, std::fmt::Error> {
    let [width, height, gap] = PANEL;
    let mut svg = String::new();
    let (whole_width, whole_height) = (2.0 * (width + gap) + 20.0, 2.0 * (height + gap) + 70.0);
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {whole_width} {whole_height}" font-family="sans-serif" font-size="12">"#
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    writeln!(
        svg,
        r#"<text x="{gap}" y="22" font-size="14">{title}: billions of u32 a second, higher is better</text>"#
    )?;
    for ((name, colour), x) in names.iter().zip(COLOURS).zip((gap as usize..).step_by(180)) {
        writeln!(
            svg,
            r#"<rect x="{x}" y="34" width="12" height="12" fill="{colour}"/><text x="{}" y="44">{name}</text>"#,
            x + 18
        )?;
    }

    for (panel, task) in (0..).zip(Task::MAIN) {
        let rows =
            Vec::from_iter(rows.iter().filter(|row| row.task == task && row.keys == Keys::Random));
        let speed = |row: &Row, seconds: f64| f64::from(row.exponent).exp2() / seconds / 1e9;
        let speeds = rows
            .iter()
            .flat_map(|row| row.seconds.iter().flatten().map(|&seconds| speed(row, seconds)));
        let highest = speeds.fold(f64::MIN_POSITIVE, f64::max);
        let unit = 10f64.powf((highest / 2.0).log10().floor());
        let step = unit
            * [1.0, 2.0, 5.0].into_iter().find(|step| highest / unit / step <= 5.0).unwrap_or(5.0);
        let lines = (highest / step).ceil();

        let (x, y) = (
            gap + f64::from(panel % 2) * (width + gap),
            90.0 + f64::from(panel / 2) * (height + gap),
        );
        writeln!(
            svg,
            r#"<g transform="translate({x} {y})"><text y="-10" font-weight="bold">{}</text>"#,
            task.name()
        )?;
        for line in (0..=lines as u32).map(f64::from) {
            let (y, label) = (height * (1.0 - line / lines), (line * step) as f32);
            writeln!(
                svg,
                r##"<path d="M0 {y:.1}h{width}" stroke="#ddd"/><text x="-6" y="{y:.1}" dy="4" text-anchor="end">{label}</text>"##
            )?;
        }
        let slot = width / rows.len() as f64;
        let bar = slot / (names.len() + 1) as f64;
        for (left, row) in (0..).map(|index| f64::from(index) * slot).zip(&rows) {
            for ((index, seconds), colour) in (0..).zip(&row.seconds).zip(COLOURS) {
                let tall =
                    seconds.map_or(0.0, |seconds| height * speed(row, seconds) / (lines * step));
                let (x, y) = (left + bar * (f64::from(index) + 0.5), height - tall);
                writeln!(
                    svg,
                    r#"<rect x="{x:.1}" y="{y:.1}" width="{bar:.1}" height="{tall:.1}" fill="{colour}"/>"#
                )?;
            }
            let (x, y) = (left + slot / 2.0, height + 18.0);
            writeln!(
                svg,
                r#"<text x="{x:.1}" y="{y}" text-anchor="middle">2<tspan dy="-5" font-size="9">{}</tspan></text>"#,
                row.exponent
            )?;
        }
        writeln!(svg, "</g>")?;
    }
    Ok(svg + "</svg>\n")
}
