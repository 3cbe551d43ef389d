"""Our houses as Gymnasium environments. Importing this registers them.

env = gymnasium.make("mteqa.gym:mteqa/Navigate-v0", target="room")
envs = gymnasium.make_vec("mteqa/Navigate-v0", 16)
"""

from mteqa.errors import lacking

try:
    from gymnasium import register
except ImportError:
    raise lacking("gymnasium", "gym") from None

from mteqa.gym.policies import Navigator
from mteqa.plugins.resolver import built_in

__all__ = ["Navigator"]

for _name, _listed in built_in("mteqa.environments").items():
    register(
        _name,
        entry_point=f"{_listed['module']}:single",
        vector_entry_point=f"{_listed['module']}:vector",
        max_episode_steps=_listed["max_episode_steps"],
    )
