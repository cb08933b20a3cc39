# An example site: three cameras around a yard. `widearea init --cameras ...` writes such a file for yours, with every
# setting explained. Paths start from this file's folder, and flags win over what is written here.

preset: balanced

cameras:
  gate:
    source: footage/gate.mp4
    start: 2026-05-04 08:00:00           # puts the camera on the shared clock
    ignore:                              # people whose feet are in a polygon are left out
      - [[0, 0], [1920, 0], [1920, 240], [0, 310]]    # the public road
  yard:
    source: footage/yard/*.mkv           # one camera, recorded in parts
    start: 2026-05-04 08:00:12.5
  door:
    source: footage/door                 # a folder of images, which need a rate
    fps: 10
    start: 2026-05-04 07:59:30

clock:
  zone: Europe/Dublin

# With routes, people move only between these pairs. Without, every pair is possible and the footage decides.
routes:
  - from: gate
    to: yard
    seconds: [4, 40]                     # the shortest and the longest transit
  - from: yard
    to: door
    overlap: true                        # both cameras see the steps

reid:
  keep_crops: false                      # store no pictures of people

link:
  tmax: 90                               # the longest time out of sight, in seconds
  emax: auto                             # the appearance gate, chosen from the footage
