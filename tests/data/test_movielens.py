"""Each edition's own layout, downloaded from a local mirror."""

import hashlib
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from core import InputError, read_ratings
from core.data.movielens import EDITIONS

RATED = [(1, 1, 4, 978300760), (1, 2, 3, 978300761), (2, 1, 5, 978300762), (3, 2, 1, 978300763)]
TITLES = {"1": "Misérables, Les (1995)", "2": "Second: A Film (1996)"}


def ratings(separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in RATED)


def titles(pattern):
    return "".join(pattern.format(*each) + "\n" for each in TITLES.items())


LAYOUTS = {
    "latest-small": {
        "ml-latest-small/ratings.csv": "userId,movieId,rating,timestamp\n" + ratings(","),
        "ml-latest-small/movies.csv": "movieId,title,genres\n" + titles('{},"{}",Drama|War'),
        "ml-latest-small/links.csv": "movieId,imdbId,tmdbId\n1,0114709,862\n",
    },
    "100k": {
        "ml-100k/u.data": ratings("\t"),
        "ml-100k/u.item": titles("{}|{}|01-Jan-1995||link|0|1|0").encode("latin-1"),
        "ml-100k/u1.base": ratings("\t"),
    },
    "1m": {
        "ml-1m/ratings.dat": ratings("::"),
        "ml-1m/movies.dat": titles("{}::{}::Drama|War").encode("latin-1"),
        "ml-1m/users.dat": "1::F::1::10::48067\n",
        "ml-1m/README": "About",
    },
    "10m": {
        "ml-10M100K/ratings.dat": ratings("::"),
        "ml-10M100K/movies.dat": titles("{}::{}::Drama|War"),
        "ml-10M100K/tags.dat": "1::2::excellent!::1215184630\n",
        "ml-10M100K/split_ratings.sh": "#!/bin/sh\n",
    },
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("LOWRANK_LAB_MOVIELENS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("LOWRANK_LAB_CACHE", str(tmp_path / "cache"))
    yield server
    server.shutdown()
    server.server_close()


def published(name, folder):
    """The edition, with the checksum of a small zip that the mirror now has."""
    path = folder / EDITIONS[name].file
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for inside, content in LAYOUTS[name].items():
            archive.writestr(inside, content)
    return replace(EDITIONS[name], sha256=hashlib.sha256(path.read_bytes()).hexdigest())


@pytest.mark.parametrize("name", EDITIONS)
def test_a_download_reports_progress_is_read_and_is_cached(mirror, tmp_path, name):
    edition, shares = published(name, tmp_path), []
    downloaded = read_ratings(edition.download(shares.append))
    assert shares[-1] == 1
    (tmp_path / edition.file).unlink()
    for found in (downloaded, read_ratings(edition.download())):
        read = zip(found.users[found.rows], found.items[found.cols], found.values, strict=True)
        assert list(read) == [(str(user), str(item), stars) for user, item, stars, _ in RATED]
        assert found.titles == TITLES


def test_a_spoilt_cached_copy_is_fetched_again(mirror, tmp_path):
    edition = published("1m", tmp_path)
    edition.download().write_bytes(b"half a file")
    assert len(read_ratings(edition.download())) == len(RATED)


def test_a_wrong_checksum_keeps_nothing(mirror, tmp_path):
    edition = replace(published("1m", tmp_path), sha256="0" * 64)
    with pytest.raises(InputError, match="checksum"):
        edition.download()
    assert not edition.path.exists()


def test_a_failed_download_names_the_zip_and_the_mirror_setting(mirror):
    with pytest.raises(InputError, match=r"ml-1m\.zip yourself, .* set LOWRANK_LAB_MOVIELENS"):
        EDITIONS["1m"].download()
