"""People, places and organisations in Chinese text."""
