//! One workload at one size, with the implementations that are compared on it.

use std::cell::OnceCell;
use std::hint::black_box;

/// The running state of one implementation.
pub trait Simulation {
    /// Runs the unit of work that is timed: a frame, or one call.
    fn run_iteration(&mut self);

    /// The results so far, on which all implementations of a scenario must agree.
    fn observe(&self) -> Vec<f64>;
}

/// A simulation whose observed result is the return value of its latest iteration.
pub fn from_fn(iteration: impl FnMut() -> f64 + 'static) -> impl Simulation {
    struct Closure<F>(F, f64);
    impl<F: FnMut() -> f64> Simulation for Closure<F> {
        fn run_iteration(&mut self) {
            self.1 = black_box(self.0());
        }
        fn observe(&self) -> Vec<f64> {
            vec![self.1]
        }
    }
    Closure(iteration, 0.0)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `goal` is the minimum speed ratio against the scenario's first baseline family.
    Library { goal: Option<f64> },
    /// Of the baselines in one family, the report compares against the fastest.
    Baseline { family: &'static str },
}

pub struct Implementation {
    pub name: &'static str,
    pub role: Role,
    build: Box<dyn Fn(usize) -> Box<dyn Simulation>>,
}

pub struct Scenario {
    pub name: String,
    /// The entity count, or the size of the input.
    pub size: usize,
    pub implementations: Vec<Implementation>,
    warm_up_count: usize,
    tolerance: f64,
    /// What the first implementation to be prepared observed after its warm-up.
    expected: OnceCell<Vec<f64>>,
}

impl Scenario {
    /// Implementations must agree exactly after `warm_up_count` iterations.
    pub fn new(name: impl Into<String>, size: usize, warm_up_count: usize) -> Self {
        let (implementations, expected) = Default::default();
        Self { name: name.into(), size, implementations, warm_up_count, tolerance: 0.0, expected }
    }

    /// Allows this relative difference, for implementations that draw random numbers in another order.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    pub fn with_library<S: Simulation + 'static>(
        self,
        name: &'static str,
        goal: Option<f64>,
        build: impl Fn(usize) -> S + 'static,
    ) -> Self {
        self.with_implementation(name, Role::Library { goal }, build)
    }

    /// Adds a baseline that is a family by itself.
    pub fn with_baseline<S: Simulation + 'static>(
        self,
        name: &'static str,
        build: impl Fn(usize) -> S + 'static,
    ) -> Self {
        self.with_implementation(name, Role::Baseline { family: name }, build)
    }

    pub fn with_implementation<S: Simulation + 'static>(
        mut self,
        name: &'static str,
        role: Role,
        build: impl Fn(usize) -> S + 'static,
    ) -> Self {
        let build = Box::new(move |size| Box::new(build(size)) as Box<dyn Simulation>);
        self.implementations.push(Implementation { name, role, build });
        self
    }

    /// The entity count times the iterations of the warm-up.
    pub fn get_warm_up_work(&self) -> usize {
        self.size * self.warm_up_count
    }

    /// Builds `implementation` and runs it to a steady state.
    ///
    /// # Panics
    ///
    /// If it did no work, or disagrees with an implementation that was prepared earlier.
    pub fn prepare(&self, implementation: &Implementation) -> Box<dyn Simulation> {
        let mut simulation = (implementation.build)(self.size);
        (0..self.warm_up_count).for_each(|_| simulation.run_iteration());
        let observed = simulation.observe();
        let expected = self.expected.get_or_init(|| observed.clone());
        let label = format!("{}/{}/{}", self.name, implementation.name, self.size);
        assert!(observed.iter().any(|&value| value != 0.0), "{label}: every result is zero");
        assert_eq!(observed.len(), expected.len(), "{label}: result count");
        for (index, (observed, expected)) in observed.iter().zip(expected).enumerate() {
            assert!(
                approx::relative_eq!(
                    observed,
                    expected,
                    epsilon = 0.0,
                    max_relative = self.tolerance
                ),
                "{label}: result {index} is {observed}, expected {expected}"
            );
        }
        simulation
    }
}
