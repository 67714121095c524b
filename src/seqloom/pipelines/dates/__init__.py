"""From 31-04-26 to 26/Apr/2031: a task small enough to compare mechanisms on."""
