# Twelve like tasks on three unlike machines. The speeds are invented.
strategy: smallest-eta
endpoints:
  - {name: server, speed: 3}
  - {name: laptop, speed: 1.5}
  - {name: pi, speed: 0.6}
functions:
  - {name: encode, duration: 30s}
tasks:
  - {id: A, function: encode}
  - {id: B, function: encode}
  - {id: C, function: encode}
  - {id: D, function: encode, arrival: 55s}
  - {id: E, function: encode, arrival: 57s}
  - {id: F, function: encode, arrival: 59s}
  - {id: G, function: encode, arrival: 61s}
  - {id: H, function: encode, arrival: 63s}
  - {id: I, function: encode, arrival: 66s}
  - {id: J, function: encode, arrival: 68s}
  - {id: K, function: encode, arrival: 70s}
  - {id: L, function: encode, arrival: 72s}
