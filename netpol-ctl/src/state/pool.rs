//! Keeps one copy of a value that thousands of objects have in common.

use std::{collections::HashSet, hash::Hash, rc::Rc};

pub struct Pool<T> {
    values: HashSet<Rc<T>>,
    sweep_at: usize,
}

impl<T: Eq + Hash> Pool<T> {
    pub fn share(&mut self, value: Rc<T>) -> Rc<T> {
        if let Some(shared) = self.values.get(&value) {
            return shared.clone();
        }
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Rc::strong_count(value) > 1);
            self.sweep_at = self.values.len() * 2;
        }
        self.values.insert(value.clone());
        value
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { values: HashSet::new(), sweep_at: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_in_use_is_shared_and_churn_leaves_nothing_behind() {
        let mut pool = Pool::default();
        let kept = pool.share(Rc::new(0));
        for passing in 1..1000 {
            pool.share(Rc::new(passing));
        }
        assert!(Rc::ptr_eq(&kept, &pool.share(Rc::new(0))));
        assert!(pool.values.len() <= 2);
    }
}
