"""Training and comparison, outside the serving process.

A request is checked and priced (`requests`), then recorded and put on a DBOS queue in one
transaction (`board`). `supervisor` keeps `worker` processes alive. A worker takes one job at a
time and runs it in a process of its own (`runner`), since only a process can be stopped at once.
"""
