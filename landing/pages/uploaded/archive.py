"""Read the files of an upload. Its limits are checked from the zip's directory, before anything is unpacked."""

import posixpath
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO

from django.core.exceptions import ValidationError

MEGABYTE = 2**20
MAX_UPLOAD_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
MAX_HTML_BYTES = 10 * MEGABYTE
MAX_FILES = 3000
MAX_PATH_BYTES = 250
MAX_COMPRESSION_RATIO = 100  # for a file of over a megabyte

HTML_SUFFIXES = (".html", ".htm")
_IGNORED_DIRECTORIES = {"__MACOSX", "node_modules"}
_BUILD_DIRECTORIES = {"dist", "build", "public", "out"}

type Files = dict[str, Callable[[], bytes]]  # by path, a function that reads the file


def normalize_path(path: str) -> str:
    """Letter case is ignored, as it is on the file systems where most pages are made."""
    return unicodedata.normalize("NFC", posixpath.normpath(path.replace("\\", "/"))).lower()


def list_files(upload: IO[bytes], filename: str) -> Files:
    """Raise ValidationError unless `upload` is an HTML file, or a zip within the limits."""
    if upload.seek(0, 2) > MAX_UPLOAD_BYTES:
        raise ValidationError(f"This file is too large. The limit is {MAX_UPLOAD_BYTES // MEGABYTE} MB.")
    upload.seek(0)
    if filename.lower().endswith(HTML_SUFFIXES):
        content = upload.read()
        return {"index.html": lambda: content}
    if not filename.lower().endswith(".zip"):
        raise ValidationError("Please choose an .html file, or a .zip with the page and its files.")
    try:
        archive = zipfile.ZipFile(upload)
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise ValidationError("This is not a zip file that can be read. Please make it again.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    for member in members:
        _check_member(member)
    members = [member for member in members if not _is_ignored(member.filename)]
    if len(members) > MAX_FILES:
        raise ValidationError(f"The zip has {len(members):,} files. The limit is {MAX_FILES:,}.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValidationError(f"The zip unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB.")
    return {normalize_path(_get_name(member)): partial(_read_member, archive, member) for member in members}


def find_entry(files: Files, requested: str = "") -> str:
    """Return the path of the page: `requested`, or the topmost index.html, or the only HTML file."""
    pages = sorted(path for path in files if path.endswith(HTML_SUFFIXES))
    if not pages:
        raise ValidationError("The zip has no .html file.")
    if requested:
        name = normalize_path(requested)
        candidates = [path for path in pages if path == name] or [path for path in pages if path.endswith(f"/{name}")]
    else:
        candidates = [path for path in pages if posixpath.basename(path).startswith("index.")] or pages
    best_rank = min(map(_rank_page, candidates), default=None)
    match [path for path in candidates if _rank_page(path) == best_rank]:
        case [entry]:
            return entry
    raise ValidationError(f"Please say which file is the page: {', '.join(pages[:10])}.")


def _rank_page(path: str) -> tuple[int, bool]:
    return path.count("/"), _BUILD_DIRECTORIES.isdisjoint(path.split("/"))


def _get_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    try:
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _is_ignored(path: str) -> bool:
    return any(part in _IGNORED_DIRECTORIES or part.startswith(".") for part in posixpath.normpath(path).split("/"))


def _check_member(member: zipfile.ZipInfo) -> None:
    path, name = member.filename.replace("\\", "/"), f"“{member.filename[:80]}”"
    if path.startswith("/") or ".." in path.split("/") or path[1:2] == ":" or not path.isprintable():
        raise ValidationError(f"The path {name} leads out of the zip, or has a control character.")
    if _is_ignored(path):
        return
    if len(path.encode()) > MAX_PATH_BYTES:
        raise ValidationError(f"The path {name} is longer than {MAX_PATH_BYTES} bytes.")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ValidationError(f"{name} is a symbolic link. Please put the file itself into the zip.")
    if member.flag_bits & 1:
        raise ValidationError("The zip has a password. Please make one without.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValidationError(f"{name} has an unusual compression method. Please make an ordinary zip.")
    if member.file_size > max(MEGABYTE, MAX_COMPRESSION_RATIO * member.compress_size):
        raise ValidationError(f"{name} unpacks to over {MAX_COMPRESSION_RATIO} times its size.")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError:
        raise ValidationError(f"“{member.filename[:80]}” is damaged. Please make the zip again.") from None
