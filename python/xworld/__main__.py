"""The `xworld` command."""

import os
import signal
import sys

from xworld._client.program import find_program, program_environment
from xworld._errors import ServerError


def main() -> None:
    try:
        program = find_program()
    except ServerError as error:
        sys.exit(f"xworld: {error}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on.
    os.execve(program, [program, *sys.argv[1:]], program_environment())


if __name__ == "__main__":
    main()
