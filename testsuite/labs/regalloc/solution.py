"""Poletto and Sarkar's linear scan, which ignores the holes in ranges."""

from regalloc import Problem, main


def solve(problem: Problem) -> dict[str, str]:
    place: dict[str, str] = {}
    active: list[tuple[int, str]] = []
    for it in sorted(problem["variables"], key=lambda it: it["ranges"][0]["start"]):
        name, allowed = it["name"], it["allowed"]
        start, end = it["ranges"][0]["start"], it["ranges"][-1]["end"]
        active = [entry for entry in active if entry[0] > start]
        taken = {place[other] for _, other in active}
        free = [register for register in allowed if register not in taken]
        rivals = [entry for entry in active if place[entry[1]] in allowed]
        place[name] = free[0] if free else "spill"
        if not free and rivals and max(rivals)[0] > end:
            victim = max(rivals)[1]
            place[name], place[victim] = place[victim], "spill"
        active.append((end, name))
    return place


main(solve)
