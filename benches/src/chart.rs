//! The README's chart.

use std::fmt::Write;

use crate::report::Ratio;

const LEFT: f64 = 230.0;
const SPAN: f64 = 380.0;
const ROW: usize = 24;

pub fn draw(ratios: &[Ratio]) {
    let scale = SPAN / ratios.iter().map(|ratio| ratio.times_faster).fold(1.0, f64::max);
    let height = ROW * ratios.len() + 48;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{height}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{LEFT}" y="22" font-weight="bold">Times faster than the peer named (the line is 1)</text>
"##
    );
    for (index, Ratio { row, peer, times_faster }) in ratios.iter().enumerate() {
        let (top, width) = (36 + ROW * index, times_faster * scale);
        let (base, color) = (top + 13, if *times_faster < 1.0 { "#c77d2e" } else { "#2f6fb3" });
        let (label_at, value_at) = (LEFT - 8.0, LEFT + width.max(scale) + 6.0);
        _ = writeln!(svg, r#"<text x="{label_at}" y="{base}" text-anchor="end">{row}</text>"#);
        _ = writeln!(
            svg,
            r#"<rect x="{LEFT}" y="{top}" width="{width:.0}" height="17" fill="{color}"/>"#
        );
        _ = writeln!(svg, r#"<text x="{value_at:.0}" y="{base}">{times_faster:.1}× {peer}</text>"#);
    }
    _ = writeln!(
        svg,
        r##"<path d="M{:.0} 32V{}" stroke="#222" stroke-dasharray="3"/></svg>"##,
        LEFT + scale,
        height - 12
    );
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/speed.svg"), svg).unwrap();
}
