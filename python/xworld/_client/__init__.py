"""A batch on a server, and the way there."""
