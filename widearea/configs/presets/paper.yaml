# The linker as published: the plain costs, a fixed Emax, and nothing learned from the footage.
link:
  costs: paper
  normalise: false
  learn_routes: false
  split_tubes: false
