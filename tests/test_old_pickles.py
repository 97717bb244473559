import base64
import pickle
import zlib

from daedra import Client, SearchResult, Settings

# A Settings, a Page and a SearchResponse, as the first release pickled them.
PICKLE = """
eNpdVE2PG0UQdXY9ttfeNQfgHokLK2U/WCREAhJKDiRg7QptuI96ZirTre3pHrp71jYSEjkEFKkPSGn+Fz+Fn8Arz9obMpfpqul69epV1fw+/PthNtg8
8aNKUOXEqacQlKl9ipOX2+O7dPw6/ZY+j5NClDdkKp+O45hWpe4qwnHigxOB6nWKQ9EFi1fntE9yEOf5987+SuZStC2wtlBxkpMJTpGH4YuYcTwCZpuv
co4bw6UqADi749WKkuD8iV/v0mLv+Xf/9sz/SK+TB8QwBP0/BPgOboVTotD04YdxUA3ZLqSreFCKUlKO6HT56EGc9WaxZj4/Dv76Zz+OS2uCKPnykdDa
LvPWqVsQTm/jrHdI6wOLMq3IrO8tGUKLy3a1RuyMLb8zJ8beneMgMYu86EyliSn5APS8Ug5GDxIsdN9Z2wSHG8s6VSvDNmOWVluX3nZF/PhOOkeigvaQ
sO4lrOm+pfvoVIqfbLg9OTujlWhaTafW1WcpZkEFzTGXSuPWRgj0LcXRZw9713RpXYWcHbyLBzHTytxA7MdvUBJrjEqaFtcuzi++Ojn/4uT8AsGvrGsE
UIYyNMAYYWak5VoP2q7QykuqWCAtTN0xWZzJlJaLwDkzlnuDCWyFC0potGH/VgnQ1baEGYf8IckvuVYcdrXOwMaFXJmKVmkxiFNDq615FQ+DDULnmkwd
ZFqM4hgDgnqIkcYvehHvwTJNt6S56GEATJLfyOvFoCveJEh/VApjjQKbnPW9imNhStSItfr0g6542zke7dHTzQ0kkI/j8IVtKPFoQ8gxWNcUeFUAPd/F
+07DGecvSbhSXpNvrfHvtTb7pSPHO9n03dtGSBkPdzHw7CLkExTxNdLPKvKlU21Q1kDWnxVs4IR1C6KZDZIcCN8xl4/ifNe3vOK9uJLZsfwW08pF5uQc
d1f+cMzqyAz5j571P5Jrau37HRoa0dBu90e8Bx0y79mbJC13jLRoPdI0nhs4qigIpUFhg/xUPosjR3XPehlOlhiymRevKPebevHfaWxF/LPhaVGNwtRO
45QnNXcYN6b+PO5h1eIo2FaVmLOu+DOd/gfOUgmL
"""


def test_pickles_of_the_first_release_open_whole():
    settings, page, response = pickle.loads(zlib.decompress(base64.b64decode(PICKLE)))
    assert settings == Settings.from_env({"DAEDRA_WIBY_RATE": "2/1s"})
    assert Client(settings).info()["backends"]
    assert page.to_dict()["part"]["outline"] == [{"level": 1, "text": "Mill", "start_index": 0}]
    assert (page.anchors[0].text, page.site_name) == ("Home", None)
    assert response.results == (SearchResult("Mill", "https://example.org/", "Tides"),)
    assert response.to_dict()["metadata"]["backends"][0]["name"] == "wiby"
