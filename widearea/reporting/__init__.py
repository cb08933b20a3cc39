"""The report: one page that shows a run, and needs no server and no network."""
