# More and larger pictures for the detector, more crops, and floating point.
detect:
  precision: float
  max_rate: 10
  min_rate: 5
  step: 0.12
  min_person_pixels: 44
  ample_person_pixels: 160
reid:
  precision: float
  interval: 1
