def cautious(q, q_next, action, reward, discount, same_state, beta):
    return reward + discount * max(q_next) - 0.5 * (max(q) - q[action])
