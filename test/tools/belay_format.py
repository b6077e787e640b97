"""lit's format for our tests: RUN lines, except that NAME_test.c stands for the cmocka program built from it."""

import shlex
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner


class BelayTest(lit.formats.ShTest):
    def __init__(self, build):
        super().__init__(execute_external=True)
        self.build = build

    def getTestsForPath(self, suite, path, lit_config, local_config):
        name = path[-1]
        if name.endswith(tuple(local_config.suffixes)) and not name.startswith("."):
            yield lit.Test.Test(suite, path, local_config)

    def execute(self, test, lit_config):
        source = Path(test.getSourcePath())
        commands = [shlex.quote(str(self.build / source.stem))] if source.suffix == ".c" else []
        return lit.TestRunner.executeShTest(test, lit_config, True, preamble_commands=commands)
