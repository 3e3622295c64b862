"""Send a stored file, or the one byte range of it that was requested."""

import re
from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from whitenoise.responders import SlicedFile

_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)


def build_range_response(
    request: HttpRequest, name: str, etag: str, headers: dict[str, str], **options: Any
) -> FileResponse | HttpResponse:
    """`name` is in the default storage, and `options` go to FileResponse."""
    size, headers = default_storage.size(name), headers | {"Accept-Ranges": "bytes", "ETag": etag}
    first, last, status = 0, size - 1, 200
    requested_range = _RANGE.fullmatch(request.headers.get("Range", ""))
    if requested_range and any(requested_range.groups()) and request.headers.get("If-Range", etag) == etag:
        if requested_range[1]:
            first, last = int(requested_range[1]), min(int(requested_range[2] or last), last)
        else:
            first = max(size - int(requested_range[2]), 0)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {first}-{last}/{size}"
    content = SlicedFile(default_storage.open(name), first, last)
    response = FileResponse(content, status=status, headers=headers, **options)
    response["Content-Length"] = last - first + 1
    return response
