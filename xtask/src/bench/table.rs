//! Markdown tables of figures and their ratios, summed up by geometric mean and worst case.

pub struct Row {
    pub name: &'static str,
    pub held_out: bool,
    pub figures: Vec<f64>,
}

/// A heading, and which of a row's figures appear under it.
#[derive(Clone, Copy)]
pub enum Column {
    Figure(&'static str, usize),
    /// One figure over another, where more is better for hotc.
    Gain(&'static str, usize, usize),
    /// One figure over another, where less is better for hotc.
    Cost(&'static str, usize, usize),
}

pub fn print(title: &str, columns: &[Column], rows: &[Row]) {
    println!("\n### {title}\n\n{}", render(columns, rows));
}

fn render(columns: &[Column], rows: &[Row]) -> String {
    let line = |name: &str, cell: &dyn Fn(Column) -> String| {
        let cells: Vec<_> = columns.iter().map(|&column| cell(column)).collect();
        format!("| {name} | {} |", cells.join(" | "))
    };
    let mut lines =
        vec![line("", &|column| column.heading().into()), line("---", &|_| "---:".into())];
    for (held_out, suffix) in [(false, ""), (true, " (held out)")] {
        let group: Vec<_> = rows.iter().filter(|row| row.held_out == held_out).collect();
        for row in &group {
            lines.push(line(&format!("{}{suffix}", row.name), &|column| column.cell(row)));
        }
        if group.len() > 1 {
            lines.push(line(&format!("**geometric mean{suffix}**"), &|column| column.mean(&group)));
            lines.push(line(&format!("**worst{suffix}**"), &|column| column.worst(&group)));
        }
    }
    lines.join("\n")
}

impl Column {
    fn heading(self) -> &'static str {
        let (Self::Figure(heading, _) | Self::Gain(heading, ..) | Self::Cost(heading, ..)) = self;
        heading
    }

    fn value(self, row: &Row) -> f64 {
        match self {
            Self::Figure(_, index) => row.figures[index],
            Self::Gain(_, above, below) | Self::Cost(_, above, below) => {
                row.figures[above] / row.figures[below]
            }
        }
    }

    fn cell(self, row: &Row) -> String {
        let value = self.value(row);
        match self {
            Self::Figure(..) if value < 100.0 => format!("{value:.1}"),
            Self::Figure(..) => format!("{value:.0}"),
            _ => format!("{value:.2}x"),
        }
    }

    fn mean(self, rows: &[&Row]) -> String {
        let logarithms: f64 = rows.iter().map(|row| self.value(row).ln()).sum();
        match self {
            Self::Figure(..) => String::new(),
            _ => format!("**{:.2}x**", (logarithms / rows.len() as f64).exp()),
        }
    }

    fn worst(self, rows: &[&Row]) -> String {
        let by_value = |a: &&&Row, b: &&&Row| self.value(a).total_cmp(&self.value(b));
        let worst = match self {
            Self::Figure(..) => None,
            Self::Gain(..) => rows.iter().min_by(by_value),
            Self::Cost(..) => rows.iter().max_by(by_value),
        };
        worst.map_or_else(String::new, |row| format!("{} ({})", self.cell(row), row.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_up_ratios_without_the_held_out_rows() {
        let row = |name, held_out, ours| Row { name, held_out, figures: vec![ours, 8.0] };
        let rows = [row("a", false, 1.0), row("b", false, 4.0), row("c", true, 800.0)];
        let columns = [Column::Figure("x", 0), Column::Gain("g", 1, 0), Column::Cost("c", 0, 1)];
        let table = render(&columns, &rows);
        assert!(table.contains("| **geometric mean** |  | **4.00x** | **0.25x** |"), "{table}");
        assert!(table.contains("| **worst** |  | 2.00x (b) | 0.50x (b) |"), "{table}");
        assert!(table.ends_with("| c (held out) | 800 | 0.01x | 100.00x |"), "{table}");
    }
}
