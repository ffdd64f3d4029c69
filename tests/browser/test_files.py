"""Uploads, and the panel of files and variables."""

from playwright.sync_api import expect

from tests.browser.app import Chat
from tests.support import fenced


def csv_file(name, number):
    return {"name": name, "mimeType": "text/csv", "buffer": f"n\n{number}\n".encode()}


def test_files_of_one_name_are_both_kept_unless_the_user_says_otherwise(app, tab):
    names, picker = tab.messages.locator(".card header bdi"), tab.page.locator("#file-picker")
    picker.set_input_files([csv_file("sales.csv", 1), csv_file("sales.csv", 20)])
    expect(names).to_have_text(["sales.csv", "sales (2).csv"])
    for number, choice in [(300, "Cancel"), (4000, "Keep both"), (50_000, "Replace it")]:
        picker.set_input_files(csv_file("sales.csv", number))
        tab.page.get_by_role("dialog").get_by_role("button", name=choice).click()
        expect(tab.page.locator("#uploads p")).to_have_count(0)
    expect(names).to_have_text(["sales.csv", "sales (2).csv", "sales (3).csv", "sales.csv"])
    total = "import glob\nsum(int(open(name).read()[2:]) for name in glob.glob('*.csv'))"
    assert "\n54020</pre>" in Chat(app, tab.chat_id).run(total)


def test_no_upload_is_lost_in_silence(app, tab, tmp_path):
    for name, size in {"huge.csv": 600_000_000, "just.csv": 512_000_001}.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    lines = tab.page.locator("#uploads p span")
    tab.page.locator("#file-picker").set_input_files([tmp_path / "huge.csv", tmp_path / "just.csv"])
    expect(lines).to_have_text(
        [
            "huge.csv has 600 MB, and the limit for a file is 512 MB.",
            "just.csv has 512,000,001 bytes, and the limit for a file is 512,000,000.",
        ]
    )
    tab.button("Dismiss").first.click()
    tab.page.route("**/check-upload", lambda _: None)  # so a file stays on its way
    try:
        with tab.page.expect_request("**/check-upload"):
            tab.button("Allow 2 GB of disk space, and add it").click()
        assert app.http.get("/api/settings").json()["scratch"] == "2g"
    finally:
        app.chat().post("settings", scratch="").raise_for_status()
    tab.button("Cancel just.csv").click()
    expect(lines).to_have_count(0)

    tab.attach("slow.csv", b"n\n1\n")
    expect(lines).to_have_text(["Adding slow.csv"])
    asked = []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    tab.page.reload()
    expect(lines).to_contain_text(["reloaded before slow.csv had arrived"])
    assert (asked, Chat(app, tab.chat_id).state()["order"]) == (["beforeunload"], [])


def test_the_panel_follows_the_variables_and_removes_and_replaces_files(ollama, app, tab):
    chat, panel = Chat(app, tab.chat_id), tab.page.get_by_role("complementary").last
    for name, number in {"jan.csv": 1, "feb.csv": 20, "mar.csv": 300}.items():
        chat.upload(name, csv_file(name, number)["buffer"])
    tab.button("Files and variables").click()
    chat.run("""
import math
class Trap:
    def __repr__(self): raise SystemExit
total, gone, traps, top = df_all.n.sum(), 1, [Trap()], df_all.tail(2)
""")
    chat.run("del gone")
    chat.do("run", code="const word = 'größe'", language="javascript")
    variables = panel.locator(".item:not(section)")
    expect(variables.filter(has_text="word")).to_contain_text("text (JavaScript)")
    expect(variables.filter(has_text="total")).to_have_text("total number 321")
    expect(variables.filter(has_text="traps")).to_have_text("traps list: 1 item [<Trap>]")
    expect(variables.filter(has_text="top")).to_contain_text("table: 2 rows")
    expect(panel).not_to_contain_text("gone")
    expect(panel).not_to_contain_text("math")

    tab.button("Remove jan.csv").click()
    tab.button("Remove").click()
    expect(panel.locator("section bdi")).to_have_text(["feb.csv", "mar.csv"])
    expect(panel).not_to_contain_text("df_all")
    look = "import os\nprint(sorted(os.listdir()), 'df' in globals(), df_all.n.sum(), total)"
    ollama.say(fenced(look), "Now 320.")
    tab.ask("And now?")
    tab.answers("Now 320.")
    expect(tab.last_output).to_have_text("['feb.csv', 'mar.csv'] False 320 321")
    told = str(ollama.chats[0])
    assert ("I removed the file 'jan.csv'" in told, "attached the file 'jan" in told) == (1, 0)

    with tab.page.expect_file_chooser() as chooser:
        tab.button("Replace feb.csv").click()
    chooser.value.set_files({**csv_file("other.csv", 0), "buffer": b"m\n7\n"})
    expect(panel.locator("section bdi")).to_have_text(["mar.csv", "other.csv"])
    look = "print(sorted(os.listdir()), 'df_all' in globals())"
    assert "[&#39;mar.csv&#39;, &#39;other.csv&#39;] False" in chat.run(look)
    assert "The sandbox" not in chat.html()
    chat.upload("bad.xlsx", b"no workbook", replaces="mar.csv")
    assert "stays, since" in chat.settled()
    chat.run("open('made.csv', 'w').write('mine')")
    assert chat.post("check-upload", name="made.csv", size=1).json()["is_taken"]
    assert "&#39;mar.csv&#39;" in chat.run(look)
