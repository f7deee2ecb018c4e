"""Read Rich Text Format. Libraries for it drop raised, hidden and deleted text's marks."""
