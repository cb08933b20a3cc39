# The linker as published: single detections, the plain costs, a fixed Emax, and nothing learned from the footage.
sort:
  enabled: true
link:
  costs: paper
  normalise: false
  learn_routes: false
  split_tubes: false
