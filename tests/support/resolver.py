import socket


def fake_resolver(monkeypatch, answers):
    """Make each name resolve to its addresses. Unknown names do not resolve. Returns the names asked for."""
    asked = []

    def getaddrinfo(host, port, *args, **kwargs):
        asked.append(host)
        if not (addresses := answers.get(host, [host] if host == "127.0.0.1" else None)):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        families = {True: socket.AF_INET6, False: socket.AF_INET}
        return [(families[":" in address], socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return asked
