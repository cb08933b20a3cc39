# Needs no weights: background subtraction and the colour histogram. For fixed cameras and people who rarely touch.
detect:
  model: background
  min_rate: 5  # the background is learned from the same pictures
  max_rate: 10
reid:
  encoder: histogram
  interval: 0.5  # a histogram costs next to nothing, and one alone is noisy
