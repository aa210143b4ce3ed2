"""The page of `hf-kgd ratings collect`, on which people rate replies or chats without knowing whose they are."""
