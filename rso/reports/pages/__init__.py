"""HTML pages that are one file each, and open offline."""
