mod inquiries;
mod related;
mod releases;
mod world;
