"""Apps made with the frameworks' own packages, in a real browser."""

import pytest

from tests.support.browser import DOCSIFY, PROSE, SPECIFICATION, site


@pytest.fixture
def docsify(serve, node_modules):
    return serve(site(DOCSIFY | {"/docsify.js": node_modules / "docsify/lib/docsify.min.js"}))


def test_a_docsify_route(client, docsify):
    page = client.fetch(f"{docsify.url}/#/guide/mooring")
    assert (page.via, page.url, page.notes) == ("browser", f"{docsify.url}/#/guide/mooring", ())
    assert "two lines at the bow" in page.content
    assert "\n## Knots\n" in page.content


def test_a_docsify_route_without_a_file_says_so(client, docsify):
    assert "/gone.md (HTTP 404)" in client.fetch(f"{docsify.url}/#/gone").notes[0]


def test_a_crawl_follows_hash_routes(client, docsify):
    result = client.crawl(docsify.url)
    pages = {page.url.removeprefix(docsify.url): page.markdown for page in result.pages}
    assert set(pages) == {"/", "/#/fees", "/#/guide/mooring"}
    assert "twelve crowns" in pages["/#/fees"]
    assert not result.errors


def test_swagger_ui(client, serve, node_modules):
    files = {
        "/": '<div id="swagger-ui"></div><script src="/ui.js"></script>'
        '<script>SwaggerUIBundle({url: "/api.json", dom_id: "#swagger-ui"})</script>',
        "/ui.js": node_modules / "swagger-ui-dist/swagger-ui-bundle.js",
        "/api.json": SPECIFICATION,
    }
    page = client.fetch(serve(site(files)).url)
    assert page.via == "browser"
    assert "Harbour API" in page.content
    assert "List the free berths" in page.content
    assert page.notes[0].endswith(f"specification: {page.url}api.json")


def test_react_with_slow_data(client, serve, node_modules):
    files = {
        "/": """<div id="root"></div><script src="/react.js"></script><script src="/dom.js"></script><script>
        function App() {
          const [text, setText] = React.useState("Loading...");
          React.useEffect(() => { fetch("/data").then(reply => reply.json()).then(data => setText(data.text)) }, []);
          return React.createElement("p", null, text);
        }
        ReactDOM.createRoot(root).render(React.createElement(App))</script>""",
        "/react.js": node_modules / "react/umd/react.production.min.js",
        "/dom.js": node_modules / "react-dom/umd/react-dom.production.min.js",
        "/data": lambda exchange: exchange.pause(0.7) or exchange.reply({"text": PROSE}),
    }
    assert client.fetch(serve(site(files)).url).content.strip() == PROSE


def test_vue_fills_its_placeholders(client, serve, node_modules):
    files = {
        "/": f'<div id="app"><p>{PROSE}</p><p>High water is at {{{{ time }}}}.</p></div><script src="/vue.js"></script>'
        '<script>Vue.createApp({data: () => ({time: "noon"})}).mount("#app")</script>',
        "/vue.js": node_modules / "vue/dist/vue.global.prod.js",
    }
    page = client.fetch(serve(site(files)).url)
    assert page.via == "browser"
    assert "High water is at noon." in page.content
