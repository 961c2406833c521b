"""Every operator against one baseline, across learners and noise. It only reads studies."""
