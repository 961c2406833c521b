def cautious(reward, discount, q_next, q, action, pull=0.5):
    """Bellman's target, less a share of the action gap."""
    return reward + discount * max(q_next) - pull * (max(q) - q[action])
