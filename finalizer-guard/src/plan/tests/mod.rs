mod lookalikes;
mod releases;
mod surroundings;
mod world;
