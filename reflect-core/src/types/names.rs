//! Finding a row by its name.

reflect_derive::row_format!();

impl Row {
    /// A row of one of our own small tables, where every bucket is one chain through all rows.
    pub(crate) const fn listed(index: usize, start: usize, len: usize) -> Row {
        Row::new(start, len, 0, index + 1)
    }
}

/// Equality without a call, which would cost more than comparing a name does.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) const fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && same_ends(a, b) && (a.len() <= SHORT || same_middle(a, b))
}

#[cfg_attr(not(debug_assertions), inline(always))]
const fn same_ends(a: &[u8], b: &[u8]) -> bool {
    let (ours, theirs) = (ends(a), ends(b));
    ours.0 == theirs.0 && ours.1 == theirs.1
}

const fn same_middle(mut a: &[u8], mut b: &[u8]) -> bool {
    while a.len() > SHORT {
        (a, b) = (a.split_at(SHORT / 2).1, b.split_at(SHORT / 2).1);
        if !same_ends(a, b) {
            return false;
        }
    }
    true
}

impl super::Type {
    /// The index of the one of `rows` that has this name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find<T>(
        &self,
        rows: &[T],
        row: impl Fn(&T) -> &Row,
        wanted: &[u8],
    ) -> Option<usize> {
        let mut index = row(rows.get(bucket(wanted, rows.len()))?).head();
        loop {
            let row = row(rows.get(index)?);
            if same(wanted, self.text(row).as_bytes()) {
                return Some(index);
            }
            index = row.next();
        }
    }
}
