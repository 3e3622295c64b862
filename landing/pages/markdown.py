from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

# No raw HTML, and no images, which would load from other sites. markdown-it also refuses javascript: links.
_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")


def render_markdown(markdown: str) -> SafeString:
    return SafeString(_parser.render(markdown))
