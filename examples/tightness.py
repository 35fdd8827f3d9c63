"""How close the search comes to worst cases that are known by other means.

The worst regret of `ogd` at G = D = 1, over all dimensions and convex sets, is the value of a
semidefinite program. The figures below are those of PEPit 0.5.1.
"""

from regretcheck import search

WORST_REGRET = {5: 2.642, 10: 3.974}

if __name__ == "__main__":
    for T, worst in WORST_REGRET.items():
        result = search("ogd-bound", fix={"T": T, "G": 1, "D": 1}, budget=20)
        print(f"ogd at T = {T}: regret {result.best.left}, and no game can pass {worst}")
    print(search("theorem-corrected", budget=20))
