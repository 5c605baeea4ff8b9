"""A register allocator that serves first the variables that are dearest to spill.

cpu0cc -O2 --regalloc='python3 own_allocator.py' --stats primes.c --run
"""

import json
import sys


def main() -> None:
    problem = json.load(sys.stdin.buffer)
    assignment: dict[str, str] = {}
    variables = problem["variables"]
    for variable in sorted(variables, key=lambda v: (v["spillable"], -v["spill_cost"])):
        taken = {assignment.get(other) for other in variable["interferes"]}
        choices = [*variable["hints"], *variable["allowed"], "spill"]
        free = [
            choice for choice in choices if choice == "spill" or choice not in taken
        ]
        assignment[variable["name"]] = free[0]
    print(json.dumps({"version": 1, "assignment": assignment}))


if __name__ == "__main__":
    main()
