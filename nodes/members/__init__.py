"""Functions, graphs, people and remote agents as members. `roster.py` picks the right class."""
