# Fewer and smaller pictures for the detector, and a lighter encoder.
detect:
  max_rate: 5
  min_rate: 2
  step: 0.35
  min_person_pixels: 26
  ample_person_pixels: 44
reid:
  encoder: retail-0287
  interval: 3
