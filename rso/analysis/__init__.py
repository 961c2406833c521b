"""From trial files to summaries, figures and reports. It reads files, and never the learner."""
