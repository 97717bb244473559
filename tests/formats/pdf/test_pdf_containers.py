"""PDFs whose content is not on their pages: portfolios and dynamic XFA forms."""

from tests.support.pdf import Builder, pdf, read, stream, text


def container(entries, *streams):
    builder = Builder()
    inherited = b"/MediaBox [0 0 612 792] /Resources " + builder.resources({}, {})
    tree = builder.page_tree([text("Use another viewer.")], inherited, b"", stream)
    entries %= tuple(builder.add(stream(data)) for data in streams)
    return builder.save(b"/Root " + builder.add(b"<< /Type /Catalog /Pages %s %s >>" % (tree, entries)))


FILES = b"/Names << /EmbeddedFiles << /Names [(a) << /F (a.pdf) /EF << /F %s >> >> (b) << /F (b.dwg) >>] >> >>"


def test_a_portfolio_gives_its_pdfs_and_names_its_other_files():
    result = read(container(b"/Collection << >> " + FILES, pdf(text("Low water at six."))))
    assert result.content == "# a.pdf\n\nLow water at six."
    assert result.notes[-1] == "Files embedded in the PDF were not read: b.dwg."


def test_an_ordinary_pdf_names_its_attachments():
    result = read(container(FILES, b"data"))
    assert result.content == "Use another viewer."
    assert result.notes == ("Files embedded in the PDF were not read: a.pdf, b.dwg.",)


def test_a_dynamic_form_gives_its_labels_and_values():
    xml = b"""<xdp:xdp><template><subform name="f"><draw><value><text>Crew</text></value></draw><subform name="row">
    <field name="n"><caption><value><text>Name</text></value></caption></field></subform></subform></template>
    <xfa:datasets><xfa:data><f><row><n>Ada</n></row><row><n>Ben</n></row><port>Hull</port></f></xfa:data>
    </xfa:datasets></xdp:xdp>"""
    result = read(container(b"/NeedsRendering true /AcroForm << /XFA %s >>", xml))
    assert result.content == "Crew\n\nName: Ada\n\nName: Ben\n\nport: Hull"
    assert "XFA" in result.notes[0]
