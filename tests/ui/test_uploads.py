from pathlib import Path

import pytest

import anticip as ac
from anticip.ui.uploads import Receiver, keep


class Inbox(Receiver):
    def refresh(self):
        pass


@pytest.fixture
def inbox(bench):
    panel = Inbox(bench.session)
    yield panel
    panel.close()


def send(inbox, name, *pieces):
    ticket, offset = inbox.begin_upload(name, sum(map(len, pieces))), 0
    for piece in pieces:
        inbox.continue_upload(ticket, offset, [memoryview(piece)])
        offset += len(piece)
    return inbox.uploaded(ticket)


def test_pieces_make_the_file_under_its_bare_name(inbox):
    file = send(inbox, "../..\\pump?.csv", b"ab", b"cd")
    assert (file.name, file.read_bytes()) == ("pump_.csv", b"abcd")
    inbox.close()
    assert not file.exists()


def test_refuses_what_is_too_large_empty_or_incomplete(inbox):
    with pytest.raises(ac.AnticipError, match="past the limit of 100 MiB"):
        inbox.begin_upload("big.csv", 2**30)
    with pytest.raises(ac.AnticipError, match="empty"):
        inbox.begin_upload("none.csv", 0)
    ticket = inbox.begin_upload("a.csv", 4)
    with pytest.raises(ac.AnticipError, match="was lost"):
        inbox.continue_upload(ticket, 2, [memoryview(b"cd")])
    with pytest.raises(ac.AnticipError, match="was lost"):
        inbox.uploaded(ticket)
    with pytest.raises(ac.AnticipError, match="grew"):
        inbox.continue_upload(ticket, 0, [memoryview(b"abcde")])


def test_keeping_overwrites_nothing_and_copies_once(inbox):
    kept = [keep(send(inbox, "a.anticip.json", data)) for data in (b"1", b"2", b"1")]
    assert kept == [Path("uploads", f"a{n}.anticip.json") for n in ("", "-2", "")]
    assert [path.read_bytes() for path in kept] == [b"1", b"2", b"1"]
