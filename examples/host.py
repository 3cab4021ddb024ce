"""A host in Python, through ctypes: `cargo build --release && python3 examples/host.py`.

HOTC_LIBRARY names libhotc.so if it is elsewhere.
"""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any

SCRIPT = """
void host_log(const char *event, int value);
static int score;
int play_turn(void) { host_log("score", score += 1); return score; }
"""


class Report(ctypes.Structure):
    """The start of hotc_report."""

    _fields_ = [("status", c_int), ("text", c_char_p)]


class HotcError(Exception):
    """Its text is the compiler's output."""


def load_library() -> ctypes.CDLL:
    built = Path(__file__).parent.parent / "target/release/libhotc.so"
    library = ctypes.CDLL(os.environ.get("HOTC_LIBRARY", str(built)))
    slot = POINTER(POINTER(Report))
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "hotc_new": (c_void_p, [c_void_p]),
        "hotc_free": (None, [c_void_p]),
        "hotc_define_function": (None, [c_void_p, c_char_p, c_void_p]),
        "hotc_compile_string": (c_int, [c_void_p, c_char_p, c_char_p, slot]),
        "hotc_reload_string": (c_int, [c_void_p, c_char_p, c_char_p, slot]),
        "hotc_get_function": (c_void_p, [c_void_p, c_char_p, slot]),
        "hotc_report_free": (None, [POINTER(Report)]),
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


hotc = load_library()


def checked(function: Any, context: int, *texts: str) -> int:
    """Calls a function that takes a context, strings and a report, and raises its error."""
    report = POINTER(Report)()
    result: int = function(context, *(text.encode() for text in texts), byref(report))
    try:
        if report and report.contents.status != 0:
            raise HotcError(report.contents.text.decode())
    finally:
        hotc.hotc_report_free(report)
    return result


@CFUNCTYPE(None, c_char_p, c_int)
def host_log(event: bytes, value: int) -> None:
    print(f"the script says: {event.decode()} is {value}")


def main() -> None:
    context: int = hotc.hotc_new(None)
    hotc.hotc_define_function(context, b"host_log", host_log)
    checked(hotc.hotc_compile_string, context, "game.c", SCRIPT)
    play_turn = CFUNCTYPE(c_int)(checked(hotc.hotc_get_function, context, "play_turn"))
    assert [play_turn(), play_turn()] == [1, 2]

    # A mistake is reported, and the program goes on.
    try:
        checked(hotc.hotc_compile_string, context, "bonus.c", "int bonus = scroe;")
    except HotcError as error:
        print(error, end="")
    assert play_turn() == 3

    # The old pointer runs the new code, and the score survives.
    checked(hotc.hotc_reload_string, context, "game.c", SCRIPT.replace("+= 1", "*= 10"))
    assert play_turn() == 30
    hotc.hotc_free(context)


if __name__ == "__main__":
    main()
