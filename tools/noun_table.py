"""Rebuilds mteqa/dsl/nouns.json, the table of kinds and word classes, from WordNet 3.0.

    python tools/noun_table.py

It needs NLTK and WordNet's files (Debian's wordnet-base). The product itself needs neither.
Each word keeps one sense: the one that it has in a house. That is its commonest sense as an
object, unless tools/noun_table.yaml chooses another.
"""

import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mteqa.dsl.lexicon import canonical, is_room
from mteqa.dsl.vocabulary import COVERS, OBJECTS, ROOMS, STRUCTURE
from mteqa.tasks.description.wordnet import wordnet

Synset = Any
"""One meaning, as NLTK gives it."""

CHOICES = Path(__file__).with_suffix(".yaml")
OUT = Path(__file__).parents[1] / "mteqa" / "dsl" / "nouns.json"

# A sense has the class of the first row that lists it or an ancestor. "far" is left out of the
# table: it is physical, but has no place in a house.
ROOTS = [
    ("thing", "furniture.n.01 piece_of_cloth.n.01 rack.n.01 plumbing_fixture.n.01 footwear.n.02"),
    ("thing", "lighting_fixture.n.01 produce.n.01 clothing.n.01 toiletry.n.01"),
    ("thing", "document.n.01 sign.n.02 currency.n.01 award.n.02 card.n.02"),
    ("thing", "sweet.n.03 ladder.n.01 pad.n.01 roll_of_tobacco.n.01"),
    ("far", "craft.n.02 military_vehicle.n.01 weaponry.n.01 drug.n.01 medium.n.01"),
    ("being", "person.n.01 animal.n.01 people.n.01"),
    ("substance", "fabric.n.01 building_material.n.01 beverage.n.01 paving_material.n.01"),
    ("building", "structure.n.01 way.n.06 facility.n.01 excavation.n.03"),
    ("part", "part.n.02 body_part.n.01 plant_part.n.01 surface.n.01 opening.n.10 layer.n.01"),
    ("thing", "food.n.02 dish.n.02 plant.n.02 artifact.n.01"),
    ("substance", "matter.n.03"),
    ("abstract", "location.n.01"),
    ("far", "object.n.01"),
]
# These are above so much that, as the name of a kind, each would only mislead.
TOO_BROAD = """
    artifact.n.01 instrumentality.n.03 creation.n.02 commodity.n.01 consumer_goods.n.01
    covering.n.02 product.n.02 work.n.02 article.n.02 ware.n.01 system.n.01 representation.n.02
    sheet.n.06 strip.n.02 thing.n.04 support.n.10 durables.n.01 connection.n.03 device.n.01
"""
LISTED = sorted({*OBJECTS, *COVERS} - {*ROOMS} - STRUCTURE)


def words_in(text: str) -> list[str]:
    return [canonical(word.strip()) for word in text.split(",")]


@cache
def lineage(sense: Synset) -> frozenset[str]:
    """The names of a sense and of all that it is a kind of."""
    return frozenset([sense.name()]).union(*map(lineage, sense.hypernyms()))


@cache
def class_of(sense: Synset) -> str:
    found = next((name for name, roots in ROOTS if lineage(sense) & {*roots.split()}), "abstract")
    if found == "thing" and not lineage(sense) & {"furniture.n.01", "clothing.n.01"}:
        for whole in map(lineage, sense.part_holonyms()):
            # What belongs to a room or to a network is still an object of its own.
            if "artifact.n.01" in whole and not whole & {"structure.n.01", "system.n.01"}:
                return "part"
    return found


@cache
def tag_counts() -> Counter[str]:
    """How often each sense of each word was met in WordNet's tagged texts, by its sense key."""
    with wordnet().open("cntlist.rev") as file:
        rows = [line.split() for line in file]
    return Counter({re.sub(r"\(\w+\)", "", key): int(count) for key, _, count in rows})


def senses_of(word: str, part_of_speech: str) -> list[tuple[Synset, int]]:
    """A word's senses with their counts, commonest first. Proper names are left out."""
    lemmas = wordnet().lemmas(word.replace(" ", "_"), part_of_speech)
    common = [each for each in lemmas if each.name().islower()]
    return list({each.synset(): tag_counts()[each.key()] for each in common}.items())


def noun_senses() -> dict[str, list[tuple[Synset, int]]]:
    """The senses of each noun, under the lexicon's spelling of it: "pliers" is under "plier"."""
    found = defaultdict(list)
    lemmas = [name.replace("_", " ") for name in wordnet().all_lemma_names("n")]
    for lemma in sorted(lemmas, key=lambda each: (canonical(each) != each, each)):
        if re.fullmatch(r"[a-z]{2,}([ -][a-z]+){0,2}", lemma) and not is_room(lemma):
            found[canonical(lemma)] += senses_of(lemma, "n")
    return {word: senses for word, senses in found.items() if senses}


def sense_as_object(word: str, senses: list[tuple[Synset, int]]) -> Synset | None:
    """The first sense that is an object. A pear is the fruit, and not the tree."""
    if word in LISTED:
        made = [sense for sense, _ in senses if "artifact.n.01" in lineage(sense)]
        if made and not any("food.n.02" in lineage(sense) for sense, _ in senses):
            return made[0]
    objects = [sense for sense, _ in senses if class_of(sense) == "thing"]
    plants = [sense for sense in objects if "plant.n.02" in lineage(sense)]
    others = [sense for sense in objects if sense not in plants]
    # Most of WordNet's thousands of plants are never met indoors.
    familiar = plants if any(count for sense, count in senses if sense in plants) else []
    return next(iter(others + familiar), None)


def is_needless(word: str, objects: dict[str, Synset], classes: dict[str, str]) -> bool:
    """Whether the last word says all that the table would: a "beer bottle" is a bottle."""
    *start, last = word.split()
    if not start or classes.get(last) != "thing" or word in LISTED:
        return False
    return not objects[word].hyponyms() and objects[last].name() in lineage(objects[word])


def noun_class(senses: list[tuple[Synset, int]], as_object: Synset | None) -> str:
    """The class of the commonest sense, unless the sense as an object is nearly as common."""
    first, most = senses[0]
    usual = class_of(first)
    if "animal.n.01" in lineage(first):
        return usual  # A rabbit is an animal before it is a meal.
    # Texts speak of ideas more than questions about a house do, so those senses count for less.
    needed = most / 4 if usual in ("abstract", "far", "being") else most
    is_rival = any(sense == as_object and count >= needed for sense, count in senses[:3])
    return "thing" if is_rival else usual


def other_class(word: str, noun_count: int | None) -> str | None:
    """The class of a word that is less often a noun than not. A count of None means never."""
    adjectives, verbs, adverbs = (senses_of(word, each) for each in "avr")
    counts = {
        name: sum(count for _, count in senses)
        for name, senses in (("adjective", adjectives), ("verb", verbs), ("adverb", adverbs))
        if senses
    }
    best = max(counts, key=counts.__getitem__, default=None)
    if best is None or (noun_count is not None and counts[best] <= 4 * noun_count + 1):
        return None
    if not counts[best] and len(adjectives) < 2:
        return None  # It is too rare to be worth its place.
    relational = any(each.pertainyms() for each in wordnet().lemmas(word, "a")[:1])
    return "modifier" if best == "adjective" and (relational or noun_count is not None) else best


def word_classes(
    nouns: dict[str, list[tuple[Synset, int]]], objects: dict[str, Synset]
) -> dict[str, str]:
    """The class of each common word, and of each word that is only rarely an object."""
    classes = {}
    for word, senses in nouns.items():
        found, count = noun_class(senses, objects.get(word)), sum(count for _, count in senses)
        if " " not in word:
            # Most names of things are verbs too, so it takes more to outweigh them.
            found = other_class(word, count + 4 if found == "thing" else count) or found
        is_common = " " not in word and (count > 1 or found in ("modifier", "verb", "adverb"))
        if word in objects or (is_common and found not in ("thing", "far")):
            classes[word] = "thing" if found == "far" else found
    for part_of_speech in "avr":
        for word in wordnet().all_lemma_names(part_of_speech):
            is_plain = word.isalpha() and not word.endswith(("ed", "ing", "ly"))
            if is_plain and canonical(word) not in nouns and (found := other_class(word, None)):
                classes[word] = found
    with wordnet().open("verb.exc") as file:
        for form, verb, *_ in map(str.split, file):
            is_irregular = form.isalpha() and not form.endswith(("ed", "ing", "s"))
            if is_irregular and form not in nouns and any(n for _, n in senses_of(verb, "v")):
                classes[form] = "participle"
    return classes


class Taxonomy:
    """Things, each with its words and its kinds. A thing goes by the first of its words."""

    def __init__(self, objects: dict[str, Synset]) -> None:
        by_sense = defaultdict(list)
        for word in sorted(objects, key=lambda each: (each not in LISTED, len(each), each)):
            by_sense[objects[word]].append(word)
        self.words = {words[0]: words for words in by_sense.values()}
        self.names = {word: words[0] for words in by_sense.values() for word in words}

        def nearest_kinds(sense: Synset) -> set[str]:
            found = set()
            for parent in sense.hypernyms():
                found |= {by_sense[parent][0]} if parent in by_sense else nearest_kinds(parent)
            return found

        self.kinds = {words[0]: nearest_kinds(sense) for sense, words in by_sense.items()}

    def thing(self, word: str) -> str:
        """The name of the thing that a word means. A new word becomes a thing of no kind."""
        if word not in self.names:
            self.names[word], self.words[word], self.kinds[word] = word, [word], set()
        return self.names[word]

    def add_synonym(self, word: str, synonym: str) -> None:
        """If the synonym means another thing already, the two things become one."""
        kept, merged = self.thing(word), self.thing(synonym)
        if kept == merged:
            return
        self.names |= dict.fromkeys(self.words[merged], kept)
        self.words[kept] += self.words.pop(merged)
        del self.kinds[merged]
        for name, kinds in self.kinds.items():
            if merged in kinds:
                self.kinds[name] = (kinds - {merged} | {kept}) - {name}

    def rows(self) -> dict[str, str]:
        return {
            ",".join(self.words[name]): ",".join(sorted(self.kinds[name]))
            for name in sorted(self.words)
        }


def build() -> dict[str, Any]:
    choices = yaml.safe_load(CHOICES.read_text("utf-8"))
    chosen_classes = {
        word: name for name, words in choices["classes"].items() for word in words_in(words)
    }
    nouns = noun_senses()
    objects = {word: sense_as_object(word, senses) for word, senses in nouns.items()}
    objects |= {word: wordnet().synset(name) for word, name in choices["senses"].items()}
    objects = {
        word: sense
        for word, sense in objects.items()
        if sense is not None
        and sense.name() not in TOO_BROAD.split()
        and word not in STRUCTURE
        and chosen_classes.get(word, "thing") == "thing"
    }
    classes = word_classes(nouns, objects)
    for word in [word for word in objects if is_needless(word, objects, classes)]:
        del objects[word], classes[word]
    taxonomy = Taxonomy(objects)
    chosen_things = [*LISTED, *choices["senses"]]
    for word, synonyms in choices["synonyms"].items():
        chosen_things += [word, *words_in(synonyms)]
        for synonym in words_in(synonyms):
            taxonomy.add_synonym(word, synonym)
    for kind, members in choices["not_members"].items():
        for member in words_in(members):
            own = taxonomy.kinds[taxonomy.names[member]]
            if taxonomy.names[kind] not in own:
                print(f'not_members: "{member}" is directly under {sorted(own)}, not "{kind}".')
            own.discard(taxonomy.names[kind])
    for kind, members in choices["members"].items():
        chosen_things += [kind, *words_in(members)]
        for member in words_in(members):
            taxonomy.kinds[taxonomy.thing(member)].add(taxonomy.thing(kind))
    classes |= dict.fromkeys(chosen_things, "thing") | dict.fromkeys(STRUCTURE, "building")
    classes |= chosen_classes

    by_class = defaultdict(list)
    for word, name in sorted(classes.items()):
        if name == "thing":
            taxonomy.thing(word)
        elif name != "none":
            by_class[name].append(word)
    with wordnet().open("data.noun") as file:
        notice = [next(file).strip().partition(" ")[2] for _ in range(29)]
    return {
        "format": "mteqa-nouns",
        "version": 1,
        "source": "WordNet 3.0, cut down and corrected by tools/noun_table.py",
        "licence": notice,
        "things": taxonomy.rows(),
        "classes": {name: ",".join(words) for name, words in sorted(by_class.items())},
    }


def text_of(table: dict[str, Any]) -> str:
    """One thing a line, so that a change to the table can be read."""
    return json.dumps(table, indent=0, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    OUT.write_text(text_of(build()), "utf-8")
