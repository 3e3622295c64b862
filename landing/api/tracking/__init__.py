"""The script tag for URL variants, which reports views, submits and conversions from another site."""
