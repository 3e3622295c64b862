"""The smallest Wagtail site with a page under test: the plain page type, and no middleware at all."""
