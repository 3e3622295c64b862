"""Pages that were uploaded as HTML or as a zip."""
