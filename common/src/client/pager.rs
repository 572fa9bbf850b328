//! Lists a kind in large pages, and parses each page one object at a time.
//!
//! For every page, the API server copies all the objects that remain. Its cost for N objects is
//! therefore N² divided by the page size.

use std::{collections::BTreeMap, sync::Mutex};

use kube::api::{ListMeta, ListParams};
use serde::de::IgnoredAny;

use super::{Connection, Form, body::BodyReader, requests};
use crate::{Error, Resource, Source, types::RawObject};

/// How often a page is halved at most. Smaller pages would cost the server more than they save.
const MOST_HALVINGS: u32 = 6;

pub(crate) enum Listed {
    Object(RawObject),
    /// The list is complete, at this resourceVersion. Some aggregated APIs have none, such as OpenShift's projects.
    End(Option<String>),
}

/// One list. After an error, it continues with the page that failed.
pub(crate) struct Pager {
    connection: Connection,
    source: Source,
    continue_token: Option<String>,
    page: Option<Page>,
}

impl Pager {
    pub fn new(connection: &Connection, source: &Source) -> Self {
        Self { connection: connection.clone(), source: source.clone(), continue_token: None, page: None }
    }

    /// Whether no page is complete yet. Asking for the first page again starts another snapshot.
    pub fn is_on_first_page(&self) -> bool {
        self.continue_token.is_none()
    }

    pub async fn next(&mut self) -> Result<Listed, Error> {
        let listed = self.advance().await;
        let (sizes, resource) = (&self.connection.page_sizes, &self.source.resource);
        match &listed {
            Ok(Listed::Object(_)) => {}
            Ok(Listed::End(_)) => sizes.restore(resource),
            Err(error) => {
                self.page = None;
                if error.timed_out {
                    sizes.halve(resource);
                }
            }
        }
        listed
    }

    async fn advance(&mut self) -> Result<Listed, Error> {
        loop {
            let Some(page) = &mut self.page else {
                self.page = Some(self.request_page().await?);
                continue;
            };
            if let Some(object) = page.next().await? {
                return Ok(Listed::Object(object));
            }
            let ListMeta { continue_, resource_version, .. } = std::mem::take(&mut page.metadata);
            if resource_version.is_none() && !page.kind.ends_with("List") {
                return Err(Error::unexpected_response("a list has neither a kind nor a resourceVersion"));
            }
            (self.page, self.continue_token) = (None, continue_.filter(|token| !token.is_empty()));
            if self.continue_token.is_none() {
                return Ok(Listed::End(resource_version));
            }
        }
    }

    async fn request_page(&mut self) -> Result<Page, Error> {
        let Source { resource, namespace, labels, .. } = &self.source;
        let params = ListParams {
            limit: Some(self.connection.page_sizes.of(resource)),
            continue_token: self.continue_token.clone(),
            label_selector: labels.as_deref().map(str::to_owned),
            field_selector: self.source.field_selector(),
            ..ListParams::default()
        };
        self.connection.rate_limiter.charge();
        let request = requests(resource, namespace.as_deref()).list(&params)?;
        Ok(Page::new(self.connection.open(resource, Form::List, request).await?))
    }
}

/// How often the pages of each kind have been halved since its last complete list.
#[derive(Default)]
pub(super) struct PageSizes(Mutex<BTreeMap<Resource, u32>>);

impl PageSizes {
    fn of(&self, resource: &Resource) -> u32 {
        let halvings = self.0.lock().ok().and_then(|halvings| halvings.get(resource).copied());
        (resource.page_size >> halvings.unwrap_or_default().min(MOST_HALVINGS)).max(1)
    }

    fn halve(&self, resource: &Resource) {
        if let Ok(mut halvings) = self.0.lock() {
            *halvings.entry(resource.clone()).or_default() += 1;
        }
    }

    fn restore(&self, resource: &Resource) {
        if let Ok(mut halvings) = self.0.lock() {
            halvings.remove(resource);
        }
    }
}

/// `{"items": [...], "metadata": {...}}`, with its fields in any order.
struct Page {
    reader: BodyReader,
    place: Place,
    has_items: bool,
    kind: String,
    metadata: ListMeta,
}

enum Place {
    Start,
    AmongFields,
    AmongItems,
}

impl Page {
    fn new(reader: BodyReader) -> Self {
        Self { reader, place: Place::Start, has_items: false, kind: String::new(), metadata: ListMeta::default() }
    }

    async fn next(&mut self) -> Result<Option<RawObject>, Error> {
        loop {
            self.reader.accept(b',').await?;
            match self.place {
                Place::Start if self.reader.accept(b'{').await? => self.place = Place::AmongFields,
                Place::AmongItems if self.reader.accept(b']').await? => self.place = Place::AmongFields,
                Place::AmongItems => return self.reader.object().await.map(Some),
                Place::AmongFields if !self.reader.accept(b'}').await? => self.field().await?,
                Place::AmongFields if self.has_items => return self.reader.rest().await.map(|_| None),
                Place::Start | Place::AmongFields => return Err(Error::unexpected_response("it is not a list")),
            }
        }
    }

    async fn field(&mut self) -> Result<(), Error> {
        let name: String = self.reader.value().await?;
        self.reader.accept(b':').await?;
        self.has_items |= name == "items";
        match name.as_str() {
            "items" if self.reader.accept(b'[').await? => self.place = Place::AmongItems,
            // An empty list of metadata has null here.
            "items" => self.reader.value::<()>().await?,
            "kind" => self.kind = self.reader.value().await?,
            "metadata" => self.metadata = self.reader.value().await?,
            _ => drop(self.reader.value::<IgnoredAny>().await?),
        }
        Ok(())
    }
}
