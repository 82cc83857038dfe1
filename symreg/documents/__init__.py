"""One document model, and one writer for each format."""
