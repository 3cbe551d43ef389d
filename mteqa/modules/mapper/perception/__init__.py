"""The learned perceiver: a frame is cut into patches, which are grouped and then named."""
