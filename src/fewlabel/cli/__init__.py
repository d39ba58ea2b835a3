"""The command line. Only this package prints or exits, and it imports the library only once a command runs."""

import gc
import importlib
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from fewlabel.cli import commands
from fewlabel.cli.output import PrintableFormatter
from fewlabel.errors import FewlabelError, OptionError
from fewlabel.io.writers.terminal import printable

_FLAGS = {"word_lists": "word-list", "warm_start": "from"}  # parameters whose flag is not spelt as in Python

app = App(
    name="fewlabel",
    help="Learn from a few labelled examples and a pile of raw text.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    log, handler = logging.getLogger("fewlabel"), logging.StreamHandler()
    handler.setFormatter(PrintableFormatter())
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except UnusedCliTokensError as error:
        return _fail(f"The command has no use for {' '.join(error.unused_tokens or ())}. See fewlabel --help.", 2)
    except CycloptsError as error:
        return _fail(f"{error} See fewlabel --help.", 2)
    except BrokenPipeError:  # the program that reads the output, such as `head`, has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OptionError as error:
        return _fail(
            f"--{_FLAGS.get(error.option, error.option).replace('_', '-')} is for {error.purpose}. Leave it out."
        )
    except FewlabelError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        return _fail("Out of memory. Try fewer --threads.")
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
    return 0


def program() -> int:
    """Run `main` as the process's entry point, which may handle signals and tune the garbage collector."""
    # Imports and records make many objects and hardly any cycles. Collecting them took a third of a short run.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwinding removes the drafts of outputs
    status = main()
    gc.freeze()  # skip the collection at exit
    return status


def _fail(message: str, status: int = 1) -> int:
    print("fewlabel:", printable(message).replace("\n", " "), file=sys.stderr)
    return status
