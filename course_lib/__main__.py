"""Show a saved run or a log. The exit code is 0 if nothing was found, 1 for findings, and 2 for an error."""

import argparse
import os
import sys
from pathlib import Path

from ._internal.history.log_lines import LogError
from ._internal.history.logs import Logged, pick, read_log, summary
from ._internal.views.logged import timeline_of
from ._internal.views.page import is_page, save_page
from ._internal.views.text import printable, timeline_text
from ._internal.wording import counted


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m course_lib", description=__doc__)
    parser.add_argument("command", choices=["show"])
    parser.add_argument("file", metavar="FILE", help="a saved run, a list of messages, a request body, or JSON Lines")
    parser.add_argument("--conversation", type=int, metavar="N", help="open one conversation of a log")
    parser.add_argument("--html", type=Path, metavar="OUT", help="write a page to step through in a browser")
    options = parser.parse_args(arguments)
    try:
        log = read_log(options.file)
        if options.conversation is not None:
            log = [pick(log, options.conversation)]
        if options.html:
            lines = [_write_page(log, options.html), *_findings(log[0])]
        elif len(log) > 1:
            lines = [*summary(log), "To open one, add --conversation N."]
        else:
            picture = timeline_text(timeline_of(log[0]).without_times(unless_slow=True), is_whole=True)
            lines = [picture, "", *_findings(log[0])]
    except LogError as error:
        print(printable(str(error)), file=sys.stderr)
        return 2
    try:
        print(printable("\n".join(lines)), flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has enough. Python would flush once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(any(one.faults for one in log))


def _write_page(log: list[Logged], page: Path) -> str:
    if len(log) > 1:
        raise LogError(f"A page holds one conversation, and this log has {len(log):,}. Add --conversation N.")
    if not is_page(page):
        raise LogError(f"{page} was not written. Give the page a name that ends in .html.")
    try:
        save_page(timeline_of(log[0]), page)
    except OSError as error:
        raise LogError(f"Cannot write {page}: {error.strerror}." if error.strerror else str(error)) from None
    return f"Wrote {page}."


def _findings(one: Logged) -> list[str]:
    if one.unanswered and not one.faults:
        return [f"The messages have no fault, but {counted(one.unanswered, 'request')} had no reply."]
    lines = [f"{counted(len(one.faults), 'finding')}." if one.faults else "No findings."]
    for fault in one.faults:
        place = f"{'tools' if fault.kind == 'invalid-tool' else 'messages'}[{fault.index}]"
        request = f" of request {fault.request}" if fault.request else ""
        lines.append(f"{fault.kind} at {place}{request}: {fault.finding.problem} {fault.finding.fix}")
    return lines


if __name__ == "__main__":
    sys.exit(main())
