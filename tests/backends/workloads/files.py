"""What programs do with files, through the standard library."""

import fcntl
import mmap
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

with tempfile.TemporaryDirectory() as top:
    os.chdir(top)
    data = Path("data/a.txt")
    data.parent.mkdir()
    data.write_text("one\ntwo\n")
    data.touch()
    data.chmod(0o600)
    Path("data/soft").symlink_to("a.txt")
    Path("data/hard").hardlink_to(data)
    assert Path("data/soft").resolve() == data.resolve()
    assert os.access(data, os.W_OK)
    assert os.umask(0o22) == 0o22

    shutil.copytree("data", "copy", symlinks=True)
    shutil.move("copy", "moved")
    for kind in ("zip", "gztar"):
        shutil.unpack_archive(shutil.make_archive("packed", kind, "moved"), kind)
        assert Path(kind, "a.txt").read_text() == "one\ntwo\n"
    assert shutil.disk_usage(".").free > 0

    with data.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with mmap.mmap(file.fileno(), 0) as view:
            view[:3] = b"ONE"
            view.flush()
        file.truncate(4)
        os.fsync(file)
    os.truncate(data, 3)
    assert data.read_text() == "ONE"

    with closing(sqlite3.connect("rows.db")) as database:
        database.executescript(
            "pragma journal_mode = wal; create table t (x); insert into t values (4), (5); vacuum"
        )
        assert database.execute("select sum(x) from t").fetchone() == (9,)
    os.chdir("/work")
