"""A perceiver on pretrained models, which knows any name and is not trained here."""
