//! Learning curves as SVG.

use std::path::Path;

use coref_model::files;
use plotters::prelude::*;

use crate::error::{Error, Result};

/// A line's name and its points of step and score.
pub(super) type Curve = (String, Vec<(f64, f64)>);

/// Colours that people who confuse red and green can tell apart (Okabe and Ito).
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 0, 0),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(200, 188, 40),
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
];

pub(super) fn write(path: &Path, title: &str, curves: &[Curve]) -> Result<()> {
    let mut svg = String::new();
    draw(&mut svg, title, curves)
        .map_err(|error| Error::new(format_args!("{}: {error}", path.display())))?;
    Ok(files::write(path, svg.as_bytes())?)
}

fn draw(
    svg: &mut String,
    title: &str,
    curves: &[Curve],
) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let points = || curves.iter().flat_map(|(_, points)| points.iter().copied());
    let last_step = points().map(|(step, _)| step).fold(1.0, f64::max);
    let (low, high) =
        points().fold((100.0, 0.0), |(low, high), (_, score)| (score.min(low), score.max(high)));

    let area = SVGBackend::with_string(svg, (720, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(40)
        .y_label_area_size(48)
        .build_cartesian_2d(0.0..last_step, low.floor() - 1.0..high.ceil() + 1.0)?;
    let whole = |value: &f64| format!("{value:.0}");
    (chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(("sans-serif", 15)))
    .x_label_formatter(&whole)
    .x_desc("step")
    .y_desc("CoNLL F1 on dev")
    .draw()?;
    for ((name, points), colour) in curves.iter().zip(COLOURS.into_iter().cycle()) {
        let series = chart.draw_series(
            LineSeries::new(points.iter().copied(), colour.stroke_width(2)).point_size(2),
        )?;
        series
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
