"""Who talks about which documents. Only the event loop changes this state, so it needs no lock."""
