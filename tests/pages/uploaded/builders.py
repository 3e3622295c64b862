import io
import zipfile

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

PAGE = """<!doctype html><html lang="de"><head><title>Agency page</title>
<link rel="stylesheet" href="CSS/site.css?v=2" integrity="sha256-x">
<link rel="stylesheet" href="//fonts.googleapis.com/css?family=Lato"></head>
<body onload="track()"><header style="background: url('img/hero one.svg')"><h1>Größe</h1>
<img src="/img/hero%20one.svg" srcset="img/hero%20one.svg 1x, img/gone.png 2x">
<a href="index.html#contact">Go</a></header>
<form action="/search"><input name="q"></form>
<form action="https://forms.example/f/1" onsubmit="return false"><input type="hidden" name="access_key" value="k">
  <input id="emailAddress" data-sb-validations="required,email"><input placeholder="Your name" required>
  <input type="password" name="pin"><textarea name="note[text]"></textarea>
  <select name="size"><option value="">Size</option><option>Large</option></select>
  <label><input type="checkbox" name="t[]" value="a">A</label>
  <label><input type="checkbox" name="t[]" value="b">B</label>
  <button class="btn disabled" disabled>Send</button></form>
<footer><form><input type="email" name="EMAIL"><a class="btn" href="#">Subscribe</a></form></footer>
<script src="js/site.js"></script></body></html>"""
FILES = {
    "site/index.html": PAGE,
    "site/css/site.css": "h1 { color: rgb(1, 2, 3); background: url(/img/hero%20one.svg) }",
    "site/img/hero one.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
    "site/js/site.js": """document.title = "Script ran";
        for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());""",
    "site/send.php": "<?php $password = 'secret';",
    "__MACOSX/site/._index.html": "",
}


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def upload_page(client, campaign, content=None, filename="site.zip", **values):
    file = SimpleUploadedFile(filename, build_zip(FILES) if content is None else content)
    path = f"/admin/campaigns/campaign/{campaign.pk}/variants/add/upload/"
    return client.post(path, {"name": "Agency", "file": file, **values}, follow=True)


def parse_html(response):
    return BeautifulSoup(response.text, "html.parser")
