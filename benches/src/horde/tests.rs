#[test]
fn implementations_agree() {
    let mut scenarios = super::list_scenarios_at([100; 3]);
    scenarios.dedup_by(|a, b| a.name == b.name);
    for scenario in scenarios {
        let observed: Vec<_> = (scenario.implementations.iter())
            .map(|implementation| scenario.prepare(implementation).observe())
            .collect();
        assert!(observed.len() >= 5, "{}", scenario.name);
        assert!(observed.iter().all(|results| *results == observed[0]), "{}", scenario.name);
    }
}
