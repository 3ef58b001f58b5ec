import os
import shutil
import sys

import pytest

from kgbot.errors import KgbotError
from kgbot.sandbox.mechanism import Mechanism, choose_mechanism

LINUX = [Mechanism.LANDLOCK, Mechanism.BUBBLEWRAP]


def available(mechanism):
    """Skips on a machine that lacks the mechanism, except in CI, which must have both."""
    if mechanism is Mechanism.NONE:
        return mechanism
    if sys.platform != "linux":
        pytest.skip(f"{mechanism} needs Linux")
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    if mechanism is Mechanism.BUBBLEWRAP and not shutil.which("bwrap"):
        give_up("bubblewrap is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGBOT_SANDBOX", mechanism)
        try:
            return choose_mechanism()
        except KgbotError as error:
            if "not confined" in str(error):
                raise
            give_up(str(error))


@pytest.fixture(scope="module", params=LINUX)
def confining(request):
    return available(request.param)


@pytest.fixture(scope="module", params=[*LINUX, Mechanism.NONE])
def mechanism(request):
    return available(request.param)
