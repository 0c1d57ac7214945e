"""The risk of a change, learned from the changes that later fixes repaired."""
