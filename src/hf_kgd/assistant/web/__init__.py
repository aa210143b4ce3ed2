"""The web page of `hf-kgd serve`. It needs the `web` extra."""
