"""Polling with a deadline, so that tests are quick on an idle machine and still pass on a busy one."""

import time

DEADLINE = 60


def wait_until(check, what, timeout=DEADLINE):
    """Returns the first truthy `check()`. `what` names it in the failure, and may be a function."""
    end = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > end:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(0.1)
    return result
