"""The paper's describer: a vision-language model captions each picture, and then the sheet."""

from __future__ import annotations

import re

from PIL import Image

from mteqa.executor.calls import Call
from mteqa.modules.pretrained import load_pretrained
from mteqa.modules.served.pictures import sheet_of
from mteqa.tasks.description.ops import DESCRIBE

_EACH = "This picture was taken in a house. In one sentence, name the room and the objects in it."
_WHOLE = (
    "These pictures were all taken in one house. They show:\n{}\n"
    "Describe the whole house, its rooms and what is in them, in about 100 words."
)


class Vlm:
    """`model` is any that transformers chats with, such as llava-hf/llava-1.5-7b-hf."""

    sensors, resolution, slots = ("rgb",), 256, (DESCRIBE,)

    def __init__(
        self,
        model: str = "HuggingFaceTB/SmolVLM-256M-Instruct",
        tokens: int = 130,
        device: str = "cpu",
    ) -> None:
        self._model, self._processor = load_pretrained("AutoModelForImageTextToText", model, device)
        self._tokens = tokens
        if hasattr(own := self._processor.image_processor, "do_image_splitting"):
            own.do_image_splitting = False  # Tiles of so small a picture add only time.

    def __call__(self, call: Call) -> str:
        pictures = [
            Image.fromarray(observation["rgb"]) for observation in call.args[0].observations
        ]
        captions = (self._say(picture, _EACH, self._tokens // 3) for picture in pictures)
        listing = "\n".join(f"- {caption}" for caption in captions)
        return self._say(sheet_of(pictures, columns=2), _WHOLE.format(listing), self._tokens)

    def _say(self, picture: Image.Image, prompt: str, tokens: int) -> str:
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = self._processor.apply_chat_template([turn], add_generation_prompt=True)
        given = self._processor(text=text, images=[picture], return_tensors="pt")
        written = self._model.generate(
            **given.to(self._model.device),
            max_new_tokens=tokens,
            do_sample=False,
            no_repeat_ngram_size=5,
        )[0, given["input_ids"].shape[1] :]
        said = " ".join(self._processor.decode(written, skip_special_tokens=True).split())
        return re.sub(r"(?<=[.!?]) [^.!?]*$", "", said)  # A sentence that was cut off.
