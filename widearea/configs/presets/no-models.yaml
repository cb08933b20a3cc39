# Needs no weights: background subtraction and the colour histogram. For fixed cameras and people who rarely touch.
detect:
  model: background
reid:
  encoder: histogram
