"""A notebook has no content security policy, so its output must be safe without one."""

from playwright.sync_api import expect

import interpreter
from interpreter.testing import ScriptedModel, code_block
from tests.browser.test_way_out import baited_chart


def test_a_result_is_drawn_and_loads_nothing(containers, context, elsewhere):
    bait = f"<img src='{elsewhere}/a'><script>window.ran = 1</script>![x]({elsewhere}/b)"
    code = f"""import pandas as pd
{baited_chart(elsewhere)}
open('"><img src=x>.png', 'w')
print({bait!r})
pd.DataFrame({{{bait!r}: [{bait!r}]}})"""
    model = ScriptedModel(code_block(code), f"Drawn. {bait} [y]({elsewhere}/c)")
    page = context.new_page()
    page.set_content(interpreter.run("Draw it", model=model)._repr_html_())
    expect(page.locator("td")).to_have_text(bait)
    expect(page.locator("a, script, img:not([src^='data:'])")).to_have_count(0)
    chart = page.frame_locator("iframe")
    expect(chart.locator(".gtitle")).to_contain_text("click")
    expect(chart.locator(".gtitle a")).to_have_count(0)
    assert chart.locator("body").evaluate("() => origin") == "null"
    assert page.evaluate("window.ran") is None
