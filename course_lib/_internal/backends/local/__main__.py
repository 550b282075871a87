"""Look after the local model from a terminal."""

import argparse
import sys
import time
from pathlib import Path

from .errors import LocalModelError, explained
from .model import MODEL

_ACTIONS = {
    "prepare": "download and set up the model, unless that is done (the default)",
    "serve": "print the server's address, and keep it running until Ctrl+C",
    "stop": "stop the server now, and not once it has been idle for a while",
    "remove": "stop the server, and delete all that was downloaded",
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python start.py model", description=__doc__)
    actions = parser.add_subparsers(dest="action")
    for action, summary in _ACTIONS.items():
        actions.add_parser(action, help=summary)
    download = actions.add_parser("download", help="fill a folder for machines with no network")
    download.add_argument("folder", type=Path)
    options = parser.parse_args(arguments)
    try:
        with explained():
            _do(options)
    except LocalModelError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        if options.action != "serve":
            sys.exit("\nInterrupted. Run the command again to go on.")


def _do(options: argparse.Namespace) -> None:
    from .home import Home
    from .preparation import fill_folder, is_prepared, prepare, remove
    from .sharing import running_url, server_stopped

    home = Home.of_this_user()
    if options.action in ("stop", "remove") and not home.folder.exists():
        print(f"The local model is not set up: there is no {home.folder}.")
    elif options.action == "stop":
        with server_stopped(home):
            print("The local model's server is stopped. It starts again when it is needed.")
    elif options.action == "remove":
        remove(home)
        print(f"Removed {home.folder}.")
    elif options.action == "download":
        fill_folder(home, options.folder)
        print(f"Copy {options.folder} to each machine, and name it there in .env, as COURSE_LOCAL_WEIGHTS.")
    elif options.action == "serve":
        printed = ""
        while True:
            prepare(home)
            if (url := running_url(home)) != printed:  # a server that started again may have another port
                print(f"OPENAI_BASE_URL={url}\nCOURSE_MODEL={MODEL}\nAny key will do. Ctrl+C ends this.", flush=True)
            printed = url
            time.sleep(5)
    elif is_prepared(home):
        print(f"The local model is ready, in {home.folder}.")
    else:
        prepare(home)


if __name__ == "__main__":
    main()
