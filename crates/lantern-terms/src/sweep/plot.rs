//! The reference's curve and the function's, along one slice of the domain.

use plotters::prelude::*;

use super::describe::extent;

const EXPECTED: RGBColor = RGBColor(150, 185, 225);
const ACTUAL: RGBColor = RGBColor(190, 60, 20);
/// How far a logarithmic axis reaches below its top.
const DECADES: f64 = 12.0;

pub(super) struct Plot {
    pub(super) title: String,
    pub(super) x_label: &'static str,
    /// What each component of the value is called. The one that is furthest off is drawn.
    pub(super) components: &'static [&'static str],
    pub(super) logarithmic: bool,
}

impl Plot {
    /// `positions` ascend, one for each input.
    pub(super) fn draw(
        &self,
        positions: &[f64],
        expected: &[f64],
        values: &[f64],
    ) -> Option<String> {
        let pairs = |component: usize| {
            let all = expected.iter().copied().zip(values.iter().copied());
            all.skip(component).step_by(self.components.len())
        };
        let error = |&component: &usize| {
            let shares = pairs(component).map(|(expected, actual)| {
                (actual - expected).abs() / (actual.abs() + expected.abs() + 0.01)
            });
            shares.filter(|share| share.is_finite()).sum::<f64>()
        };
        let component = (0..self.components.len()).max_by(|a, b| error(a).total_cmp(&error(b)))?;
        let height = |value: f64| match self.logarithmic && value.is_finite() {
            true => value.max(f64::MIN_POSITIVE).log10(),
            false => value,
        };
        let point = |(&x, (expected, actual))| [x, height(expected), height(actual)];
        let points: Vec<_> = positions.iter().zip(pairs(component)).map(point).collect();
        let mut svg = String::new();
        self.chart(&mut svg, self.components[component], &points)?;
        Some(svg)
    }

    fn chart(&self, svg: &mut String, y_label: &str, points: &[[f64; 3]]) -> Option<()> {
        let (bottom, top) = self.reach(points);
        let across = Some(points.first()?[0]..points.last()?[0]).filter(|it| !it.is_empty())?;
        let area = SVGBackend::with_string(svg, (720, 400)).into_drawing_area();
        area.fill(&WHITE).ok()?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(across, bottom..top)
            .ok()?;
        let power = |exponent: &f64| format!("1e{exponent:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x_label).y_desc(y_label).label_style(("sans-serif", 15));
        if self.logarithmic {
            mesh.y_labels((top - bottom) as usize + 1).y_label_formatter(&power);
        }
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).draw().ok()?;

        let curves = [
            (1, "expected", EXPECTED.stroke_width(6)),
            (2, "your function", ACTUAL.stroke_width(2)),
        ];
        for (column, label, style) in curves {
            let pieces = points.split(|point| !point[column].is_finite()).map(|piece| {
                let line = piece.iter().map(|point| (point[0], point[column].clamp(bottom, top)));
                PathElement::new(line.collect::<Vec<_>>(), style)
            });
            let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
            chart.draw_series(pieces).ok()?.label(label).legend(key);
        }
        let gaps: Vec<_> = points.iter().filter(|point| !point[2].is_finite()).collect();
        if !gaps.is_empty() {
            let style = ACTUAL.stroke_width(2);
            let marks = gaps.iter().map(|gap| Cross::new((gap[0], gap[1].max(bottom)), 4, style));
            let key = move |(x, y)| Cross::new((x + 10, y), 4, style);
            chart.draw_series(marks).ok()?.label("not finite").legend(key);
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15));
        legend.background_style(WHITE.mix(0.85)).draw().ok()?;
        area.present().ok()
    }

    /// The ends of the vertical axis.
    fn reach(&self, points: &[[f64; 3]]) -> (f64, f64) {
        let heights = points.iter().flat_map(|point| &point[1..]).filter(|it| it.is_finite());
        let (low, high) = extent(heights.copied());
        if self.logarithmic {
            let top = high.floor() + 1.0;
            (low.floor().max(top - DECADES), top)
        } else {
            let margin = 0.05 * (high - low).max(0.1);
            (low - margin, high + margin)
        }
    }
}
