"""Behind `make test`: runs lit on the optimized build and on the sanitized ones, and adds up the results."""

import json
import subprocess
import sys
import tempfile
from collections import Counter

WITH_THREADS = "/(builder_test.c|type_test.c|jit_test.c|tiers_test.c|vm/tour.test|threads.test)$"
BUILDS = (
    ["-Dbuild=build"],
    ["-Dbuild=build-sanitize", "-Dsanitizers=1"],
    ["-Dbuild=build-threads", "-Dsanitizers=1", f"--filter={WITH_THREADS}", "--allow-empty-runs"],
)

codes = Counter()
statuses = []
for parameters in BUILDS:
    with tempfile.NamedTemporaryFile() as report:
        command = ["lit-22", "-sv", "--no-progress-bar", "-o", report.name, *parameters, *sys.argv[1:]]
        print("lit", *parameters, flush=True)
        statuses.append(subprocess.run(command).returncode)
        codes.update(test["code"] for test in json.loads(report.read() or '{"tests": []}')["tests"])

del codes["EXCLUDED"]
passed, skipped = codes["PASS"], codes["UNSUPPORTED"] + codes["XFAIL"]
print(f"{passed} passed, {codes.total() - passed - skipped} failed" + (f", {skipped} skipped" if skipped else ""))
sys.exit(any(statuses))
