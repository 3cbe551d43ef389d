"""The second try at a question that geometry alone cannot answer.

The grammar still reads which thing is meant. Only what is asked of that thing is left to a model.
"""
