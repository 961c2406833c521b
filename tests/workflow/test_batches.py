from dataclasses import replace

from rso.store.trial import Trial
from rso.workflow.batches import batches
from tests.helpers import jobs, setting


def widths(count, cores=1, **keys):
    first = Trial.of(setting(**keys), 0)
    return [len(each) for each in batches([replace(first, seed=n) for n in range(count)], cores)]


def test_batches_are_wide_only_where_that_pays():
    assert widths(65) == [40, 20, 4, 1]
    assert widths(45, cores=2) == [20, 20, 4, 1]
    assert widths(45, cores=8) == [4] * 11 + [1]
    assert widths(45, train_episodes=10, test_episodes=10) == [1] * 45
    assert widths(20, max_steps=50_000) == [4] * 5
    assert widths(4, environment="Blackjack-v1") == [1] * 4


def test_a_job_for_each_trial_stores_the_same_bytes_alone_as_with_its_siblings(folder):
    folder.configure(operator="bellman", train_episodes=10_000, seeds=41)
    assert jobs(folder.mine())["trial"] == 41
    together = folder.contents()
    (path,) = (path for path in folder.trials() if path.name == "seed7.csv")
    for each in folder.trials():
        each.unlink()
    folder.run(path.relative_to(folder.path))
    assert folder.trials() == [path]
    assert path.read_bytes() == together[str(path.relative_to(folder.path))]
