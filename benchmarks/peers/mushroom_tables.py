# /// script
# requires-python = "==3.11.*"
# dependencies = ["mushroom-rl==1.10.2"]
# ///
"""MushroomRL's table after given steps. Where it would pick an estimate, it takes the given one."""

import json
import sys
from unittest.mock import patch

import numpy as np
from mushroom_rl.algorithms.value import MaxminQLearning, SpeedyQLearning
from mushroom_rl.core import MDPInfo
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.parameters import ExponentialParameter, Parameter
from mushroom_rl.utils.spaces import Discrete

given = json.load(sys.stdin)
states, actions = given["shape"]
problem = MDPInfo(Discrete(states), Discrete(actions), given["gamma"], np.inf)
policy = EpsGreedy(Parameter(1.0))
if given["maxmin"] > 1:
    agent = MaxminQLearning(problem, policy, Parameter(given["alpha"]), given["maxmin"])
else:
    agent = SpeedyQLearning(problem, policy, ExponentialParameter(1.0, 1.0, size=problem.size))
for state, action, reward, after, terminated, estimate in given["steps"]:
    step = np.array([state]), np.array([action]), reward, np.array([after]), terminated, terminated
    with patch("numpy.random.choice", return_value=estimate):
        agent.fit([step])
print(json.dumps([np.ravel(agent.Q.predict(np.array([s]))).tolist() for s in range(states)]))
