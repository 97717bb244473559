"""Small pages for tests that fetch."""

PARAGRAPHS = (
    "The tide mill stands where the creek meets the estuary, and its pond fills twice a day through a pair of gates.",
    "When the water outside has fallen far enough, the miller opens the sluice and the wheel turns for five hours.",
    "Barley and wheat are ground on separate stones, which are dressed by hand once a year, in the quiet of February.",
)
ARTICLE = (
    "<!doctype html><html lang='en'><title>The tide mill</title><nav><a href='/'>Home</a></nav><main>"
    f"<h1>The tide mill</h1><p>{PARAGRAPHS[0]}</p><h2 id='work'>A day's work</h2><p>{PARAGRAPHS[1]}</p>"
    f"<h2>The stones</h2><p class='stones'>{PARAGRAPHS[2]}</p></main></html>"
)
CHALLENGE = (
    "<html><title>Just a moment...</title><script>window._cf_chl_opt = {cType: 'managed'};</script><body></body></html>"
)
SHELL = "<html><title>App</title><body><div id='root'></div><script src='/app.js'></script></body></html>"
