mod lookalikes;
mod related;
mod releases;
mod world;
