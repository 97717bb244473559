# daedra's HTTP server: MCP, and the routes of Firecrawl and SearXNG. It needs DAEDRA_HTTP_TOKEN.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-venv tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 daedra

COPY LICENSE README.md pyproject.toml setup.cfg /src/
COPY daedra /src/daedra
RUN python3 -m venv /opt/daedra \
    && /opt/daedra/bin/pip install --no-cache-dir "/src[legacy,pictures]" \
    && rm -rf /src

ENV PATH=/opt/daedra/bin:$PATH
USER 10001
WORKDIR /home/daedra
EXPOSE 8899
# http.client, unlike urllib, does not send the check to a proxy that is set for daedra.
HEALTHCHECK CMD python -c "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8899); c.request('GET', '/health'); assert c.getresponse().status == 200"
ENTRYPOINT ["daedra"]
CMD ["serve", "--transport", "http", "--host", "0.0.0.0"]
