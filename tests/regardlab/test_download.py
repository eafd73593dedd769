import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from regardlab.replication.download import download, known_checksums
from studies.core.errors import InputError

FILES = {"data/a/one.csv": b"id,label\n1,0\n", "data/two.csv": b"id,label\n2,1\n"}
CHECKSUMS = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}


@pytest.fixture
def source(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "served" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "served" / name).write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_only_missing_or_damaged_files_are_fetched(source, tmp_path):
    folder = download(tmp_path / "copy", source, CHECKSUMS, print)
    (folder / "data/two.csv").write_bytes(b"half")
    fetched = []
    download(folder, source, CHECKSUMS, fetched.append)
    assert files_in(folder) == FILES
    assert fetched == ["Downloading the thesis data (2/2)"]


def test_a_changed_file_is_refused_and_not_kept(source, tmp_path):
    (tmp_path / "served/data/two.csv").write_bytes(b"id,label\n2,-1\n")
    with pytest.raises(InputError, match=r"two\.csv is not the published file"):
        download(tmp_path / "copy", source, CHECKSUMS, print)
    assert list(files_in(tmp_path / "copy")) == ["data/a/one.csv"]


def test_a_missing_file_names_the_way_out(source, tmp_path):
    with pytest.raises(InputError, match=r"404.*regardlab replicate FOLDER"):
        download(tmp_path / "copy", source, {"data/gone.csv": "0"}, print)


def test_the_checksums_are_those_of_the_thesis_files(thesis):
    # The local spreadsheets have their author names blanked, so only the text files can match.
    texts = {name: sha for name, sha in known_checksums().items() if not name.endswith(".xlsx")}
    assert len(texts) == 17
    for name, checksum in texts.items():
        assert hashlib.sha256((thesis / name).read_bytes()).hexdigest() == checksum
