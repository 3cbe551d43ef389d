"""Houses whose objects have states, and can be carried, opened, switched, sliced and filled."""
