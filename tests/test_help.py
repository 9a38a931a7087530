"""Help, man pages and completions, for every command that there is."""

import re
import shlex

import pytest

from harness.places import ROOT

COMMANDS = sorted(page.stem.removeprefix("xpuprof-") for page in (ROOT / "man").glob("xpuprof-*.1"))
# Each completes the line in $LINE as its Tab key would, and prints what it offers.
COMPLETERS = {
    "bash": """source ./script; COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _xpuprof xpuprof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """,
    "fish": "source ./script; complete --do-complete $LINE | cut -f 1",
    # zsh completes only on a terminal. Each line here has one completion, and is then echoed.
    "zsh": """zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'autoload -U compinit; compinit -uD; . ./script; xpuprof() { echo $@[-1] >out; exit }'
        zpty -w shell "$LINE"$'\\t'; while zpty -r shell; do :; done >/dev/null; cat out""",
}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_a_screen_or_two_and_ends_with_examples_that_parse(xpuprof, command):
    text = xpuprof(*command.split(), "--help").stdout
    assert len(text.splitlines()) <= 60
    assert max(map(len, text.splitlines())) <= 100
    assert max(len(group.splitlines()) for group in text.split("\n\n")) <= 20

    examples = text.split("\n\n")[-1].splitlines()
    assert examples[0] == "Examples:"
    assert max(map(len, examples)) <= 80
    for example in examples[1:]:
        # Clap refuses an unknown option before it gets to --help.
        words = shlex.split(re.search(r"xpuprof (.*?)( -- |  | \||\)|$)", example)[1])
        xpuprof(*words, "--help")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_man_page_has_every_option_and_the_exit_statuses(xpuprof, shell, command):
    page = shell.run("man", "--warnings", "-l", ROOT / f"man/xpuprof-{command}.1", env={"MANWIDTH": "200"})
    assert page.stderr == ""
    options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", xpuprof(command, "--help").stdout, re.MULTILINE)
    assert all(words in page.stdout for words in [*options, "\nEXAMPLES\n", "\nEXIT STATUS\n"])


@pytest.mark.parametrize("name", COMPLETERS)
def test_a_shell_completes_commands_options_and_values(xpuprof, shell, name):
    script = xpuprof("completions", name).stdout
    assert "internal" not in script
    (shell.folder / "script").write_text(script)
    for line, offer in [("doc", "doctor"), ("run --host", "--host-only"), ("report --format m", "markdown")]:
        env = {"LINE": f"xpuprof {line}", "HOME": str(shell.folder), "TERM": "xterm"}
        assert shell.run(name, "-c", COMPLETERS[name], env=env).stdout.split() == [offer]
