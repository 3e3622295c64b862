import resource
import struct
import zlib
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from harness.campaigns import FILE
from landing.campaigns import image_names, uploads
from landing.campaigns.models import Brand, Campaign, Revision
from landing.campaigns.uploads import conversion
from tests.support.admin_forms import make_image, open_settings_tab
from tests.support.visitors import Visitor, process_pending_events


def test_a_64_megapixel_png_is_converted_outside_the_web_process(db):
    def build_chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    compressor, row = zlib.compressobj(1), b"\0" + b"\xff\0\0\xff" * 8000
    pixels = b"".join(compressor.compress(row) for _ in range(8000)) + compressor.flush()
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", 8000, 8000, 8, 6, 0, 0, 0)), (b"IDAT", pixels), (b"IEND", b"")]
    file = SimpleUploadedFile("large.png", b"\x89PNG\r\n\x1a\n" + b"".join(build_chunk(*chunk) for chunk in chunks))
    peak_before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    name = uploads.store_upload("image", file).name
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < peak_before * 1.2
    assert image_names.get_dimensions(name) == (2000, 2000)
    for width, rendition in image_names.list_renditions(name).items():
        with default_storage.open(rendition) as stored:
            assert Image.open(stored).size == (width, width)


def test_a_refused_image_and_a_busy_converter_give_a_message(db, monkeypatch):
    with pytest.raises(ValidationError, match="not an image"):
        uploads.store_upload("image", SimpleUploadedFile("a.png", b"text"))
    monkeypatch.setattr(conversion, "TIMEOUT_SECONDS", 0.001)
    with pytest.raises(ValidationError, match="too much memory or time"):
        uploads.store_upload("image", make_image())
    with conversion._slots, conversion._slots, pytest.raises(ValidationError, match="busy"):
        uploads.store_upload("image", make_image())
    assert not uploads.Upload.objects.exists()


@pytest.mark.parametrize(
    "name, data, problem",
    [
        ("guide.pdf", b"", "empty"),
        ("guide.pdf", b"<html>Sign in to download</html>", "not really a .pdf"),
        ("guide.docx", FILE, "not really a .docx"),
        ("guide.html", FILE, "type of file"),
        ("guide.pdf", FILE * 20, "The limit is 200 MB"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_and_the_old_one_stays(editor, campaign, monkeypatch, name, data, problem):
    monkeypatch.setattr(uploads, "MEGABYTE", 1000)
    form = open_settings_tab(editor, campaign, "general")
    assert not form.save(file=SimpleUploadedFile(name, data))
    assert problem in form.errors
    assert form.save()
    assert Campaign.objects.get().file == campaign.file


def test_the_file_survives_an_error_and_reaches_leads_as_an_attachment(editor, campaign):
    form = open_settings_tab(editor, campaign, "general")
    assert not form.save(name="", file=SimpleUploadedFile("白書" * 100 + ".PDF", FILE + b"new"))
    assert form.save(name="Guide")
    process_pending_events()
    visitor = Visitor(campaign)
    visitor.submit()
    response = visitor.download()
    assert response.getvalue() == FILE + b"new"
    assert response["Content-Disposition"].startswith("attachment")


def test_the_gated_file_cannot_be_passed_off_as_an_image(editor, campaign):
    token = open_settings_tab(editor, campaign, "general").values["file_kept"]
    assert not open_settings_tab(editor, campaign, "page").save(social_image_kept=token)


def test_only_unreferenced_uploads_outside_the_library_are_deleted(editor, campaign):
    hero, item, logo, removed, listed = (uploads.store_upload("image", make_image((200, 20))).name for _ in range(5))
    uploads.Upload.objects.exclude(name=listed).update(is_in_library=False)
    Brand.objects.create(logo=logo)
    variant = campaign.variants.first()
    for revision in Revision(image=hero, thanks_sections=[{"items": [{"image": item}]}]), Revision():
        variant.add_revision(revision, reset_baseline=False)
    open_settings_tab(editor, campaign, "page").save(social_image=make_image())
    open_settings_tab(editor, campaign, "general").save(file=SimpleUploadedFile("new.pdf", FILE))
    names = [*uploads.Upload.objects.values_list("name", flat=True), image_names.list_renditions(removed)[160]]
    for days, expected_deleted in (6, []), (8, [removed, names[-1]]):
        uploads.delete_unused_uploads(timezone.now() + timedelta(days=days))
        assert [name for name in names if not default_storage.exists(name)] == expected_deleted
    assert len(names) == 8
