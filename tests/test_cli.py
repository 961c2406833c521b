from rso.cli import main


def test_init_never_overwrites(tmp_path, capsys):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "config/config.yaml").read_text() == "mine"
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    assert "Kept your" in capsys.readouterr().out
    assert main(["init", str(tmp_path / "Snakefile")]) == 2
