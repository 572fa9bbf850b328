//! Faults that go on in the background, so that they can come on top of another fault.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use super::{
    Scenario,
    run::{Run, as_strs},
};
use crate::{Request, Running, Verdict};

const BAD_ANSWERS: usize = 10;
/// If they all hit one watch, its backoff spreads them over two minutes, which outlasts the wait for the repair.
const BAD_SPELL: Duration = Duration::from_secs(30);
const STORM: Duration = Duration::from_secs(4);

/// Each is seeded, so there is no end to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise {
    pub kind: NoiseKind,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoiseKind {
    BadAnswers,
    TooManyRequests,
    BareNotFound,
    ClockSkew,
}

impl NoiseKind {
    pub const ALL: [Self; 4] = [Self::BadAnswers, Self::TooManyRequests, Self::BareNotFound, Self::ClockSkew];
}

/// What must hold of a single process that met only this noise.
pub(super) type Verify = Box<dyn FnOnce(&Running)>;

impl Noise {
    pub fn parse(text: &str) -> Option<Self> {
        let (name, seed) = text.split_once(':')?;
        Some(Self {
            kind: NoiseKind::ALL.into_iter().find(|kind| format!("{kind:?}") == name)?,
            seed: seed.parse().ok()?,
        })
    }

    pub(super) fn begin<S: Scenario>(self, run: &mut Run<S>) -> Verify {
        let random = fastrand::Rng::with_seed(self.seed);
        match self.kind {
            NoiseKind::BadAnswers => run.answer_badly(random),
            NoiseKind::TooManyRequests => run.shed_load(random),
            NoiseKind::BareNotFound => run.answer_not_found(random),
            NoiseKind::ClockSkew => run.skew_clock(random),
        }
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}:{}", self.kind, self.seed)
    }
}

impl<S: Scenario> Run<S> {
    /// Gives a few requests the verdict that `roll` picks for them.
    fn now_and_then(
        &self,
        random: fastrand::Rng,
        roll: impl Fn(&Request, &mut fastrand::Rng) -> Option<Verdict> + Send + Sync + 'static,
    ) {
        let (random, faults, began) = (Mutex::new(random), AtomicUsize::new(0), Instant::now());
        self.proxy.add_noise(move |request| {
            if began.elapsed() > BAD_SPELL || faults.load(SeqCst) >= BAD_ANSWERS {
                return Verdict::Pass;
            }
            let mut random = random.lock().expect("never poisoned").fork();
            let verdict = roll(request, &mut random);
            faults.fetch_add(verdict.is_some().into(), SeqCst);
            verdict.unwrap_or(Verdict::Pass)
        });
    }

    fn answer_badly(&mut self, random: fastrand::Rng) -> Verify {
        let write_concurrently = self.other_writer.handle();
        self.now_and_then(random, move |request, random| {
            Some(match random.u8(..if request.is_write() { 16 } else { 32 }) {
                0 => Verdict::Fail(429),
                1 => Verdict::Fail(500),
                2 => Verdict::Fail(503),
                3 => Verdict::Silence,
                4 | 5 => Verdict::LoseReply,
                8.. => return None,
                _ if !request.is_write() => Verdict::Drop,
                6 => Verdict::Fail(409),
                _ => {
                    write_concurrently();
                    Verdict::Pass
                }
            })
        });
        self.set_variable("OUTRIGGER_REQUEST_TIMEOUT", "2s");
        Box::new(|_| {})
    }

    fn shed_load(&mut self, mut random: fastrand::Rng) -> Verify {
        let (calm_requests, seconds) = (random.usize(..8), random.u64(1..=2));
        let (requests, began, refused) = (AtomicUsize::new(0), OnceLock::new(), Mutex::new(BTreeMap::new()));
        let impatient = Arc::new(Mutex::new(Vec::new()));
        let noted = impatient.clone();
        self.proxy.add_noise(move |request| {
            let mut refused = refused.lock().expect("never poisoned");
            // Several actions may each make the same live read, so only these can be told to be retries.
            let retry = (request.verb == "watch" || request.is_repair()).then(|| format!("{request:?}"));
            if retry.as_ref().and_then(|retry| refused.get(retry)).is_some_and(|until| Instant::now() < *until) {
                noted.lock().expect("never poisoned").push(request.clone());
            }
            if requests.fetch_add(1, SeqCst) < calm_requests || began.get_or_init(Instant::now).elapsed() > STORM {
                return Verdict::Pass;
            }
            refused.extend(retry.map(|retry| (retry, Instant::now() + Duration::from_secs(seconds))));
            Verdict::Throttle(seconds)
        });
        Box::new(move |_| assert_eq!(*impatient.lock().expect("never poisoned"), [], "Retry-After was ignored"))
    }

    fn answer_not_found(&mut self, random: fastrand::Rng) -> Verify {
        let not_installed = |log: &str| -> Vec<String> {
            let before = log.lines().filter_map(|line| Some(line.split_once(" is not installed in this cluster")?.0));
            before.filter_map(|text| text.rsplit([' ', '"']).next().map(str::to_owned)).collect()
        };
        let flags = self.scenario.flags();
        let truly = not_installed(&self.launcher().output(&[&["check"], &as_strs(&flags)[..]].concat()).stderr);
        self.now_and_then(random, |request, random| {
            Some(match random.u8(..if request.verb == "list" { 6 } else { 16 }) {
                0 => Verdict::Text(404, "404 page not found"),
                1 => Verdict::Text(404, ""),
                2 => Verdict::Text(404, r#"{"message": "no route matched"}"#),
                3 => Verdict::Fail(404),
                _ => return None,
            })
        });
        Box::new(move |running| {
            let believed = not_installed(&running.log_text());
            assert!(believed.iter().all(|kind| truly.contains(kind)), "a 404 was believed: {believed:?}");
        })
    }

    fn skew_clock(&mut self, mut random: fastrand::Rng) -> Verify {
        let seconds = random.i32(2..=72) * if random.bool() { 3600 } else { -3600 };
        self.set_clock_ahead(seconds.into());
        Box::new(move |running| {
            let reported = running.metrics().get("outrigger_clock_skew_seconds", &[]).expect("the skew is exported");
            assert!((reported - f64::from(seconds)).abs() < 5.0, "{reported} instead of {seconds}");
        })
    }
}
