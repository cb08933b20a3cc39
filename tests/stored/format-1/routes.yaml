# Learned from this run's confident links. Paste it into a site file, which then allows only these.
routes:
- {from: gate, to: yard, both_ways: false, handovers: 1}
