# Open WebUI at http://localhost:3000, which searches and reads the web through daedra.
name: daedra

services:
  daedra:
    build: ..
    environment:
      DAEDRA_HTTP_TOKEN: ${DAEDRA_HTTP_TOKEN:?make one with openssl rand -hex 32}
    volumes:
      # The backends' quota counts, and the sites that were asked.
      - daedra:/home/daedra
    # Collects the programs that daedra starts.
    init: true
    # Running calls get 55 s to finish.
    stop_grace_period: 60s
    restart: unless-stopped

  open-webui:
    image: openwebui/open-webui:latest
    depends_on:
      daedra:
        condition: service_healthy
    ports:
      - 127.0.0.1:3000:8080
    environment:
      ENABLE_WEB_SEARCH: "true"
      WEB_SEARCH_ENGINE: firecrawl
      WEB_LOADER_ENGINE: firecrawl
      FIRECRAWL_API_BASE_URL: http://daedra:8899
      FIRECRAWL_API_KEY: ${DAEDRA_HTTP_TOKEN}
    volumes:
      - open-webui:/app/backend/data
    restart: unless-stopped

volumes:
  daedra:
  open-webui:
