//! What one thread knows of a buffer's cells. It pays only for the parts that it touches.

#[derive(Clone, Debug, Default)]
pub(crate) struct Paged<T, const PAGE: usize = 256>(Vec<Option<Box<[T; PAGE]>>>);

impl<T: Copy + Default, const PAGE: usize> Paged<T, PAGE> {
    #[inline]
    pub(crate) fn get(&self, cell: usize) -> T {
        self.0
            .get(cell / PAGE)
            .and_then(Option::as_ref)
            .map_or_else(T::default, |it| it[cell % PAGE])
    }

    #[inline]
    pub(crate) fn entry(&mut self, cell: usize) -> &mut T {
        if cell / PAGE >= self.0.len() {
            self.0.resize(cell / PAGE + 1, None);
        }
        &mut self.0[cell / PAGE].get_or_insert_with(|| Box::new([T::default(); PAGE]))[cell % PAGE]
    }

    /// The cells of the pages that it has, rising.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let pages = self.0.iter().enumerate().filter_map(|(at, page)| Some((at, page.as_ref()?)));
        pages.flat_map(|(at, page)| (at * PAGE..).zip(page.iter()))
    }

    /// Takes in what another thread knows. `merge` sees only the pages that both have.
    pub(crate) fn absorb(&mut self, other: Self, mut merge: impl FnMut(usize, &mut T, &T)) {
        self.0.resize(self.0.len().max(other.0.len()), None);
        for (page, (ours, theirs)) in self.0.iter_mut().zip(other.0).enumerate() {
            match (ours.as_mut(), theirs) {
                (None, theirs) => *ours = theirs,
                (Some(ours), Some(theirs)) => {
                    (0..PAGE).for_each(|at| merge(page * PAGE + at, &mut ours[at], &theirs[at]));
                }
                (Some(_), None) => {}
            }
        }
    }
}
