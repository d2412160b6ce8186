use glam::{Vec2, Vec3, Vec4};

/// An argument of generated code.
#[derive(Clone, Debug)]
pub(crate) enum Number {
    /// The first so many lanes.
    Lanes(Vec4, usize),
    /// Rows that a loop reads. It stands for the index of the first.
    Table(Vec<Vec4>),
    /// A count that is part of the tree's structure.
    Fixed(usize),
}

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        Self::Lanes(Vec4::ZERO.with_x(value), 1)
    }
}

impl From<Vec2> for Number {
    fn from(value: Vec2) -> Self {
        Self::Lanes((value, 0.0, 0.0).into(), 2)
    }
}

impl From<Vec3> for Number {
    fn from(value: Vec3) -> Self {
        Self::Lanes(value.extend(0.0), 3)
    }
}

impl From<Vec4> for Number {
    fn from(value: Vec4) -> Self {
        Self::Lanes(value, 4)
    }
}

/// One function's numbers, as rows of `sdf_numbers` from `n` onward, or as literals.
#[derive(Debug, Default)]
pub(crate) struct Numbers {
    pub(super) is_baked: bool,
    pub(super) rows: Vec<Vec4>,
    /// The last row that has room, and its first free lane.
    open: Option<(usize, usize)>,
    /// For the interpreter, whose text no count may shape: each table waits here, with the row and the lane that point to it.
    tables: Option<Vec<(usize, usize, Vec<Vec4>)>>,
}

impl Numbers {
    pub(super) fn baked() -> Self {
        Self { is_baked: true, ..Self::default() }
    }

    /// Those of a shape that is held as data, which follow these three in the first row.
    pub(super) fn after(leading: [f32; 3]) -> Self {
        let rows = vec![Vec3::from(leading).extend(0.0)];
        Self { is_baked: false, rows, open: Some((0, 3)), tables: Some(Vec::new()) }
    }

    pub(super) fn finish(mut self) -> Vec<Vec4> {
        for (row, lane, table) in self.tables.into_iter().flatten() {
            self.rows[row][lane] = self.rows.len() as f32;
            self.rows.extend(table);
        }
        self.rows
    }

    /// The WGSL that reads it.
    pub(super) fn add(&mut self, number: impl Into<Number>) -> String {
        match number.into() {
            Number::Fixed(count) if self.tables.is_some() => format!("u32({})", self.add(count as f32)),
            Number::Fixed(count) => format!("{count}u"),
            Number::Table(rows) if self.tables.is_some() => {
                let (pointer, (row, after)) = (self.add(0.0), self.open.unwrap_or_default());
                self.tables.get_or_insert_default().push((row, after - 1, rows));
                format!("n + u32({pointer})")
            }
            Number::Table(rows) => {
                let first = self.rows.len();
                self.rows.extend(rows);
                format!("{}{first}u", if self.is_baked { "" } else { "n + " })
            }
            Number::Lanes(value, lanes) if self.is_baked => literal(&value.to_array()[..lanes]),
            Number::Lanes(value, 4) => {
                self.rows.push(value);
                self.row(self.rows.len() - 1)
            }
            Number::Lanes(value, lanes) => {
                let (row, first) = self.open.filter(|(_, first)| first + lanes <= 4).unwrap_or_else(|| {
                    self.rows.push(Vec4::ZERO);
                    (self.rows.len() - 1, 0)
                });
                (0..lanes).for_each(|lane| self.rows[row][first + lane] = value[lane]);
                self.open = Some((row, first + lanes));
                format!("{}.{}", self.row(row), &"xyzw"[first..first + lanes])
            }
        }
    }

    /// The interpreter has a shape's first two at hand.
    fn row(&self, row: usize) -> String {
        let at_hand = ["first", "second"].get(row).filter(|_| self.tables.is_some());
        at_hand.map_or_else(|| format!("sdf_numbers[n + {row}u]"), |name| (*name).to_owned())
    }

    /// The same for several, with commas between them.
    pub(super) fn list(&mut self, numbers: impl IntoIterator<Item = impl Into<Number>>) -> String {
        numbers.into_iter().map(|number| self.add(number)).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn literal(lanes: &[f32]) -> String {
    // Adding 0 turns −0 into 0.
    let list = lanes.iter().map(|lane| format!("{:?}", lane + 0.0)).collect::<Vec<_>>().join(", ");
    if lanes.len() == 1 { list } else { format!("vec{}f({list})", lanes.len()) }
}

/// A call of a shape's or a profile's function. All that it takes are sizes, but for a table.
pub(crate) struct Call {
    name: &'static str,
    arguments: Vec<Number>,
    broken_rule: Option<&'static str>,
}

impl Call {
    pub(crate) fn new(name: &'static str, arguments: impl IntoIterator<Item = Number>) -> Self {
        Self { name, arguments: arguments.into_iter().collect(), broken_rule: None }
    }

    pub(crate) fn needs(self, is_kept: bool, rule: &'static str) -> Self {
        Self { broken_rule: self.broken_rule.or((!is_kept).then_some(rule)), ..self }
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_within = |it: &Vec4, least| it.cmpge(Vec4::splat(least)).all() && it.cmplt(Vec4::splat(1e12)).all();
        let is_sound = |number: &Number| match number {
            Number::Lanes(sizes, _) => is_within(sizes, 0.0),
            Number::Table(rows) => rows.iter().all(|row| is_within(row, -1e12)),
            Number::Fixed(_) => true,
        };
        let first_is_sound = self.arguments.first().is_none_or(is_sound);
        let unsound =
            (!self.arguments.iter().all(is_sound)).then_some("a shape's sizes must be finite and not negative");
        // A broken rule can spoil the numbers that are worked out from the first, and a bad first one breaks rules.
        if first_is_sound { self.broken_rule.or(unsound) } else { unsound }
    }

    /// `leading` is what the function takes before the numbers.
    pub(crate) fn wgsl(self, leading: &str, numbers: &mut Numbers) -> String {
        let comma = if self.arguments.is_empty() { "" } else { ", " };
        format!("sdf_{}({leading}{comma}{})", self.name, numbers.list(self.arguments))
    }
}
