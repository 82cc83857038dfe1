"""Drives the built page in Chromium. One file does it all, so that the page is built once."""

import csv
import json
import os
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from symreg.web.engine import answer
from symreg.web.toolchain import node_modules
from tests.checking.test_lines import lines

HERE = Path(__file__).parent
HOMEWORK = HERE / "homework.toml"
PATIENCE = 180_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def built(node, tmp_path_factory, symreg_command):
    """Builds a page when it is first asked for."""
    folder = tmp_path_factory.mktemp("pages")
    commands = {
        "practice.html": ["--model", "y = a + b*x", "--model", "x ~ Poisson(lambda)"],
        "homework.html": [HOMEWORK],
        "site": [HOMEWORK, "--hints", "--folder"],
    }

    def build(name):
        if not (folder / name).exists():
            symreg_command("page", *commands[name], "-o", folder / name)
        return folder / name

    return build


@pytest.fixture(scope="module")
def site(built):
    """The folder's address, on a host that allows nothing inline."""

    class Strict(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", "default-src 'self' 'wasm-unsafe-eval'")
            super().end_headers()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Strict, directory=built("site")))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


@pytest.fixture
def tab(browser):
    """A tab that must end with no script error, and with no request for anything but the page."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE)
    faults, own = [], ("file:", "data:", "blob:", "http://127.0.0.1")
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []


def add(tab, text):
    tab.fill("#line", text)
    tab.press("#line", "Enter")


def line(tab, number):
    return tab.locator(".line").nth(number - 1)


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def require_accessible(tab):
    """By axe's rules, in light and dark, and with nothing wider than a phone or a desktop screen."""
    tab.evaluate((node_modules(HERE / "package.json") / "axe-core/axe.min.js").read_text("utf-8"))
    for scheme, width in (("dark", 390), ("light", 1440)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 900})
        faults = tab.evaluate("axe.run({preload: false})")["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_pages_code_is_clean(node):
    biome = node_modules(HERE / "package.json") / "@biomejs/biome/bin/biome"
    done = subprocess.run(["node", biome, "ci", "--error-on-warnings"], cwd=HERE.parents[1], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_the_file_is_small_enough_to_mail(built):
    assert built("practice.html").stat().st_size < 25_000_000


def test_a_student_practises(tab, built):
    tab.goto(built("practice.html").as_uri(), wait_until="commit")
    add(tab, "S = sum((y - a - b*x)^2)")
    expect(tab.get_by_role("progressbar")).to_be_visible()
    expect(line(tab, 1).locator(".badge")).to_have_text("Correct")
    expect(tab.get_by_role("progressbar")).to_be_hidden()

    add(tab, "dS/db = -2*sum(y - a - b*x)")
    expect(line(tab, 2)).to_contain_text("Incorrect: the inner derivative is wrong")
    expect(line(tab, 2)).to_contain_text("the left side is")
    expect(tab.locator("#announcer")).to_contain_text("Line 2. Incorrect")
    for name, shown in (("Hint", "Look again at line 2"), ("More help", "chain rule"), ("Show the line", "Use this")):
        press(tab, name)
        expect(tab.locator(".hints")).to_contain_text(shown)
    require_accessible(tab)
    press(tab, "Use this line")
    expect(tab.locator("#preview annotation")).to_contain_text(r"\frac{\partial S}{\partial b}")
    press(tab, "Add line")
    expect(line(tab, 3).locator(".badge")).to_have_text("Correct")

    press(tab, "Remove line 2")
    press(tab, "Undo")
    press(tab, "Change line 2")
    tab.fill("#line", "a = y")
    press(tab, "Bar on the last letter")
    tab.keyboard.type(" - bx")
    press(tab, "Bar on the last letter")
    tab.keyboard.press("Enter")
    expect(line(tab, 2).locator("annotation")).to_have_text(r"a = \bar{y} - b \bar{x}")
    add(tab, "b = Sxy/Sxx <img src=x onerror=alert(1)>\nb = Sxy/Sxx")
    expect(tab.locator(".outcome")).to_contain_text("Done")
    assert tab.locator("img").count() == 0
    tab.get_by_text("Show the whole solution").click()
    expect(tab.locator(".document")).to_contain_text("The normal equations")

    tab.select_option("#task", label="Work out b from numbers")
    numbers = tab.locator(".task table").inner_text()
    press(tab, "New numbers")
    expect(tab.locator(".task table")).not_to_have_text(numbers, use_inner_text=True)
    add(tab, "n = 5")
    expect(line(tab, 1).locator(".badge")).to_have_text("Correct")

    tab.select_option("#model", "own")
    tab.fill("[name=model]", "y = a + * x")
    press(tab, "Start")
    expect(tab.get_by_role("alert")).to_contain_text("^")
    tab.fill("[name=model]", "x ~ Exponential(theta)")
    press(tab, "Start")
    press(tab, "한국어")
    add(tab, "theta = 1/xbar")
    expect(tab.locator(".outcome")).to_contain_text("다 풀었다")
    require_accessible(tab)


def test_drafts_survive_a_closed_tab(tab, built):
    tab.goto(built("practice.html").as_uri())
    add(tab, "b = Sxy/Sxx")
    tab.fill("#line", "a = yb")
    press(tab, "Switch between light and dark")
    other = tab.context.new_page()
    tab.close()
    other.goto(built("practice.html").as_uri())
    expect(other.locator("#line")).to_have_value("a = yb")
    expect(other.locator("html")).to_have_attribute("data-theme", "dark")
    expect(line(other, 1).locator(".badge")).to_have_text("Correct")


SPY = """
const post = Worker.prototype.postMessage;
window.checked = [];
Worker.prototype.postMessage = function (message) {
  if (message.request?.do === "check") checked.push(message.request.lines.join());
  return post.call(this, message);
};
"""


def test_a_line_is_judged_before_enter_and_its_verdict_shown_only_after(tab, built):
    tab.add_init_script(SPY)
    tab.goto(built("practice.html").as_uri())
    add(tab, "b = Sxy/Sxx")
    expect(tab.locator(".goals .reached").first).to_be_visible()
    tab.fill("#line", "a = ybar + b*xbar")
    tab.wait_for_function("() => checked.includes('b = Sxy/Sxx,a = ybar + b*xbar')")
    assert tab.locator(".badge").count() == 1
    tab.press("#line", "Enter")
    expect(line(tab, 2).locator(".badge")).to_contain_text("Incorrect")
    assert tab.evaluate("checked.filter((lines) => lines.endsWith('+ b*xbar')).length") == 1

    tab.fill("#line", "a = ybar")
    expect(tab.locator("#preview annotation")).to_be_attached()
    add(tab, "a = ybar - b*xbar")
    expect(line(tab, 3).locator(".badge")).to_have_text("Correct")


# A worker that never answers about one line, on a page whose minutes are short while it waits for that.
HANG = """
const [post, wait] = [Worker.prototype.postMessage, setTimeout];
Worker.prototype.postMessage = function (message) {
  if (!message.request?.lines?.includes("b = 1/Sxx")) return post.call(this, message);
  window.setTimeout = (action) => wait(action, 300);
  this.onmessage({ data: { begun: true } });
  window.setTimeout = wait;
};
"""


def test_a_slow_line_is_stopped_and_the_page_goes_on(tab, built):
    tab.add_init_script(HANG)
    tab.goto(built("practice.html").as_uri())
    add(tab, "b = 1/Sxx\nb = Sxy/Sxx")
    expect(line(tab, 1).locator(".badge")).to_have_text("Stopped")
    expect(line(tab, 2).locator(".badge")).to_have_text("Correct")


def test_in_a_sandboxed_frame_it_works_and_says_that_drafts_are_not_kept(tab, built):
    host = built("practice.html").with_name("host.html")
    host.write_text('<iframe sandbox="allow-scripts" src="practice.html" width="900" height="800"></iframe>')
    tab.goto(host.as_uri())
    frame = tab.frames[1]
    add(frame, "b = Sxy/Sxx")
    expect(line(frame, 1).locator(".badge")).to_have_text("Correct")
    expect(frame.locator("#unkept")).to_be_visible()


def test_homework_is_saved_and_graded(tab, built, issued, symreg_command, tmp_path):
    folder, codes = issued
    tab.goto(built("homework.html").as_uri())
    expect(tab.locator("h1")).to_have_text("Homework 3 <b>&</b> more")
    add(tab, "S = sum((y - b1*x)^2)\ndS/db1 = -2*sum(x*(y - b1*x)) = 0\nb1 = top/sum(x^2)")
    expect(line(tab, 3)).to_contain_text("What does top stand for?")
    press(tab, "Change line 3")
    add(tab, "2) b1 = sum(x*y)/sum(x^2)")
    expect(line(tab, 3).locator(".katex")).to_be_visible()
    assert tab.locator(".badge, img").count() == tab.get_by_role("button", name="Hint").count() == 0

    press(tab, "Next question")
    press(tab, "Save my answers")
    expect(tab.locator("#student")).to_be_focused()
    tab.fill("#student", "00123")
    tab.fill("#code", codes["00124"])
    expect(tab.locator(".message")).to_contain_text("does not go with this ID")
    tab.fill("#code", codes["00123"])
    expect(tab.locator(".task table")).to_be_visible()
    require_accessible(tab)
    with (folder / "teacher/answers.csv").open(encoding="utf-8-sig") as file:
        slope = next(row["2"] for row in csv.DictReader(file) if "00123" in row["student"])
    tab.fill("#line", slope)  # without Enter
    tab.context.grant_permissions(["clipboard-read"])
    press(tab, "Copy this answer")
    assert tab.evaluate("navigator.clipboard.readText()") == slope
    tab.get_by_role("button", name="6 blank").click()
    tab.fill("#essay", "So that they cannot cancel.")

    with tab.expect_download() as saved:
        press(tab, "Save my answers")
    saved.value.save_as(tmp_path / "handed/renamed by the course site (1).txt")
    symreg_command("grade", HOMEWORK, tmp_path / "handed", "--key", folder / "teacher/key.json", "-o", tmp_path / "out")
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        marks = next(row for row in csv.DictReader(file) if "00123" in row["student"])
    assert [marks[id] for id in "123"] == ["4", "1", "0"]
    assert "cannot cancel" in (tmp_path / "out/review.csv").read_text("utf-8")
    tab.fill("#essay", "On second thoughts")
    expect(tab.locator(".summary")).to_contain_text("Save again")


def test_the_folder_works_on_a_strict_host(tab, site, issued):
    tab.goto(site)
    tab.fill("#student", "00123")
    tab.fill("#code", issued[1]["00123"])
    tab.get_by_role("button", name="3 blank").click()
    expect(tab.locator(".task table")).to_be_visible()
    add(tab, "(100, 200)")
    expect(line(tab, 1).locator(".badge")).to_contain_text("Incorrect")
    press(tab, "Hint")
    expect(tab.locator(".hints")).to_contain_text("line 1")


def test_a_folder_opened_from_the_disk_says_why_it_cannot_start(tab, built):
    tab.goto((built("site") / "index.html").as_uri())
    expect(tab.get_by_role("alert")).to_contain_text("only from a web site")


# Starts the page's own worker, and leaves it answering while native Python does the same.
ASK_THE_WORKER = """async (requests) => {
  const worker = new Worker("worker.js", { type: "module" });
  for (const part of ["wasm", "stdlib", "packages", "symreg", "numpy"]) {
    worker.postMessage({ part, chunks: [new Uint8Array(await (await fetch(`${part}.bin`)).arrayBuffer())] });
  }
  const ask = (request) => new Promise((resolve) => {
    worker.onmessage = ({ data }) => (data.reply || data.failure) && resolve(data.reply ?? data);
    worker.postMessage({ request });
  });
  window.replies = (async () => {
    const found = [];
    for (const request of requests) found.push(await ask(request));
    return found;
  })();
}"""


ON_DATA = ("y = logistic(a + b*x) | asks=b", "y ~ Poisson(exp(a + b*x)) | asks=b", "y = a + b*x | asks=p(b)")


def request_for(heading, text):
    """From a heading of the checker's test lines, such as `y = b*x | loss=mse asks=b x=1,2 y=3,4`."""
    model, _, rest = heading.partition(" | ")
    settings = dict(entry.split("=", 1) for entry in rest.split())
    data = {name: settings.pop(name).split(",") for name in "xy" if name in settings}
    asks = settings.pop("asks", "").replace("_", " ") or None
    exercise = {"settings": {"model": model, **settings}, "asks": asks, "data": data or None, "is_work": False}
    return {"do": "check", "exercise": exercise, "lines": [text], "room": 29, "shows_verdicts": True}


def test_the_page_judges_the_checkers_test_lines_as_native_python_does(tab, site):
    """All of them in CI, and one in twenty elsewhere. Each line's reading, hint and counterexample must agree too."""
    requests = [request_for(heading, text) for heading, text, *_ in lines()][:: 1 if os.environ.get("CI") else 20]
    requests += [request_for(f"{heading} x=1,2,3,4,5 y=0,1,0,1,1", "0.5") for heading in ON_DATA]
    tab.goto(f"{site}app.css")
    tab.evaluate(ASK_THE_WORKER, requests)
    native = [json.loads(answer(json.dumps(request))) for request in requests]
    found = zip(requests, native, tab.evaluate("window.replies"), strict=True)
    assert [(request["lines"], ours, theirs) for request, ours, theirs in found if ours != theirs] == []
    assert {view["status"] for reply in native for view in reply["lines"][0]} >= {"correct", "incorrect"}
