"""Read Microsoft Office files, both the present formats and those from before 2007."""
