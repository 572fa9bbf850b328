//! Quotes what an object says of itself: the conditions that signal trouble, and its recent Warning Events.

mod conditions;

use std::{collections::BTreeMap, rc::Rc};

use outrigger_common::{
    Diagnosis, ObjectRef,
    kinds::{CONFIG_MAPS, NAMESPACES, SECRETS},
    text::{printable, shorten},
};

pub use self::conditions::{Status, WithStatus};
use crate::{
    lookup::{Event, Lookup},
    reader::{Object, Place, Reader, place},
};

/// Each object takes a request, and the tree shows only the first few of those that are alike.
const MOST_ALIKE: usize = 20;
const MOST_CONDITIONS: usize = 4;
const MOST_EVENTS: usize = 3;

/// A sentence, and the object's own words in it.
struct Quote {
    sentence: String,
    words: String,
}

type Quotes = BTreeMap<Place, Vec<Quote>>;

/// Adds to the evidence of each object in the tree.
pub async fn quote(lookup: &Lookup<'_>, root: &mut Diagnosis) {
    let (mut quotes, mut counts) = (Quotes::new(), BTreeMap::<_, usize>::new());
    for Diagnosis { object, reason, .. } in root.deepest_first().into_iter().filter(|it| it.object.is_stored()) {
        let count = counts.entry((object.resource().to_string(), *reason)).or_default();
        if *count < MOST_ALIKE && !quotes.contains_key(&place(object)) {
            *count += 1;
            quotes.insert(place(object), read(lookup, object).await);
        }
    }
    add(root, &quotes, false);
}

/// `None` if the object has no status, or can't be read. A Secret's data is never read.
pub async fn status(lookup: &Lookup<'_>, object: &ObjectRef) -> Option<Rc<Object<WithStatus>>> {
    if [SECRETS, CONFIG_MAPS].iter().any(|kind| kind.is(object.resource())) { None } else { lookup.whole(object).await }
}

async fn read(lookup: &Lookup<'_>, object: &ObjectRef) -> Vec<Quote> {
    let mut quotes = Vec::new();
    if let Some(whole) = status(lookup, object).await {
        quotes.extend(whole.fields.status.quotes(&whole).take(MOST_CONDITIONS));
    }
    let warnings = lookup.warnings.of(lookup, object).await.unwrap_or_default();
    quotes.extend(warnings.iter().take(MOST_EVENTS).map(|event| Quote::of_event(event, lookup.reader)));
    quotes
}

/// What a cause says is not repeated above it, and an object with several finalizers is quoted at the first.
fn add(diagnosis: &mut Diagnosis, quotes: &Quotes, is_repeat: bool) {
    let mut previous = None;
    for cause in &mut diagnosis.causes {
        add(cause, quotes, previous.replace(place(&cause.object)) == Some(place(&cause.object)));
    }
    // A namespace's conditions only say that content remains, and its causes show which.
    let is_explained =
        diagnosis.object.resource().is(&NAMESPACES) && diagnosis.causes.iter().any(|it| it.object != diagnosis.object);
    for Quote { sentence, words } in
        quotes.get(&place(&diagnosis.object)).into_iter().flatten().filter(|_| !is_repeat && !is_explained)
    {
        let says_it = |it: &&Diagnosis| it.evidence.iter().chain([&it.state]).any(|text| text.contains(words));
        if !diagnosis.deepest_first().iter().any(says_it) {
            diagnosis.evidence.push(printable(sentence));
        }
    }
}

impl Quote {
    fn of_event(event: &Event, reader: &Reader) -> Self {
        let age = event.last_seen.map(|time| format!(", {} ago", reader.since(time))).unwrap_or_default();
        Self::new(format!("Warning {}{age}", event.reason), &event.message)
    }

    /// `lead` is such as `Ready is False (Failed)`.
    fn new(lead: String, message: &str) -> Self {
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        // Two sources may word the start of one message differently, and a long one is cut at its end.
        let words: String =
            message.trim_start_matches("Error creating: ").trim_start_matches("Error: ").chars().take(200).collect();
        if message.is_empty() {
            return Self { sentence: format!("{lead}."), words: lead };
        }
        Self { sentence: format!("{lead}: {}", shorten(message, 400)), words: printable(&words) }
    }
}
