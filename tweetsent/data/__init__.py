"""Downloads, benchmark loaders, word vectors, users' files and the bundled sample."""
