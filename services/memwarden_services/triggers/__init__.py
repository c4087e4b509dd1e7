"""Act on the phrases by which a person tells memwarden to do something."""
