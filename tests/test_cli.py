from rso.cli import main


def test_init_never_overwrites(tmp_path, capsys):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "config/config.yaml").read_text() == "mine"
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    assert "Kept your" in capsys.readouterr().out
    assert main(["init", str(tmp_path / "Snakefile")]) == 2


def test_check_gives_a_verdict(own_operator, capsys):
    target = own_operator("reward + discount * max(q_next) - beta * (max(q) - q[action])")
    assert main(["check", target, "--beta", "{uniform: [0, 1]}"]) == 0
    assert "preserves optimality on all" in capsys.readouterr().out
    assert main(["check", target, "--beta", "2"]) == 1
    assert "outside RSO's conditions" in (said := capsys.readouterr().out)
    assert "loses optimality" in said
    assert main(["check", "nowhere.py:mine"]) == 2
    assert "no file nowhere.py" in capsys.readouterr().err
