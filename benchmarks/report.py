"""Run the benchmarks, and write their output and their targets into docs/benchmarks.md.

    ANTICIP_CORPUS=folder python benchmarks/report.py [SCRIPT ...]

The page names each script in a pair of comments, between which its output goes. Only the targets
are taken from a script whose comment says `targets only`.
"""

import compileall
import re
import subprocess
import sys
from pathlib import Path

from targets import MARK

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"
HEAD = "| Target | Bound | Measured | Verdict | Script |\n|---|--:|--:|---|---|"


def block(name):
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.S)


def run(script):
    """Its output without its targets, and those as rows. It exits with 1 if it misses one."""
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / f"{script}.py"], capture_output=True, text=True
    )
    if done.returncode and (done.returncode != 1 or "**missed**" not in done.stdout):
        raise RuntimeError(f"{script}.py failed:\n{done.stderr[-3000:]}")
    lines = done.stdout.splitlines()
    rows = [f"| {line.removeprefix(MARK)} | {script} |" for line in lines if line.startswith(MARK)]
    text = "\n".join(line for line in lines if not line.startswith(MARK))
    return re.sub(r"\n{3,}", "\n\n", text).strip(), rows


def record(script, text, rows, order):
    page = PAGE.read_text("utf-8")
    old = block("targets").search(page)[0].strip().splitlines()[2:]
    rows = [row for row in old if not row.endswith(f"| {script} |")] + rows
    rows.sort(key=lambda row: order.index(row.split("|")[-2].strip()))
    for name, content in [(f"{script}.py", text), ("targets", "\n".join([HEAD, *rows]))]:
        page = block(name).sub(lambda _, content=content: f"\n{content}\n\n", page, count=1)
    PAGE.write_text(page, "utf-8")


def main():
    compileall.compile_dir(ROOT / "anticip", quiet=1)
    order, wrong = re.findall(r"<!-- (\w+)\.py", PAGE.read_text("utf-8")), False
    for script in [Path(name).stem for name in sys.argv[1:]] or order:
        print(f"{script}.py", flush=True)
        try:
            text, rows = run(script)
        except RuntimeError as error:
            print(error, flush=True)
            wrong = True
            continue
        record(script, text, rows, order)
        print(*rows, sep="\n", flush=True)
        wrong |= any("**missed**" in row for row in rows)
    return wrong


if __name__ == "__main__":
    sys.exit(main())
