"""Any torch network as a module: what it is fed, and how its outputs become replies."""
