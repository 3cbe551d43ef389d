"""The simulators that come with the package, and how one is opened by name."""
