"""What an installed xpuprof consists of."""

from pathlib import Path

from harness.places import ROOT

NOBODY = 65534
COMPLETIONS = [
    "share/bash-completion/completions/xpuprof",
    "share/fish/vendor_completions.d/xpuprof.fish",
    "share/zsh/site-functions/_xpuprof",
]


def files() -> list[str]:
    """Those that install.sh puts under its prefix."""
    pages = [f"share/man/man1/{page.name}" for page in (ROOT / "man").iterdir()]
    return sorted(["bin/xpuprof", "lib/xpuprof/libxpuprof.so", *pages, *COMPLETIONS])


def files_under(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
