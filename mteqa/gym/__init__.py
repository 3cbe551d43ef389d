"""Our houses as Gymnasium environments. Importing this registers them.

env = gymnasium.make("mteqa.gym:mteqa/Navigate-v0", target="room")
envs = gymnasium.make_vec("mteqa/Navigate-v0", 16)
"""

from mteqa.errors import lacking

try:
    from gymnasium import register
except ImportError:
    raise lacking("gymnasium", "gym") from None

from mteqa.gym.navigation import Navigator

__all__ = ["Navigator"]

register(
    "mteqa/Navigate-v0",
    entry_point="mteqa.gym.navigation:single",
    vector_entry_point="mteqa.gym.navigation:vector",
    max_episode_steps=120,
)
register(
    "mteqa/Explore-v0",
    entry_point="mteqa.gym.exploration:single",
    vector_entry_point="mteqa.gym.exploration:vector",
    max_episode_steps=500,
)
