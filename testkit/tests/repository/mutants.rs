//! `make mutants` is too slow for every change, so this keeps its table from going stale.

use testkit::{chaos::mutants::MUTANTS, tools};

#[test]
fn each_safety_check_is_where_its_mutant_expects_it() {
    for mutant in MUTANTS {
        let text = std::fs::read_to_string(tools::repo("common/src").join(mutant.file)).unwrap();
        assert_eq!(text.matches(mutant.original).count(), 1, "{}", mutant.name);
    }
}
