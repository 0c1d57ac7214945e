"""Which files and functions the next half year's fixes will land in."""
