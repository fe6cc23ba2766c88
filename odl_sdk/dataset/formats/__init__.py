"""One reader a file format. Each yields `Draft` pages, and raises DataError without the file's name."""
