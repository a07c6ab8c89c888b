import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from core import InputError, read_ratings
from core.data.movielens import Edition


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server with a small zip in MovieLens's layout."""
    with zipfile.ZipFile(tmp_path / "ml.zip", "w") as archive:
        archive.writestr(
            "ml/ratings.csv", "userId,movieId,rating,timestamp\n1,1,4,1\n1,2,3,2\n2,1,5,3\n"
        )
        archive.writestr(
            "ml/movies.csv", "movieId,title,genres\n1,First (1995),Drama\n2,Second (1996),War\n"
        )
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("LOWRANK_LAB_MOVIELENS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("LOWRANK_LAB_CACHE", str(tmp_path / "cache"))
    yield server, hashlib.sha256((tmp_path / "ml.zip").read_bytes()).hexdigest()
    server.shutdown()
    server.server_close()


def test_a_download_reports_progress_and_is_cached(mirror, tmp_path):
    edition, shares = Edition("", 3, "ml.zip", mirror[1]), []
    ratings = read_ratings(edition.download(shares.append))
    assert (len(ratings), ratings.titles["1"], shares[-1]) == (3, "First (1995)", 1)
    (tmp_path / "ml.zip").unlink()
    assert len(read_ratings(edition.download())) == 3


def test_a_wrong_checksum_keeps_nothing(mirror):
    edition = Edition("", 3, "ml.zip", "0" * 64)
    with pytest.raises(InputError, match="checksum"):
        edition.download()
    assert not edition.path.exists()


def test_offline_it_says_where_to_get_the_zip(mirror):
    mirror[0].shutdown()
    mirror[0].server_close()
    with pytest.raises(InputError, match=r"movielens/ml\.zip yourself, and upload"):
        Edition("", 3, "ml.zip", mirror[1]).download()
