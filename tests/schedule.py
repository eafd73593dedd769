"""Which tests the quick run leaves out, and the order in which all are handed to the processes."""

import gc

import pytest

COSTLY_MARKS = {"slow", "real_model"}
COSTLY_FIXTURES = {
    *("browser", "live_server", "transactional_db"),
    *("tiny_encoder", "tiny_causal_model", "thesis", "world", "full_audit"),
}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the costly tests")


def is_costly(item):
    """Whether it starts a program, commits to the database, or needs a model or a large study."""
    marks = list(item.iter_markers())
    return bool(
        "subprocess" in vars(item.module)
        or COSTLY_FIXTURES.intersection(item.fixturenames)
        or any(mark.name in COSTLY_MARKS or mark.kwargs.get("transaction") for mark in marks)
    )


def seconds(item):
    return max((mark.kwargs.get("seconds", 0) for mark in item.iter_markers("slow")), default=0)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    yield
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(is_costly, items)))
        items[:] = [item for item in items if not is_costly(item)]
    # The longest first, so that no process is left with one of them when the others are done.
    items.sort(key=lambda item: ("browser" in item.fixturenames, -seconds(item)))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports torch and its kin, whose objects no garbage collection need look at."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
