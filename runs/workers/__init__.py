"""Running teams on other machines, through a Temporal queue."""
