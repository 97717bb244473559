"""Reading the pages whose text is in a picture."""
