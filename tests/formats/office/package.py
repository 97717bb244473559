import io
import posixpath
import zipfile

from daedra.models.source import ReadOptions, Source
from daedra.runtime.deadline import Deadline

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{SCHEMAS}/officeDocument/2006/relationships"
OFFICE = "application/vnd.openxmlformats-officedocument"
PREFIXES = {
    "w": f"{SCHEMAS}/wordprocessingml/2006/main",
    "p": f"{SCHEMAS}/presentationml/2006/main",
    "a": f"{SCHEMAS}/drawingml/2006/main",
    "c": f"{SCHEMAS}/drawingml/2006/chart",
    "dgm": f"{SCHEMAS}/drawingml/2006/diagram",
    "wp": f"{SCHEMAS}/drawingml/2006/wordprocessingDrawing",
    "xdr": f"{SCHEMAS}/drawingml/2006/spreadsheetDrawing",
    "m": f"{SCHEMAS}/officeDocument/2006/math",
    "mc": f"{SCHEMAS}/markup-compatibility/2006",
    "r": RELATIONSHIPS,
    "v": "urn:schemas-microsoft-com:vml",
    "dc": "http://purl.org/dc/elements/1.1/",
}


def xml(tag, content, attributes=""):
    namespaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in PREFIXES.items())
    return f'<?xml version="1.0" encoding="UTF-8"?><{tag} {namespaces} {attributes}>{content}</{tag}>'


def relationships(owner, *entries):
    """The part that holds `owner`'s relationships, each given as (identifier, kind, target)."""
    content = "".join(
        f'<Relationship Id="{identifier}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for identifier, kind, target in entries
    )
    folder, file = posixpath.split(owner)
    root = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{content}</Relationships>'
    return {posixpath.join(folder, "_rels", f"{file}.rels"): root}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def package(members, types):
    """`types` gives the content types of parts, the main part first."""
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{OFFICE}.{kind}+xml"/>' for name, kind in types.items()
    )
    defaults = (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
    )
    listing = f'<Types xmlns="{SCHEMAS}/package/2006/content-types">{defaults}{overrides}</Types>'
    root = relationships("", ("main", "officeDocument", next(iter(types))))
    return zipped({"[Content_Types].xml": listing, **root, **members})


def members_of(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rewritten(body, old, new):
    return zipped({name: content.replace(old, new) for name, content in members_of(body).items()})


def without(body, member):
    return zipped({name: content for name, content in members_of(body).items() if name != member})


def source(body, deadline=None, **options):
    return Source(body, deadline or Deadline(600), options=ReadOptions(**options))


def chart(title, categories, **series):
    def points(values):
        return "".join(f'<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>' for at, value in enumerate(values))

    plotted = "".join(
        f"<c:ser><c:tx><c:strRef><c:f>Sheet1!B1</c:f><c:strCache>{points([name])}</c:strCache></c:strRef></c:tx>"
        f"<c:cat><c:strLit>{points(categories)}</c:strLit></c:cat>"
        f"<c:val><c:numLit><c:formatCode>0%</c:formatCode>{points(values)}</c:numLit></c:val></c:ser>"
        for name, values in series.items()
    )
    heading = f"<c:title><c:tx><c:rich><a:p><a:r><a:t>{title}</a:t></a:r></a:p></c:rich></c:tx></c:title>"
    return xml(
        "c:chartSpace", f"<c:chart>{heading}<c:plotArea><c:barChart>{plotted}</c:barChart></c:plotArea></c:chart>"
    )
