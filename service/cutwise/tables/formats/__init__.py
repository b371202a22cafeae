"""One reader for each kind of file, with the check of its unpacked size."""
