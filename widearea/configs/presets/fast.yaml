# Fewer and smaller pictures for the detector, and a lighter encoder.
detect:
  max_rate: 5
  min_rate: 1.5
  step: 0.2
  person_pixels: 44
reid:
  encoder: retail-0287
  interval: 3
