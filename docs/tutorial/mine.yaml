operators:
  cautious: {target: my_operators.py:cautious}
studies:
  mine:
    environment: [MountainCar-v0, CartPole-v1]
    operator: [rso_stochastic, cautious]
