"""Look after the local models from a terminal."""

import argparse
import sys
import time
from pathlib import Path

from .errors import LocalModelError, explained
from .model import GRANITE, MODELS, SMOLLM3, Model
from .progress import needs

_ACTIONS = {
    "prepare": "download and set up the model, unless that is done (the default)",
    "serve": "print the server's address, and keep it running until Ctrl+C",
    "stop": "stop the server now, and not once it has been idle for a while",
    "remove": "stop the server, and delete all that was downloaded for the model",
    "download": "fill FOLDER for machines with no network",
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="python start.py model [large]",
        description=__doc__,
        epilog=f"With the word `large`, the model is {SMOLLM3.title}. It needs {needs(SMOLLM3)}.",
    )
    actions = parser.add_subparsers(dest="action")
    for action, summary in _ACTIONS.items():
        actions.add_parser(action, help=summary)
    actions.choices["download"].add_argument("folder", type=Path)
    model = SMOLLM3 if "large" in arguments else GRANITE
    options = parser.parse_args([word for word in arguments if word != "large"])
    try:
        with explained():
            _do(options, model)
    except LocalModelError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        if options.action != "serve":
            sys.exit("\nInterrupted. Run the command again to go on.")


def _do(options: argparse.Namespace, model: Model) -> None:
    from .home import Home
    from .preparation import fill_folder, is_prepared, prepare, remove
    from .sharing import running_url, stop_server

    home = Home.of_this_user(model)
    if options.action == "stop":
        for each in MODELS.values():
            stop_server(Home.of_this_user(each))
        print("No local model is running now. Each starts again when it is needed.")
    elif options.action == "remove":
        remove(home)
        print(f"{model.title} is no longer in {home.folder}.")
    elif options.action == "download":
        fill_folder(home, options.folder)
        print(f"Copy {options.folder} to each machine, and name it there in .env, as COURSE_LOCAL_WEIGHTS.")
    elif options.action == "serve":
        prepare(home)
        printed = ""
        while is_prepared(home):
            url = running_url(home)
            if url != printed:  # a server that started again may have another port
                print(f"OPENAI_BASE_URL={url}\nCOURSE_MODEL={model.id}\nAny key will do. Ctrl+C ends this.", flush=True)
            printed = url
            time.sleep(5)
    elif is_prepared(home):
        print(f"{model.title} is ready, in {home.folder}.")
    else:
        prepare(home)


if __name__ == "__main__":
    main(sys.argv[1:])
