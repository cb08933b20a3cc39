# More and larger pictures for a detector in floating point, and more crops.
detect:
  precision: float
  max_rate: 12
  min_rate: 4
  step: 0.07
  person_pixels: 80
reid:
  interval: 1
