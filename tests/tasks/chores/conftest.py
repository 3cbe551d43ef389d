import pytest

import mteqa

KITCHEN = """
rooms:
  - {name: kitchen, rect: [0, 0, 4, 4]}
objects:
  - {category: counter, at: [1.2, 0.4], against: north, size: [1.8, 0.9, 0.6]}
  - {category: sink, at: [2.7, 0.4], against: north}
  - {category: faucet, on: sink}
  - {category: fridge, at: [3.4, 3.5], against: south}
  - {category: stove, at: [0.6, 3.5], against: south}
  - {category: mug, on: counter, color: white}
  - {category: knife, on: counter}
  - {category: coffee machine, on: counter}
  - {category: pot, on: counter}
  - {category: potato, in: fridge}
"""


@pytest.fixture(scope="session")
def kitchen(tmp_path_factory):
    path = tmp_path_factory.mktemp("kitchen") / "kitchen.yaml"
    path.write_text(KITCHEN)
    return mteqa.load_house(path)
