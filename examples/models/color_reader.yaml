kind: color_reader.py:ColorReader
data: seed:0..39
rounds: 5
