"""get_micromamba.py PREFIX: installs conda-forge's micromamba as PREFIX/bin/micromamba."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str) -> None:
    packages = await solve(["conda-forge"], ["micromamba=2"], virtual_packages=VirtualPackage.detect())
    await install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
