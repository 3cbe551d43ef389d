"""Getting about a house: collisions, shortest routes and best views."""
