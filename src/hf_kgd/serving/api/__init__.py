"""The JSON API of `hf-kgd serve`. It needs the `web` extra."""
