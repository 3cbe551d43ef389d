"""A perceiver that knows any name, since a pretrained model names what it finds."""
