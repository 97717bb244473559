import daedra
from daedra.reading.top_results import passages_by_relevance


def page(sentence):
    text = "".join(f"## Part {number}\n\n{sentence * 6}\n\n" for number in range(40))
    return daedra.Client(daedra.Settings()).extract(text.encode(), content_type="text/markdown")


def test_pages_off_the_topic_get_little_of_the_budget():
    pages = [
        page("A steel mill rolls sheets of metal for cars. "),
        page("A tide mill stores water behind a sluice gate. "),
        page("Bread needs flour, salt and time. "),
    ]
    excerpts = passages_by_relevance(pages, "tide mill sluice", 6000)
    steel, tide, bread = (len(excerpt.content) for excerpt in excerpts)
    assert steel + tide + bread <= 6000
    assert tide > 4500 and min(steel, bread) > 0
