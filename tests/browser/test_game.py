"""The game is played by clicks, and from Python."""

from playwright.sync_api import expect

SETUP = """
import anticip as ac

car = ac.examples.load("car")
car.update("Radiator", label="<i>Radiator</i>")
deal = lambda seed: ac.Game(car, {"Starts": "no"}, seed=seed)
seed = next(seed for seed in range(99) if deal(seed).repair("Battery"))
game = deal(seed)
game
"""


def test_a_case_is_played_to_its_debrief(notebook):
    page, board = notebook.page, notebook.page.locator(".ac-game")
    page.evaluate(
        "s => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(s)",
        SETUP,
    )
    notebook.command("notebook:run-cell")

    def click(name):
        board.get_by_role("button", name=name, exact=True).click()
        expect(board).to_have_attribute("aria-busy", "false")

    expect(board.get_by_role("heading", name="Starts: no")).to_be_visible()
    board.get_by_role("button", name="Test Water").hover()
    expect(page.locator("[data-linked=true] header")).to_have_text(["<i>Radiator</i>"])
    click("Show the odds")
    expect(board.locator(".ac-game-odds")).to_have_text(["24.9%", "50.3%", "24.9%"])
    click("Test Water")
    expect(board.locator(".ac-game-bill footer b")).to_have_text("2")

    notebook.python("game.inspect('Ignition')")
    expect(board.locator("[data-name=Ignition]")).to_contain_text("Nothing wrong")
    click("Repair Battery")
    expect(board.locator("header").first).to_contain_text("Battery: failed")
    expect(board.get_by_label("Your bill").locator("footer b")).to_have_text("102")
    expect(board.get_by_label("Your bill")).to_contain_text("The coach would inspect Battery")
    click("Next case")
    expect(board).to_contain_text(notebook.python("print('case', seed + 1)"))
