def cautious(q, q_next, action, reward, discount, same_state, beta):
    """Bellman's target, less half of the action gap."""
    return reward + discount * max(q_next) - 0.5 * (max(q) - q[action])
