"""A real JupyterLab in a real browser, for tests and benchmarks.

Set ANTICIP_TEST_PYTHON to run Jupyter with another Python, such as one with the wheel installed.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 60_000  # milliseconds; generous, because a kernel starts slowly on a busy machine
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def find_chromium(playwright):
    """The path of a browser, or None."""
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    own = playwright.chromium.executable_path
    return found or (own if Path(own).exists() else None)


class NoBrowser(Exception):
    pass


@contextmanager
def running_lab(folder):
    """Start JupyterLab and Chromium. All that they write goes under `folder`."""
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright)
        if chromium is None:
            raise NoBrowser("no Chromium: install it, or run `playwright install chromium`")
        expect.set_options(timeout=PATIENCE / 3)
        with _server(folder) as (url, token):
            browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
            try:
                yield Lab(browser, url, token, folder / "root")
            finally:
                browser.close()


@contextmanager
def _server(folder):
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    places += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "ANTICIP_RECOVERY_DIR"]
    token = secrets.token_hex(16)
    env = {**os.environ, **{name: str(folder / name) for name in places}, "JUPYTER_TOKEN": token}
    for name, values in SETTINGS.items():
        path = folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    (folder / "root").mkdir()
    command = [os.environ.get("ANTICIP_TEST_PYTHON", sys.executable), "-m", "jupyterlab"]
    command += [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    command += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    log = folder / "jupyter.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, cwd=folder / "root", env=env, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while "is running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        (info,) = (folder / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield json.loads(info.read_text())["url"], token
    finally:
        server.terminate()
        server.wait(30)


class Lab:
    def __init__(self, browser, url, token, root):
        self.browser, self.url, self.token, self.root = browser, url, token, root

    @contextmanager
    def notebook(self, name, *cells, size=(1366, 900), scale=1):
        """Open a notebook in a folder of its own, with a kernel of its own."""
        folder = self.root / name
        folder.mkdir(exist_ok=True)
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        content = [nbformat.v4.new_code_cell(cell) for cell in cells or [""]]
        nbformat.write(nbformat.v4.new_notebook(cells=content, metadata=kernel), folder / "n.ipynb")
        context = self.browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            device_scale_factor=scale,
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(PATIENCE)
        notebook = Notebook(context.new_page(), folder, self.url)
        try:
            notebook.page.goto(
                f"{self.url}lab/workspaces/{name}/tree/{name}/n.ipynb?token={self.token}"
            )
            notebook.wait_for_kernel()
            yield notebook
            notebook.on_session("shutdown()")
        finally:
            context.close()


class Notebook:
    """A page with one notebook, and the gestures that a user makes on its workbench."""

    def __init__(self, page, folder, url):
        self.page, self.folder = page, folder
        self.errors, self.outside_requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        local = (url, "blob:", "data:")
        page.on("request", lambda r: r.url.startswith(local) or self.outside_requests.append(r.url))
        self.workbench = page.locator(".anticip-workbench")
        self.stage = page.locator(".ac-stage")

    def on_session(self, call):
        self.page.evaluate(
            f"async () => {{ await jupyterapp.shell.currentWidget.sessionContext.{call} }}"
        )

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run(self, code=None):
        """Run the first cell, with new code if given, and wait for its workbench."""
        self.page.evaluate(
            """code => {
              const notebook = jupyterapp.shell.currentWidget.content;
              notebook.activeCellIndex = 0;
              notebook.activeCell.model.clearExecution();
              if (code) notebook.activeCell.model.sharedModel.setSource(code);
            }""",
            code,
        )
        self.command("notebook:run-cell")
        self.stage.wait_for()
        self.workbench.scroll_into_view_if_needed()

    def python(self, code):
        """Run code in the kernel, and return what it prints."""
        return self.page.evaluate(
            """async code => {
              const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
              const future = kernel.requestExecute({ code });
              let printed = "";
              future.onIOPub = ({ content }) => { printed += content.text ?? "" };
              const { content } = await future.done;
              if (content.status != "ok") throw new Error(content.traceback.join("\\n"));
              return printed.trim();
            }""",
            code,
        )

    def card(self, name):
        return self.page.locator(f".ac-card[data-name={json.dumps(name, ensure_ascii=False)}]")

    def bar(self, name, state):
        return self.card(name).locator(f"[data-state={json.dumps(state, ensure_ascii=False)}]")

    def figure(self, name, state):
        return self.bar(name, state).locator(".ac-figure")

    def select(self, name):
        self.card(name).locator(".ac-title").click()
        expect(self.field("Name")).to_have_value(name)

    def field(self, label):
        return self.workbench.get_by_label(label, exact=True).and_(
            self.page.locator("input, select, textarea")
        )

    def button(self, name):
        return self.workbench.get_by_role("button", name=name, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def find(self, text):
        self.enter("Find a node", text)

    def add(self, name, x, y):
        self.stage.dblclick(position={"x": x, "y": y})
        expect(self.field("Node name")).to_be_focused()
        self.page.keyboard.type(name)
        self.page.keyboard.press("Enter")
        expect(self.card(name)).to_be_visible()

    def drag(self, source, target, **position):
        source.hover()
        self.page.mouse.down()
        box = target.bounding_box()
        x, y = position.get("x", box["width"] / 2), position.get("y", box["height"] / 2)
        self.page.mouse.move(box["x"] + x, box["y"] + y, steps=4)
        self.page.mouse.up()

    def outlet(self, name):
        return self.card(name).locator("xpath=..").locator(".ac-outlet")

    def connect(self, parent, child):
        self.drag(self.outlet(parent), self.card(child))
