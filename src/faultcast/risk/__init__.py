"""Risk in a repository: the scan, the review of a change, and their backtests."""
