"""Seeded damage to files, and what must hold of whatever is read from them."""

import random
import re
import time

import anticip as ac

ODD = [
    *'{}()[]<>;,|"%/\\=#-.?\0é²\n\u2028\ud800',
    *("", "/*", "null", "nan", "inf", "-1", "0", "1e308", "1e999", "1e-320", "9" * 11, "9" * 400),
]


def mutated(text, rng):
    pieces = re.findall(r"\d+\.\d+|\w+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at, start = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        if rng.random() < 0.2:  # everywhere, so that a name still matches its uses
            old, new = pieces[at], rng.choice([*ODD, pieces[start]])
            pieces = [new if piece == old else piece for piece in pieces]
        else:
            span = rng.choice([0, 1, 1, 1, 1, 6])
            choices = [[rng.choice(ODD)], pieces[start : start + span + 1], []]
            pieces[at : at + span] = rng.choice(choices)
    return "".join(pieces)


def survivors(read, path, text, count):
    """The models that `read` makes of mutations. Each can be saved, and the rest get an error."""
    rng, saved, found = random.Random(path.name), path.with_name("saved.anticip.json"), []
    for _ in range(count):
        path.write_bytes(mutated(text, rng).encode(errors="surrogatepass"))
        start = time.process_time()
        try:
            found.append(read(path))
        except ac.AnticipError:
            pass
        else:
            ac.write(found[-1], saved)
            assert ac.read(saved) == found[-1]
        assert time.process_time() - start < 2
    assert 0 < len(found) < count
    return found
