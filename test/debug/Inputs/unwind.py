"""A gdb script. Steps through every instruction that main leads to, and checks that the stack leads back to main, and
that main's stack pointer and its variable are as they were."""

import os

from launch import launch

gdb = __import__("gdb")


def outermost():
    frame = gdb.newest_frame()
    while frame and frame.name() != "main":
        frame = frame.older()
    return frame and (int(frame.read_register("sp")), str(frame.read_var("kept")))


launch(os.environ["PROGRAM"])
gdb.execute("set suppress-cli-notifications on")
gdb.execute("break *start", to_string=True)
gdb.execute("continue", to_string=True)
expected, steps = outermost(), 0
while gdb.newest_frame().name() != "main":
    if outermost() != expected:
        print("lost at", gdb.execute("x/i $pc", to_string=True), outermost())
    gdb.execute("stepi", to_string=True)
    steps += 1
print("kept", expected[1], "for", steps, "steps")
gdb.execute("kill")
